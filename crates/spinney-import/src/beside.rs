//! Finds a model's linked files on disk.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::{Error, FileError, Imported, Link, LinkKind, LinkedFiles, Options, images, read};

/// No more of the end of a path is tried below the model's folder.
const MOST_PARTS_TRIED: usize = 32;

/// Looks for linked files on disk, starting from the model's folder. Letter case and the way that
/// accents are stored are ignored, and only plain files are read: no device or pipe.
///
/// A texture is tried at each of its paths, `..` included. Then ever shorter ends of those paths
/// are tried below the model's folder, and the bare file name in `NAME.fbm` and `textures` too.
/// Of a file that does not start as an image does, only that start is read.
///
/// Any bytes pass for a buffer, so one is read only from below the model's folder, and a path or
/// a symbolic link that leads elsewhere is an error.
#[derive(Debug, Clone)]
pub struct BesideModel {
    model: PathBuf,
    /// With no symbolic link in it.
    confinement: Option<PathBuf>,
}

impl BesideModel {
    /// Looks around the model at this path.
    pub fn new(model: &Path) -> Self {
        Self { model: model.to_owned(), confinement: None }
    }

    /// Reads no linked file from outside `folder`, wherever a path or a symbolic link leads. Use it
    /// for models from strangers. Fails if there is no such folder.
    pub fn confined_to(self, folder: &Path) -> io::Result<Self> {
        let named = |cause: io::Error| {
            let folder = folder.display();
            io::Error::new(
                cause.kind(),
                format!("{folder}: cannot confine linked files to it: {cause}"),
            )
        };
        let real = folder.canonicalize().map_err(named)?;
        if !real.is_dir() {
            return Err(named(io::ErrorKind::NotADirectory.into()));
        }
        Ok(Self { confinement: Some(real), ..self })
    }

    /// Loads the model, with the linked files that this finds.
    pub fn import(mut self, options: &Options) -> Result<Imported, FileError> {
        let imported = (read::whole_file(&self.model).map_err(Error::Read))
            .and_then(|bytes| crate::import_with(&bytes, &mut self, options));
        imported.map_err(|error| FileError { path: self.model, error })
    }

    fn folder(&self) -> &Path {
        self.model.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."))
    }

    fn find_buffer(&self, path: &str) -> io::Result<Option<PathBuf>> {
        let outside =
            || io::Error::new(io::ErrorKind::PermissionDenied, "it is outside the model's folder");
        if path.starts_with(['/', '\\']) || path.contains(':') {
            return Err(outside());
        }
        let mut parts = Vec::new();
        for part in split(path) {
            match part {
                ".." => _ = parts.pop().ok_or_else(outside)?,
                name => parts.push(name),
            }
        }
        match self.below(&parts) {
            Some(real) if !real.starts_with(self.folder().canonicalize()?) => Err(outside()),
            found => Ok(found),
        }
    }

    fn find_texture(&self, paths: &[String]) -> Option<PathBuf> {
        let as_written = |path: &String| {
            if is_on_network(path) {
                None
            } else if Path::new(path).is_absolute() {
                self.admit(Path::new(path))
            } else {
                self.below(&split(path))
            }
        };
        // Where Autodesk's tools unpack embedded media.
        let media_folder = format!("{}.fbm", self.model.file_stem()?.to_string_lossy());
        let by_its_end = |path: &String| {
            let parts = split(path);
            let name = *parts.last()?;
            (parts.len().saturating_sub(MOST_PARTS_TRIED)..parts.len())
                .map(|first| &parts[first..])
                .filter(|end| !end.contains(&".."))
                .find_map(|end| self.below(end))
                .or_else(|| self.below(&[&media_folder, name]))
                .or_else(|| self.below(&["textures", name]))
        };
        paths.iter().find_map(as_written).or_else(|| paths.iter().find_map(by_its_end))
    }

    fn below(&self, parts: &[&str]) -> Option<PathBuf> {
        let folded = |name: &str| name.to_lowercase().nfc().collect::<String>();
        let step = |folder: PathBuf, part: &&str| {
            // A drive letter would restart the path on Windows.
            let exact = Some(folder.join(part)).filter(|path| !part.contains(':') && path.exists());
            exact.or_else(|| {
                let wanted = folded(part);
                let entries = fs::read_dir(folder).ok()?.filter_map(Result::ok);
                let matches =
                    entries.filter(|entry| folded(&entry.file_name().to_string_lossy()) == wanted);
                matches.map(|entry| entry.path()).min()
            })
        };
        self.admit(&parts.iter().try_fold(self.folder().to_owned(), step)?)
    }

    /// Where a path really leads, if that is a plain file which may be read.
    fn admit(&self, path: &Path) -> Option<PathBuf> {
        let real = path.canonicalize().ok()?;
        let is_inside = self.confinement.as_ref().is_none_or(|folder| real.starts_with(folder));
        (is_inside && real.is_file()).then_some(real)
    }
}

impl LinkedFiles for BesideModel {
    fn read(&mut self, link: Link<'_>) -> io::Result<Option<Vec<u8>>> {
        let found = match (link.kind, link.paths.first()) {
            (LinkKind::Buffer, Some(path)) => self.find_buffer(path)?,
            _ => self.find_texture(link.paths),
        };
        match found {
            Some(path) => read_linked(&path, link.kind).map(Some),
            // The same whether or not it exists elsewhere, which is no business of the model's.
            None if self.confinement.is_some() => Err(io::Error::new(
                io::ErrorKind::PermissionDenied,
                "it is not in the folder that linked files are confined to",
            )),
            None => Ok(None),
        }
    }
}

fn split(path: &str) -> Vec<&str> {
    path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect()
}

/// Such a path is never followed: on Windows, opening one signs in to its host.
fn is_on_network(path: &str) -> bool {
    path.bytes().take(2).all(|byte| byte == b'/' || byte == b'\\')
}

fn read_linked(path: &Path, kind: LinkKind) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    // The system's own files pass for plain ones of no length, but may never end.
    let length = file.metadata()?.len();
    let (mut file, mut bytes) = (file.take(length), Vec::new());
    file.by_ref().take(images::SIGNATURE_BYTES).read_to_end(&mut bytes)?;
    if kind == LinkKind::Buffer || images::has_signature(&bytes) {
        bytes.try_reserve_exact(file.limit().try_into().unwrap_or(usize::MAX))?;
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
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
    fn accents_match_however_they_are_stored() {
        check(&["models/cafe\u{301}.png"], "CAFÉ.png", Some("models/cafe\u{301}.png"));
    }

    #[test]
    fn only_the_start_of_what_is_no_image_is_read() {
        let name = "models/a long name that is the file's text too.png";
        check(&[name], &name[7..], Some(&name[..32]));
    }

    #[test]
    fn folder_is_no_texture() {
        check(&["models/maps/a.png"], "maps", None);
    }
}
