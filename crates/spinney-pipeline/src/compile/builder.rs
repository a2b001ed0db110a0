use std::io;

use parking_lot::Mutex;
use spinney_scene::{NodeId, Scene};
use spinney_vfs::AssetPath;

use crate::compile::findings::DependencyKind;
use crate::compile::inputs::Inputs;
use crate::compile::script::Script;
use crate::{Diagnostic, Manifest, Product};
use spinney_prefab::{Entity, Prefab};

/// Why a [`SceneBuilder`] gave up. It fails the one source.
pub type BuilderError = Box<dyn std::error::Error + Send + Sync>;

/// A step of the build. The events come in the order below; for each, the built-in rules go
/// first, and then the builders in the order they were added.
///
/// One builder serves many sources at once. What it does must depend only on its arguments, its
/// [`version`](Self::version) and what it [reads](Context::read).
#[expect(unused_variables, reason = "the default methods name their arguments for the reader")]
pub trait SceneBuilder: Sync {
    /// What messages call it.
    fn name(&self) -> &str;

    /// Any text that changes whenever its behavior does. A change rebuilds every source.
    fn version(&self) -> String;

    /// The files of code that it runs, if it is a host for scripts.
    fn scripts(&self) -> &[Script] {
        &[]
    }

    /// Decides what is made of the scene.
    fn update_manifest(
        &self,
        context: &Context<'_>,
        manifest: &mut Manifest,
    ) -> Result<(), BuilderError> {
        Ok(())
    }

    /// Completes the entity of one node. Parents come before their children.
    fn update_prefab_entity(
        &self,
        context: &Context<'_>,
        node: NodeId,
        entity: &mut Entity,
    ) -> Result<(), BuilderError> {
        Ok(())
    }

    /// Adds to the files that are about to be written.
    fn prepare_for_export(
        &self,
        context: &Context<'_>,
        manifest: &Manifest,
        prefab: &Prefab,
        products: &mut Vec<Product>,
    ) -> Result<(), BuilderError> {
        Ok(())
    }
}

/// The source that a [`SceneBuilder`] is working on.
#[derive(Debug)]
pub struct Context<'a> {
    pub(crate) source: &'a AssetPath,
    pub(crate) scene: &'a Scene,
    pub(crate) inputs: &'a Inputs<'a>,
    pub(crate) diagnostics: &'a Mutex<Vec<Diagnostic>>,
}

impl Context<'_> {
    /// The source's path in the content folder.
    pub fn source(&self) -> &str {
        self.source.as_str()
    }

    /// The scene as it was imported.
    pub fn scene(&self) -> &Scene {
        self.scene
    }

    /// Reads a file of the content folder, and makes the source depend on it, even if it is missing.
    ///
    /// # Errors
    ///
    /// If the path leaves the folder, or the file is missing or cannot be read.
    pub fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let asset =
            AssetPath::new(path).map_err(|it| io::Error::new(io::ErrorKind::InvalidInput, it))?;
        let missing = || io::Error::new(io::ErrorKind::NotFound, format!("{path}: no such file"));
        self.inputs
            .read(&self.inputs.depend(DependencyKind::Builder, &[asset]).ok_or_else(missing)?)
    }

    /// Makes the source depend on a file or folder that the builder opened by itself.
    ///
    /// `path` starts in the content folder, and may climb out of it. `seen` is `None` if nothing
    /// was there. Otherwise it is the file's bytes, or the folder's names that start with no dot,
    /// sorted and joined by `/`.
    pub fn depend_on(&self, path: &str, seen: Option<&[u8]>) {
        self.inputs.note_opened(path, seen);
    }

    /// Reports a diagnostic. An error fails the source, once every builder has had the event.
    pub fn report(&self, diagnostic: Diagnostic) {
        self.diagnostics.lock().push(diagnostic);
    }
}
