//! Reads, replaces and removes files where no folder is at hand to stage them in.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::record::is_product_path;
use crate::{Error, ErrorKind, Product};

pub(crate) const DRAFT_PREFIX: &str = ".spinney-";

/// Writes products into a folder, each whole and in order, and keeps no record of them.
///
/// # Errors
///
/// If a product's path is unusable or a file cannot be written.
pub fn write_products(out: &Path, products: &[Product]) -> Result<(), Error> {
    if let Some(product) = products.iter().find(|it| !is_product_path(&it.path)) {
        return Err(Error::new(&product.path, ErrorKind::ProductPath));
    }
    products.iter().try_for_each(|product| replace(&out.join(&product.path), &[&product.bytes]))
}

pub(crate) fn replace(path: &Path, parts: &[&[u8]]) -> Result<(), Error> {
    let write = || -> io::Result<()> {
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        // `create_new` gives the usual permissions, where a temporary file's are private.
        let mut draft = (tempfile::Builder::new().prefix(DRAFT_PREFIX))
            .make_in(folder, |draft| fs::File::create_new(draft))?;
        parts.iter().try_for_each(|part| draft.as_file_mut().write_all(part))?;
        Ok(draft.into_temp_path().persist(path)?)
    };
    write().map_err(Error::at(path, ErrorKind::Write))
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
