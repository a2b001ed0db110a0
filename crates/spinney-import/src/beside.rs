//! Finds a model's linked files on disk.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use spinney_disk::Resolve;
use spinney_text::fold;

use crate::bound::{Bound, refused};
use crate::folder_index::{self, FolderIndex};
use crate::{
    Error, FileError, Imported, Link, LinkKind, LinkedFiles, Options, TextureFolders, find_texture,
    read,
};

/// Looks for linked files on disk, starting from the model's folder. Letter case and the way that
/// accents are stored are ignored, and only plain files are read: no device or pipe.
///
/// Textures are looked for as [`find_texture`] says.
/// Of a file that does not start as an image does, only that start is read.
///
/// By default a texture is read only from the model's folder and its texture folders, wherever a
/// path or a symbolic link leads. Those are named `textures`, `texture`, `tex`, `maps`, `materials`,
/// `sourceimages` or `NAME.fbm`, and lie in the model's folder or one of the three above it.
///
/// Any bytes pass for a buffer, so one is read only from below the model's folder, and never from a
/// file or folder whose name starts with a dot.
#[derive(Debug, Clone)]
pub struct BesideModel {
    model: PathBuf,
    bound: Bound,
    /// The entries of each folder that was searched, by their folded names.
    listings: HashMap<PathBuf, HashMap<String, PathBuf>>,
    /// Made when a texture is first missed.
    index: Option<FolderIndex>,
    files_read: Vec<PathBuf>,
}

impl BesideModel {
    /// Looks around the model at this path.
    pub fn new(model: &Path) -> Self {
        Self {
            model: model.to_owned(),
            bound: Bound::Roots(Vec::new()),
            listings: HashMap::new(),
            index: None,
            files_read: Vec::new(),
        }
    }

    /// Reads textures from a project's content folders. If the model is in one of them, they
    /// replace its texture folders.
    #[must_use]
    pub fn with_roots(self, roots: &[PathBuf]) -> Self {
        let roots = roots.iter().filter_map(|root| root.resolve().ok());
        Self { bound: Bound::Roots(roots.collect()), ..self }
    }

    /// Reads textures from anywhere in `folder`, and no linked file from outside it, wherever a path
    /// or a symbolic link leads. Fails if there is no such folder.
    pub fn confined_to(self, folder: &Path) -> io::Result<Self> {
        let named = |cause: io::Error| {
            let folder = folder.display();
            io::Error::new(
                cause.kind(),
                format!("{folder}: cannot confine linked files to it: {cause}"),
            )
        };
        let real = folder.resolve().map_err(named)?;
        if !real.is_dir() {
            return Err(named(io::ErrorKind::NotADirectory.into()));
        }
        Ok(Self { bound: Bound::Confined(real), ..self })
    }

    /// Loads the model, with the linked files that this finds.
    pub fn import(self, options: &Options) -> Result<Imported, FileError> {
        Ok(self.import_and_list(options)?.0)
    }

    /// Does as [`import`](Self::import), and also gives the linked files that were read.
    pub fn import_and_list(
        mut self,
        options: &Options,
    ) -> Result<(Imported, Vec<PathBuf>), FileError> {
        let imported = (read::whole_file(&self.model).map_err(Error::Read))
            .and_then(|bytes| crate::import_with(&bytes, &mut self, options));
        let imported = imported.map_err(|error| FileError { path: self.model, error })?;
        Ok((imported, self.files_read))
    }

    /// The real path of a linked file, or `None` if it is nowhere to be found. Fails for one that
    /// may not be read.
    pub fn find(&mut self, link: Link<'_>) -> io::Result<Option<PathBuf>> {
        let found = match (link.kind, link.paths.first()) {
            (LinkKind::Buffer, Some(path)) => self.find_buffer(path)?,
            _ => self.find_texture(link.paths)?,
        };
        // The same whether or not it exists elsewhere, which is no business of a stranger's.
        if found.is_none() && matches!(self.bound, Bound::Confined(_)) {
            return Err(self.bound.refusal());
        }
        Ok(found)
    }

    /// Whether a texture may come from this file.
    pub fn allows(&self, file: &Path) -> bool {
        match (file.resolve(), self.folder().resolve()) {
            (Ok(file), Ok(folder)) => self.bound.holds(&file, &folder, &self.stem()),
            _ => false,
        }
    }

    fn folder(&self) -> &Path {
        self.model.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."))
    }

