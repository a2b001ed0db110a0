//! The scene builder that hands each event to Python. Manifests, entities and prefabs cross as
//! JSON, so the Python side has no type of ours to keep in step.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use spinney_pipeline::prefab::{Entity, Prefab};
use spinney_pipeline::{
    BuilderError, Context, Diagnostic, Manifest, Product, SceneBuilder, Script,
};
use spinney_scene::NodeId;

use crate::scene::SceneData;

/// Wraps a `spinney._host.Host`.
pub(crate) struct PythonBuilder {
    host: Py<PyAny>,
    version: String,
    scripts: Vec<Script>,
    /// The sources that are between their first event and their last.
    jobs: Mutex<HashMap<String, Arc<Job>>>,
}

/// Wraps a `spinney._host.Job`.
struct Job {
    python: Py<PyAny>,
    node_indices: HashMap<NodeId, usize>,
}

/// What a job did in an event besides answering.
#[derive(FromPyObject)]
struct Effects {
    failure: Option<String>,
    /// Whether it is an error, the message, and the node.
    diagnostics: Vec<(bool, String, Option<String>)>,
    /// Each path, and the bytes that Python found there.
    reads: Vec<(String, Option<Vec<u8>>)>,
    /// The same for what scripts opened by themselves, anywhere.
    opened: Vec<(String, Option<Vec<u8>>)>,
}

impl PythonBuilder {
    /// Runs the scripts. `builders` are objects that the caller has made itself.
    pub(crate) fn load(
        py: Python<'_>,
        scripts: &[PathBuf],
        content: &Path,
        builders: Vec<Py<PyAny>>,
    ) -> PyResult<Self> {
        let host =
            py.import("spinney._host")?.call_method1("Host", (scripts, content, builders))?;
        let code: Vec<(String, Vec<u8>)> = host.getattr("code")?.extract()?;
        Ok(Self {
            version: host.getattr("version")?.extract()?,
            scripts: code.into_iter().map(|(path, bytes)| Script::new(path, &bytes)).collect(),
            host: host.unbind(),
            jobs: Mutex::default(),
        })
    }

    /// Never hold this across a call into Python, which may wait for another thread.
    fn jobs(&self) -> MutexGuard<'_, HashMap<String, Arc<Job>>> {
        self.jobs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn job(&self, context: &Context<'_>) -> Result<Arc<Job>, BuilderError> {
        Ok(self.jobs().get(context.source()).cloned().ok_or("the events came out of order")?)
    }
}

impl Drop for PythonBuilder {
    fn drop(&mut self) {
        // Forgetting the project's modules is only tidiness, and the next load does it too.
        Python::try_attach(|py| self.host.call_method0(py, "close").is_ok());
    }
}

impl Job {
    fn fire<T>(
        &self,
        context: &Context<'_>,
        event: &str,
        arguments: impl for<'py> PyCallArgs<'py>,
    ) -> Result<T, BuilderError>
    where
        T: for<'py> FromPyObjectOwned<'py>,
    {
        let (answer, effects) = Python::attach(|py| -> PyResult<(Option<T>, Effects)> {
            self.python.bind(py).call_method1(event, arguments)?.extract()
        })?;
        for (is_error, message, node) in effects.diagnostics {
            let diagnostic =
                if is_error { Diagnostic::error(message) } else { Diagnostic::warning(message) };
            context.report(node.into_iter().fold(diagnostic, Diagnostic::at_node));
        }
        for (path, seen) in effects.opened {
            context.depend_on(&path, seen.as_deref());
        }
        // Reading again is what makes the source depend on the file.
        for (path, seen) in effects.reads {
            if context.read(&path).ok() != seen {
                return Err(format!(
                    "{path} changed while it was read, or is not spelled as on disk"
                )
                .into());
            }
        }
        Ok(answer.ok_or(effects.failure.unwrap_or_default())?)
    }
}

impl SceneBuilder for PythonBuilder {
    fn name(&self) -> &str {
        "in Python"
    }

    fn version(&self) -> String {
        self.version.clone()
    }

    fn scripts(&self) -> &[Script] {
        &self.scripts
    }

    fn update_manifest(
        &self,
        context: &Context<'_>,
        manifest: &mut Manifest,
    ) -> Result<(), BuilderError> {
        let scene = SceneData::new(context.scene().clone());
        let python =
            Python::attach(|py| self.host.call_method1(py, "start", (context.source(), scene)))?;
        let job =
            Arc::new(Job { python, node_indices: context.scene().nodes().zip(0..).collect() });
        let answer: String =
            job.fire(context, "update_manifest", (serde_json::to_string(manifest)?,))?;
        *manifest = serde_json::from_str(&answer)
            .map_err(|cause| format!("the manifest is unsound: {cause}"))?;
        self.jobs().insert(context.source().to_owned(), job);
        Ok(())
    }

    fn update_prefab_entity(
        &self,
        context: &Context<'_>,
        node: NodeId,
        entity: &mut Entity,
    ) -> Result<(), BuilderError> {
        let job = self.job(context)?;
        let arguments = (job.node_indices[&node], serde_json::to_string(entity)?);
        let answer: String = job.fire(context, "update_prefab_entity", arguments)?;
        *entity = serde_json::from_str(&answer)
            .map_err(|cause| format!("the entity {:?} is unsound: {cause}", entity.name))?;
        Ok(())
    }

    fn prepare_for_export(
        &self,
        context: &Context<'_>,
        manifest: &Manifest,
        prefab: &Prefab,
        products: &mut Vec<Product>,
    ) -> Result<(), BuilderError> {
        let job = self.job(context)?;
        self.jobs().remove(context.source());
        let arguments = (serde_json::to_string(manifest)?, serde_json::to_string(prefab)?);
        let added: Vec<(String, Vec<u8>)> = job.fire(context, "prepare_for_export", arguments)?;
        products.extend(added.into_iter().map(|(path, bytes)| Product::new(path, bytes)));
        Ok(())
    }
}
