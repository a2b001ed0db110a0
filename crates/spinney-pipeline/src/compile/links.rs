//! Finds the files that a model links to, and holds them to their bounds.

use std::io;
use std::path::{Path, PathBuf};

use spinney_import::{
    BesideModel, Imported, Link, LinkKind, LinkedFiles, TextureFolders, find_texture,
};
use spinney_scene::Budget;
use spinney_vfs::{AssetPath, File, mod_relative};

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

/// Imports a model, and makes it depend on each file that it links to.
pub(crate) fn import(
    bytes: &[u8],
    source: &File,
    inputs: &Inputs<'_>,
    project: &Project,
) -> Result<(Imported, Budget), spinney_import::Error> {
    let beside = match &project.linked_files {
        Some(files) => files.clone(),
        None => BesideModel::new(source.location().unwrap_or(&project.content)),
    };
    let is_bounded_by_roots = project.linked_files.is_none();
    let mut links = Links { source: &source.path, inputs, beside, is_bounded_by_roots };
    spinney_import::import_raw(bytes, &mut links, &project.import_options())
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
        let Some(found) = find(self.source, written, self.inputs) else {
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
            let advice = "its path leads out of the content folders; copy it into them, or add the folder above its own to `content` in spinney.toml";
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
    file.location()?.canonicalize().ok()
}

/// A texture's mod-relative path, or every likely one if the texture is missing.
pub(crate) fn paths(source: &AssetPath, written: &[String], inputs: &Inputs<'_>) -> Vec<AssetPath> {
    let found = find(source, written, inputs);
    found.map_or_else(|| as_written(source, written), |file| vec![file.path])
}

fn as_written(source: &AssetPath, written: &[String]) -> Vec<AssetPath> {
    written.iter().flat_map(|path| mod_relative(path, Some(source))).collect()
}

fn find(source: &AssetPath, written: &[String], inputs: &Inputs<'_>) -> Option<File> {
    let stem = source.without_extension().rsplit('/').next().unwrap_or_default();
    find_texture(&mut Content { source, inputs }, written, stem)
}

/// The content folders, as one source sees them.
struct Content<'a> {
    source: &'a AssetPath,
    inputs: &'a Inputs<'a>,
}

impl TextureFolders for Content<'_> {
    type File = File;

    fn as_written(&mut self, path: &str) -> Option<File> {
        self.inputs.find(&mod_relative(path, Some(self.source)))
    }

    fn below_model(&mut self, path: &str) -> Option<File> {
        self.inputs.find(&[self.source.sibling(path).ok()?])
    }
}
