use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use parking_lot::Mutex;
use spinney_disk::Resolve;

use spinney_text::fold;

use crate::listing::{Entry, Listing, Listings};
use crate::mount::{Mounts, is_hidden};
use crate::{AssetPath, Error, ErrorKind, Recorder, Root};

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
    /// Its root's place in [`Vfs::roots`].
    pub root: usize,
    location: Option<PathBuf>,
}

impl File {
    /// Where the file can be opened, if it is a file of its own on disk.
    pub fn location(&self) -> Option<&Path> {
        self.location.as_deref()
    }
}

/// What [`Vfs::walk`] came upon.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Walk {
    /// The files, root by root, each root's in order of their paths.
    pub files: Vec<File>,
    /// The paths of the folders that were skipped: hidden ones, and [`Vfs::skipping_folder`].
    pub skipped_folders: Vec<String>,
    /// The folders and names that had to be left out.
    pub errors: Vec<Error>,
}

/// Where a walk has been, by real paths.
#[derive(Default)]
struct Trail {
    /// The folders that are still being walked.
    above: Vec<PathBuf>,
    /// The folders that a link in a linked folder has led to.
    linked_twice: HashSet<PathBuf>,
}

/// An ordered list of roots. The first root that has a file supplies it.
///
/// A symbolic link in CONTENT is followed only if it leads into a root, so that a path in a file
/// from elsewhere cannot bring in any other file of this machine.
#[derive(Debug, Default)]
pub struct Vfs {
    mounts: Mounts,
    /// With its links resolved.
    skipped_folder: Option<PathBuf>,
    listings: Listings,
    clashes: Mutex<BTreeSet<(usize, Vec<String>)>>,
    /// The links that were met and not followed.
    strays: Mutex<BTreeSet<PathBuf>>,
    indirect: Mutex<BTreeSet<PathBuf>>,
    by_file_name: OnceLock<HashMap<String, Vec<(RootKind, AssetPath)>>>,
}

impl Vfs {
    /// A file system with no roots.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a folder after the other roots. [`Vfs::errors`] tells if it cannot be read.
    ///
    /// For GAME, `path` may also be a VPK archive or a `gameinfo.gi`. A GAME folder is followed
    /// by its `*_dir.vpk` archives, and then by the search paths of its `gameinfo.gi`.
    #[must_use]
    pub fn with_root(mut self, kind: RootKind, path: impl Into<PathBuf>) -> Self {
        self.mounts.add(kind, path.into(), &self.listings);
        self
    }

    /// Keeps [`Vfs::walk`] out of a folder below a root, such as a build's output.
    #[must_use]
    pub fn skipping_folder(self, folder: &Path) -> Self {
        Self { skipped_folder: folder.resolve().ok(), ..self }
    }

