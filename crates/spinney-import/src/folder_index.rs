//! Lists the files in the texture folders around a model on disk.

use std::collections::{HashMap, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use spinney_text::fold;

use crate::search::{LEVELS_ABOVE, is_texture_folder};

/// A model in a home folder may have a `maps` above it that holds millions of tiles.
const MOST_ENTRIES: usize = 200_000;

/// By folded file name: each file's path from the model's folder, and its place.
pub(crate) type FolderIndex = HashMap<String, Vec<(String, PathBuf)>>;

/// `folder` is the model's, with its links resolved. No link below a texture folder is followed.
pub(crate) fn index(folder: &Path, model_stem: &str) -> FolderIndex {
    let (mut index, mut seen) = (FolderIndex::new(), 0);
    for (climbs, above) in folder.ancestors().take(1 + LEVELS_ABOVE).enumerate() {
        let tops = entries(above).filter(|(name, _)| is_texture_folder(name, model_stem));
        let mut pending: VecDeque<_> =
            tops.map(|(name, entry)| ("../".repeat(climbs) + &name, entry.path())).collect();
        while let Some((route, place)) = pending.pop_front().filter(|_| seen < MOST_ENTRIES) {
            for (name, entry) in entries(&place) {
                seen += 1;
                let found = (format!("{route}/{name}"), entry.path());
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    pending.push_back(found);
                } else {
                    index.entry(fold(&name)).or_default().push(found);
                }
            }
        }
    }
    index
}

fn entries(folder: &Path) -> impl Iterator<Item = (String, fs::DirEntry)> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let named = entries.filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry)));
    named.filter(|(name, _)| !name.starts_with('.'))
}
