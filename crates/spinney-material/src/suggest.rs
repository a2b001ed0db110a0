use std::collections::{BTreeMap, BTreeSet};

use spinney_text::fold;
use spinney_vfs::{RootKind, Vfs};

use crate::Options;
use crate::compiled::source_name;
use crate::query::{strip_duplicate_number, strip_ending, strip_namespace};

/// Every material in CONTENT and GAME by its file name, for suggestions after a miss.
#[derive(Debug)]
pub struct Catalog {
    options: Options,
    by_file_name: BTreeMap<String, BTreeSet<String>>,
}

impl Catalog {
    /// Lists the materials. This walks every root, so make one catalog and keep it.
    pub fn new(vfs: &Vfs, options: &Options) -> Self {
        let ending = format!(".{}", options.extension);
        let mut by_file_name = BTreeMap::<String, BTreeSet<String>>::new();
        for kind in [RootKind::Content, RootKind::Game] {
            for file in vfs.walk(kind).files {
                let path = file.path.as_str();
                let path = if kind == RootKind::Game { source_name(path) } else { path.into() };
                if strip_ending(&path, &ending).is_some() {
                    by_file_name.entry(key(&path)).or_default().insert(path);
                }
            }
        }
        Self { options: options.clone(), by_file_name }
    }

    /// The materials, in any folder, whose file name is that of the material `name`.
    pub fn suggest(&self, name: &str) -> Vec<&str> {
        let name = strip_namespace(name).unwrap_or(name);
        let file_name = self.options.file_name(strip_duplicate_number(name).unwrap_or(name));
        self.by_file_name.get(&key(&file_name)).into_iter().flatten().map(String::as_str).collect()
    }
}

fn key(path: &str) -> String {
    fold(path.rsplit(['/', '\\']).next().unwrap_or(path))
}