    /// A view of these roots that remembers what it is asked.
    pub fn recorder(&self) -> Recorder<'_> {
        Recorder::new(self)
    }

    /// The folders and archives, in the order of search.
    pub fn roots(&self) -> &[Root] {
        &self.mounts.roots
    }

    /// Every folder and file whose change can alter an answer. Some may not exist.
    pub fn watched_paths(&self) -> Vec<&Path> {
        let consulted = self.mounts.consulted.iter().map(PathBuf::as_path);
        self.roots().iter().map(Root::location).chain(consulted).collect()
    }

    /// What answers so far rest on, and a watch of the roots that skips hidden names and links
    /// would miss: the links that were followed, and the hidden paths that were looked for.
    pub fn indirect_paths(&self) -> Vec<PathBuf> {
        self.indirect.lock().iter().cloned().collect()
    }

    /// The roots that cannot be read, and the clashes of names and the links out of the roots that
    /// have been met so far.
    pub fn errors(&self) -> Vec<Error> {
        let archives = self.roots().iter().filter_map(|root| {
            Some(Error::at(root.location(), root.index()?.as_ref().err()?.clone()))
        });
        let clashes =
            self.clashes.lock().clone().into_iter().map(|(root, paths)| {
                Error::at(self.roots()[root].location(), ErrorKind::Clash(paths))
            });
        let strays = self.strays.lock().clone().into_iter();
        let strays = strays.map(|link| Error::at(&link, ErrorKind::LinkOutside));
        self.mounts.errors.iter().cloned().chain(archives).chain(clashes).chain(strays).collect()
    }

    /// Finds a file whatever its letter case. Within a root, the exact spelling wins, and the
    /// clash is kept for [`Vfs::errors`].
    pub fn find(&self, kind: RootKind, path: &AssetPath) -> Option<File> {
        self.numbered(kind).find_map(|(number, root)| {
            let found: Vec<AssetPath> = match root.index() {
                Some(index) => index.as_ref().ok()?.find(path).into_iter().cloned().collect(),
                None => {
                    let listing = root.listing.get_or_init(|| self.listings.of(root.location()));
                    self.find_below(root, listing, "", path.as_str())
                }
            };
            if found.len() > 1 {
                let mut paths: Vec<String> = found.iter().map(AssetPath::to_string).collect();
                paths.sort();
                self.clashes.lock().insert((number, paths));
            }
            Some(self.file(number, found.into_iter().next()?))
        })
    }

    /// The files of that name in any folder of any root. The first call walks every root.
    pub fn files_named(&self, file_name: &str) -> &[(RootKind, AssetPath)] {
        let by_name = self.by_file_name.get_or_init(|| {
            let mut by_name = HashMap::<String, Vec<_>>::new();
            for kind in [RootKind::Content, RootKind::Game] {
                for File { path, .. } in self.walk(kind).files {
                    by_name.entry(fold(path.file_name())).or_default().push((kind, path));
                }
            }
            by_name
        });
        by_name.get(&fold(file_name)).map_or(&[], Vec::as_slice)
    }

    /// Lists every file in the roots of one kind, less names on disk that start with a dot.
    pub fn walk(&self, kind: RootKind) -> Walk {
        self.walk_roots(self.numbered(kind))
    }

    /// Does as [`Vfs::walk`] for the first root of that kind alone.
    pub fn walk_first(&self, kind: RootKind) -> Walk {
        self.walk_roots(self.numbered(kind).take(1))
    }

    fn walk_roots<'a>(&self, roots: impl Iterator<Item = (usize, &'a Root)>) -> Walk {
        let mut walk = Walk::default();
        for (number, root) in roots {
            let first = walk.files.len();
            match root.index() {
                None => self.walk_below(number, "", false, &mut Trail::default(), &mut walk),
                Some(Ok(index)) => {
                    walk.files.extend(index.paths().map(|path| self.file(number, path.clone())));
                }
                Some(Err(kind)) => walk.errors.push(Error::at(root.location(), kind.clone())),
            }
            walk.files[first..].sort_by(|a, b| a.path.cmp(&b.path));
        }
        walk
    }

    fn numbered(&self, kind: RootKind) -> impl Iterator<Item = (usize, &Root)> {
        self.roots().iter().enumerate().filter(move |(_, root)| root.kind() == kind)
    }

    fn file(&self, root: usize, path: AssetPath) -> File {
        let folder = Some(&self.roots()[root]).filter(|root| root.index().is_none());
        File { location: folder.map(|it| below(it.location(), path.as_str())), path, root }
    }

    /// GAME's files are only found, never read, so its links may lead anywhere.
    fn may_follow(&self, root: &Root, prefix: &str, entry: &Entry) -> bool {
        if !entry.is_link {
            return true;
        }
        let link = below(root.location(), prefix).join(&entry.name);
        let is_inside = root.kind() == RootKind::Game
            || link
                .resolve()
                .is_ok_and(|target| self.roots().iter().any(|root| root.holds(&target)));
        if is_inside { &self.indirect } else { &self.strays }.lock().insert(link);
        is_inside
    }

    /// `listing` is that of the folder `prefix`, which is empty or ends in `/`.
    fn find_below(
        &self,
        root: &Root,
        listing: &Listing,
        prefix: &str,
        rest: &str,
    ) -> Vec<AssetPath> {
        if prefix.split('/').chain(rest.split('/')).any(is_hidden) {
            let place = below(&below(root.location(), prefix), rest);
            if !place.is_dir() {
                self.indirect.lock().insert(place);
            }
        }
        let (name, rest) = rest.split_once('/').map_or((rest, None), |(a, b)| (a, Some(b)));
        let mut found = Vec::new();
        // `Materials/` and `materials/` are one folder to an artist, so both are searched.
        for entry in listing.named(name).into_iter().filter(|it| self.may_follow(root, prefix, it))
        {
            match (rest, entry.is_folder) {
                (Some(rest), true) => {
                    let prefix = [prefix, &entry.name, "/"].concat();
                    let list = || self.listings.of(&below(root.location(), &prefix));
                    found.extend(self.find_below(
                        root,
                        entry.listing.get_or_init(list),
                        &prefix,
                        rest,
                    ));
                }
                (None, false) => found.extend(AssetPath::new(&[prefix, &entry.name].concat()).ok()),
                _ => {}
            }
        }
        found
    }

    fn walk_below(
        &self,
        root: usize,
        prefix: &str,
        is_linked: bool,
        trail: &mut Trail,
        walk: &mut Walk,
    ) {
        let folder = &below(self.roots()[root].location(), prefix);
        let real = folder.resolve().unwrap_or_else(|_| folder.to_owned());
        if trail.above.contains(&real) {
            return;
        }
        if !prefix.is_empty() && self.skipped_folder.as_ref() == Some(&real) {
            return walk.skipped_folders.push(prefix.trim_end_matches('/').to_owned());
        }
        let (listing, error) = (self.listings.of(folder), Error::at);
        walk.errors.extend(listing.failure.map(|cause| error(folder, ErrorKind::List(cause))));
        let unportable = listing.unportable.iter();
        walk.errors.extend(unportable.map(|it| error(&folder.join(it), ErrorKind::UnportableName)));
        trail.above.push(real);
        for entry in &listing.entries {
            let path = format!("{prefix}{}", entry.name);
            if entry.name.starts_with('.') {
                if entry.is_folder && !entry.is_link {
                    walk.skipped_folders.push(path);
                }
            } else if !self.may_follow(&self.roots()[root], prefix, entry) {
                continue;
            } else if !entry.is_folder {
                match AssetPath::new(&path) {
                    Ok(path) => walk.files.push(self.file(root, path)),
                    Err(error) => walk.errors.push(error),
                }
            } else if !(is_linked && entry.is_link)
                || self.leads_to_new_folder(root, &folder.join(&entry.name), trail)
            {
                self.walk_below(root, &format!("{path}/"), is_linked || entry.is_link, trail, walk);
            }
        }
        trail.above.pop();
    }

    /// Folders that link to each other have factorially many paths, so a link in a linked folder
    /// is followed only to files that the walk would otherwise miss.
    fn leads_to_new_folder(&self, root: usize, link: &Path, trail: &mut Trail) -> bool {
        link.resolve().is_ok_and(|target| {
            !self.roots()[root].holds(&target) && trail.linked_twice.insert(target)
        })
    }
}

fn below(folder: &Path, path: &str) -> PathBuf {
    let mut whole = PathBuf::with_capacity(folder.as_os_str().len() + 1 + path.len());
    whole.push(folder);
    whole.extend(path.split_terminator('/'));
    whole
}

#[cfg(test)]
mod tests;
