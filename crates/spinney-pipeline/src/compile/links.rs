//! Finds the files that a model links to, and holds them to their bounds.

use std::io;
use std::path::{Path, PathBuf};

use spinney_disk::Resolve;
use spinney_import::{
    BesideModel, Imported, Link, LinkKind, LinkedFiles, TextureFolders, find_texture,
};
use spinney_scene::{Budget, Scene};
use spinney_text::fold;
use spinney_vfs::{AssetPath, File, RootKind, mod_relative};

use crate::compile::findings::DependencyKind;
use crate::compile::inputs::Inputs;
use crate::error::{Error, ErrorKind};
use crate::project::Project;

/// The linked files of a model that is read on its own. Pictures are bounded by `confine`, or else
/// by the roots of the nearest `spinney.toml`, or else by the model's folder and texture folders.
///
/// # Errors
///
/// If `confine` is no folder, or the settings cannot be read.
pub fn linked_files(model: &Path, confine: Option<&Path>) -> Result<BesideModel, Error> {
    let files = BesideModel::new(model);
    if let Some(folder) = confine {
        return files
            .confined_to(folder)
            .map_err(|cause| Error::new(folder, ErrorKind::Confine(cause.kind())));
    }
    let folder = model.parent().filter(|it| *it != "").unwrap_or(Path::new("."));
    // A missing folder is left to be reported as a missing model.
    let project = if folder.is_dir() { Project::find(folder)? } else { None };
    Ok(match project {
        Some(project) => files.with_roots(&[vec![project.content], project.libraries].concat()),
        None => files,
    })
}

/// Imports a model, and makes it depend on each file that it links to. `repair` comes before its
/// pictures are looked for, so that those which it replaces are not missed.
pub(crate) fn import(
    bytes: &[u8],
    source: &File,
    inputs: &Inputs<'_>,
    project: &Project,
    repair: impl FnOnce(&mut Scene, &mut Budget),
) -> Result<(Imported, Budget), spinney_import::Error> {
    let beside = match &project.linked_files {
        Some(files) => files.clone(),
        None => BesideModel::new(source.location().unwrap_or(&project.content)),
    };
    let is_bounded_by_roots = project.linked_files.is_none();
    let mut links = Links { source: &source.path, inputs, beside, is_bounded_by_roots };
    let (mut imported, mut budget) =
        spinney_import::import_raw(bytes, &mut links, &project.import_options())?;
    repair(&mut imported.scene, &mut budget);
    imported.warnings.extend(spinney_import::fetch_images(
        &mut imported.scene,
        &mut links,
        &mut budget,
    ));
    Ok((imported, budget))
}

struct Links<'a> {
    source: &'a AssetPath,
    inputs: &'a Inputs<'a>,
    /// Decides on buffers, and on textures unless the roots do.
    beside: BesideModel,
    is_bounded_by_roots: bool,
}

impl Links<'_> {
    fn texture_in_content(&self, written: &[String]) -> Option<File> {
        let Some(found) = find(self.source, written, self.inputs, self.is_bounded_by_roots) else {
            let likeliest = as_written(self.source, written).into_iter().next();
            let name = || self.source.sibling(written.first()?.rsplit(['/', '\\']).next()?).ok();
            if let Some(path) = likeliest.or_else(name) {
                self.inputs.list(DependencyKind::Texture, path.as_str(), false);
            }
            return None;
        };
        self.inputs.list(DependencyKind::Texture, found.path.as_str(), true);
        (self.is_bounded_by_roots || self.beside.allows(found.location()?)).then_some(found)
    }

    fn read_texture(&mut self, link: Link<'_>) -> io::Result<Option<Vec<u8>>> {
        if let Some(file) = self.texture_in_content(link.paths) {
            return self.inputs.read(&file).map(Some);
        }
        if !self.is_bounded_by_roots {
            if let Some(file) = self.beside.find(link)? {
                self.inputs.add_outside_file(file);
            }
            return self.beside.read(link);
        }
        // Told from the path alone, so that the warning is the same on every machine.
        if link.paths.first().is_some_and(|path| self.source.sibling(path).is_err()) {
            let advice = "its path leads out of the content folders; put it in a `textures` folder beside or above the model, or add the folder above its own to `content` in spinney.toml";
            return Err(io::Error::new(io::ErrorKind::NotFound, advice));
        }
        Ok(None)
    }

    fn read_buffer(&mut self, link: Link<'_>) -> io::Result<Option<Vec<u8>>> {
        let allowed = self.beside.find(link)?;
        let places: Vec<_> =
            link.paths.iter().filter_map(|path| self.source.sibling(path).ok()).collect();
        // Another root may have a file at the same path, which is not in the model's folder.
        let found = self.inputs.depend(DependencyKind::Buffer, &places);
        let found = found.filter(|file| allowed.is_some() && real_location(file) == allowed);
        found.map(|file| self.inputs.read(&file)).transpose()
    }
}

