//! The native half of the Python package. `python/spinney/` wraps it, and is what users see.
//!
//! # Invariants
//!
//! - Long work runs without the GIL, and Ctrl-C interrupts the wait for it.
//! - An error is a `SpinneyError` with the message that the command line would give.

mod build;
mod builder;
mod command_line;
mod convert;
mod farm;
mod import;
mod interrupt;
mod material;
mod o3de;
mod project;
mod scatter;
mod scene;

use pyo3::prelude::*;

pyo3::create_exception!(spinney, SpinneyError, pyo3::exceptions::PyException);

fn error(cause: impl std::fmt::Display) -> PyErr {
    SpinneyError::new_err(format!("{cause:#}"))
}

/// An exception's text, without its type.
fn message(py: Python<'_>, exception: &PyErr) -> spinney_pipeline::BuilderError {
    exception.value(py).to_string().into()
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("SpinneyError", module.py().get_type::<SpinneyError>())?;
    module.add_class::<scene::SceneData>()?;
    module.add_function(wrap_pyfunction!(scene::load, module)?)?;
    module.add_function(wrap_pyfunction!(convert::convert, module)?)?;
    module.add_function(wrap_pyfunction!(material::resolve_material, module)?)?;
    module.add_function(wrap_pyfunction!(scatter::scatter, module)?)?;
    module.add_function(wrap_pyfunction!(build::build, module)?)?;
    module.add_function(wrap_pyfunction!(command_line::main, module)?)?;
    module.add_function(wrap_pyfunction!(farm::fill_cache, module)?)?;
    module.add_function(wrap_pyfunction!(o3de::o3de_paths, module)?)?;
    module.add_function(wrap_pyfunction!(o3de::apply_o3de, module)?)?;
    Ok(())
}
