//! A folder of finished jobs that many machines share.

mod entry;
mod prune;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io, mem};

use parking_lot::Mutex;
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

pub use self::entry::Entry;
pub use self::prune::Pruned;
use crate::files::{if_present, removed, replace};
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

    /// Stores a finished job under `key`, and says whether it did. It replaces the entries that
    /// none of its inputs tells it apart from.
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
            replace(&path, &parts).or_else(|_| replace(&path, &parts))?;
            self.remove_rivals(key, inputs, &path);
            Ok(())
        };
        self.is_writable && self.noting(store()).is_some()
    }

    /// Takes what has gone wrong since the last call.
    pub fn faults(&self) -> Vec<Error> {
        mem::take(&mut self.faults.lock())
    }

    /// A job looks at other things only because of something that it saw, unless its code has
    /// changed in a way that the key misses. An entry of the old code would then match as well.
    fn remove_rivals(&self, key: Fingerprint, inputs: &[Input], winner: &Path) {
        let seen: HashMap<_, _> =
            inputs.iter().map(|it| ((&it.scope, &it.name), it.fingerprint)).collect();
        let observe = |it: &Input| *seen.get(&(&it.scope, &it.name)).unwrap_or(&it.fingerprint);
        let paths = self.noting(hashed_names(&self.key_folder(key))).unwrap_or_default();
        for path in paths.iter().filter(|path| *path != winner) {
            if let Ok(Some(_)) = entry::read::<IgnoredAny>(path, key, &observe) {
                self.noting(removed(fs::remove_file(path), path));
            }
        }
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
    Ok(if_present(fs::read_dir(folder).and_then(Iterator::collect), folder)?.unwrap_or_default())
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_replaces_only_those_that_would_match_with_it() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, key) = (Cache::open(folder.path()).unwrap(), Fingerprint::of(b""));
        let input = |name: &str, fingerprint| Input::new("file", name, fingerprint);
        cache.put(key, &[input("a", Some(key))], &[], &"other content");
        cache.put(key, &[input("a", None)], &[], &"old code");
        cache.put(key, &[input("a", None), input("b", None)], &[], &"new code");
        let found =
            |observe: &dyn Fn(&Input) -> _| Some(cache.get::<String>(key, observe)?.summary);
        assert_eq!(found(&|_| None).unwrap(), "new code");
        assert_eq!(found(&|_| Some(key)).unwrap(), "other content");
        assert_eq!(found(&|it| (it.name == "b").then_some(key)), None);
    }
}
