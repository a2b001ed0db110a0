use spinney_text::fold;
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fs, io};

use parking_lot::RwLock;

/// The folders that have been listed so far.
#[derive(Debug, Default)]
pub(crate) struct Listings(RwLock<HashMap<PathBuf, Arc<Listing>>>);

#[derive(Debug, Default)]
pub(crate) struct Listing {
    /// Sorted by folded name, then by name.
    pub(crate) entries: Vec<Entry>,
    pub(crate) unportable: Vec<OsString>,
    pub(crate) failure: Option<io::ErrorKind>,
}

#[derive(Debug)]
pub(crate) struct Entry {
    folded: String,
    pub(crate) name: String,
    pub(crate) is_folder: bool,
    /// On Windows, a junction is one too.
    pub(crate) is_link: bool,
    /// A folder's own listing, so that a search takes no lock on its way down.
    pub(crate) listing: OnceLock<Arc<Listing>>,
}

impl Listings {
    pub(crate) fn of(&self, folder: &Path) -> Arc<Listing> {
        if let Some(listing) = self.0.read().get(folder) {
            return Arc::clone(listing);
        }
        let mut listing = Listing::default();
        listing.failure = listing.read(folder).err().map(|error| error.kind());
        listing.entries.sort_unstable_by(|a, b| (&a.folded, &a.name).cmp(&(&b.folded, &b.name)));
        // If two threads raced, both take the first listing.
        Arc::clone(self.0.write().entry(folder.to_owned()).or_insert(Arc::new(listing)))
    }
}

impl Listing {
    /// The entries of that name in any letter case, the exact spelling first.
    pub(crate) fn named(&self, name: &str) -> Vec<&Entry> {
        let folded = fold(name);
        let first = self.entries.partition_point(|entry| entry.folded < folded);
        let mut named: Vec<&Entry> =
            self.entries[first..].iter().take_while(|entry| entry.folded == folded).collect();
        named.sort_by_key(|entry| entry.name != name);
        named
    }

    fn read(&mut self, folder: &Path) -> io::Result<()> {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let mut kind = entry.file_type()?;
            let is_link = kind.is_symlink();
            if is_link {
                let Ok(target) = fs::metadata(entry.path()) else { continue };
                kind = target.file_type();
            }
            // Reading a pipe or a device could block for ever.
            if !kind.is_dir() && !kind.is_file() {
                continue;
            }
            match entry.file_name().to_str().filter(|name| is_usable(name)) {
                Some(name) => self.entries.push(Entry {
                    folded: fold(name),
                    name: name.to_owned(),
                    is_folder: kind.is_dir(),
                    is_link,
                    listing: OnceLock::new(),
                }),
                None => self.unportable.push(entry.file_name()),
            }
        }
        Ok(())
    }
}

/// On Windows, reading `aux.fbx` would wait for a serial port.
fn is_usable(name: &str) -> bool {
    !name.contains('\\') && (!cfg!(windows) || spinney_disk::windows_objection(name).is_none())
}
