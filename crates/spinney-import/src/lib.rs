//! Loads an FBX or glTF file, with the buffers and textures that it links.
//!
//! Start at [`import_file`]. To decide yourself where linked files come from, use [`import`].
//!
//! ```
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("lamp.gltf");
//! std::fs::write(&path, r#"{ "asset": { "version": "2.0" }, "nodes": [{ "name": "Lamp" }] }"#)?;
//!
//! let imported = spinney_import::import_file(&path)?;
//! assert!(imported.scene.find("Lamp").is_some());
//! assert_eq!(imported.warnings, []);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Invariants
//!
//! - The format is told from the bytes, never from the file's name.
//! - [`import`] sees other files only through the [`LinkedFiles`] it is given.
//! - A texture that is missing, is no image or is past the [`Limits`] is a warning, never an error.

mod beside;
mod bound;
mod folder_index;
mod images;
mod link;
mod read;
mod search;
mod udim;

use std::io;
use std::path::{Path, PathBuf};

use spinney_scene::Budget;

pub use beside::BesideModel;
pub use images::fetch_images;
pub use link::{Link, LinkKind, LinkedFiles};
pub use search::{TextureFolders, find_texture};
pub use spinney_scene::{
    ImportOptions as Options, Imported, Limit, LimitExceeded, Limits, UnknownLimit,
};

/// How the text starts that Git LFS leaves in place of a file that was not fetched.
const LFS_POINTER: &[u8] = b"version https://git-lfs";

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
    let (mut imported, mut budget) = import_raw(bytes, files, options)?;
    imported.warnings.extend(fetch_images(&mut imported.scene, files, &mut budget));
    imported.warnings.extend(spinney_texture::embed(&mut imported.scene, &budget));
    Ok(imported)
}

/// The first step of [`import_with`]: the model and its buffers, but no linked image. The budget is
/// what is left for [`fetch_images`], and for `spinney-texture` to make textures of them.
pub fn import_raw(
    bytes: &[u8],
    files: &mut dyn LinkedFiles,
    options: &Options,
) -> Result<(Imported, Budget), Error> {
    if bytes.starts_with(LFS_POINTER) {
        return Err(Error::LfsPointer);
    }
    let mut image_budget = Budget::new(&options.limits, bytes.len());
    let imported = if spinney_gltf::is_gltf(bytes) {
        import_gltf(bytes, files, options, &mut image_budget)?
    } else {
        import_fbx(bytes, options)?
    };

    Ok((imported, image_budget))
}

/// Loads a model file, with the linked files that [`BesideModel`] finds.
pub fn import_file(path: &Path) -> Result<Imported, FileError> {
    import_file_with(path, &Options::default())
}

/// [`import_file`], with options.
pub fn import_file_with(path: &Path, options: &Options) -> Result<Imported, FileError> {
    BesideModel::new(path).import(options)
}

fn import_fbx(bytes: &[u8], options: &Options) -> Result<Imported, Error> {
    spinney_fbx_import::import_with(bytes, options).map_err(|error| match error {
        spinney_fbx_import::Error::Syntax(error)
            if error.kind == spinney_fbx::ErrorKind::NotFbx =>
        {
            Error::UnknownFormat
        }
        other => other.into(),
    })
}

fn import_gltf(
    bytes: &[u8],
    files: &mut dyn LinkedFiles,
    options: &Options,
    image_budget: &mut Budget,
) -> Result<Imported, Error> {
    let mut read_buffer = |path: &str| {
        let link = Link { kind: LinkKind::Buffer, paths: &[path.to_owned()] };
        let Some(buffer) = files.read(link)? else { return Ok(None) };
        if buffer.starts_with(LFS_POINTER) {
            return Err(io::Error::other("it is a Git LFS pointer; run `git lfs pull`"));
        }
        // A buffer may hold images.
        image_budget.add_linked_file(&buffer).map_err(io::Error::other)?;
        Ok(Some(buffer))
    };
    Ok(spinney_gltf::read_with(bytes, &mut read_buffer, options)?)
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
