//! A cache's storage in a folder, which may be on a share.

use std::fs;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::{Storage, Stored, is_hashed};
use crate::Draft;
use crate::draft::DRAFT_PREFIX;

/// A draft of this age was left by a writer that died.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Debug)]
pub(super) struct Folder(pub(super) PathBuf);

impl Folder {
    /// Each entry with its whole name.
    fn entries(&self, folder: &str) -> io::Result<Vec<(String, fs::DirEntry)>> {
        let entries: Vec<fs::DirEntry> = match fs::read_dir(self.locate(folder)) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
            listing => listing?.collect::<Result<_, _>>()?,
        };
        let named = |it: fs::DirEntry| Some((format!("{folder}/{}", it.file_name().to_str()?), it));
        Ok(entries.into_iter().filter_map(named).collect())
    }

    /// Links are not followed, so nothing outside the cache is deleted.
    fn hashed_folders(&self, folder: &str) -> io::Result<Vec<String>> {
        let mut entries = self.entries(folder)?;
        entries
            .retain(|(name, it)| is_hashed(name) && it.file_type().is_ok_and(|kind| kind.is_dir()));
        Ok(entries.into_iter().map(|(name, _)| name).collect())
    }
}

impl Storage for Folder {
    fn locate(&self, name: &str) -> PathBuf {
        let mut path = self.0.clone();
        path.extend(name.split_terminator('/'));
        path
    }

    fn list(&self, folder: &str) -> io::Result<Vec<Stored>> {
        let stored = |(name, entry): (String, fs::DirEntry)| {
            // A pruner may have been quicker.
            let file = entry.metadata().ok().filter(fs::Metadata::is_file)?;
            Some(Stored {
                used: file.modified().unwrap_or(SystemTime::UNIX_EPOCH),
                name,
                bytes: file.len(),
            })
        };
        Ok(self.entries(folder)?.into_iter().filter_map(stored).collect())
    }

    fn sweep(&self, folder: &str) -> io::Result<Vec<Stored>> {
        let mut files = Vec::new();
        for group in self.hashed_folders(folder)? {
            for key in self.hashed_folders(&group)? {
                files.extend(self.list(&key)?);
            }
        }
        let is_draft = |it: &&Stored| {
            it.name.rsplit('/').next().is_some_and(|it| it.starts_with(DRAFT_PREFIX))
        };
        for draft in files.iter().filter(is_draft) {
            if draft.used.elapsed().is_ok_and(|age| age > ABANDONED_AFTER) {
                _ = fs::remove_file(self.locate(&draft.name));
            }
        }
        Ok(files)
    }

    fn open(&self, file: &Stored) -> io::Result<Box<dyn Read + '_>> {
        Ok(Box::new(fs::File::open(self.locate(&file.name))?))
    }

    fn write(&self, name: &str, parts: &[&[u8]]) -> io::Result<()> {
        let write = || {
            let mut draft = Draft::beside(self.locate(name))?;
            parts.iter().try_for_each(|part| draft.write_all(part))?;
            draft.publish()
        };
        // A pruner may remove the key's folder just after it is made.
        write().or_else(|_| write())
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        let path = self.locate(name);
        match fs::remove_file(&path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
            // A folder that still holds something refuses.
            _ => _ = path.parent().map(fs::remove_dir),
        }
        Ok(())
    }

    /// Access times are often off, so the modification time says when an entry was last used.
    fn mark_used(&self, name: &str) -> io::Result<()> {
        fs::File::options().write(true).open(self.locate(name))?.set_modified(SystemTime::now())
    }
}
