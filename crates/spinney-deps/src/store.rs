use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard, RwLock};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::files::{removed, sync_folder};
use crate::index::{self, INDEX_FILE};
use crate::journal::Journal;
use crate::record::{Record, Records, is_product_path};
use crate::state::{JOURNAL_FILE, Loaded, State};
use crate::status::verify;
use crate::{Draft, Error, ErrorKind, FileHashes, Fingerprint, Input, Product, Reason, Status};

const STAMPS_FILE: &str = "stamps";

const OWNER_FILE: &str = "owner.json";

/// An output folder and the record of the jobs that filled it.
///
/// Each job has a file of its own, so threads may work on different jobs at once, and damage
/// to one record costs one job.
#[derive(Debug)]
pub struct Store {
    out: PathBuf,
    state: State,
    hashes: FileHashes,
    records: RwLock<Records>,
    /// Whether the index on disk has these very records.
    is_indexed: Mutex<bool>,
    /// With an index, it is read only when it is needed.
    journal: Mutex<Option<Journal>>,
    /// The folders from which something was deleted, until that is flushed.
    unflushed_folders: Mutex<BTreeSet<PathBuf>>,
    /// The job that has committed each product since the store was opened.
    claims: Mutex<BTreeMap<String, String>>,
    /// The files of the records that could not be used.
    discarded: BTreeSet<PathBuf>,
}

impl Store {
    /// Opens or creates an output folder, waiting while another store has it open.
    ///
    /// # Errors
    ///
    /// If the folder cannot be read or written.
    pub fn open(out: &Path) -> Result<Self, Error> {
        Self::load(out, State::locked(out, &|| {})?)?.made_ready()
    }

    /// Does as [`Store::open`], and calls `before_waiting` if it has to wait. Once no other store has
    /// the folder, `meanwhile` runs while the state is read.
    ///
    /// # Errors
    ///
    /// If the folder cannot be read or written.
    pub fn open_beside<T: Send>(
        out: &Path,
        before_waiting: &dyn Fn(),
        meanwhile: impl FnOnce() -> T + Send,
    ) -> Result<(Self, T), Error> {
        let state = State::locked(out, before_waiting)?;
        let (result, store) = rayon::join(meanwhile, || Self::load(out, state)?.made_ready());
        Ok((store?, result))
    }

    /// Opens an output folder for questions only. It neither waits for a running build nor writes,
    /// and a folder that does not exist has no jobs. Whatever would change the store fails.
    ///
    /// # Errors
    ///
    /// If the state cannot be read.
    pub fn read(out: &Path) -> Result<Self, Error> {
        Self::load(out, State::read_only(out))
    }

    /// Keeps what [`Store::hashes`] has learned, and deletes the discarded records. A store that
    /// is merely dropped loses nothing but that.
    ///
    /// # Errors
    ///
    /// If the state cannot be written.
    pub fn close(self) -> Result<(), Error> {
        self.state.writable()?;
        if !self.discarded.is_empty() {
            let records = self.records.read();
            let finished = records.values().filter(|it| it.finished);
            let live: BTreeSet<_> = finished.map(|it| self.state.record_path(&it.job)).collect();
            for path in self.discarded.difference(&live) {
                removed(fs::remove_file(path), path)?;
            }
        }
        let publish = |name: &str, bytes: Option<Vec<u8>>| {
            bytes.map_or(Ok(()), |it| {
                self.state.publish(self.state.stage(&it, self.state.path(name))?)
            })
        };
        if !*self.is_indexed.lock() {
            self.trim_journal()?;
            publish(INDEX_FILE, index::to_bytes(&self.state, &self.records.read()))?;
        }
        publish(STAMPS_FILE, self.hashes.to_bytes_if_new())
    }

    /// Fingerprints files, without reading those that an earlier build saw as they are now.
    pub fn hashes(&self) -> &FileHashes {
        &self.hashes
    }

    /// Makes [`Store::hashes`] look at each file anew, to notice those saved since it last did.
    ///
    /// # Errors
    ///
    /// If the state cannot be written.
    pub fn look_again(&self) -> Result<(), Error> {
        self.state.now().map(|now| self.hashes.restart(now))
    }

