use std::fs;
use std::path::{Path, PathBuf};

use spinney_gltf::Generator;
use spinney_import::{Link, Options};
use spinney_scene::{Content, NodeId, Scene};
use spinney_vfs::AssetPath;

use crate::compile::Compiler;
use crate::inputs::Inputs;
use crate::project::real_path;
use crate::{
    Build, BuilderError, Context, Diagnostic, Error, ErrorKind, Manifest, Project, SceneBuilder,
    linked_files,
};

/// What a model draws at level 0: no colliders, coarser levels or hidden meshes.
///
/// A source gets the rules of its sidecar, and those of the nearest `spinney.toml` if it is in
/// that project's content. A built model, whatever its name, has had its rules and gets none.
/// Either is held to that file's limits. Nothing is written, and warnings are left for a build to
/// give.
///
/// # Errors
///
/// If the model or the settings cannot be read, or the model has errors.
pub fn finest_level(path: &Path) -> Result<Scene, Error> {
    Ok(finest_level_with(path, None)?.scene)
}

/// What [`finest_level_with`] read.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct FinestLevel {
    /// What the model draws at level 0.
    pub scene: Scene,
    /// The model, and the other files that shaped the scene.
    pub files: Vec<PathBuf>,
    /// Why any of its textures were left out.
    pub texture_warnings: Vec<Diagnostic>,
}

/// Does as [`finest_level`], with the model's linked files bounded as by [`linked_files`].
///
/// # Errors
///
/// As for [`finest_level`], and if `confine` is no folder.
pub fn finest_level_with(path: &Path, confine: Option<&Path>) -> Result<FinestLevel, Error> {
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
        return Ok(FinestLevel {
            scene: shown_at_rest(built),
            files,
            texture_warnings: Vec::new(),
        });
    }
    let owner = nearest.and_then(|mut project| {
        project.content = project.content.canonicalize().ok()?;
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
    let (build, inputs) = (Build::new(&project).builder(&NoGeneratedLevels), Inputs::new(&vfs));
    let (scene, findings) = Compiler::new(&build, &source, &inputs).finest_level();
    let (errors, mut warnings): (Vec<_>, Vec<_>) =
        findings.diagnostics.into_iter().partition(Diagnostic::is_error);
    let scene = scene.ok_or_else(|| Error::new(path, ErrorKind::Source(errors)))?;
    warnings.retain(|warning| warning.message.starts_with("texture "));
    files.extend(inputs.outside_files());
    for probe in inputs.recorder.into_probes() {
        files.extend(probe.found.as_ref().and_then(|it| it.location()).map(Path::to_owned));
    }
    Ok(FinestLevel { scene, files, texture_warnings: warnings })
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
    // A built model links to no other file.
    let (bytes, mut no_files) = (fs::read(path).ok()?, |_: Link<'_>| Ok(None));
    Some(spinney_import::import_with(&bytes, &mut no_files, options).ok()?.scene)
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

/// Also drops the channels of nodes that have been removed.
pub(crate) fn without_hidden_meshes(mut scene: Scene) -> Scene {
    let hidden = scene.nodes().filter(|&node| !scene[node].visible);
    for node in hidden.flat_map(|node| scene.subtree(node)).collect::<Vec<_>>() {
        scene[node].content = Content::Empty;
    }
    let mut clips = std::mem::take(&mut scene.animations);
    clips.iter_mut().for_each(|clip| clip.channels.retain(|channel| scene.contains(channel.node)));
    scene.animations = clips;
    scene
}

/// Spares the simplifier work that would be thrown away.
struct NoGeneratedLevels;

impl SceneBuilder for NoGeneratedLevels {
    fn name(&self) -> &str {
        "no generated levels"
    }

    fn version(&self) -> String {
        crate::builtin::VERSION.into()
    }

    fn update_manifest(
        &self,
        _: &Context<'_>,
        manifest: &mut Manifest,
    ) -> Result<(), BuilderError> {
        for group in &mut manifest.mesh_groups {
            group.levels.retain(|level| level.simplify.is_none());
        }
        Ok(())
    }
}
