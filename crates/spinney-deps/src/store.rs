use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{fs, io};

use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::record::{Record, STATE_FOLDER, VERSION, is_product_path};
use crate::status::verify;
use crate::{Error, ErrorKind, Fingerprint, Input, Product, Reason, Status};

/// An output folder and the record of the jobs that filled it.
///
/// Each job has a file of its own, so threads may work on different jobs at once, and damage
/// to one record costs one job.
#[derive(Debug)]
pub struct Store {
    out: PathBuf,
    jobs_folder: PathBuf,
    staging_folder: PathBuf,
    records: Mutex<BTreeMap<String, Arc<Record>>>,
    /// The job that has committed each product since the store was opened.
    claims: Mutex<BTreeMap<String, String>>,
    staged: AtomicU64,
    discarded: usize,
    _lock: fs::File,
}

impl Store {
    /// Opens or creates an output folder, waiting while another store has it open.
    ///
    /// # Errors
    ///
    /// If the folder cannot be read or written.
    pub fn open(out: &Path) -> Result<Self, Error> {
        let state = out.join(STATE_FOLDER);
        let (jobs_folder, staging_folder) = (state.join("jobs"), state.join("staging"));
        fs::create_dir_all(&jobs_folder).map_err(Error::at(out, ErrorKind::Write))?;
        let lock_path = state.join("lock");
        let lock = fs::File::options().create(true).write(true).truncate(false).open(&lock_path);
        let lock = lock
            .and_then(|file| file.lock().map(|()| file))
            .map_err(Error::at(&lock_path, ErrorKind::Write))?;

        // Anything still staged was left by a build that failed or was killed.
        removed(fs::remove_dir_all(&staging_folder), &staging_folder)?;
        fs::create_dir(&staging_folder).map_err(Error::at(&staging_folder, ErrorKind::Write))?;

        let (mut records, mut discarded) = (BTreeMap::new(), 0);
        for entry in fs::read_dir(&jobs_folder).map_err(Error::at(&jobs_folder, ErrorKind::Read))? {
            let path = entry.map_err(Error::at(&jobs_folder, ErrorKind::Read))?.path();
            if path.extension().is_none_or(|extension| extension != "json") {
                continue;
            }
            let bytes = fs::read(&path).map_err(Error::at(&path, ErrorKind::Read))?;
            if let Some(record) =
                Record::parse(&bytes).filter(|it| path.ends_with(file_name(&it.job)))
            {
                records.insert(record.job.clone(), Arc::new(record));
            } else {
                removed(fs::remove_file(&path), &path)?;
                discarded += 1;
            }
        }
        Ok(Self {
            out: out.to_owned(),
            jobs_folder,
            staging_folder,
            records: Mutex::new(records),
            claims: Mutex::default(),
            staged: AtomicU64::new(0),
            discarded,
            _lock: lock,
        })
    }

    /// How many records were dropped on opening, as damaged or from a later release.
    pub fn discarded(&self) -> usize {
        self.discarded
    }

    /// The jobs on record, in order of their names.
    pub fn jobs(&self) -> Vec<String> {
        self.records.lock().keys().cloned().collect()
    }

    /// Compares a job's record with the present. `observe` gives an input's fingerprint now.
    pub fn status<T: DeserializeOwned>(
        &self,
        job: &str,
        observe: &dyn Fn(&Input) -> Option<Fingerprint>,
    ) -> Status<T> {
        let record = self.record(job).ok_or(Reason::NeverBuilt);
        record
            .and_then(|it| verify(&it, &self.out, observe))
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
        let summary =
            serde_json::to_value(summary).map_err(Error::at(&self.out, ErrorKind::Summary))?;
        let made = self.claim(job, products)?;
        let staged: Vec<PathBuf> = products
            .iter()
            .map(|product| self.stage(&product.bytes, &self.out.join(&product.path)))
            .collect::<Result<_, _>>()?;

        let mut owned = self.record(job).map(|old| old.products.clone()).unwrap_or_default();
        let obsolete: Vec<String> =
            owned.keys().filter(|it| !made.contains_key(*it)).cloned().collect();
        owned.extend(made.clone());
        let record = |finished, inputs, products, summary| Record {
            version: VERSION,
            job: job.to_owned(),
            finished,
            inputs,
            products,
            summary,
        };
        self.save(record(false, Vec::new(), owned, serde_json::Value::Null))?;
        // First, since a product whose name changed only in case is one file on Windows.
        obsolete.iter().try_for_each(|path| self.delete_product(job, path))?;
        for (product, staged) in products.iter().zip(staged) {
            let path = self.out.join(&product.path);
            // Holding the lock keeps another job from pruning the folder between the two calls.
            let _claims = self.claims.lock();
            path.parent()
                .map_or(Ok(()), fs::create_dir_all)
                .and_then(|()| fs::rename(staged, &path))
                .map_err(Error::at(&path, ErrorKind::Write))?;
        }
        self.save(record(true, inputs, made, summary))
    }

    /// Deletes a job's products and forgets the job.
    ///
    /// # Errors
    ///
    /// If a file cannot be deleted. The job then stays on record.
    pub fn remove(&self, job: &str) -> Result<(), Error> {
        let Some(record) = self.record(job) else { return Ok(()) };
        record.products.keys().try_for_each(|path| self.delete_product(job, path))?;
        let path = self.jobs_folder.join(file_name(job));
        removed(fs::remove_file(&path), &path)?;
        self.records.lock().remove(job);
        self.claims.lock().retain(|_, owner| owner != job);
        Ok(())
    }

    fn record(&self, job: &str) -> Option<Arc<Record>> {
        self.records.lock().get(job).cloned()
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

    fn stage(&self, bytes: &[u8], destination: &Path) -> Result<PathBuf, Error> {
        let path =
            self.staging_folder.join(self.staged.fetch_add(1, Ordering::Relaxed).to_string());
        fs::write(&path, bytes).map_err(Error::at(destination, ErrorKind::Write))?;
        Ok(path)
    }

    fn save(&self, record: Record) -> Result<(), Error> {
        let path = self.jobs_folder.join(file_name(&record.job));
        let bytes = serde_json::to_vec(&record).map_err(Error::at(&path, ErrorKind::Summary))?;
        fs::rename(self.stage(&bytes, &path)?, &path)
            .map_err(Error::at(&path, ErrorKind::Write))?;
        self.records.lock().insert(record.job.clone(), Arc::new(record));
        Ok(())
    }

    fn delete_product(&self, job: &str, product: &str) -> Result<(), Error> {
        let mut claims = self.claims.lock();
        if claims.get(product).is_some_and(|owner| owner != job) {
            return Ok(());
        }
        claims.remove(product);
        let path = self.out.join(product);
        removed(fs::remove_file(&path), &path)?;
        // A clean build would not have the emptied folders. One that holds anything refuses.
        for folder in path.ancestors().skip(1).take(product.matches('/').count()) {
            if fs::remove_dir(folder).is_err() {
                break;
            }
        }
        Ok(())
    }
}

fn file_name(job: &str) -> String {
    format!("{}.json", Fingerprint::of(job.as_bytes()))
}

/// A removal has succeeded if the file was already gone.
fn removed(result: io::Result<()>, path: &Path) -> Result<(), Error> {
    match result {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
            Err(Error::new(path, ErrorKind::Remove(cause)))
        }
        _ => Ok(()),
    }
}
