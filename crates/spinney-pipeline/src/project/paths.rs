//! Paths on disk, as seen from one another.

use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};
use std::{fs, io};

use spinney_disk::Resolve;
use spinney_vfs::{AssetPath, RootKind, Vfs};

use crate::error::{Error, ErrorKind};

/// The way from one real path to another, with `/` on every system. To another drive, it is the whole
/// of `to`.
pub(crate) fn route(from: &Path, to: &Path) -> String {
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let way: PathBuf = up.chain(to.components().skip(shared)).collect();
    way.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// A file's path in the content folder, spelled as on disk.
pub(crate) fn source_path(file: &Path, content: &Path, vfs: &Vfs) -> Result<AssetPath, Error> {
    let unreadable = |cause| Error::new(file, ErrorKind::Read(cause));
    if fs::metadata(file).map_err(unreadable)?.is_dir() {
        return Err(unreadable(io::ErrorKind::IsADirectory.into()));
    }
    // Links below the content folder are not resolved: a linked model belongs where its link is.
    let (root, whole) = (real_path(content)?, std::path::absolute(file).map_err(unreadable)?);
    let top = whole.ancestors().find(|above| above.resolve().is_ok_and(|it| it == root));
    let relative = top.and_then(|top| whole.strip_prefix(top).ok());
    let source = relative
        .and_then(|relative| AssetPath::new(&relative.to_string_lossy()).ok())
        .ok_or_else(|| Error::new(file, ErrorKind::OutsideContent(content.to_owned())))?;
    Ok(vfs.find(RootKind::Content, &source).map_or(source, |found| found.path))
}

pub(crate) fn real_path(path: &Path) -> Result<PathBuf, Error> {
    path.resolve().map_err(|cause| Error::new(path, ErrorKind::Read(cause)))
}
