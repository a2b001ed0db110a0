//! Where a world's files come from.

use std::path::{Component, Path, PathBuf};

use glam::DVec3;
use spinney_vegetation::Aabb;

use crate::Picture;

const MOST_FILE_BYTES: u64 = 2 << 30;

/// Why a host cannot give a file.
pub type HostError = Box<dyn std::error::Error + Send + Sync>;

/// Gives the triangles that a model file draws at its finest level, in world pose, Y up, in meters.
pub type ReadModel<'a> = dyn FnMut(&Path) -> Result<Vec<[DVec3; 3]>, HostError> + 'a;

/// The files that a world names, from an engine's own file system.
///
/// Each path is the world file's folder joined with what the world says.
pub trait Host {
    /// The whole of a picture, a list or another file of data. Each is asked for once.
    fn bytes(&mut self, path: &Path) -> Result<Vec<u8>, HostError>;

    /// The triangles that a model draws at its finest level, in world pose, Y up, in meters.
    fn triangles(&mut self, path: &Path) -> Result<Vec<[DVec3; 3]>, HostError>;

    /// The box around those triangles, if it is known without them. Otherwise they are measured.
    fn bounds(&mut self, _path: &Path) -> Result<Option<Aabb>, HostError> {
        Ok(None)
    }

    /// Decodes a picture that is neither PNG nor raw, unless it has over `most_pixels`. A built
    /// world has none.
    fn decode(&mut self, _bytes: &[u8], _most_pixels: u64) -> Result<Picture, HostError> {
        Err("it is no PNG, and this program reads no other picture; build the world".into())
    }

    /// The lines that a model draws, in world pose, Y up, in meters. A built world asks for none.
    fn lines(&mut self, _path: &Path) -> Result<Vec<Vec<DVec3>>, HostError> {
        Err("this program reads no lines from a model; build the world, or use GeoJSON".into())
    }

    /// Whether there is such a file. It is asked in order to count a heightmap's tiles.
    fn exists(&mut self, path: &Path) -> bool {
        self.bytes(path).is_ok()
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
        read_file(path)
    }

    fn exists(&mut self, path: &Path) -> bool {
        path.exists()
    }

    fn triangles(&mut self, path: &Path) -> Result<Vec<[DVec3; 3]>, HostError> {
        check_is_plain(path)?;
        (self.0)(path)
    }

    #[expect(clippy::disallowed_methods, reason = "it only tells files apart")]
    fn canonical(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.to_owned())
    }
}

/// What [`Host::bytes`] gives on the operating system's files: a plain one of at most 2 GiB.
pub fn read_file(path: &Path) -> Result<Vec<u8>, HostError> {
    check_is_plain(path)?;
    if path.metadata()?.len() > MOST_FILE_BYTES {
        return Err("it is over 2 GiB".into());
    }
    Ok(std::fs::read(path)?)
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
