//! The files of the state folder.

use std::collections::BTreeSet;
use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::files::{if_present, removed};
use crate::hashes::Stamp;
use crate::lock::Lock;
use crate::record::{Record, Records, STATE_FOLDER};
use crate::retry::Retry;
use crate::{Draft, Error, ErrorKind, Fingerprint};

/// How many records a thread reads at a time. So few are not worth a second thread.
pub(crate) const BATCH_RECORDS: usize = 128;

pub(crate) const JOBS_FOLDER: &str = "jobs";
pub(crate) const JOURNAL_FILE: &str = "journal";

#[derive(Debug)]
pub(crate) struct State {
    folder: PathBuf,

    /// Nothing is written without it.
    lock: Option<Lock>,
    pub(crate) retry: Retry,
}

pub(crate) struct Loaded {
    pub(crate) records: Records,
    pub(crate) unusable: BTreeSet<PathBuf>,
}

#[derive(Default)]
struct Batch {
    records: Vec<(String, Arc<Record>)>,
    unusable: Vec<PathBuf>,
}

impl State {
    pub(crate) fn read_only(out: &Path) -> Self {
        let folder = out.join(STATE_FOLDER);
        Self { folder, lock: None, retry: Retry::default() }
    }

    pub(crate) fn locked(out: &Path, before_waiting: &dyn Fn()) -> Result<Self, Error> {
        let mut state = Self::read_only(out);
        fs::create_dir_all(state.path(JOBS_FOLDER)).map_err(Error::at(out, ErrorKind::Write))?;
        let lock = Lock::take(&state.path("lock"), before_waiting);
        state.lock = Some(lock.map_err(Error::at(out, ErrorKind::Write))?);

        // Anything still staged was left by a build that was killed.
        let staging = state.path("staging");
        removed(fs::remove_dir_all(&staging), &staging)?;
        fs::create_dir(&staging).map_err(Error::at(&staging, ErrorKind::Write))?;
        Ok(state)
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub(crate) fn record_path(&self, job: &str) -> PathBuf {
        self.path(JOBS_FOLDER).join(record_name(job))
    }

    pub(crate) fn writable(&self) -> Result<(), Error> {
        self.lock.as_ref().map(drop).ok_or_else(|| Error::new(&self.folder, ErrorKind::ReadOnly))
    }

    pub(crate) fn load(&self) -> Result<Loaded, Error> {
        let jobs = self.path(JOBS_FOLDER);
        let mut paths = Vec::new();
        for entry in if_present(fs::read_dir(&jobs), &jobs)?.into_iter().flatten() {
            paths.push(entry.map_err(Error::at(&jobs, ErrorKind::Read))?.path());
        }
        let batches: Vec<_> = if paths.len() <= BATCH_RECORDS {
            vec![Batch::read(&paths)]
        } else {
            paths.par_chunks(BATCH_RECORDS).map(Batch::read).collect()
        };
        let (mut records, mut unusable) = (Vec::new(), BTreeSet::new());
        for batch in batches {
            let batch = batch?;
            records.extend(batch.records);
            unusable.extend(batch.unusable);
        }
        Ok(Loaded { records: records.into_iter().collect(), unusable })
    }

    pub(crate) fn stage(&self, bytes: &[u8], destination: PathBuf) -> Result<Draft, Error> {
        self.writable()?;
        let stage = || {
            let mut draft = Draft::in_folder(&self.path("staging"), destination.clone())?;
            draft.write_all(bytes).map(|()| draft.closed())
        };
        stage().map_err(Error::at(&destination, ErrorKind::Write))
    }

    pub(crate) fn publish(&self, draft: Draft) -> Result<(), Error> {
        let destination = draft.destination.clone();
        draft.publish_with(&self.retry).map_err(Error::at(&destination, ErrorKind::Write))
    }

    /// The stamp of a new file, which tells the time by the file system's own clock.
    pub(crate) fn now(&self) -> Result<Option<Stamp>, Error> {
        self.writable()?;
        let path = self.path("staging").join("clock");
        let stamp = fs::File::create(&path).and_then(|_| Stamp::of(&path));
        removed(self.retry.run(|| fs::remove_file(&path)), &path)?;
        stamp.map_err(Error::at(&self.folder, ErrorKind::Write))
    }
}

impl Batch {
    fn read(paths: &[PathBuf]) -> Result<Self, Error> {
        let (mut batch, mut bytes) = (Self::default(), Vec::new());
        for path in paths.iter().filter(|path| is_record_name(path)) {
            bytes.clear();
            // Through `take`, the system is not first asked for the file's size.
            let read =
                fs::File::open(path).and_then(|it| it.take(u64::MAX).read_to_end(&mut bytes));
            // A reader may list a record that a running build then removes.
            let Some(_) = if_present(read, path)? else { continue };
            let is_in_place = |it: &Record| path.file_name() == Some(record_name(&it.job).as_ref());
            match Record::parse(&bytes).filter(is_in_place) {
                Some(record) => batch.records.push((record.job.clone(), Arc::new(record))),
                None => batch.unusable.push(path.clone()),
            }
        }
        Ok(batch)
    }
}

/// On some disks, macOS keeps a file's attributes in `._NAME` beside it.
fn is_record_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.ends_with(b".json") && !name.starts_with(b".")
}

fn record_name(job: &str) -> String {
    format!("{}.json", Fingerprint::of(job.as_bytes()))
}
