//! Tells files that were deleted from files on a drive that is not mounted.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use spinney_disk::Stamp;
use spinney_vfs::AssetPath;

use crate::project::Project;
use crate::project::paths::route;

/// Device and inode, which tell an emptied folder from a mount point with nothing on it.
pub(super) type Identity = Option<(u64, u64)>;

/// The folders that hold sources and the further roots, by their paths from the content folder.
pub(super) type Identities = BTreeMap<String, Identity>;

/// What the last build could reach, and this one cannot.
#[derive(Default)]
pub(super) struct Unmounted {
    /// `None` if nothing counts as unmounted.
    content: Option<PathBuf>,
    folders: Identities,
    root: Option<PathBuf>,
}

impl Unmounted {
    pub(super) fn find(project: &Project, last: &Identities, now: &Identities) -> Self {
        let mut found = Self { content: Some(project.content.clone()), ..Self::default() };
        let roots = roots(project);
        for (key, then) in last.iter().filter(|(key, then)| now.get(*key) != Some(then)) {
            let root = roots.get(key);
            let folder = root.cloned().unwrap_or_else(|| project.content.join(key));
            let is_empty = fs::read_dir(&folder).is_ok_and(|mut it| it.next().is_none());
            if (is_empty && identity(&folder) != *then) || (root.is_some() && !folder.exists()) {
                found.folders.insert(key.clone(), *then);
                found.root = found.root.or(root.cloned());
            }
        }
        found
    }

    /// The identities to keep until the drives are back.
    pub(super) fn identities(&self) -> Identities {
        self.folders.clone()
    }

    /// Why a missing path of the content folder may well still exist.
    pub(super) fn hiding_source(&self, path: &str) -> Option<String> {
        let content = self.content.as_ref()?;
        for end in path.match_indices('/').map(|(at, _)| at).chain([path.len()]) {
            let place = content.join(&path[..end]);
            if place.is_symlink() && !place.exists() {
                return Some(advice(&place, "is a link that leads nowhere", "delete the link"));
            }
            if self.folders.contains_key(&path[..end]) {
                return Some(advice(&place, "is another folder now, and empty", "delete it"));
            }
        }
        None
    }

    /// Why a missing path of any root may well still exist.
    pub(super) fn hiding_input(&self, path: &str) -> Option<String> {
        let of_root = |root| advice(root, "is missing or empty", "take it out of the settings");
        self.hiding_source(path).or_else(|| self.root.as_deref().map(of_root))
    }
}

fn advice(place: &Path, state: &str, remedy: &str) -> String {
    format!("{} {state}, so the products stay; mount its drive, or {remedy}", place.display())
}

pub(super) fn identities(project: &Project, sources: &[AssetPath]) -> Identities {
    let mut folders = BTreeSet::new();
    for source in sources.iter().map(AssetPath::as_str) {
        for (end, _) in source.rmatch_indices('/') {
            if !folders.insert(&source[..end]) {
                break;
            }
        }
    }
    let folders = folders.into_iter().map(|it| (it.to_owned(), project.content.join(it)));
    let roots = roots(project).into_iter().filter(|(_, root)| root.exists());
    folders.chain(roots).map(|(key, folder)| (key, identity(&folder))).collect()
}

fn roots(project: &Project) -> BTreeMap<String, PathBuf> {
    let absolute = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let content = absolute(&project.content);
    let key = |root: &Path| route(&content, &absolute(root));
    project.libraries.iter().chain(&project.game).map(|root| (key(root), root.clone())).collect()
}

pub(super) fn identity(folder: &Path) -> Identity {
    Stamp::of(folder).ok().map(|it| (it.device, it.id))
}
