use std::path::PathBuf;
use std::sync::atomic::Ordering;

use pyo3::prelude::*;
use spinney_gltf::Export;

use crate::error;
use crate::import::Bounds;
use crate::interrupt::interruptible;

/// Returns the warnings.
#[pyfunction]
pub(crate) fn convert(
    py: Python<'_>,
    source: PathBuf,
    target: PathBuf,
    bounds: Bounds,
) -> PyResult<Vec<String>> {
    if let Some(mistake) = spinney::target_mistake(&source, &target) {
        return Err(error(format!("{}: {mistake}", target.display())));
    }
    interruptible(py, move |must_stop| {
        let imported = bounds.import(&source)?;
        let in_source =
            |message: &dyn std::fmt::Display| format!("{}: {message}", source.display());
        let glb = Export::new(&imported.scene)
            .lod_groups()
            .to_glb()
            .map_err(|it| error(in_source(&it)))?;
        if !must_stop.load(Ordering::Relaxed) {
            spinney::write_file(&target, |file| glb.write_to(file))
                .map_err(|it| error(format!("{it:#}")))?;
        }
        Ok(imported.warnings.iter().chain(glb.warnings()).map(|it| in_source(it)).collect())
    })
}
