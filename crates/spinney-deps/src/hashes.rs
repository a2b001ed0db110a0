//! Skips hashing a file whose metadata proves it unchanged, by the rule of Git's "racy-git".

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::{fs, io};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::Fingerprint;
use crate::sealed::{seal, unseal};

/// Starts the stored form, and gives its version. Pairs of hashes follow.
const HEADER: &[u8] = b"spinney stamps 1\n";

const NANOSECONDS: i128 = 1_000_000_000;

/// Another file system may keep coarser times than the state's. FAT's step is two seconds.
const FOREIGN_MARGIN: i128 = 3 * NANOSECONDS;

/// How far another clock, such as a file server's, is taken to lag behind this machine's.
const CLOCK_LAG: i128 = 24 * 60 * 60 * NANOSECONDS;

/// Windows works the time of its start out from its uptime, so its answers differ.
const BOOT_TIME_ERROR: u128 = 5 * NANOSECONDS as u128;

/// The fingerprints of the files seen in one build, so that a shared file is hashed once.
///
/// Those of a [`Store`](crate::Store::hashes) also last from build to build, for as long as a
/// file's size, modification time, change time and id stay the same. A file system without change
/// times is always hashed, since an edit there can leave all metadata as it was.
///
/// A power cut can keep a file's metadata and lose its bytes. So what is known of a recent file
/// lasts only until the machine starts again.
#[derive(Debug, Default)]
pub struct FileHashes {
    seen: Mutex<FxHashMap<OsString, Fingerprint>>,
    /// By [`Stamp::key`], from earlier builds.
    stored: FxHashMap<Fingerprint, Stored>,
    /// Of the file that `stored` was read from.
    stored_at: Option<Stamp>,
    /// When the machine started, if it can tell.
    boot_time: Option<i128>,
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
        if let Some(known) = self.seen.lock().get(path.as_os_str()) {
            return Ok(*known);
        }
        let fingerprint = self.current(path)?;
        Ok(*self.seen.lock().entry(path.into()).or_insert(fingerprint))
    }

    /// How many times a file had to be read.
    pub fn hashed(&self) -> usize {
        self.hashed.load(Ordering::Relaxed)
    }

    /// Does as `of`, but looks at the file each time.
    pub(crate) fn current(&self, path: &Path) -> io::Result<Fingerprint> {
        let look = || -> io::Result<_> {
            let stamp = Stamp::of(path)?;
            Ok((
                stamp,
                stamp.zip(self.boot_time).map(|(stamp, boot_time)| stamp.key(path, boot_time)),
            ))
        };
        if let Some(known) = look()?.1.and_then(|key| self.known(key)) {
            return Ok(known);
        }
        // Taken first: a save during the hashing then leaves a stamp that never matches again.
        let clock = *self.clock.lock();
        let (stamp, key) = look()?;
        self.hashed.fetch_add(1, Ordering::Relaxed);
        let fingerprint = Fingerprint::of_file(path)?;
        if let (Some(stamp), Some(clock), Some(key)) = (stamp, clock, key) {
            // A stamp that an earlier build saw some time ago is old, whatever its own clock says.
            let sighting = key.and(b"sighting");
            let is_old = self.stored.contains_key(&sighting)
                && self.stored_at.is_some_and(|it| it.changed + FOREIGN_MARGIN < clock.changed);
            if is_old || stamp.is_settled_by(&clock) {
                self.proven.lock().insert(key, fingerprint);
            } else if let Some(seen) = self.stored.get(&sighting) {
                seen.is_used.store(true, Ordering::Relaxed);
            } else if stamp.device != clock.device {
                self.proven.lock().insert(sighting, fingerprint);
            }
        }
        Ok(fingerprint)
    }

    fn known(&self, key: Fingerprint) -> Option<Fingerprint> {
        let Some(stored) = self.stored.get(&key) else {
            return self.proven.lock().get(&key).copied();
        };
        stored.is_used.store(true, Ordering::Relaxed);
        Some(stored.fingerprint)
    }

    /// Forgets the answers given so far. `clock` describes a file that was made just now.
    pub(crate) fn restart(&self, clock: Option<Stamp>) {
        *self.clock.lock() = clock;
        self.seen.lock().clear();
    }

    pub(crate) fn load(path: &Path) -> Self {
        let mut hashes = Self {
            stored_at: Stamp::of(path).ok().flatten(),
            ..Self::parse(&fs::read(path).unwrap_or_default())
        };
        if let Ok(seconds) = sysinfo::System::boot_time() {
            hashes.set_boot_time(i128::from(seconds) * NANOSECONDS);
        }
        hashes
    }

    /// Keeps the stored time, unless the machine has started again.
    fn set_boot_time(&mut self, told: i128) {
        let stored =
            self.stored.get(&boot_key()).and_then(|it| it.fingerprint.as_bytes().first_chunk());
        let stored = stored.map(|&bytes| i128::from_le_bytes(bytes));
        self.boot_time = stored.filter(|it| it.abs_diff(told) <= BOOT_TIME_ERROR).or(Some(told));
    }

    /// Damaged bytes, or those of another version, give an empty set.
    fn parse(bytes: &[u8]) -> Self {
        let pairs =
            unseal(bytes, HEADER).unwrap_or_default().as_chunks::<32>().0.as_chunks::<2>().0;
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
        let mut boot_time = [0; 32];
        boot_time[..16].copy_from_slice(&self.boot_time?.to_le_bytes());
        let boot = (&boot_key(), &Fingerprint::from_bytes(boot_time));
        let kept = used.map(|(key, it)| (key, &it.fingerprint)).chain(proven.iter()).chain([boot]);
        let sorted: BTreeMap<_, _> = kept.map(|(key, it)| (key.as_bytes(), it)).collect();
        let mut bytes = HEADER.to_vec();
        for (key, fingerprint) in sorted {
            bytes.extend(key.iter().chain(fingerprint.as_bytes()));
        }
        Some(seal(bytes))
    }
}

