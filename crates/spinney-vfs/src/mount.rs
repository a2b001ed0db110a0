//! Turns the folders, archives and `gameinfo.gi` files that a user names into roots.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use spinney_disk::Resolve;

use crate::gameinfo::{self, SearchPath};
use crate::listing::{Listing, Listings};
use crate::vpk::Index;
use crate::{Error, ErrorKind, RootKind};

/// A folder or an archive in which files are looked for.
#[derive(Debug)]
pub struct Root {
    kind: RootKind,
    location: PathBuf,
    /// With its links resolved.
    real: PathBuf,
    /// `None` for a folder. An index is read when it is first needed.
    archive: Option<OnceLock<Result<Index, ErrorKind>>>,
    /// Of a folder.
    pub(crate) listing: OnceLock<Arc<Listing>>,
}

impl Root {
    /// The tree that it belongs to.
    pub fn kind(&self) -> RootKind {
        self.kind
    }

    /// The folder, or the archive's file.
    pub fn location(&self) -> &Path {
        &self.location
    }

    pub(crate) fn holds(&self, real_path: &Path) -> bool {
        // A root that could not be resolved may be the empty path, which starts every other.
        self.real.is_absolute() && real_path.starts_with(&self.real)
    }

    /// `None` for a folder.
    pub(crate) fn index(&self) -> Option<&Result<Index, ErrorKind>> {
        Some(self.archive.as_ref()?.get_or_init(|| {
            Index::read(fs::File::open(&self.location).map_err(|it| ErrorKind::Read(it.kind()))?)
        }))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Mounts {
    pub(crate) roots: Vec<Root>,
    /// The files and folders that decided which roots there are.
    pub(crate) consulted: Vec<PathBuf>,
    pub(crate) errors: Vec<Error>,
}

impl Mounts {
    pub(crate) fn add(&mut self, kind: RootKind, path: PathBuf, listings: &Listings) {
        if kind == RootKind::Game && is_file_of(&path, "gi") {
            return self.add_search_paths(&path, listings);
        }
        if kind == RootKind::Game && is_file_of(&path, "vpk") {
            return self.push(kind, path, true);
        }
        let listing = listings.of(&path);
        self.errors.extend(listing.failure.map(|cause| Error::at(&path, ErrorKind::List(cause))));
        if kind == RootKind::Content {
            return self.push(kind, path, false);
        }
        self.add_game_path(path.clone(), listings);
        if let Some(entry) = listing.named(gameinfo::FILE_NAME).first() {
            self.add_search_paths(&path.join(&entry.name), listings);
        }
    }

    fn add_search_paths(&mut self, file: &Path, listings: &Listings) {
        let found = gameinfo::search_paths(file, listings, &mut self.consulted);
        for path in found.map_err(|error| self.errors.push(error)).unwrap_or_default() {
            match path {
                SearchPath::One(path) => self.add_game_path(path, listings),
                SearchPath::Within(folder) => {
                    for entry in &listings.of(&folder).entries {
                        let is_root = entry.is_folder || is_whole_archive(&entry.name);
                        if is_root && !is_hidden(&entry.name) {
                            self.add_game_path(folder.join(&entry.name), listings);
                        }
                    }
                    self.consulted.push(folder);
                }
            }
        }
    }

    /// A game lists optional parts too, so a path that is not there is no error.
    fn add_game_path(&mut self, path: PathBuf, listings: &Listings) {
        if !path.exists() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let split = gameinfo::split_archive_name(&name);
            self.consulted.extend(split.map(|name| path.with_file_name(name)));
            return self.consulted.push(path);
        }
        if is_file_of(&path, "vpk") {
            return self.push(RootKind::Game, path, true);
        }
        self.push(RootKind::Game, path.clone(), false);
        for entry in &listings.of(&path).entries {
            let is_index = entry.name.to_ascii_lowercase().ends_with("_dir.vpk");
            if is_index && !entry.is_folder && !is_hidden(&entry.name) {
                self.push(RootKind::Game, path.join(&entry.name), true);
            }
        }
    }

    fn push(&mut self, kind: RootKind, location: PathBuf, is_archive: bool) {
        let real = location.resolve().unwrap_or_else(|_| location.clone());
        if !self.roots.iter().any(|root| root.kind == kind && root.real == real) {
            self.roots.push(Root {
                kind,
                location,
                real,
                archive: is_archive.then(OnceLock::new),
                listing: OnceLock::new(),
            });
        }
    }
}

fn is_file_of(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension)) && !path.is_dir()
}

/// Such as `.git`, or the `._NAME` in which macOS keeps a file's attributes on a foreign disk.
pub(crate) fn is_hidden(name: &str) -> bool {
    name.starts_with('.')
}

/// `pak01_000.vpk` holds only data for `pak01_dir.vpk`.
fn is_whole_archive(name: &str) -> bool {
    let is_part = |stem: &str| {
        let number = stem.rsplit_once('_').map_or("", |(_, number)| number);
        number.len() == 3 && number.bytes().all(|byte| byte.is_ascii_digit())
    };
    name.to_ascii_lowercase().strip_suffix(".vpk").is_some_and(|stem| !is_part(stem))
}