    fn stem(&self) -> String {
        self.model.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    fn find_buffer(&mut self, path: &str) -> io::Result<Option<PathBuf>> {
        let outside = || refused("it is outside the model's folder");
        let hidden = || refused("it is a hidden file, or in a hidden folder");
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
        if parts.iter().any(|part| part.starts_with('.')) {
            return Err(hidden());
        }
        let Some(real) = self.below(&parts) else { return Ok(None) };
        // A model that is itself a symbolic link may have its buffer beside either end.
        let real_model = self.model.resolve().ok();
        let folder = self.folder().resolve()?;
        let mut folders =
            real_model.as_deref().and_then(Path::parent).into_iter().chain([&*folder]);
        let below =
            folders.find_map(|folder| real.strip_prefix(folder).ok()).ok_or_else(outside)?;
        if below.iter().any(|part| part.as_encoded_bytes().starts_with(b".")) {
            return Err(hidden());
        }
        let is_barred = matches!(self.bound, Bound::Confined(_)) && !self.allows(&real);
        Ok((!is_barred).then_some(real))
    }

    fn find_texture(&mut self, paths: &[String]) -> io::Result<Option<PathBuf>> {
        let stem = self.stem();
        let mut search = Search { files: self, has_met_outsider: false };
        let found = find_texture(&mut search, paths, &stem);
        if found.is_none() && search.has_met_outsider {
            Err(self.bound.refusal())
        } else {
            Ok(found)
        }
    }

    /// The real path of the plain file that these parts lead to from the model's folder.
    fn below(&mut self, parts: &[&str]) -> Option<PathBuf> {
        let mut path = self.folder().to_owned();
        for part in parts {
            let exact = path.join(part);
            // A drive letter would restart the path on Windows.
            path = if !part.contains(':') && exact.exists() {
                exact
            } else {
                let listing = self.listings.entry(path.resolve().ok()?);
                listing.or_insert_with_key(|folder| list(folder)).get(&fold(part))?.clone()
            };
        }
        plain_file(&path)
    }
}

impl LinkedFiles for BesideModel {
    fn read(&mut self, link: Link<'_>) -> io::Result<Option<Vec<u8>>> {
        let Some(path) = self.find(link)? else { return Ok(None) };
        self.files_read.push(path.clone());
        read_linked(&path, link.kind).map(Some)
    }

    fn identify(&mut self, link: Link<'_>) -> Option<PathBuf> {
        self.find(link).ok()?
    }
}

/// One search for a texture on disk.
struct Search<'a> {
    files: &'a mut BesideModel,
    has_met_outsider: bool,
}

impl Search<'_> {
    fn admit(&mut self, file: PathBuf) -> Option<PathBuf> {
        let is_allowed = self.files.allows(&file);
        self.has_met_outsider |= !is_allowed;
        is_allowed.then_some(file)
    }
}

impl TextureFolders for Search<'_> {
    type File = PathBuf;

    fn as_written(&mut self, path: &str) -> Option<PathBuf> {
        if is_on_network(path) {
            None
        } else if Path::new(path).is_absolute() {
            self.admit(plain_file(Path::new(path))?)
        } else {
            self.below_model(path)
        }
    }

    fn below_model(&mut self, path: &str) -> Option<PathBuf> {
        let found = self.files.below(&split(path))?;
        self.admit(found)
    }

    fn named(&mut self, file_name: &str) -> Vec<(String, PathBuf)> {
        if self.files.index.is_none() {
            let folder = self.files.folder().resolve().unwrap_or_default();
            self.files.index = Some(folder_index::index(&folder, &self.files.stem()));
        }
        let found =
            self.files.index.iter().filter_map(|index| index.get(&fold(file_name))).flatten();
        let real = found.filter_map(|(route, place)| Some((route.clone(), plain_file(place)?)));
        real.filter(|(_, file)| self.files.allows(file)).collect()
    }
}

fn plain_file(path: &Path) -> Option<PathBuf> {
    path.resolve().ok().filter(|real| real.is_file())
}

/// Of names that fold alike, the first in byte order stands for all.
fn list(folder: &Path) -> HashMap<String, PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().filter_map(Result::ok);
    let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
    names.sort();
    names.iter().rev().map(|name| (fold(&name.to_string_lossy()), folder.join(name))).collect()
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
    file.by_ref().take(spinney_texture::SIGNATURE_BYTES).read_to_end(&mut bytes)?;
    if kind == LinkKind::Buffer || spinney_texture::has_signature(&bytes) {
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
        check(&["maps/a.png", "models/a.png"], r"..\Maps/A.PNG", Some("maps/a.png"));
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
