//! Where a world's files come from.

use std::fs::File;
use std::io::BufReader;
use std::path::{Component, Path, PathBuf};

use glam::DVec3;
use spinney_vegetation::Aabb;

/// Why a host cannot give a file.
pub type HostError = Box<dyn std::error::Error + Send + Sync>;

/// Gives the triangles that a model file draws at its finest level, in world pose, Y up, in meters.
pub type ReadModel<'a> = dyn FnMut(&Path) -> Result<Vec<[DVec3; 3]>, HostError> + 'a;

/// The files that a world names, from an engine's own file system.
///
/// Each path is the world file's folder joined with what the world says.
pub trait Host {
    /// The whole of a picture's file. Each is asked for once.
    fn bytes(&mut self, path: &Path) -> Result<Vec<u8>, HostError>;

    /// The triangles that a model draws at its finest level, in world pose, Y up, in meters.
    fn triangles(&mut self, path: &Path) -> Result<Vec<[DVec3; 3]>, HostError>;

    /// The box around those triangles, if it is known without them. Otherwise they are measured.
    fn bounds(&mut self, _path: &Path) -> Result<Option<Aabb>, HostError> {
        Ok(None)
    }

    /// One path for all the spellings of a file, so that the limits count the file once. By
    /// default, it is the path without its `..`.
    fn canonical(&self, path: &Path) -> PathBuf {
        let mut plain = PathBuf::new();
        for part in path.components() {
            if part == Component::ParentDir && plain.file_name().is_some() {
                plain.pop();
            } else {
                plain.push(part);
            }
        }
        plain
    }
}

/// The operating system's files, with a reader for models.
pub(crate) struct Disk<'a, 'm>(pub(crate) &'a mut ReadModel<'m>);

impl Host for Disk<'_, '_> {
    fn bytes(&mut self, path: &Path) -> Result<Vec<u8>, HostError> {
        check_is_plain(path)?;
        // A huge file that is no picture is refused by its first bytes.
        png::Decoder::new(BufReader::new(File::open(path)?)).read_header_info()?;
        Ok(std::fs::read(path)?)
    }

    fn triangles(&mut self, path: &Path) -> Result<Vec<[DVec3; 3]>, HostError> {
        check_is_plain(path)?;
        (self.0)(path)
    }

    fn canonical(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.to_owned())
    }
}

/// A device or a pipe may never end. That a path leads nowhere is for its reader to say.
fn check_is_plain(path: &Path) -> Result<(), HostError> {
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        return Err("it is no plain file".into());
    }
    Ok(())
}

/// The file that a world in `folder` means. A name that is no path is left for the host to refuse.
pub(crate) fn locate(folder: &Path, written: &str) -> PathBuf {
    spinney_text::toml::locate(written, folder).unwrap_or_else(|_| folder.join(written))
}
