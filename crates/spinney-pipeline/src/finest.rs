use std::fs;
use std::path::Path;

use spinney_import::{Link, Options};
use spinney_scene::{Content, NodeId, Scene};
use spinney_vfs::AssetPath;

use crate::compile::Compiler;
use crate::inputs::Inputs;
use crate::project::real_path;
use crate::{
    Build, BuilderError, Context, Diagnostic, Error, ErrorKind, Manifest, Project, SceneBuilder,
};

/// What a model draws at level 0: no colliders, coarser levels or hidden meshes.
///
/// A source gets the rules of its sidecar, and those of the nearest `spinney.toml` if it is in
/// that project's content. A built model, such as `pine.fbx.glb`, has had its rules and gets none.
/// Either is held to that file's limits. Nothing is written, and warnings are left for a build to
/// give.
///
/// # Errors
///
/// If the model or the settings cannot be read, or the model has errors.
pub fn finest_level(path: &Path) -> Result<Scene, Error> {
    load(path, None)
}

/// Does as [`finest_level`], but a model of no project sees only the files below `home`, or below
/// its own folder if that is elsewhere.
///
/// # Errors
///
/// As for [`finest_level`].
pub fn finest_level_within(path: &Path, home: &Path) -> Result<Scene, Error> {
    load(path, Some(&real_path(home)?))
}

fn load(path: &Path, home: Option<&Path>) -> Result<Scene, Error> {
    let unreadable = |cause| Error::new(path, ErrorKind::Read(cause));
    fs::metadata(path).map_err(unreadable)?;
    // Only the folder's links are resolved: a linked model belongs where its link is.
    let folder = real_path(path.parent().filter(|it| *it != "").unwrap_or(Path::new(".")))?;
    let file = folder.join(path.file_name().unwrap_or_default());

    let nearest = Project::find(&folder)?;
    let options = nearest.as_ref().map(Project::import_options).unwrap_or_default();
    if let Some(built) = built_model(path, &options) {
        return Ok(shown_at_rest(built));
    }
    let owner = nearest.and_then(|mut project| {
        project.content = project.content.canonicalize().ok()?;
        file.starts_with(&project.content).then_some(project)
    });
    let project = owner.unwrap_or_else(|| {
        let top = match home {
            Some(home) => Some(home).filter(|home| folder.starts_with(home)),
            // A relative texture path may climb as far as folders can be listed.
            None => folder.ancestors().take_while(|above| fs::read_dir(above).is_ok()).last(),
        };
        let mut project = Project::new(top.unwrap_or(&folder), "");
        project.limits = options.limits;
        project
    });
    let relative = file.strip_prefix(&project.content).unwrap_or(&file).to_string_lossy();
    let source =
        AssetPath::new(&relative).map_err(|cause| unreadable(std::io::Error::other(cause)))?;

    let vfs = project.vfs();
    let (build, inputs) = (Build::new(&project).builder(&NoGeneratedLevels), Inputs::new(&vfs));
    let (scene, mut findings) = Compiler::new(&build, &source, &inputs).finest_level();
    findings.diagnostics.retain(Diagnostic::is_error);
    scene.ok_or_else(|| Error::new(path, ErrorKind::Source(findings.diagnostics)))
}

/// `convert` signs its files as a build does, but only a build keeps the source's extension.
/// A file that cannot be read is left to be reported as a source.
fn built_model(path: &Path, options: &Options) -> Option<Scene> {
    let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
    [".fbx.glb", ".gltf.glb", ".glb.glb"].iter().find(|&ending| name.ends_with(ending))?;
    // A built model links to no other file.
    let (bytes, mut no_files) = (fs::read(path).ok()?, |_: Link<'_>| Ok(None));
    let scene = spinney_import::import_with(&bytes, &mut no_files, options).ok()?.scene;
    (scene.source.creator.as_deref() == Some("spinney")).then_some(scene)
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