impl LinkedFiles for Links<'_> {
    fn read(&mut self, link: Link<'_>) -> io::Result<Option<Vec<u8>>> {
        match link.kind {
            LinkKind::Texture => self.read_texture(link),
            _ => self.read_buffer(link),
        }
    }

    fn identify(&mut self, link: Link<'_>) -> Option<PathBuf> {
        match self.texture_in_content(link.paths) {
            Some(file) => Some(file.path.as_str().into()),
            None if self.is_bounded_by_roots => None,
            None => self.beside.identify(link),
        }
    }
}

fn real_location(file: &File) -> Option<PathBuf> {
    file.location()?.resolve().ok()
}

/// A texture's mod-relative path, or every likely one if the texture is missing.
pub(crate) fn paths(
    source: &AssetPath,
    written: &[String],
    inputs: &Inputs<'_>,
    is_bounded_by_roots: bool,
) -> Vec<AssetPath> {
    let found = find(source, written, inputs, is_bounded_by_roots);
    found.map_or_else(|| as_written(source, written), |file| vec![file.path])
}

fn as_written(source: &AssetPath, written: &[String]) -> Vec<AssetPath> {
    written.iter().flat_map(|path| mod_relative(path, Some(source))).collect()
}

fn find(
    source: &AssetPath,
    written: &[String],
    inputs: &Inputs<'_>,
    may_list: bool,
) -> Option<File> {
    let stem = source.without_extension().rsplit('/').next().unwrap_or_default();
    inputs.find(&[find_texture(&mut Content { source, inputs, may_list }, written, stem)?])
}

/// The content folders, as one source sees them.
struct Content<'a> {
    source: &'a AssetPath,
    inputs: &'a Inputs<'a>,
    /// A model on its own may lie in any large folder, and has its texture folders searched on disk.
    may_list: bool,
}

impl TextureFolders for Content<'_> {
    type File = AssetPath;

    fn as_written(&mut self, path: &str) -> Option<AssetPath> {
        self.inputs.find(&mod_relative(path, Some(self.source))).map(|file| file.path)
    }

    fn below_model(&mut self, path: &str) -> Option<AssetPath> {
        self.inputs.find(&[self.source.sibling(path).ok()?]).map(|file| file.path)
    }

    fn named(&mut self, file_name: &str) -> Vec<(String, AssetPath)> {
        if !self.may_list {
            return Vec::new();
        }
        let mut folder: Vec<&str> = self.source.as_str().split('/').collect();
        folder.pop();
        let mut found = Vec::new();
        for (kind, path) in self.inputs.recorder.files_named(file_name) {
            let parts: Vec<&str> = path.as_str().split('/').collect();
            let shared = folder.iter().zip(&parts).take_while(|(a, b)| fold(a) == fold(b)).count();
            let route = "../".repeat(folder.len() - shared) + &parts[shared..].join("/");
            found.extend((*kind == RootKind::Content).then(|| (route, path.clone())));
        }
        found
    }

    fn may_exist(&mut self, file_name: &str) -> bool {
        self.may_list && !self.inputs.recorder.files_named(file_name).is_empty()
    }
}
