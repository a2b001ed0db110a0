//! Where a model's linked files come from.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// A file that a model names.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Link<'a> {
    /// What the file is needed as.
    pub kind: LinkKind,
    /// The paths that the model gives for it, as written, a relative one first. They are
    /// untrusted, may use either slash, and may come from another machine.
    pub paths: &'a [String],
}

/// What a linked file is needed as.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum LinkKind {
    /// An image. The model loads without it.
    Texture,
    /// The geometry of a glTF file. The model does not load without it.
    Buffer,
}

/// Finds the files that a model links. A closure will do.
pub trait LinkedFiles {
    /// The file's bytes, or `None` if it is nowhere to be found.
    fn read(&mut self, link: Link<'_>) -> io::Result<Option<Vec<u8>>>;
}

impl<F: FnMut(Link<'_>) -> io::Result<Option<Vec<u8>>>> LinkedFiles for F {
    fn read(&mut self, link: Link<'_>) -> io::Result<Option<Vec<u8>>> {
        self(link)
    }
}

/// Looks for linked files on disk, starting from the model's folder and ignoring letter case.
///
/// A texture is tried at each of its paths, `..` included. Then ever shorter ends of those paths
/// are tried below the model's folder, and the bare file name in `NAME.fbm` and `textures` too.
///
/// Any bytes pass for a buffer, so one is read only from below the model's folder, and a path or
/// a symbolic link that leads elsewhere is an error.
#[derive(Debug, Clone)]
pub struct BesideModel {
    folder: PathBuf,
    /// Where Autodesk's tools unpack embedded media.
    media_folder: String,
}

impl BesideModel {
    /// Looks around the model at this path.
    pub fn new(model: &Path) -> Self {
        let folder = model.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        let stem = model.file_stem().unwrap_or_default().to_string_lossy();
        Self { folder: folder.to_owned(), media_folder: format!("{stem}.fbm") }
    }

    fn find_buffer(&self, path: &str) -> io::Result<Option<PathBuf>> {
        let outside =
            || io::Error::new(io::ErrorKind::PermissionDenied, "it is outside the model's folder");
        if path.starts_with(['/', '\\']) || path.contains(':') {
            return Err(outside());
        }
        let mut parts = Vec::new();
        for part in path.split(['/', '\\']) {
            match part {
                "" | "." => {}
                ".." => _ = parts.pop().ok_or_else(outside)?,
                name => parts.push(name),
            }
        }
        let Some(found) = self.below(&parts) else { return Ok(None) };
        let real = found.canonicalize()?;
        if real.starts_with(self.folder.canonicalize()?) { Ok(Some(real)) } else { Err(outside()) }
    }

    fn find_texture(&self, link: Link<'_>) -> Option<PathBuf> {
        let split: Vec<Vec<&str>> = (link.paths.iter())
            .map(|path| path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect())
            .collect();
        let as_written = link.paths.iter().zip(&split).find_map(|(path, parts)| {
            // A network path is never followed: on Windows, opening one signs in to its host.
            if path.bytes().take(2).all(|byte| byte == b'/' || byte == b'\\') {
                None
            } else if Path::new(path).is_absolute() {
                Some(PathBuf::from(path)).filter(|path| path.is_file())
            } else {
                self.below(parts)
            }
        });
        as_written.or_else(|| {
            split.iter().find_map(|parts| {
                let name = *parts.last()?;
                ((0..parts.len()).map(|first| &parts[first..]))
                    .filter(|end| !end.contains(&".."))
                    .find_map(|end| self.below(end))
                    .or_else(|| self.below(&[&self.media_folder, name]))
                    .or_else(|| self.below(&["textures", name]))
            })
        })
    }

    fn below(&self, parts: &[&str]) -> Option<PathBuf> {
        let step = |folder: PathBuf, part: &&str| {
            // A drive letter would restart the path on Windows.
            let exact = Some(folder.join(part)).filter(|path| !part.contains(':') && path.exists());
            exact.or_else(|| {
                let wanted = part.to_lowercase();
                let entries = fs::read_dir(folder).ok()?.filter_map(Result::ok);
                let matches = entries
                    .filter(|entry| entry.file_name().to_string_lossy().to_lowercase() == wanted);
                matches.map(|entry| entry.path()).min()
            })
        };
        parts.iter().try_fold(self.folder.clone(), step).filter(|path| path.is_file())
    }
}

impl LinkedFiles for BesideModel {
    fn read(&mut self, link: Link<'_>) -> io::Result<Option<Vec<u8>>> {
        let found = match link.kind {
            LinkKind::Texture => self.find_texture(link),
            LinkKind::Buffer => {
                link.paths.first().map_or(Ok(None), |path| self.find_buffer(path))?
            }
        };
        found.map(fs::read).transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Which of `files` a model at `models/car.fbx` gets for `path`.
    fn check(files: &[&str], path: &str, expected: Option<&str>) {
        let root = tempfile::tempdir().unwrap();
        for file in files.iter().chain(&["models/car.fbx"]) {
            fs::create_dir_all(root.path().join(file).parent().unwrap()).unwrap();
            fs::write(root.path().join(file), file).unwrap();
        }
        let link = Link { kind: LinkKind::Texture, paths: &[path.to_owned()] };
        let found = BesideModel::new(&root.path().join("models/car.fbx")).read(link).unwrap();
        assert_eq!(found.as_deref(), expected.map(str::as_bytes));
    }

    #[test]
    fn relative_path_wins_in_any_case_and_with_either_slash() {
        check(&["art/a.png", "models/a.png"], r"..\Art/A.PNG", Some("art/a.png"));
    }

    #[test]
    fn path_from_another_machine_is_found_by_its_end() {
        check(
            &["models/maps/a.png", "models/a.png"],
            r"D:\x\maps\a.png",
            Some("models/maps/a.png"),
        );
        check(&["models/car.fbm/a.png"], r"\\server\share\a.png", Some("models/car.fbm/a.png"));
        check(&["models/Textures/a.png"], "/home/artist/a.png", Some("models/Textures/a.png"));
    }

    #[test]
    fn folder_is_no_texture() {
        check(&["models/maps/a.png"], "maps", None);
    }
}
