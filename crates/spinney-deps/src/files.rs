//! Reads, replaces and removes files where no folder is at hand to stage them in.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::record::is_product_path;
use crate::retry::Retry;
use crate::{Error, ErrorKind, Product};

pub(crate) const DRAFT_PREFIX: &str = ".spinney-";

/// Writes products into a folder and deletes the `obsolete` ones, keeping no record.
///
/// All are written and flushed before any is replaced, and they are replaced in order. So a full
/// disk leaves the old ones as they were, and the last product's time vouches for the others.
///
/// # Errors
///
/// If a product's path is unusable, or a file cannot be written or deleted.
pub fn write_products(out: &Path, products: &[&Product], obsolete: &[String]) -> Result<(), Error> {
    let mut paths = products.iter().map(|it| &it.path).chain(obsolete);
    if let Some(path) = paths.find(|path| !is_product_path(path)) {
        return Err(Error::new(path, ErrorKind::ProductPath));
    }
    let mut drafts = Vec::new();
    for product in products {
        let draft = Draft::new(out.join(&product.path), &[&product.bytes])?;
        draft.sync()?;
        drafts.push(draft);
    }
    let retry = Retry::default();
    for path in obsolete.iter().map(|it| out.join(it)).filter(|it| it.is_file()) {
        removed(retry.run(|| fs::remove_file(&path)), &path)?;
    }
    drafts.into_iter().try_for_each(Draft::place)
}

/// Renames a file, and tries again for two seconds while another program holds it.
///
/// # Errors
///
/// As [`fs::rename`].
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    Retry::default().run(|| fs::rename(from, to))
}

pub(crate) fn replace(path: &Path, parts: &[&[u8]]) -> Result<(), Error> {
    Draft::new(path.to_owned(), parts)?.place()
}

/// Replaces a file with one that is whole and flushed. A link is written through.
///
/// # Errors
///
/// If it cannot be written.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    // A rename would replace a device or a pipe, such as `/dev/stdout`, with a plain file.
    if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        return fs::write(path, bytes).map_err(Error::at(path, ErrorKind::Write));
    }
    let draft = Draft::new(path.canonicalize().unwrap_or_else(|_| path.to_owned()), &[bytes])?;
    draft.sync()?;
    draft.place()
}

/// Flushes the names in a folder. Windows and some shares refuse, and offer no other way.
pub(crate) fn sync_folder(folder: &Path) {
    _ = fs::File::open(folder).and_then(|it| it.sync_all());
}

/// A whole file beside its destination. Dropping it deletes it.
struct Draft {
    file: fs::File,
    path: TempPath,
    destination: PathBuf,
}

impl Draft {
    fn new(destination: PathBuf, parts: &[&[u8]]) -> Result<Self, Error> {
        let write = || -> io::Result<_> {
            let folder = destination.parent().filter(|it| *it != "").unwrap_or(Path::new("."));
            fs::create_dir_all(folder)?;
            // `create_new` gives the usual permissions, where a temporary file's are private.
            let mut draft = (tempfile::Builder::new().prefix(DRAFT_PREFIX))
                .make_in(folder, |draft| fs::File::create_new(draft))?;
            parts.iter().try_for_each(|part| draft.as_file_mut().write_all(part))?;
            Ok(draft.into_parts())
        };
        let (file, path) = write().map_err(Error::at(&destination, ErrorKind::Write))?;
        Ok(Self { file, path, destination })
    }

    fn sync(&self) -> Result<(), Error> {
        self.file.sync_data().map_err(Error::at(&self.destination, ErrorKind::Write))
    }

    fn place(self) -> Result<(), Error> {
        let Self { file, mut path, destination } = self;
        drop(file);
        rename(&path, &destination).map_err(Error::at(&destination, ErrorKind::Write))?;
        path.disable_cleanup(true);
        Ok(())
    }
}

pub(crate) fn if_present<T>(result: io::Result<T>, path: &Path) -> Result<Option<T>, Error> {
    match result {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some).map_err(Error::at(path, ErrorKind::Read)),
    }
}

/// A removal has succeeded if the file was already gone.
pub(crate) fn removed(result: io::Result<()>, path: &Path) -> Result<(), Error> {
    match result {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
            Err(Error::new(path, ErrorKind::Remove(cause)))
        }
        _ => Ok(()),
    }
}
