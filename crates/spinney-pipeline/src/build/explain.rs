//! Why a source is built as it is. Start at [`Build::explain`].

use std::path::Path;

use serde::Serialize;
use spinney_deps::Store;
use spinney_disk::Resolve;
use spinney_scene::Scene;
use spinney_vfs::{AssetPath, Root, Vfs};

use crate::Diagnostic;
use crate::build::report::Reporter;
use crate::build::{Build, status};
use crate::compile::findings::{MaterialReport, TextureReport};
use crate::compile::inputs::Inputs;
use crate::compile::textures::Unmade;
use crate::error::Error;
use crate::project::paths::{route, source_path};

mod roles;

pub use roles::{NodeReport, Role};

pub use crate::compile::material_search::{Candidate, MaterialSearch, Place};

/// What a build makes of one source, and why.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// Its path in the content folder.
    pub source: String,
    /// Whether the next build will leave it alone.
    pub fresh: bool,
    /// Why it will be built or, if it is fresh, why it last was.
    pub reason: Option<String>,
    /// Parents before their children. Empty if the source cannot be read.
    pub nodes: Vec<NodeReport>,
    /// Where materials are looked for, in order.
    pub roots: Vec<SearchRoot>,
    /// The source's materials, and then the overrides.
    pub materials: Vec<MaterialSearch>,
    /// The materials that the settings changed.
    pub repaired: Vec<MaterialReport>,
    /// The shared textures that its model links.
    pub textures: Vec<TextureReport>,
    /// What is no fault, but may not be meant.
    pub hints: Vec<String>,
    /// The errors and warnings that a build gives.
    pub diagnostics: Vec<Diagnostic>,
}

/// A folder or an archive in which materials are looked for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SearchRoot {
    /// The tree that it belongs to.
    pub place: Place,
    /// From the content folder.
    pub path: String,
}

impl SearchRoot {
    fn new(root: &Root, content: &Path) -> Self {
        let real = |path: &Path| path.resolve().unwrap_or_else(|_| path.to_owned());
        let path = route(&real(content), &real(root.location()));
        let path = if path.is_empty() { ".".into() } else { path };
        Self { place: Place::of(root.kind()), path }
    }
}

impl Build<'_> {
    /// Builds the source in `file` in memory, and says what was decided. No product is written.
    ///
    /// # Errors
    ///
    /// If the file is missing or outside the content folder, or the build's state cannot be read.
    /// The source's own errors are in the explanation.
    pub fn explain(&self, file: &Path) -> Result<Explanation, Error> {
        self.check_scripts()?;
        let project = self.project;
        let vfs = project.sources_vfs();
        let source = source_path(file, &project.content, &vfs)?;
        let (fresh, reason) = self.freshness(&source, &vfs)?;

        let inputs = Inputs::new(&vfs);
        let compiler = self.compiler(&source, &inputs);
        let (mut nodes, mut hints) = (Vec::new(), Vec::new());
        let (_, findings) = compiler.observed_products(&Unmade, |scene, manifest| {
            nodes = roles::describe(scene, manifest);
            hints.extend(blender_hint(scene));
        });

        let mut diagnostics = findings.diagnostics;
        diagnostics.extend(
            Reporter::new(&vfs, &project.materials, &project.out).misses(&findings.unresolved),
        );
        diagnostics.extend(vfs.errors().iter().map(|it| Diagnostic::warning(it.to_string())));
        let roots = vfs.roots().iter().map(|it| SearchRoot::new(it, &project.content)).collect();
        let (source, materials) = (source.to_string(), findings.searches);
        let textures = findings.textures;
        let repaired = findings.materials.into_iter().filter(|it| !it.repairs.is_empty()).collect();
        let exclusion = project.exclusions.iter().find(|it| it.covers(&source));
        hints.extend(
            exclusion.map(|it| format!("a build skips it, as `exclude` has `{}`", it.written)),
        );
        Ok(Explanation {
            source,
            fresh,
            reason,
            nodes,
            roots,
            materials,
            repaired,
            textures,
            hints,
            diagnostics,
        })
    }

    fn freshness(&self, source: &AssetPath, vfs: &Vfs) -> Result<(bool, Option<String>), Error> {
        let store = Store::read(&self.project.out)?;
        Ok(match status(&store, source, &self.settings(source), vfs, store.hashes()) {
            spinney_deps::Status::Fresh(done) => (true, done.summary.reason),
            spinney_deps::Status::Stale(reason) => (false, Some(reason.to_string())),
        })
    }
}

fn blender_hint(scene: &Scene) -> Option<String> {
    let is_bare = scene.nodes().all(|node| scene[node].properties.is_empty())
        && scene.meshes().all(|(_, mesh)| mesh.properties.is_empty())
        && scene.materials().all(|(_, material)| material.properties.is_empty());
    (is_bare && scene.source.creator.as_ref()?.contains("Blender")).then(|| {
        "this file has no user properties; Blender exports them only when the exporter's \
         \"Custom Properties\" switch is on"
            .into()
    })
}
