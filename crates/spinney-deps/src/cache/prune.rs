//! Keeps a cache under a size.

use rayon::prelude::*;

use super::{Cache, Stored, VERSION_FOLDER, is_hashed};
use crate::{Error, ErrorKind};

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

impl Cache {
    /// Deletes the entries that were used longest ago, until at most `max_bytes` are left. Builds
    /// may go on meanwhile. An entry that cannot be deleted is kept, and is one of the
    /// [faults](Cache::faults).
    ///
    /// # Errors
    ///
    /// If the cache is read-only, or cannot be listed.
    pub fn prune(&self, max_bytes: u64) -> Result<Pruned, Error> {
        let place = self.storage.locate("");
        if !self.is_writable {
            return Err(Error::new(place, ErrorKind::ReadOnly));
        }
        let mut entries =
            self.storage.sweep(VERSION_FOLDER).map_err(Error::at(&place, ErrorKind::Read))?;
        entries.retain(|it| is_entry(&it.name));
        entries.sort();

        let kept_bytes = entries.iter().map(|it| it.bytes).sum();
        let mut pruned = Pruned { kept: entries.len(), kept_bytes, ..Pruned::default() };
        let mut untried = &entries[..];
        // In rounds, so that deletions overlap. A later round makes up for those that failed.
        while pruned.kept_bytes > max_bytes && !untried.is_empty() && !self.has_given_up() {
            let mut left = pruned.kept_bytes;
            let is_due = |it: &&Stored| {
                let is_due = left > max_bytes;
                left = left.saturating_sub(it.bytes);
                is_due
            };
            let round;
            (round, untried) = untried.split_at(untried.iter().take_while(is_due).count());
            let gone: Vec<u64> =
                round.par_iter().filter(|it| self.remove(&it.name)).map(|it| it.bytes).collect();
            let bytes: u64 = gone.iter().sum();
            (pruned.kept, pruned.kept_bytes) =
                (pruned.kept - gone.len(), pruned.kept_bytes - bytes);
            (pruned.removed, pruned.removed_bytes) =
                (pruned.removed + gone.len(), pruned.removed_bytes + bytes);
        }
        Ok(pruned)
    }
}

/// A bucket may hold other people's files as well.
fn is_entry(name: &str) -> bool {
    let parts = name.split('/').skip(1);
    parts.clone().map(str::len).eq([2, 62, 64]) && parts.into_iter().all(is_hashed)
}