/// Stands for no file: what is stored under it is the boot time.
fn boot_key() -> Fingerprint {
    Fingerprint::of(b"boot")
}

/// A [`spinney_disk::Stamp`] that has a change time.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Stamp {
    device: u64,
    inode: u64,
    size: u64,
    modified: i128,
    changed: i128,
}

impl Stamp {
    pub(crate) fn of(path: &Path) -> io::Result<Option<Self>> {
        let spinney_disk::Stamp { device, id: inode, size, modified, changed } =
            spinney_disk::Stamp::of(path)?;
        Ok(changed.map(|changed| Self { device, inode, size, modified, changed }))
    }

    /// Covers the path too, since some network file systems make their inode numbers up.
    fn key(&self, path: &Path, boot_time: i128) -> Fingerprint {
        let Self { device, inode, size, modified, changed } = *self;
        // What was written before the machine started is on the disk, or was lost before we looked.
        let boot = if changed + CLOCK_LAG < boot_time { 0 } else { boot_time };
        let fields = [device.into(), inode.into(), size.into(), modified, changed, boot];
        let (fields, path) = (fields.map(i128::to_le_bytes), path.as_os_str().as_encoded_bytes());
        Fingerprint::of(&[fields.as_flattened(), path].concat())
    }

    /// A file written in the clock's own tick could be written again with no change of stamp.
    fn is_settled_by(&self, clock: &Self) -> bool {
        let margin = if self.device == clock.device { 0 } else { CLOCK_LAG };
        self.modified.max(self.changed) + margin < clock.changed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_file_older_than_the_clock_is_trusted() {
        let at = |device, modified, changed| Stamp { device, inode: 1, size: 1, modified, changed };
        let now = 2 * CLOCK_LAG;
        let settled = |stamp: Stamp| stamp.is_settled_by(&at(1, now, now));
        assert!(settled(at(1, now - 1, now - 1)));
        assert!(!settled(at(1, 0, now)) && !settled(at(1, now, 0)));
        assert!(!settled(at(2, 0, now - 3600 * NANOSECONDS)) && settled(at(2, 0, 0)));
    }

    /// Hashes the file in a build of its own, and gives that build's stamps.
    fn build(stamps: &[u8], path: &Path, set_up: impl Fn(&mut FileHashes)) -> FileHashes {
        let mut hashes = FileHashes { boot_time: Some(1), ..FileHashes::parse(stamps) };
        let stamp = Stamp::of(path).unwrap().unwrap();
        *hashes.clock.lock() = Some(Stamp { changed: stamp.changed + 60 * NANOSECONDS, ..stamp });
        set_up(&mut hashes);
        hashes.of(path).unwrap();
        hashes
    }

    #[test]
    fn bytes_that_a_power_cut_lost_behind_the_same_metadata_are_noticed() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let (path, lost) = (file.path(), Fingerprint::of(b"lost"));
        fs::write(path, [0; 4]).unwrap();
        let before = build(&[], path, |_| {});
        before.proven.lock().values_mut().for_each(|it| *it = lost);
        let stamps = before.to_bytes_if_new().unwrap();
        assert_eq!(build(&stamps, path, |_| {}).of(path).unwrap(), lost);

        let restart = |it: &mut FileHashes| it.boot_time = Some(it.clock.lock().unwrap().changed);
        assert_eq!(build(&stamps, path, restart).of(path).unwrap(), Fingerprint::of(&[0; 4]));
    }

    #[test]
    fn a_boot_time_that_is_told_a_little_differently_is_no_restart() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let stamps = build(&[], file.path(), |_| {}).to_bytes_if_new().unwrap();
        let hashed = |seconds: i128| {
            build(&stamps, file.path(), |it| it.set_boot_time(seconds * NANOSECONDS)).hashed()
        };
        assert_eq!([hashed(1), hashed(60)], [0, 1]);
    }

    #[test]
    fn a_recent_file_on_a_server_is_trusted_once_two_builds_have_seen_it() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let on_a_server = |it: &mut FileHashes| {
            let clock = it.clock.get_mut().as_mut().unwrap();
            clock.device += 1;
            it.stored_at = Some(Stamp { changed: clock.changed - 4 * NANOSECONDS, ..*clock });
        };
        let mut stamps = Vec::new();
        let hashed = [(); 3].map(|()| {
            let hashes = build(&stamps, file.path(), on_a_server);
            stamps = hashes.to_bytes_if_new().unwrap_or_default();
            hashes.hashed()
        });
        assert_eq!(hashed, [1, 1, 0]);
    }
}
