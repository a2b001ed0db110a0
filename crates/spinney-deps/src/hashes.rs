//! Skips hashing a file whose metadata proves it unchanged, by the rule of Git's "racy-git".

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::{fs, io};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::Fingerprint;

/// Starts the stored form, and gives its version. Pairs of hashes follow, and then a checksum.
const HEADER: &[u8] = b"spinney stamps 1\n";

const NANOSECONDS: i128 = 1_000_000_000;

/// Another file system may keep coarser times than the state's. FAT's step is two seconds.
const FOREIGN_MARGIN: i128 = 3 * NANOSECONDS;

/// The fingerprints of the files seen in one build, so that a shared file is hashed once.
///
/// Those of a [`Store`](crate::Store::hashes) also last from build to build, for as long as a
/// file's size, modification time, change time and inode stay the same. That takes Unix: elsewhere
/// an edit can leave all readable metadata as it was, so every build hashes.
#[derive(Debug, Default)]
pub struct FileHashes {
    seen: Mutex<FxHashMap<PathBuf, Fingerprint>>,
    /// By [`Stamp::key`], from earlier builds.
    stored: FxHashMap<Fingerprint, Stored>,
    /// By [`Stamp::key`], what this build has learned.
    proven: Mutex<FxHashMap<Fingerprint, Fingerprint>>,
    /// Of a file made before anything in `seen` was hashed.
    clock: Mutex<Option<Stamp>>,
    hashed: AtomicUsize,
}

#[derive(Debug)]
struct Stored {
    fingerprint: Fingerprint,
    /// Only what this build looked at is kept for the next.
    is_used: AtomicBool,
}

impl FileHashes {
    /// The fingerprint of a file's bytes. Later calls repeat the first answer.
    ///
    /// # Errors
    ///
    /// If the file cannot be read.
    pub fn of(&self, path: &Path) -> io::Result<Fingerprint> {
        if let Some(known) = self.seen.lock().get(path) {
            return Ok(*known);
        }
        let fingerprint = self.current(path)?;
        Ok(*self.seen.lock().entry(path.to_owned()).or_insert(fingerprint))
    }

    /// How many times a file had to be read.
    pub fn hashed(&self) -> usize {
        self.hashed.load(Ordering::Relaxed)
    }

    /// Does as `of`, but looks at the file each time.
    pub(crate) fn current(&self, path: &Path) -> io::Result<Fingerprint> {
        // Taken first: a save during the hashing then leaves a stamp that never matches again.
        let (clock, stamp) = (*self.clock.lock(), Stamp::of(&fs::metadata(path)?));
        let key = stamp.map(|stamp| stamp.key(path));
        if let Some(stored) = key.and_then(|key| self.stored.get(&key)) {
            stored.is_used.store(true, Ordering::Relaxed);
            return Ok(stored.fingerprint);
        }
        if let Some(known) = key.and_then(|key| self.proven.lock().get(&key).copied()) {
            return Ok(known);
        }
        self.hashed.fetch_add(1, Ordering::Relaxed);
        let fingerprint = Fingerprint::of_file(path)?;
        if stamp.zip(clock).is_some_and(|(stamp, clock)| stamp.is_settled_by(&clock)) {
            self.proven.lock().extend(key.map(|key| (key, fingerprint)));
        }
        Ok(fingerprint)
    }

    /// Forgets the answers given so far. `clock` describes a file that was made just now.
    pub(crate) fn restart(&self, clock: &fs::Metadata) {
        *self.clock.lock() = Stamp::of(clock);
        self.seen.lock().clear();
    }

    /// Damaged bytes, or those of another version, give an empty set.
    pub(crate) fn parse(bytes: &[u8]) -> Self {
        let body = (bytes.split_last_chunk::<32>())
            .filter(|(body, sum)| Fingerprint::of(body).as_bytes() == *sum)
            .and_then(|(body, _)| body.strip_prefix(HEADER));
        let pairs = body.unwrap_or_default().as_chunks::<32>().0.as_chunks::<2>().0;
        let entry = |pair: &[[u8; 32]; 2]| {
            let [key, fingerprint] = pair.map(Fingerprint::from_bytes);
            (key, Stored { fingerprint, is_used: AtomicBool::new(false) })
        };
        Self { stored: pairs.iter().map(entry).collect(), ..Self::default() }
    }

    /// The stored form of what this build looked at, unless it has learned nothing.
    pub(crate) fn to_bytes_if_new(&self) -> Option<Vec<u8>> {
        let proven = self.proven.lock();
        if proven.is_empty() {
            return None;
        }
        let used = self.stored.iter().filter(|(_, it)| it.is_used.load(Ordering::Relaxed));
        let kept = used.map(|(key, it)| (key, &it.fingerprint)).chain(proven.iter());
        let sorted: BTreeMap<_, _> = kept.map(|(key, it)| (key.as_bytes(), it)).collect();
        let mut bytes = HEADER.to_vec();
        for (key, fingerprint) in sorted {
            bytes.extend(key.iter().chain(fingerprint.as_bytes()));
        }
        bytes.extend(*Fingerprint::of(&bytes).as_bytes());
        Some(bytes)
    }
}

/// The metadata that any write to a file changes. Times are in nanoseconds.
#[derive(Debug, Clone, Copy)]
struct Stamp {
    device: u64,
    inode: u64,
    size: u64,
    modified: i128,
    changed: i128,
}

impl Stamp {
    #[cfg(unix)]
    fn of(metadata: &fs::Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        let time = |seconds: i64, rest: i64| i128::from(seconds) * NANOSECONDS + i128::from(rest);
        Some(Self {
            device: metadata.dev(),
            inode: metadata.ino(),
            size: metadata.size(),
            modified: time(metadata.mtime(), metadata.mtime_nsec()),
            changed: time(metadata.ctime(), metadata.ctime_nsec()),
        })
    }

    #[cfg(not(unix))]
    fn of(_: &fs::Metadata) -> Option<Self> {
        None
    }

    /// Covers the path too, since some network file systems make their inode numbers up.
    fn key(&self, path: &Path) -> Fingerprint {
        let Self { device, inode, size, modified, changed } = *self;
        let fields = [device.into(), inode.into(), size.into(), modified, changed];
        let (fields, path) = (fields.map(i128::to_le_bytes), path.as_os_str().as_encoded_bytes());
        Fingerprint::of(&[fields.as_flattened(), path].concat())
    }

    /// A file written in the clock's own tick could be written again with no change of stamp.
    fn is_settled_by(&self, clock: &Self) -> bool {
        let margin = if self.device == clock.device { 0 } else { FOREIGN_MARGIN };
        self.modified.max(self.changed) + margin < clock.changed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_file_older_than_the_clock_is_trusted() {
        let at = |device, modified, changed| Stamp { device, inode: 1, size: 1, modified, changed };
        let now = 10 * NANOSECONDS;
        let settled = |stamp: Stamp| stamp.is_settled_by(&at(1, now, now));
        assert!(settled(at(1, now - 1, now - 1)));
        assert!(!settled(at(1, 0, now)) && !settled(at(1, now, 0)));
        assert!(!settled(at(2, 0, now - 2 * NANOSECONDS)) && settled(at(2, 0, 0)));
    }
}
