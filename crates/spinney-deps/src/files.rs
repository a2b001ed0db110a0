//! Reads, replaces and removes files where no folder is at hand to stage them in.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::record::is_product_path;
use crate::retry::Retry;
use crate::{Draft, Error, ErrorKind, Product};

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
        let path = out.join(&product.path);
        let draft = Draft::beside(path.clone()).and_then(|draft| flushed(draft, &product.bytes));
        drafts.push((draft.map_err(Error::at(&path, ErrorKind::Write))?, path));
    }
    let retry = Retry::default();
    for path in obsolete.iter().map(|it| out.join(it)).filter(|it| it.is_file()) {
        removed(retry.run(|| fs::remove_file(&path)), &path)?;
    }
    for (draft, path) in drafts {
        draft.publish_with(&retry).map_err(Error::at(&path, ErrorKind::Write))?;
    }
    Ok(())
}

/// Replaces a file with one that is whole and flushed. A link is written through.
///
/// # Errors
///
/// If it cannot be written.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let written = Draft::create(path).and_then(|draft| flushed(draft, bytes)?.publish());
    written.map_err(Error::at(path, ErrorKind::Write))
}

fn flushed(mut draft: Draft, bytes: &[u8]) -> io::Result<Draft> {
    draft.write_all(bytes)?;
    draft.sync()?;
    Ok(draft.closed())
}

/// Flushes the names in a folder. Windows and some shares refuse, and offer no other way.
pub(crate) fn sync_folder(folder: &Path) {
    _ = fs::File::open(folder).and_then(|it| it.sync_all());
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
