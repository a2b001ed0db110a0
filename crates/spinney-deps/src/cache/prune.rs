//! Keeps a cache under a size.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::{Cache, VERSION_FOLDER, is_hashed, list};
use crate::draft::DRAFT_PREFIX;
use crate::files::removed;
use crate::{Error, ErrorKind};

/// A draft of this age was left by a writer that died.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

/// What [`Cache::prune`] did.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pruned {
    /// How many entries were deleted.
    pub removed: usize,
    /// Their size.
    pub removed_bytes: u64,
    /// How many entries are left.
    pub kept: usize,
    /// Their size.
    pub kept_bytes: u64,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Stored {
    used: SystemTime,
    path: PathBuf,
    bytes: u64,
}

impl Cache {
    /// Deletes the entries that were used longest ago, until at most `max_bytes` are left. Builds
    /// may go on meanwhile. An entry that cannot be deleted is kept, and is one of the
    /// [faults](Cache::faults).
    ///
    /// # Errors
    ///
    /// If the cache is read-only, or cannot be listed.
    pub fn prune(&self, max_bytes: u64) -> Result<Pruned, Error> {
        if !self.is_writable {
            return Err(Error::new(&self.folder, ErrorKind::ReadOnly));
        }
        let mut entries = Vec::new();
        for group in hashed_folders(&self.folder.join(VERSION_FOLDER))? {
            for key in hashed_folders(&group)? {
                entries.extend(sweep(&key)?);
            }
        }
        entries.sort();
        let kept_bytes = entries.iter().map(|it| it.bytes).sum();
        let mut pruned = Pruned { kept: entries.len(), kept_bytes, ..Pruned::default() };
        for Stored { path, bytes, .. } in entries {
            if pruned.kept_bytes <= max_bytes {
                break;
            }
            if self.noting(removed(fs::remove_file(&path), &path)).is_some() {
                (pruned.kept, pruned.kept_bytes) = (pruned.kept - 1, pruned.kept_bytes - bytes);
                pruned.removed += 1;
                pruned.removed_bytes += bytes;
                // A folder that still holds something refuses.
                _ = path.parent().map(fs::remove_dir);
            }
        }
        Ok(pruned)
    }
}

/// Links are not followed, so nothing outside the cache is deleted.
fn hashed_folders(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let is_folder = |it: &fs::DirEntry| it.file_type().is_ok_and(|kind| kind.is_dir());
    Ok(list(folder)?.into_iter().filter(is_hashed).filter(is_folder).map(|it| it.path()).collect())
}

/// Lists a key's entries, and deletes its abandoned drafts.
fn sweep(key: &Path) -> Result<Vec<Stored>, Error> {
    let mut entries = Vec::new();
    for name in list(key)? {
        // Another pruner may have been quicker.
        let Some(file) = name.metadata().ok().filter(fs::Metadata::is_file) else { continue };
        let used = file.modified().unwrap_or(SystemTime::UNIX_EPOCH);
        if is_hashed(&name) {
            entries.push(Stored { used, path: name.path(), bytes: file.len() });
        } else if name.file_name().to_string_lossy().starts_with(DRAFT_PREFIX)
            && used.elapsed().is_ok_and(|age| age > ABANDONED_AFTER)
        {
            _ = fs::remove_file(name.path());
        }
    }
    Ok(entries)
}
