//! The search paths of a `gameinfo.gi`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::ErrorKind;
use crate::keyvalues::{self, Entry};
use crate::listing::Listings;

pub(crate) const FILE_NAME: &str = "gameinfo.gi";

pub(crate) enum SearchPath {
    /// A folder or an archive.
    One(PathBuf),
    /// Every folder and archive in this folder.
    Within(PathBuf),
}

/// Where the engine looks for its files, in order.
pub(crate) fn search_paths(file: &Path, listings: &Listings) -> Result<Vec<SearchPath>, ErrorKind> {
    let bytes = fs::read(file).map_err(|cause| ErrorKind::Read(cause.kind()))?;
    let tops = keyvalues::parse(&bytes)?;
    let systems = tops.iter().flat_map(|top| children(top, "FileSystem"));
    let blocks: Vec<&Entry> = systems.flat_map(|system| children(system, "SearchPaths")).collect();
    if blocks.is_empty() {
        return Err(ErrorKind::NoSearchPaths);
    }
    let own_folder = file.parent().filter(|it| *it != "").unwrap_or(Path::new("."));
    let entries = blocks.iter().flat_map(|block| &block.children);
    let written = entries.filter(|it| is_searched(&it.key)).filter_map(|it| it.text.as_deref());
    Ok(written.filter(|it| !it.is_empty()).map(|it| locate(it, own_folder, listings)).collect())
}

fn children<'a>(block: &'a Entry, key: &'a str) -> impl Iterator<Item = &'a Entry> {
    block.children.iter().filter(move |child| child.key.eq_ignore_ascii_case(key))
}

/// Other keys name the folders of add-ons, languages, programs and saved files.
fn is_searched(key: &str) -> bool {
    key.split('+').any(|id| id.eq_ignore_ascii_case("game") || id.eq_ignore_ascii_case("mod"))
}

fn locate(written: &str, own_folder: &Path, listings: &Listings) -> SearchPath {
    let written = written.replace('\\', "/");
    let (base, rest) = match written.strip_prefix('|').and_then(|rest| rest.split_once('|')) {
        Some((name, rest)) if name.eq_ignore_ascii_case("gameinfo_path") => {
            (own_folder.to_owned(), rest)
        }
        Some((_, rest)) => (above(own_folder), rest),
        None if Path::new(&written).is_absolute() => return SearchPath::One(written.into()),
        None => (above(own_folder), written.as_str()),
    };
    let descend = |folder: PathBuf, name: &str| {
        let listing = listings.of(&folder);
        // The engine is told `pak01.vpk` for `pak01_dir.vpk`.
        let split =
            name.to_ascii_lowercase().strip_suffix(".vpk").map(|it| format!("{it}_dir.vpk"));
        let found =
            [name].into_iter().chain(split.as_deref()).flat_map(|it| listing.named(it)).next();
        if name == ".." { above(&folder) } else { folder.join(found.map_or(name, |it| &it.name)) }
    };
    let parts = rest.split('/').filter(|part| !["", ".", "*"].contains(part));
    let path = parts.fold(base, descend);
    if rest.ends_with('*') { SearchPath::Within(path) } else { SearchPath::One(path) }
}

fn above(folder: &Path) -> PathBuf {
    match folder.parent().filter(|_| folder.file_name().is_some()) {
        Some(parent) if parent == "" => ".".into(),
        Some(parent) => parent.to_owned(),
        None => folder.join(".."),
    }
}
