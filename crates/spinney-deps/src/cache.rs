//! Finished jobs that many machines share.

mod entry;
mod folder;
mod prune;
mod storage;

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, io, mem};

use parking_lot::Mutex;
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

pub use self::entry::Entry;
use self::folder::Folder;
pub use self::prune::Pruned;
pub use self::storage::{Storage, Stored};
use crate::{Error, ErrorKind, Fingerprint, Input, Product};

/// Each version of the layout has a folder of its own, so that releases can share a cache.
const VERSION_FOLDER: &str = "v1";

/// Keeps products under the hash of what made them.
///
/// A key covers what is known before a job runs. What else the job looked at is stored with its
/// products, so a key may have several entries. An entry is one file that appears whole, so
/// writers need no lock.
///
/// A cache never fails a build: what goes wrong is a miss, and is kept for [`Cache::faults`].
#[derive(Debug)]
pub struct Cache {
    storage: Box<dyn Storage>,
    is_writable: bool,
    is_remote: bool,
    has_given_up: AtomicBool,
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
        Ok(Self { is_remote: false, ..Self::remote(Folder(folder.to_owned())) })
    }

    /// A cache on a server. After the first request that fails it asks no more, since each would
    /// have to be waited for.
    pub fn remote(storage: impl Storage + 'static) -> Self {
        let (has_given_up, faults) = Default::default();
        Self {
            storage: Box::new(storage),
            is_writable: true,
            is_remote: true,
            has_given_up,
            faults,
        }
    }

    /// The same cache, in which nothing is stored, marked as used or deleted.
    #[must_use]
    pub fn read_only(self) -> Self {
        Self { is_writable: false, ..self }
    }

    /// Whether it is [remote](Cache::remote), and so worth calling from many threads.
    pub fn is_remote(&self) -> bool {
        self.is_remote
    }

    /// Whether it is remote, and a request has failed.
    pub fn has_given_up(&self) -> bool {
        self.has_given_up.load(Ordering::Relaxed)
    }

    /// The entry under `key` whose inputs are all as `observe` sees them now, verified whole.
    pub fn get<T: DeserializeOwned>(
        &self,
        key: Fingerprint,
        observe: &dyn Fn(&Input) -> Option<Fingerprint>,
    ) -> Option<Entry<T>> {
        self.entries(key).iter().find_map(|file| {
            self.read(file, key, observe).inspect(|_| self.tidy(&file.name, Storage::mark_used))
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
        let folder = key_folder(key);
        let store = || {
            let head = || entry::head(key, inputs, products, summary).map_err(ErrorKind::Summary);
            let (name, head) = self.attempt(&folder, head)?;
            let name = format!("{folder}/{name}");
            let bodies = products.iter().map(|product| &product.bytes[..]);
            let parts: Vec<&[u8]> = [&head[..]].into_iter().chain(bodies).collect();
            self.attempt(&name, || self.storage.write(&name, &parts).map_err(ErrorKind::Write))?;
            self.remove_rivals(key, inputs, &name);
            Some(())
        };
        self.is_writable && store().is_some()
    }

    /// Takes what has gone wrong since the last call.
    pub fn faults(&self) -> Vec<Error> {
        mem::take(&mut self.faults.lock())
    }

    /// A job looks at other things only because of something that it saw, unless its code has
    /// changed in a way that the key misses. An entry of the old code would then match as well.
    fn remove_rivals(&self, key: Fingerprint, inputs: &[Input], winner: &str) {
        let seen: HashMap<_, _> =
            inputs.iter().map(|it| ((&it.scope, &it.name), it.fingerprint)).collect();
        let observe = |it: &Input| *seen.get(&(&it.scope, &it.name)).unwrap_or(&it.fingerprint);
        for file in self.entries(key).iter().filter(|it| it.name != winner) {
            if self.read::<IgnoredAny>(file, key, &observe).is_some() {
                self.remove(&file.name);
            }
        }
    }

    /// The last used first, as the likeliest to match.
    fn entries(&self, key: Fingerprint) -> Vec<Stored> {
        let folder = key_folder(key);
        let mut files = self
            .attempt(&folder, || self.storage.list(&folder).map_err(ErrorKind::Read))
            .unwrap_or_default();
        files.retain(|it| is_hashed(&it.name));
        files.sort_by(|a, b| b.cmp(a));
        files
    }

    fn read<T: DeserializeOwned>(
        &self,
        file: &Stored,
        key: Fingerprint,
        observe: &dyn Fn(&Input) -> Option<Fingerprint>,
    ) -> Option<Entry<T>> {
        let read = || match self.storage.open(file) {
            // It has just been pruned.
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            opened => entry::read(opened.map_err(ErrorKind::Read)?, key, observe),
        };
        let remove_if_damaged = |fault: &ErrorKind| {
            if matches!(fault, ErrorKind::Damaged) {
                self.tidy(&file.name, Storage::remove);
            }
        };
        self.attempt(&file.name, || read().inspect_err(remove_if_damaged))?
    }

    fn remove(&self, name: &str) -> bool {
        self.attempt(name, || self.storage.remove(name).map_err(ErrorKind::Remove)).is_some()
    }

    /// A refusal is no fault here, as the file may be another user's.
    fn tidy(&self, name: &str, action: fn(&(dyn Storage + 'static), &str) -> io::Result<()>) {
        if self.is_writable {
            self.attempt(name, || match action(&*self.storage, name) {
                Err(cause) if cause.kind() == io::ErrorKind::TimedOut => {
                    Err(ErrorKind::Write(cause))
                }
                _ => Ok(()),
            });
        }
    }

    /// Keeps a failure for [`Cache::faults`].
    fn attempt<T>(&self, name: &str, action: impl FnOnce() -> Result<T, ErrorKind>) -> Option<T> {
        let note = |kind: ErrorKind| {
            let is_fatal = self.is_remote && !matches!(kind, ErrorKind::Damaged);
            // The requests that were on their way fail for the same cause.
            if !self.has_given_up.fetch_or(is_fatal, Ordering::Relaxed) {
                let place = self.storage.locate(if is_fatal { "" } else { name });
                self.faults.lock().push(Error::new(place, kind));
            }
        };
        if self.has_given_up() { None } else { action().map_err(note).ok() }
    }
}

/// Two digits come first, as file servers are slow with very large folders.
fn key_folder(key: Fingerprint) -> String {
    let key = key.to_string();
    format!("{VERSION_FOLDER}/{}/{}", &key[..2], &key[2..])
}

/// Whether the last part of a name is.
fn is_hashed(name: &str) -> bool {
    name.rsplit('/').next().is_some_and(|it| it.bytes().all(|digit| digit.is_ascii_hexdigit()))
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
