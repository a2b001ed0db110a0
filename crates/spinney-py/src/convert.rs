use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use pyo3::prelude::*;
use spinney_gltf::{Export, Glb};

use crate::error;
use crate::interrupt::interruptible;

/// Returns the warnings.
#[pyfunction]
pub(crate) fn convert(py: Python<'_>, source: PathBuf, target: PathBuf) -> PyResult<Vec<String>> {
    if source.canonicalize().is_ok_and(|source| target.canonicalize().is_ok_and(|it| it == source))
    {
        return Err(error(format!("{}: the output would replace the input", target.display())));
    }
    interruptible(py, move |must_stop| {
        let imported = spinney_import::import_file(&source).map_err(error)?;
        let in_source =
            |message: &dyn std::fmt::Display| format!("{}: {message}", source.display());
        let glb = Export::new(&imported.scene)
            .lod_groups()
            .to_glb()
            .map_err(|it| error(in_source(&it)))?;
        if !must_stop.load(Ordering::Relaxed) {
            write(&glb, &target)
                .map_err(|it| error(format!("{}: cannot write: {it}", target.display())))?;
        }
        Ok(imported.warnings.iter().chain(glb.warnings()).map(|it| in_source(it)).collect())
    })
}

/// By rename, so that a failure leaves an earlier file as it was.
fn write(glb: &Glb, target: &Path) -> io::Result<()> {
    let target = std::path::absolute(target)?;
    let folder = target.parent().unwrap_or(&target);
    fs::create_dir_all(folder)?;
    let draft = tempfile::Builder::new()
        .prefix(".spinney-")
        .make_in(folder, |it| fs::File::create_new(it))?;
    let mut writer = BufWriter::new(draft);
    glb.write_to(&mut writer)?;
    writer.flush()?;
    writer.into_inner()?.persist(&target)?;
    Ok(())
}
