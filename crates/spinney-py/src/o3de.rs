//! O3DE's node paths and scene manifest, for scripts that were written for O3DE.

use pyo3::prelude::*;
use spinney_udp::{Cause, Manifest, o3de};

use crate::error;
use crate::scene::SceneData;

/// Each node's path in O3DE's scene graph.
#[pyfunction]
pub(crate) fn o3de_paths(scene: &SceneData) -> Vec<String> {
    o3de::paths(&scene.scene)
}

/// A manifest after O3DE's is applied to it, and warnings.
#[pyfunction]
pub(crate) fn apply_o3de(
    py: Python<'_>,
    scene: &SceneData,
    manifest_json: &str,
    o3de_json: &str,
    builder: &str,
) -> PyResult<(String, Vec<String>)> {
    py.detach(|| {
        let mut manifest: Manifest = serde_json::from_str(manifest_json).map_err(error)?;
        let cause = Cause::Builder(builder.to_owned());
        let applied = o3de::apply(&scene.scene, &mut manifest, o3de_json, &cause)
            .map_err(|fault| error(format!("the returned scene manifest: {fault}")))?;
        let scripts = applied.scripts.iter().map(|script| {
            format!(
                "ScriptProcessorRule has no effect; list {script:?} under `scripts` in spinney.toml"
            )
        });
        let warnings = applied.warnings.iter().map(ToString::to_string).chain(scripts).collect();
        Ok((serde_json::to_string(&manifest).map_err(error)?, warnings))
    })
}
