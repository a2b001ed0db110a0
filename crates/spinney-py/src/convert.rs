use std::path::PathBuf;
use std::sync::atomic::Ordering;

use pyo3::prelude::*;

use crate::error;
use crate::import::Bounds;
use crate::interrupt::interruptible;

/// Returns the warnings.
#[pyfunction]
pub(crate) fn convert(
    py: Python<'_>,
    source: PathBuf,
    target: Option<PathBuf>,
    bounds: Bounds,
) -> PyResult<Vec<String>> {
    interruptible(py, move |must_stop| {
        let conversion =
            spinney::Conversion::new(&source, target, bounds.files(&source)?, &bounds.options()?)
                .map_err(|it| error(format!("{it:#}")))?;
        if !must_stop.load(Ordering::Relaxed) {
            conversion.write().map_err(|it| error(format!("{it:#}")))?;
        }
        Ok(conversion.warnings.iter().map(|it| format!("{}: {it}", source.display())).collect())
    })
}
