//! Makes a source depend on the files and folders that a scene builder opened by itself.

use std::fs;
use std::path::{Path, PathBuf};

use spinney_deps::{FileHashes, Fingerprint};
use spinney_vfs::Vfs;

use crate::compile::findings::{Dependency, DependencyKind};

/// The scope of these inputs. Their names start in the content folder, and may climb out of it.
pub(crate) const SCOPE: &str = "opened";

pub(crate) fn observe(name: &str, vfs: &Vfs, hashes: &FileHashes) -> Option<Fingerprint> {
    let path = vfs.roots().first()?.location().join(name);
    if path.is_file() {
        return hashes.of(&path).ok();
    }
    let entries = fs::read_dir(path).ok()?.flatten();
    let mut names: Vec<_> = entries.map(|it| it.file_name().into_encoded_bytes()).collect();
    names.retain(|name| !name.starts_with(b"."));
    names.sort();
    Some(Fingerprint::of(&names.join(&b'/')))
}

/// Where the files are that builders read for a source, or looked for.
pub(crate) fn paths(dependencies: &[Dependency], content: &Path) -> impl Iterator<Item = PathBuf> {
    let read = dependencies.iter().filter(|it| it.kind == DependencyKind::Builder);
    read.map(move |it| content.join(&it.path))
}
