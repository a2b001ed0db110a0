use pyo3::prelude::*;
use spinney_material::{Query, resolve};

use crate::interrupt::interruptible;
use crate::project::Folders;

/// The path and its step, the candidates with theirs, and the warnings.
type Resolved = (Option<(String, u8)>, Vec<(String, u8)>, Vec<String>);

#[pyfunction]
pub(crate) fn resolve_material(
    py: Python<'_>,
    name: String,
    path: Option<String>,
    textures: Vec<String>,
    folders: Folders,
) -> PyResult<Resolved> {
    interruptible(py, move |_| {
        let project = folders.into_project()?;
        let mut query = Query::new(name);
        (query.path, query.textures) = (path, textures);
        let vfs = project.vfs();
        let found = resolve(&query, &project.materials, &vfs.recorder());
        let mut warnings: Vec<String> = vfs.errors().iter().map(ToString::to_string).collect();
        warnings.extend(found.warnings.iter().map(ToString::to_string));
        let tried = found.trail.iter().map(|it| (it.path.to_string(), it.step.number())).collect();
        Ok((found.answer.map(|answer| (answer.path, answer.step.number())), tried, warnings))
    })
}