    /// How many records could not be used, being damaged or from a later release.
    pub fn discarded(&self) -> usize {
        self.discarded.len()
    }

    /// Puts jobs on record as interrupted, and as the makers of these products: the way to take
    /// back files after the state was lost.
    ///
    /// # Errors
    ///
    /// If a path is unusable or the state cannot be written.
    pub fn adopt(&self, jobs: Vec<(String, Vec<String>)>) -> Result<(), Error> {
        self.add_to_journal(&jobs)?;
        jobs.into_iter().for_each(|(job, products)| self.mark_unfinished(&job, products));
        Ok(())
    }

    /// Names products that jobs may be about to make. A product's first commit otherwise waits
    /// for a flush, and this takes one for all.
    ///
    /// # Errors
    ///
    /// If a path is unusable or the state cannot be written.
    pub fn expect(&self, mut jobs: Vec<(String, Vec<String>)>) -> Result<(), Error> {
        for (_, products) in &mut jobs {
            // A file that is there already is somebody else's, unless a commit replaces it.
            products.retain(|path| is_product_path(path) && !self.out.join(path).exists());
        }
        self.add_to_journal(&jobs)
    }

    /// What [`Store::set_owner`] last stored, if it can be read.
    pub fn owner<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_slice(&fs::read(self.state.path(OWNER_FILE)).ok()?).ok()
    }

    /// Notes whose output folder this is, so that another build can tell before removing jobs.
    ///
    /// # Errors
    ///
    /// If the note cannot be written.
    pub fn set_owner<T: Serialize>(&self, owner: &T) -> Result<(), Error> {
        self.state.publish(self.stage_json(owner, self.state.path(OWNER_FILE))?)
    }

    /// What a job looked at when it last finished, whether or not it is still fresh.
    pub fn inputs(&self, job: &str) -> Vec<Input> {
        self.record(job).map(|record| record.inputs.clone()).unwrap_or_default()
    }

    /// What was stored with a job when it last finished, whether or not it is still fresh.
    pub fn summary<T: DeserializeOwned>(&self, job: &str) -> Option<T> {
        serde_json::from_str(&self.record(job).filter(|it| it.finished)?.summary).ok()
    }

    /// Whether no job is on record, as when the state was deleted.
    pub fn is_new(&self) -> bool {
        self.records.read().is_empty()
    }

    /// Whether a job is on record.
    pub fn has(&self, job: &str) -> bool {
        self.records.read().contains_key(job)
    }

    /// The paths of all products on record.
    pub fn products(&self) -> BTreeSet<String> {
        self.records.read().values().flat_map(|it| it.products.keys().cloned()).collect()
    }

    /// The jobs on record, in order of their names.
    pub fn jobs(&self) -> Vec<String> {
        self.records.read().keys().cloned().collect()
    }

    /// Compares a job's record with the present. `observe` gives an input's fingerprint now.
    pub fn status<T: DeserializeOwned>(
        &self,
        job: &str,
        observe: &dyn Fn(&Input) -> Option<Fingerprint>,
    ) -> Status<T> {
        let record = self.record(job).ok_or(Reason::NeverBuilt);
        record
            .and_then(|it| verify(&it, &self.out, &self.hashes, observe))
            .map_or_else(Status::Stale, Status::Fresh)
    }

    /// Writes a job's products, deletes those that it no longer makes, and records it as done.
    ///
    /// `inputs` are checked in the order given. `summary` comes back while the job is fresh.
    ///
    /// # Errors
    ///
    /// If a product's path is unusable or a file cannot be written. Every product is staged
    /// before any is replaced, so a full disk leaves the old ones as they were.
    pub fn commit<T: Serialize>(
        &self,
        job: &str,
        inputs: Vec<Input>,
        products: &[Product],
        summary: &T,
    ) -> Result<(), Error> {
        let summary = serde_json::to_string(summary)
            .map_err(Error::at(&self.out, ErrorKind::Summary))?
            .into();
        let made = self.claim(job, products)?;
        let staged: Vec<Draft> = products
            .iter()
            .map(|product| self.state.stage(&product.bytes, self.out.join(&product.path)))
            .collect::<Result<_, _>>()?;
        let done = Record { finished: true, inputs, summary, ..Record::unfinished(job, made) };
        let staged_record = self.stage_json(&done, self.state.record_path(job))?;

        let old = self.record(job);
        self.before_change()?;
        // The journal has every path that is on record.
        let is_on_record =
            |path: &String| old.as_ref().is_some_and(|it| it.products.contains_key(path));
        if !done.products.keys().all(is_on_record) {
            self.journal()?.add([(job, done.products.keys())].into_iter())?;
        }
        self.mark_unfinished(job, done.products.keys().cloned());
        // First, since a product whose name changed only in case is one file on Windows.
        (old.iter().flat_map(|old| old.products.keys()))
            .filter(|path| !done.products.contains_key(*path))
            .try_for_each(|path| self.delete_product(job, path))?;
        for product in staged {
            // Holding the lock keeps another job from pruning the folder between the two calls.
            let _claims = self.claims.lock();
            let folder = product.destination.parent().unwrap_or(&self.out);
            fs::create_dir_all(folder).map_err(Error::at(folder, ErrorKind::Write))?;
            self.state.publish(product)?;
        }
        self.state.publish(staged_record)?;
        self.records.write().insert(job.to_owned(), Arc::new(done));
        Ok(())
    }

    /// Deletes a job's products and forgets the job.
    ///
    /// # Errors
    ///
    /// If a file cannot be deleted. The job then stays on record.
    pub fn remove(&self, job: &str) -> Result<(), Error> {
        self.state.writable()?;
        let Some(record) = self.record(job) else { return Ok(()) };
        self.before_change()?;
        record.products.keys().try_for_each(|path| self.delete_product(job, path))?;
        let path = self.state.record_path(job);
        removed(fs::remove_file(&path), &path)?;
        self.records.write().remove(job);
        self.claims.lock().retain(|_, owner| owner != job);
        Ok(())
    }

    fn load(out: &Path, state: State) -> Result<Self, Error> {
        let stamps = || FileHashes::load(&state.path(STAMPS_FILE));
        // Only a large store has an index, and is worth threads.
        let (indexed, hashes) = if state.path(INDEX_FILE).exists() {
            rayon::join(|| index::read(&state), stamps)
        } else {
            (None, stamps())
        };
        let is_indexed = Mutex::new(indexed.is_some());
        let Loaded { records, unusable: discarded } = match indexed {
            Some(records) => Loaded { records, unusable: BTreeSet::new() },
            None => state.load()?,
        };
        Ok(Self {
            out: out.to_owned(),
            state,
            hashes,
            records: RwLock::new(records),
            is_indexed,
            journal: Mutex::default(),
            unflushed_folders: Mutex::default(),
            claims: Mutex::default(),
            discarded,
        })
    }

    fn made_ready(self) -> Result<Self, Error> {
        if !*self.is_indexed.lock() {
            self.delete_index()?;
            self.replay_journal()?;
        }
        self.look_again()?;
        Ok(self)
    }

    fn before_change(&self) -> Result<(), Error> {
        let mut is_indexed = self.is_indexed.lock();
        if *is_indexed {
            self.delete_index()?;
            *is_indexed = false;
        }
        Ok(())
    }

    fn delete_index(&self) -> Result<(), Error> {
        let path = self.state.path(INDEX_FILE);
        removed(self.state.retry.run(|| fs::remove_file(&path)), &path)
    }

    fn journal(&self) -> Result<MappedMutexGuard<'_, Journal>, Error> {
        let mut journal = self.journal.lock();
        if journal.is_none() {
            *journal = Some(Journal::load(self.state.path(JOURNAL_FILE))?);
        }
        Ok(MutexGuard::map(journal, Option::get_or_insert_default))
    }

    /// Gives back to their jobs the files that a killed build or a power cut left off the records.
    fn replay_journal(&self) -> Result<(), Error> {
        let mut journal = self.journal()?;
        let mut recorded = None;
        for (job, paths) in &journal.jobs {
            let record = self.record(job);
            let mut unrecorded = Vec::new();
            for path in paths {
                if record.as_ref().is_none_or(|it| !it.products.contains_key(path))
                    && self.out.join(path).is_file()
                    && !recorded.get_or_insert_with(|| self.products()).contains(path)
                {
                    unrecorded.push(path.clone());
                }
            }
            if !unrecorded.is_empty() {
                self.mark_unfinished(job, unrecorded);
            }
        }
        journal.add(self.records.read().iter().map(|(job, it)| (&job[..], it.products.keys())))
    }

    fn add_to_journal(&self, jobs: &[(String, Vec<String>)]) -> Result<(), Error> {
        self.state.writable()?;
        if let Some(path) = jobs.iter().flat_map(|it| &it.1).find(|it| !is_product_path(it)) {
            return Err(Error::new(path, ErrorKind::ProductPath));
        }
        if jobs.is_empty() {
            return Ok(());
        }
        self.before_change()?;
        self.journal()?.add(jobs.iter().map(|(job, products)| (&job[..], products.iter())))
    }

    /// Drops the paths that were deleted or never made, so that a user's file there is safe.
    fn trim_journal(&self) -> Result<(), Error> {
        self.unflushed_folders.lock().iter().for_each(|folder| sync_folder(folder));
        let (mut journal, mut lines) = (self.journal()?, Vec::new());
        for (job, paths) in &journal.jobs {
            let record = self.record(job);
            let products = record.iter().flat_map(|it| it.products.keys());
            if !products.clone().eq(paths) {
                lines.push((job.clone(), products.cloned().collect()));
            }
        }
        journal.shrink(lines)
    }

    fn record(&self, job: &str) -> Option<Arc<Record>> {
        self.records.read().get(job).cloned()
    }

    fn claim(
        &self,
        job: &str,
        products: &[Product],
    ) -> Result<BTreeMap<String, Fingerprint>, Error> {
        let mut made = BTreeMap::new();
        for Product { path, bytes, .. } in products {
            if !is_product_path(path) {
                return Err(Error::new(path, ErrorKind::ProductPath));
            }
            let owner = self.claims.lock().entry(path.clone()).or_insert(job.to_owned()).clone();
            if made.insert(path.clone(), Fingerprint::of(bytes)).is_some() || owner != job {
                return Err(Error::new(path, ErrorKind::ProductClash(owner)));
            }
        }
        Ok(made)
    }

    fn stage_json(&self, value: &impl Serialize, path: PathBuf) -> Result<Draft, Error> {
        let bytes = serde_json::to_vec(value).map_err(Error::at(&path, ErrorKind::Summary))?;
        self.state.stage(&bytes, path)
    }

    /// The job keeps the products that it already has. On disk, the journal says the same.
    fn mark_unfinished(&self, job: &str, products: impl IntoIterator<Item = String>) {
        let mut owned = self.record(job).map(|old| old.products.clone()).unwrap_or_default();
        owned.extend(products.into_iter().map(|path| (path, Fingerprint::of(&[]))));
        self.records.write().insert(job.to_owned(), Arc::new(Record::unfinished(job, owned)));
    }

    fn delete_product(&self, job: &str, product: &str) -> Result<(), Error> {
        let mut claims = self.claims.lock();
        if claims.get(product).is_some_and(|owner| owner != job) {
            return Ok(());
        }
        claims.remove(product);
        let path = self.out.join(product);
        // Products are files, so a folder in the place of one is somebody else's.
        if path.is_dir() || path.parent().is_some_and(Path::is_file) {
            return Ok(());
        }
        removed(self.state.retry.run(|| fs::remove_file(&path)), &path)?;
        let folders = path.ancestors().skip(1).take(product.matches('/').count() + 1);
        self.unflushed_folders.lock().extend(folders.map(Path::to_owned));
        // A clean build would not have the emptied folders. One that holds anything refuses.
        for folder in path.ancestors().skip(1).take(product.matches('/').count()) {
            if fs::remove_dir(folder).is_err_and(|it| it.kind() != io::ErrorKind::NotFound) {
                break;
            }
        }
        Ok(())
    }
}
