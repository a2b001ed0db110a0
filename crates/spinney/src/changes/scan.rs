//! One look at the watched files: their stamps, and the folders in which changes are announced.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use spinney_disk::Resolve;

/// All paths here are absolute, with no link before their last name, as events give them.
#[derive(Default)]
pub(super) struct Scan {
    out: Option<PathBuf>,
    /// As they were given.
    inputs: BTreeSet<PathBuf>,
    stamps: HashMap<PathBuf, Stamp>,
    /// The folders of which every name counts that starts with no dot.
    trees: HashSet<PathBuf>,
    /// Each input, the links on the way to it and the folders above those, in lower case.
    named: HashSet<PathBuf>,
    /// The names in each folder that lacks an input, by their lower case.
    listings: HashMap<PathBuf, HashMap<OsString, Vec<PathBuf>>>,
    /// Where to listen. Editors save by renaming, which would end a watch on the file itself.
    folders: BTreeSet<PathBuf>,
}

#[derive(PartialEq)]
enum Stamp {
    /// Its times are left out, since products and hidden files move them.
    Folder,
    File {
        len: u64,
        modified: Option<SystemTime>,
        changed: Option<SystemTime>,
    },
    Link {
        target: Option<PathBuf>,
        is_broken: bool,
    },
}

impl Scan {
    /// The same inputs, as they are now.
    pub(super) fn again(&self) -> Self {
        let mut scan = Self::default();
        scan.add(&Vec::from_iter(self.inputs.iter().cloned()), self.out.as_deref());
        scan
    }

    /// Looks at further inputs. Returns when the last of their files that were new to it changed.
    pub(super) fn add(&mut self, inputs: &[PathBuf], out: Option<&Path>) -> Option<SystemTime> {
        self.out = out.map(resolve);
        let mut pending: Vec<PathBuf> = Vec::new();
        for input in inputs {
            if self.inputs.insert(input.clone()) {
                pending.extend(std::path::absolute(input));
            }
        }
        let (mut latest, mut links) = (None, HashSet::new());
        while let Some(input) = pending.pop() {
            for link in input.ancestors().filter(|above| above.is_symlink()) {
                let (Some(folder), Some(name)) = (link.parent(), link.file_name()) else {
                    continue;
                };
                let (folder, rest) = (resolve(folder), input.strip_prefix(link).unwrap_or(link));
                let link = folder.join(name);
                latest = latest.max(self.add_name(&link));
                // Its target may be missing, or lie behind further links.
                if let (Ok(target), true) = (link.read_link(), links.insert(link)) {
                    pending.push(folder.join(target).join(rest).components().collect());
                }
            }
            let real = resolve(&input);
            latest = latest.max(self.add_name(&real));
            if real.is_dir() {
                latest = latest.max(self.add_tree(real));
            }
        }
        latest
    }

    pub(super) fn differs_from(&self, other: &Self) -> bool {
        self.stamps != other.stamps
    }

    pub(super) fn folders(&self) -> &BTreeSet<PathBuf> {
        &self.folders
    }

    /// Whether every folder below this one is watched, apart from hidden ones and the output.
    pub(super) fn is_tree(&self, folder: &Path) -> bool {
        self.trees.contains(folder)
    }

    /// Whether an event at this path may have changed an input.
    pub(super) fn covers(&self, path: &Path) -> bool {
        let is_in_tree = path.parent().is_some_and(|folder| self.is_tree(folder));
        (is_in_tree && !self.skips(path)) || self.named.contains(&lower_case(path))
    }

    fn skips(&self, path: &Path) -> bool {
        let is_hidden = path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."));
        is_hidden || self.out.as_deref() == Some(path)
    }

    fn add_name(&mut self, path: &Path) -> Option<SystemTime> {
        self.named.extend(lower_case(path).ancestors().map(Path::to_owned));
        let (folder, child) =
            path.ancestors().skip(1).zip(path.ancestors()).find(|it| it.0.is_dir())?;
        self.folders.insert(folder.to_owned());
        if let Ok(found) = fs::symlink_metadata(child) {
            return self.stamp(child.to_owned(), &found);
        }
        // A build finds a name in any letter case.
        let listing = self.listings.entry(folder.to_owned()).or_insert_with(|| {
            let mut listing = HashMap::<_, Vec<_>>::new();
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                let name = lower_case(entry.file_name().as_ref()).into_os_string();
                listing.entry(name).or_default().push(entry.path());
            }
            listing
        });
        let alike = listing.get(lower_case(child).file_name()?)?.clone();
        alike
            .into_iter()
            .filter_map(|it| self.stamp(it.clone(), &it.symlink_metadata().ok()?))
            .max()
    }

    /// Follows no link. Those that a build follows are inputs of their own.
    fn add_tree(&mut self, top: PathBuf) -> Option<SystemTime> {
        let (mut latest, mut pending) = (None, vec![top]);
        while let Some(folder) = pending.pop() {
            if !self.trees.insert(folder.clone()) {
                continue;
            }
            for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
                let path = entry.path();
                if !self.skips(&path)
                    && let Ok(found) = entry.metadata()
                {
                    pending.extend(found.is_dir().then(|| path.clone()));
                    latest = latest.max(self.stamp(path, &found));
                }
            }
            self.folders.insert(folder);
        }
        latest
    }

    /// Keeps a path's first stamp. Returns when it last changed, if it is new here and no folder.
    fn stamp(&mut self, path: PathBuf, found: &Metadata) -> Option<SystemTime> {
        if self.stamps.contains_key(&path) {
            return None;
        }
        let changed = change_time(found).filter(|_| !found.is_dir());
        let stamp = if found.is_dir() {
            Stamp::Folder
        } else if found.is_symlink() {
            Stamp::Link { target: path.read_link().ok(), is_broken: !path.exists() }
        } else {
            Stamp::File { len: found.len(), modified: found.modified().ok(), changed }
        };
        self.stamps.insert(path, stamp);
        changed
    }
}

/// Unlike the time of modification, a copy cannot carry this over from its original.
#[cfg(unix)]
fn change_time(found: &Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let (seconds, nanos) = (found.ctime().try_into().ok()?, found.ctime_nsec().try_into().ok()?);
    SystemTime::UNIX_EPOCH.checked_add(std::time::Duration::new(seconds, nanos))
}

#[cfg(not(unix))]
fn change_time(found: &Metadata) -> Option<SystemTime> {
    found.modified().ok().max(found.created().ok())
}

fn lower_case(path: &Path) -> PathBuf {
    path.to_string_lossy().to_lowercase().into()
}

/// The path made absolute and without links, as far as it exists.
fn resolve(path: &Path) -> PathBuf {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real = |start: &Path| {
        Some(start.resolve().ok()?.join(whole.strip_prefix(start).ok()?).components().collect())
    };
    whole.ancestors().find_map(real).unwrap_or_else(|| whole.clone())
}
