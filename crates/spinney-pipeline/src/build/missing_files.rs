//! Where a file could arrive that would change what a source is built into.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use spinney_text::fold;
use spinney_vfs::{Probe, RootKind, Vfs};

pub(crate) fn missed_places(probe: &Probe, vfs: &Vfs) -> Vec<PathBuf> {
    let before = probe.found.as_ref().map_or(vfs.roots().len(), |file| file.root);
    let roots = vfs.roots()[..before].iter().filter(|root| root.kind() == probe.kind);
    let folders = roots.map(|root| root.location()).filter(|location| !location.is_file());
    folders.map(|folder| folder.join(probe.path.as_str())).collect()
}

/// A match by file name looks in every folder. These are its finds, and a place in each folder
/// that has any file.
pub(crate) fn places_of_file_names(file_names: &[String], vfs: &Vfs) -> Vec<PathBuf> {
    if file_names.is_empty() {
        return Vec::new();
    }
    let names: BTreeSet<String> = file_names.iter().map(|name| fold(name)).collect();
    let (mut folders, mut places) = (BTreeSet::new(), Vec::new());
    for file in [RootKind::Content, RootKind::Game].iter().flat_map(|&it| vfs.walk(it).files) {
        let Some(location) = file.location() else { continue };
        let depth = file.path.as_str().split('/').count();
        folders.extend(location.ancestors().skip(1).take(depth).map(Path::to_owned));
        if names.contains(&fold(file.path.file_name())) {
            places.push(location.to_owned());
        }
    }
    places.extend(folders.iter().flat_map(|it| file_names.iter().map(|name| it.join(name))));
    places
}

/// The folders that change when a file arrives at `absent`, in whatever letter case.
pub(crate) fn folders_to_watch(absent: &Path) -> Vec<PathBuf> {
    let Some(top) = absent.ancestors().find(|it| it.is_dir()) else { return Vec::new() };
    let (mut found, mut last) = (vec![top.to_owned()], 0);
    for name in absent.strip_prefix(top).into_iter().flatten() {
        let wanted = fold(&name.to_string_lossy());
        let below = found[last..].iter().flat_map(|it| subfolders(it, |it| fold(it) == wanted));
        let below: Vec<_> = below.collect();
        last = found.len();
        found.extend(below);
    }
    found
}

fn subfolders(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let wanted = entries.filter(|it| is_wanted(&it.file_name().to_string_lossy()));
    wanted.map(|it| it.path()).filter(|it| it.is_dir()).collect()
}
