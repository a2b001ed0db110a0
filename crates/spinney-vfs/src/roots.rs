use std::path::{Path, PathBuf};

use crate::listing::Listings;
use crate::{AssetPath, Error, ErrorKind, Recorder};

/// Which of a game's two trees a root belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RootKind {
    /// What the artists edit.
    Content,
    /// What the engine loads.
    Game,
}

/// A file that exists.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct File {
    /// Its path, spelled as on disk.
    pub path: AssetPath,
    location: PathBuf,
}

impl File {
    /// Where the file can be opened, if it is a file of its own on disk.
    pub fn location(&self) -> Option<&Path> {
        Some(&self.location)
    }
}

/// What [`Vfs::walk`] came upon.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Walk {
    /// The files, root by root, each root's in order of their paths.
    pub files: Vec<File>,
    /// The folders and names that had to be left out.
    pub errors: Vec<Error>,
}

/// An ordered list of root folders. The first root that has a file supplies it.
#[derive(Debug, Default)]
pub struct Vfs {
    roots: Vec<(RootKind, PathBuf)>,
    skip_markers: Vec<String>,
    listings: Listings,
}

impl Vfs {
    /// A file system with no roots.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a root after the others.
    #[must_use]
    pub fn with_root(mut self, kind: RootKind, folder: impl Into<PathBuf>) -> Self {
        self.roots.push((kind, folder.into()));
        self
    }

    /// Keeps [`Vfs::walk`] out of any folder below a root that holds an entry of this name, as a
    /// build's output holds its state.
    #[must_use]
    pub fn skipping_folders_with(mut self, marker: impl Into<String>) -> Self {
        self.skip_markers.push(marker.into());
        self
    }

    /// A view of these roots that remembers what it is asked.
    pub fn recorder(&self) -> Recorder<'_> {
        Recorder::new(self)
    }

    /// Finds a file whatever its letter case. Within a folder, the exact spelling wins.
    pub fn find(&self, kind: RootKind, path: &AssetPath) -> Option<File> {
        self.folders(kind).find_map(|root| self.find_below(root, "", path.as_str()))
    }

    /// Lists every file in the roots of one kind, less names that start with a dot.
    pub fn walk(&self, kind: RootKind) -> Walk {
        let mut walk = Walk::default();
        for root in self.folders(kind) {
            let first = walk.files.len();
            self.walk_below(root, "", &mut Vec::new(), &mut walk);
            walk.files[first..].sort_by(|a, b| a.path.cmp(&b.path));
        }
        walk
    }

    fn folders(&self, kind: RootKind) -> impl Iterator<Item = &Path> {
        self.roots.iter().filter(move |root| root.0 == kind).map(|root| root.1.as_path())
    }

    fn find_below(&self, folder: &Path, prefix: &str, rest: &str) -> Option<File> {
        let (name, rest) = rest.split_once('/').map_or((rest, None), |(a, b)| (a, Some(b)));
        // `Materials/` and `materials/` are one folder to an artist, so both are searched.
        self.listings.of(folder).named(name).into_iter().find_map(|entry| {
            let (location, path) = (folder.join(&entry.name), format!("{prefix}{}", entry.name));
            match (rest, entry.is_folder) {
                (Some(rest), true) => self.find_below(&location, &format!("{path}/"), rest),
                (None, false) => Some(File { path: AssetPath::new(&path).ok()?, location }),
                _ => None,
            }
        })
    }

    fn walk_below(&self, folder: &Path, prefix: &str, above: &mut Vec<PathBuf>, walk: &mut Walk) {
        let real = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let listing = self.listings.of(folder);
        let is_marked = self.skip_markers.iter().any(|marker| !listing.named(marker).is_empty());
        // A link may lead back to a folder that is still being walked.
        if above.contains(&real) || (is_marked && !above.is_empty()) {
            return;
        }
        let error = |path: &Path, kind| Error { path: path.display().to_string(), kind };
        walk.errors.extend(listing.failure.map(|cause| error(folder, ErrorKind::List(cause))));
        let unportable = listing.unportable.iter();
        walk.errors.extend(unportable.map(|it| error(&folder.join(it), ErrorKind::UnportableName)));
        above.push(real);
        for entry in listing.entries.iter().filter(|entry| !entry.name.starts_with('.')) {
            let (location, path) = (folder.join(&entry.name), format!("{prefix}{}", entry.name));
            if entry.is_folder {
                self.walk_below(&location, &format!("{path}/"), above, walk);
            } else {
                match AssetPath::new(&path) {
                    Ok(path) => walk.files.push(File { path, location }),
                    Err(error) => walk.errors.push(error),
                }
            }
        }
        above.pop();
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn folder(files: &[&str]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for file in files {
            let file = folder.path().join(file);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "").unwrap();
        }
        folder
    }

    fn find(vfs: &Vfs, kind: RootKind, path: &str) -> Option<String> {
        vfs.find(kind, &AssetPath::new(path).unwrap()).map(|file| file.path.to_string())
    }

    fn walk(vfs: &Vfs) -> Vec<String> {
        vfs.walk(RootKind::Content).files.iter().map(|file| file.path.to_string()).collect()
    }

    #[test]
    fn the_first_root_of_the_kind_answers_in_its_own_spelling() {
        let (first, second) = (folder(&["Café/A.png"]), folder(&["café/a.png", "b.png"]));
        let vfs = Vfs::new()
            .with_root(RootKind::Game, first.path())
            .with_root(RootKind::Game, second.path());
        assert_eq!(find(&vfs, RootKind::Game, "CAFÉ/a.png").unwrap(), "Café/A.png");
        assert_eq!(find(&vfs, RootKind::Game, "b.png").unwrap(), "b.png");
        assert_eq!(find(&vfs, RootKind::Game, "café"), None);
        assert_eq!(find(&vfs, RootKind::Content, "b.png"), None);
    }

    #[test]
    fn a_walk_skips_hidden_and_marked_folders() {
        let root =
            folder(&["b.fbx", "a/c.fbx", ".git/d.fbx", "out/b.fbx.glb", "out/.made", ".made"]);
        let vfs = Vfs::new().with_root(RootKind::Content, root.path());
        assert_eq!(walk(&vfs.skipping_folders_with(".made")), ["a/c.fbx", "b.fbx"]);
    }

    #[test]
    fn a_walk_reports_a_folder_that_it_cannot_list() {
        let vfs = Vfs::new().with_root(RootKind::Content, folder(&[]).path().join("gone"));
        assert!(vfs.walk(RootKind::Content).errors[0].to_string().contains("gone: cannot list"));
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn folders_that_differ_in_case_are_both_searched() {
        let root = folder(&["Maps/a.png", "maps/a.png", "Maps/b.png"]);
        let vfs = Vfs::new().with_root(RootKind::Content, root.path());
        assert_eq!(find(&vfs, RootKind::Content, "maps/a.png").unwrap(), "maps/a.png");
        assert_eq!(find(&vfs, RootKind::Content, "maps/b.png").unwrap(), "Maps/b.png");
    }

    #[cfg(unix)]
    #[test]
    fn a_link_to_a_parent_folder_ends_the_walk() {
        let root = folder(&["a/b.fbx"]);
        std::os::unix::fs::symlink(root.path(), root.path().join("a/up")).unwrap();
        assert_eq!(walk(&Vfs::new().with_root(RootKind::Content, root.path())), ["a/b.fbx"]);
    }
}
