//! Reads a model as a world uses it.

use std::fs;
use std::path::{Path, PathBuf};

use spinney_disk::Resolve;
use spinney_gltf::Generator;
use spinney_import::{Link, Options};
use spinney_material::Resolver;
use spinney_scene::{Content, NodeId, Scene};
use spinney_vfs::AssetPath;

use crate::Diagnostic;
use crate::compile::Compiler;
use crate::compile::inputs::Inputs;
use crate::compile::links::linked_files;
use crate::compile::model::without_hidden_meshes;
use crate::compile::textures::is_texture_path;
use crate::error::{Error, ErrorKind};
use crate::project::Project;
use crate::project::paths::real_path;

/// What [`load_lod0`] read.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Lod0 {
    /// What the model draws at level 0.
    pub scene: Scene,
    /// The model, and the other files that shaped the scene.
    pub files: Vec<PathBuf>,
    /// Where a file was looked for and not found.
    pub absent: Vec<PathBuf>,
    /// Why any of its textures were left out.
    pub texture_warnings: Vec<Diagnostic>,
}

/// What a model draws at level 0: no colliders, coarser levels or hidden meshes.
///
/// A source gets the rules of its sidecar, and those of the nearest `spinney.toml` if it is in
/// that project's content. A built model, whatever its name, has had its rules and gets none.
/// Either is held to that file's limits. Nothing is written, and warnings are left for a build to
/// give.
///
/// Its linked files are bounded as by [`linked_files`].
///
/// # Errors
///
/// If the model or the settings cannot be read, the model has errors, or `confine` is no folder.
pub fn load_lod0(path: &Path, confine: Option<&Path>) -> Result<Lod0, Error> {
    let unreadable = |cause| Error::new(path, ErrorKind::Read(cause));
    fs::metadata(path).map_err(unreadable)?;
    // Only the folder's links are resolved: a linked model belongs where its link is.
    let folder = real_path(path.parent().filter(|it| *it != "").unwrap_or(Path::new(".")))?;
    let file = folder.join(path.file_name().unwrap_or_default());

    let nearest = Project::find(&folder)?;
    let options = nearest.as_ref().map(Project::import_options).unwrap_or_default();
    let mut files = vec![file.clone()];
    files.extend(nearest.as_ref().and_then(Project::file).map(Path::to_owned));
    if let Some(built) = built_model(path, &options) {
        return Ok(Lod0 {
            scene: shown_at_rest(built),
            files,
            absent: Vec::new(),
            texture_warnings: Vec::new(),
        });
    }
    let owner = nearest.and_then(|mut project| {
        project.content = project.content.resolve().ok()?;
        file.starts_with(&project.content).then_some(project)
    });
    let project = match owner {
        Some(project) if confine.is_none() => project,
        Some(project) => project.with_linked_files(linked_files(&file, confine)?),
        None => {
            let mut project = Project::new(&folder, "");
            project.limits = options.limits;
            project.with_linked_files(linked_files(&file, confine)?)
        }
    };
    let relative = file.strip_prefix(&project.content).unwrap_or(&file).to_string_lossy();
    let source =
        AssetPath::new(&relative).map_err(|cause| unreadable(std::io::Error::other(cause)))?;

    let vfs = project.vfs();
    let (resolver, inputs) = (Resolver::new(&project.materials), Inputs::new(&vfs));
    let (scene, findings) = Compiler::new(&project, &[], &resolver, &source, &inputs).lod0();
    let (errors, mut warnings): (Vec<_>, Vec<_>) =
        findings.diagnostics.into_iter().partition(Diagnostic::is_error);
    let scene = scene.ok_or_else(|| Error::new(path, ErrorKind::Source(errors)))?;
    warnings.retain(|warning| warning.message.starts_with("texture "));
    files.extend(inputs.outside_files());
    let mut absent = Vec::new();
    for probe in inputs.recorder.into_probes() {
        match &probe.found {
            Some(file) => files.extend(file.location().map(Path::to_owned)),
            None => absent.push(project.content.join(probe.path.as_str())),
        }
    }
    Ok(Lod0 { scene, files, absent, texture_warnings: warnings })
}

/// A file that cannot be read is left to be reported as a source.
fn built_model(path: &Path, options: &Options) -> Option<Scene> {
    // A pipe is never opened.
    let mut file = fs::File::open(path.is_file().then_some(path)?).ok()?;
    let generator = Generator::of_glb(&mut file)?;
    // Release 0.1 signed all its files alike, and only a build kept the source's extension.
    let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
    let is_named_as_built =
        [".fbx.glb", ".gltf.glb", ".glb.glb"].iter().any(|it| name.ends_with(it));
    if !(generator.has_applied_rules() || (generator == Generator::Library && is_named_as_built)) {
        return None;
    }
    let mut shared_texture = |link: Link<'_>| {
        let uri = link.paths.first().filter(|uri| is_texture_path(uri.trim_start_matches("../")));
        let file = uri.map(|uri| path.with_file_name(uri)).filter(|file| file.is_file());
        file.map(fs::read).transpose()
    };
    Some(
        spinney_import::import_with(&fs::read(path).ok()?, &mut shared_texture, options)
            .ok()?
            .scene,
    )
}

/// The importer turns `MSFT_lod` into a group whose first child is the finest level.
fn shown_at_rest(mut scene: Scene) -> Scene {
    for node in scene.nodes().collect::<Vec<_>>() {
        if scene.contains(node) && matches!(scene[node].content, Content::LodGroup(_)) {
            let coarser: Vec<NodeId> = scene.children(node).skip(1).collect();
            coarser.into_iter().for_each(|level| scene.remove_node(level));
            scene[node].content = Content::Empty;
        }
    }
    without_hidden_meshes(scene)
}
