//! A folder of finished jobs that many machines share.

mod entry;
mod prune;

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io, mem};

use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::entry::Entry;
pub use self::prune::Pruned;
use crate::write::replace;
use crate::{Error, ErrorKind, Fingerprint, Input, Product};

/// Each version of the layout has a folder of its own, so that releases can share a cache.
const VERSION_FOLDER: &str = "v1";

/// Keeps products under the hash of what made them.
///
/// A key covers what is known before a job runs. What else the job looked at is stored with its
/// products, so a key may have several entries. An entry is one file that appears by rename, so
/// writers need no lock.
///
/// A cache never fails a build: what goes wrong is a miss, and is kept for [`Cache::faults`].
#[derive(Debug)]
pub struct Cache {
    folder: PathBuf,
    is_writable: bool,
    faults: Mutex<Vec<Error>>,
}

impl Cache {
    /// Opens a cache for reading and writing. An empty folder is an empty cache.
    ///
    /// # Errors
    ///
    /// If the folder is missing or cannot be listed.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        fs::read_dir(folder).map_err(Error::at(folder, ErrorKind::Read))?;
        Ok(Self { folder: folder.to_owned(), is_writable: true, faults: Mutex::default() })
    }

    /// The same cache, in which nothing is stored, marked as used or deleted.
    #[must_use]
    pub fn read_only(self) -> Self {
        Self { is_writable: false, ..self }
    }

    /// The entry under `key` whose inputs are all as `observe` sees them now, verified whole.
    pub fn get<T: DeserializeOwned>(
        &self,
        key: Fingerprint,
        observe: &dyn Fn(&Input) -> Option<Fingerprint>,
    ) -> Option<Entry<T>> {
        let paths = self.noting(hashed_names(&self.key_folder(key)))?;
        paths.into_iter().find_map(|path| {
            let found = entry::read(&path, key, observe);
            // Failing to tidy up or to mark is no fault: the file may be another user's.
            match &found {
                Err(ErrorKind::Damaged) if self.is_writable => _ = fs::remove_file(&path),
                Ok(Some(_)) if self.is_writable => _ = mark_used(&path),
                _ => {}
            }
            self.noting(found.map_err(|kind| Error::new(&path, kind)))?
        })
    }

    /// Stores a finished job under `key`, and says whether it did.
    pub fn put<T: Serialize>(
        &self,
        key: Fingerprint,
        inputs: &[Input],
        products: &[Product],
        summary: &T,
    ) -> bool {
        let store = || {
            let (name, head) = entry::head(key, inputs, products, summary)
                .map_err(Error::at(&self.folder, ErrorKind::Summary))?;
            let path = self.key_folder(key).join(name.to_string());
            let bodies = products.iter().map(|product| &product.bytes[..]);
            let parts: Vec<&[u8]> = [&head[..]].into_iter().chain(bodies).collect();
            // A pruner may remove the key's folder just after it is made.
            replace(&path, &parts).or_else(|_| replace(&path, &parts))
        };
        self.is_writable && self.noting(store()).is_some()
    }

    /// Takes what has gone wrong since the last call.
    pub fn faults(&self) -> Vec<Error> {
        mem::take(&mut self.faults.lock())
    }

    /// Two digits come first, as file servers are slow with very large folders.
    fn key_folder(&self, key: Fingerprint) -> PathBuf {
        let key = key.to_string();
        self.folder.join(VERSION_FOLDER).join(&key[..2]).join(&key[2..])
    }

    fn noting<T>(&self, result: Result<T, Error>) -> Option<T> {
        result.map_err(|fault| self.faults.lock().push(fault)).ok()
    }
}

/// A folder that is not there has nothing in it.
fn list(folder: &Path) -> Result<Vec<fs::DirEntry>, Error> {
    match fs::read_dir(folder).and_then(Iterator::collect) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        listed => listed.map_err(Error::at(folder, ErrorKind::Read)),
    }
}

fn is_hashed(name: &fs::DirEntry) -> bool {
    name.file_name().as_encoded_bytes().iter().all(u8::is_ascii_hexdigit)
}

fn hashed_names(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    Ok(list(folder)?.into_iter().filter(is_hashed).map(|it| it.path()).collect())
}

/// Access times are often off, so the modification time says when an entry was last used.
fn mark_used(path: &Path) -> io::Result<()> {
    fs::File::options().write(true).open(path)?.set_modified(SystemTime::now())
}
