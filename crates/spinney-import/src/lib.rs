//! Loads an FBX or glTF file, with the buffers and textures that it links.
//!
//! Start at [`import_file`]. To decide yourself where linked files come from, use [`import`].
//!
//! ```no_run
//! let imported = spinney_import::import_file("car.fbx".as_ref())?;
//! for warning in &imported.warnings {
//!     eprintln!("{warning}");
//! }
//! println!("{} nodes", imported.scene.node_count());
//! # Ok::<(), spinney_import::FileError>(())
//! ```
//!
//! # Invariants
//!
//! - The format is told from the bytes, never from the file's name.
//! - [`import`] sees other files only through the [`LinkedFiles`] it is given.
//! - A texture that is missing or is no image is a warning, never an error.

mod files;
mod images;
mod read;

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use spinney_scene::{MeshId, Scene, Warning};

pub use files::{BesideModel, Link, LinkKind, LinkedFiles};

/// How the text starts that Git LFS leaves in place of a file that was not fetched.
const LFS_POINTER: &[u8] = b"version https://git-lfs";

/// A scene, and what had to be repaired or left out to get it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Imported {
    /// The file's contents.
    pub scene: Scene,
    /// The flaws.
    pub warnings: Vec<Warning>,
    /// The number of triangles in each mesh that [`Options::skip_vertices`] left empty.
    pub skipped_triangles: HashMap<MeshId, usize>,
}

/// How to load a model.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// Allows meshes to be left without primitives, with only their triangles counted. That is
    /// several times as quick for FBX, and flaws in those meshes' vertices go unseen.
    pub skip_vertices: bool,
}

/// Why some bytes give no scene.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// They are not sound FBX.
    #[error(transparent)]
    Fbx(#[from] spinney_fbx_import::Error),
    /// They are not sound glTF.
    #[error(transparent)]
    Gltf(#[from] spinney_gltf::ReadError),
    /// They are in neither format.
    #[error("not an FBX or glTF file")]
    UnknownFormat,
    /// They only point at the model.
    #[error("this is a Git LFS pointer, not the model; run `git lfs pull`")]
    LfsPointer,
    /// They could not be had at all.
    #[error("cannot read: {0}")]
    Read(io::Error),
}

/// Which file gives no scene, and why.
#[derive(Debug, thiserror::Error)]
#[error("{}: {error}", path.display())]
#[non_exhaustive]
pub struct FileError {
    /// The model file.
    pub path: PathBuf,
    /// The cause.
    pub error: Error,
}

/// Loads a model from its bytes, asking `files` for whatever it links.
pub fn import(bytes: &[u8], files: &mut dyn LinkedFiles) -> Result<Imported, Error> {
    import_with(bytes, files, &Options::default())
}

/// [`import`], with options.
pub fn import_with(
    bytes: &[u8],
    files: &mut dyn LinkedFiles,
    options: &Options,
) -> Result<Imported, Error> {
    if bytes.starts_with(LFS_POINTER) {
        return Err(Error::LfsPointer);
    }
    let mut imported = if spinney_gltf::is_gltf(bytes) {
        import_gltf(bytes, files)?
    } else {
        import_fbx(bytes, options)?
    };
    images::load(&mut imported, files);
    Ok(imported)
}

/// Loads a model file, with the linked files that [`BesideModel`] finds.
pub fn import_file(path: &Path) -> Result<Imported, FileError> {
    import_file_with(path, &Options::default())
}

/// [`import_file`], with options.
pub fn import_file_with(path: &Path, options: &Options) -> Result<Imported, FileError> {
    let imported = (read::whole_file(path).map_err(Error::Read))
        .and_then(|bytes| import_with(&bytes, &mut BesideModel::new(path), options));
    imported.map_err(|error| FileError { path: path.to_owned(), error })
}

fn import_fbx(bytes: &[u8], options: &Options) -> Result<Imported, Error> {
    let mut fbx_options = spinney_fbx_import::Options::default();
    fbx_options.skip_vertices = options.skip_vertices;
    match spinney_fbx_import::import_with(bytes, &fbx_options) {
        Ok(spinney_fbx_import::Imported { scene, warnings, skipped_triangles, .. }) => {
            Ok(Imported { scene, warnings, skipped_triangles })
        }
        Err(spinney_fbx_import::Error::Syntax(error))
            if error.kind == spinney_fbx::ErrorKind::NotFbx =>
        {
            Err(Error::UnknownFormat)
        }
        Err(error) => Err(error.into()),
    }
}

fn import_gltf(bytes: &[u8], files: &mut dyn LinkedFiles) -> Result<Imported, Error> {
    let gltf = spinney_gltf::read(bytes, &mut |path| match files
        .read(Link { kind: LinkKind::Buffer, paths: &[path.to_owned()] })?
    {
        Some(bytes) if bytes.starts_with(LFS_POINTER) => {
            Err(io::Error::other("it is a Git LFS pointer; run `git lfs pull`"))
        }
        found => Ok(found),
    })?;
    Ok(Imported { scene: gltf.scene, warnings: gltf.warnings, skipped_triangles: HashMap::new() })
}
