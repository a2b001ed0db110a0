//! The search paths of a `gameinfo.gi`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use spinney_disk::Resolve;

use crate::keyvalues::{self, Entry};
use crate::listing::Listings;
use crate::{Error, ErrorKind};

pub(crate) const FILE_NAME: &str = "gameinfo.gi";

pub(crate) enum SearchPath {
    /// A folder or an archive.
    One(PathBuf),
    /// Every folder and archive in this folder.
    Within(PathBuf),
}

/// Where the engine looks for its files, in order. Each file that was asked for joins `consulted`.
pub(crate) fn search_paths(
    file: &Path,
    listings: &Listings,
    consulted: &mut Vec<PathBuf>,
) -> Result<Vec<SearchPath>, Error> {
    let mut reader = Reader { listings, consulted, seen: HashSet::new() };
    let mut layer = file.to_owned();
    let mut paths = Vec::new();
    loop {
        let tops = reader.read(&layer)?;
        let systems = tops.iter().flat_map(|top| children(top, "FileSystem"));
        let blocks: Vec<&Entry> = systems.flat_map(|it| children(it, "SearchPaths")).collect();
        let own_folder = folder_of(&layer);
        if !blocks.is_empty() {
            let entries = blocks.iter().flat_map(|block| &block.children);
            let written = entries.filter(|it| is_searched(&it.key)).filter_map(text);
            paths.extend(written.map(|it| locate(it, own_folder, listings)));
            return Ok(paths);
        }
        // A layered mod without paths of its own has its files over those of the mod below it.
        let below = tops.iter().flat_map(|top| children(top, "LayeredOnMod")).find_map(text);
        let below = below.ok_or_else(|| Error::at(&layer, ErrorKind::NoSearchPaths))?;
        paths.push(SearchPath::One(own_folder.to_owned()));
        layer = descend(above(own_folder), &format!("{below}/{FILE_NAME}"), listings);
    }
}

struct Reader<'a> {
    listings: &'a Listings,
    consulted: &'a mut Vec<PathBuf>,
    /// Real paths. Files may name each other in a circle.
    seen: HashSet<PathBuf>,
}

impl Reader<'_> {
    /// A file's entries, then those of the files that it names by `#base` or `#include`.
    fn read(&mut self, file: &Path) -> Result<Vec<Entry>, Error> {
        let (mut tops, mut pending) = (Vec::new(), vec![file.to_owned()]);
        while let Some(file) = pending.pop() {
            self.consulted.push(file.clone());
            let unreadable = |cause: io::Error| Error::at(&file, ErrorKind::Read(cause.kind()));
            if !self.seen.insert(file.resolve().map_err(unreadable)?) {
                continue;
            }
            if !file.is_file() {
                return Err(unreadable(io::ErrorKind::InvalidInput.into()));
            }
            let bytes = fs::read(&file).map_err(unreadable)?;
            let entries = keyvalues::parse(&bytes).map_err(|kind| Error::at(&file, kind))?;
            let is_directive = |entry: &&Entry| {
                ["#base", "#include"].iter().any(|key| entry.key.eq_ignore_ascii_case(key))
            };
            for name in entries.iter().filter(is_directive).filter_map(text).rev() {
                let named = descend(folder_of(&file).to_owned(), name, self.listings);
                // Like a search path, it may be an optional part.
                if named.exists() { &mut pending } else { &mut *self.consulted }.push(named);
            }
            tops.extend(entries);
        }
        Ok(tops)
    }
}

fn text(entry: &Entry) -> Option<&str> {
    entry.text.as_deref().filter(|text| !text.is_empty())
}

fn children<'a>(block: &'a Entry, key: &'a str) -> impl Iterator<Item = &'a Entry> {
    block.children.iter().filter(move |child| child.key.eq_ignore_ascii_case(key))
}

/// Other keys name the folders of add-ons, languages, programs and saved files.
fn is_searched(key: &str) -> bool {
    let searched = ["Game", "Game_NonTools", "Mod"];
    key.split('+').any(|id| searched.iter().any(|it| id.eq_ignore_ascii_case(it)))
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
    let path = descend(base, rest, listings);
    if rest.ends_with('*') { SearchPath::Within(path) } else { SearchPath::One(path) }
}

/// A path below `base`, spelled as on disk as far as it exists.
fn descend(base: PathBuf, written: &str, listings: &Listings) -> PathBuf {
    let step = |folder: PathBuf, name: &str| {
        let listing = listings.of(&folder);
        let split = split_archive_name(name);
        let found =
            [name].into_iter().chain(split.as_deref()).flat_map(|it| listing.named(it)).next();
        if name == ".." { above(&folder) } else { folder.join(found.map_or(name, |it| &it.name)) }
    };
    written.split(['/', '\\']).filter(|part| !["", ".", "*"].contains(part)).fold(base, step)
}

/// The engine is told `pak01.vpk` for `pak01_dir.vpk`.
pub(crate) fn split_archive_name(name: &str) -> Option<String> {
    name.to_ascii_lowercase().strip_suffix(".vpk").map(|stem| format!("{stem}_dir.vpk"))
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|it| *it != "").unwrap_or(Path::new("."))
}

fn above(folder: &Path) -> PathBuf {
    match folder.parent().filter(|_| folder.file_name().is_some()) {
        Some(parent) if parent == "" => ".".into(),
        Some(parent) => parent.to_owned(),
        None => folder.join(".."),
    }
}
