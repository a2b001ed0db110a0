use std::fs;
use std::path::Path;

use spinney_scene::Scene;
use spinney_vfs::AssetPath;

use crate::compile::Compiler;
use crate::inputs::Inputs;
use crate::project::real_path;
use crate::{Diagnostic, Error, ErrorKind, Project};

/// What a source model draws at level 0: no colliders, coarser levels or hidden meshes.
///
/// The rules of its sidecar apply, and so do those of the nearest `spinney.toml` if the model is
/// in that project's content. Nothing is written, and warnings are left for a build to give.
///
/// # Errors
///
/// If the model or the settings cannot be read, or the model has errors.
pub fn finest_level(path: &Path) -> Result<Scene, Error> {
    let unreadable = |cause| Error::new(path, ErrorKind::Read(cause));
    fs::metadata(path).map_err(unreadable)?;
    // Only the folder's links are resolved: a linked model belongs where its link is.
    let folder = real_path(path.parent().filter(|it| *it != "").unwrap_or(Path::new(".")))?;
    let file = folder.join(path.file_name().unwrap_or_default());

    let owner = Project::find(&folder)?.and_then(|mut project| {
        project.content = project.content.canonicalize().ok()?;
        file.starts_with(&project.content).then_some(project)
    });
    // Outside a project, a relative texture path may climb as far as folders can be listed.
    let project = owner.unwrap_or_else(|| {
        let top = folder.ancestors().take_while(|above| fs::read_dir(above).is_ok()).last();
        Project::new(top.unwrap_or(&folder), "")
    });
    let relative = file.strip_prefix(&project.content).unwrap_or(&file).to_string_lossy();
    let source =
        AssetPath::new(&relative).map_err(|cause| unreadable(std::io::Error::other(cause)))?;

    let vfs = project.vfs();
    let (inputs, diagnostics) = (&Inputs::new(&vfs), Default::default());
    let compiler =
        Compiler { project: &project, builders: &[], source: &source, inputs, diagnostics };
    let (scene, mut findings) = compiler.finest_level();
    findings.diagnostics.retain(Diagnostic::is_error);
    scene.ok_or_else(|| Error::new(path, ErrorKind::Source(findings.diagnostics)))
}
