//! Finds the sources of a content folder, and the models in it that are none.

use std::collections::HashSet;
use std::fs;
use std::io::Read;
use std::path::Path;

use rayon::prelude::*;
use spinney_deps::{STATE_FOLDER, Store};
use spinney_prefab::ProductKind;
use spinney_vfs::{AssetPath, File, RootKind, Vfs, Walk};

use crate::Diagnostic;
use crate::build::report::{SkipReason, Skipped};
use crate::project::Project;

const SOURCE_EXTENSIONS: [&str; 3] = ["fbx", "gltf", "glb"];
/// Formats that packs come in. Those of modelling tools, such as `.blend`, are left to their exports.
const UNREAD_EXTENSIONS: [&str; 16] = [
    "obj", "dae", "3ds", "stl", "ply", "usd", "usda", "usdc", "usdz", "abc", "x3d", "wrl", "lwo",
    "vox", "smd", "dmx",
];

/// Hidden folders of tools, whose models are copies. They can be large, and are never looked into.
const TOOL_FOLDERS: [&str; 8] =
    [STATE_FOLDER, ".git", ".svn", ".hg", ".jj", ".plastic", ".godot", ".venv"];

/// What `scatter` writes near the start of a GLB file.
const PLANTED_WORLD_MARK: &str = r#""generator":"spinney scatter""#;

#[derive(Default)]
pub(crate) struct Search {
    pub(crate) sources: Vec<AssetPath>,
    pub(crate) skipped: Vec<Skipped>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// Whether some folder could not be listed.
    pub(crate) is_partial: bool,
}

/// `walk` is that of the content folder, and `store` that of the output folder.
pub(crate) fn search(project: &Project, vfs: &Vfs, walk: Walk, store: &Store) -> Search {
    let mut search = Search::default();
    for error in walk.errors {
        let is_unlisted = matches!(error.kind, spinney_vfs::ErrorKind::List(_));
        search.is_partial |= is_unlisted;
        let diagnostic = if is_unlisted { Diagnostic::error } else { Diagnostic::warning };
        search.diagnostics.push(diagnostic(error.to_string()));
    }

    let mut other_builds_products = HashSet::new();
    for folder in &walk.skipped_folders {
        let (above, name) = folder.rsplit_once('/').unwrap_or(("", folder));
        if name == STATE_FOLDER && !above.is_empty() {
            let products = Store::read(&project.content.join(above)).map(|it| it.products());
            other_builds_products
                .extend(products.iter().flatten().map(|it| format!("{above}/{it}")));
        }
        let (reason, products) = if name.starts_with('.') {
            (SkipReason::HiddenFolder, None)
        } else {
            (SkipReason::OutputFolder, Some(store.products()))
        };
        for model in models_below(&project.content.join(folder)) {
            if products.as_ref().is_none_or(|products| !products.contains(&model)) {
                search.skipped.push(Skipped { path: format!("{folder}/{model}"), reason });
            }
        }
    }

    let mut models = walk.files;
    let mut idle: Vec<_> = project.exclusions.iter().collect();
    models.retain(|File { path, .. }| {
        let is_unread = path
            .extension()
            .is_some_and(|own| UNREAD_EXTENSIONS.iter().any(|it| it.eq_ignore_ascii_case(own)));
        if !(is_unread || is_source(path)) || other_builds_products.contains(path.as_str()) {
            return false;
        }
        let reason = if project.exclusions.iter().any(|it| it.covers(path.as_str())) {
            idle.retain(|it| !it.covers(path.as_str()));
            SkipReason::Excluded
        } else if is_unread {
            SkipReason::Format
        } else {
            return true;
        };
        search.skipped.push(Skipped { path: path.to_string(), reason });
        false
    });
    for exclusion in idle {
        let message =
            format!("`{}` in `exclude` matches no model; mend it or delete it", exclusion.written);
        search.diagnostics.push(Diagnostic::warning(message));
    }
    let reasons: Vec<_> =
        models.par_iter().with_min_len(256).map(|it| made_by_us(it, vfs)).collect();
    for (file, reason) in models.into_iter().zip(reasons) {
        match reason {
            Some(reason) => search.skipped.push(Skipped { path: file.path.to_string(), reason }),
            None => search.sources.push(file.path),
        }
    }
    search.skipped.sort_by(|a, b| a.path.cmp(&b.path));
    search
}

pub(crate) fn is_source(path: &AssetPath) -> bool {
    path.extension().is_some_and(is_source_extension)
}

/// A built model is named for its source, and has a prefab beside it.
pub(super) fn is_product(path: &AssetPath, vfs: &Vfs) -> bool {
    let source = [ProductKind::Physics, ProductKind::Model]
        .into_iter()
        .find_map(|kind| kind.source_of(path.as_str()))
        .filter(|source| has_source_extension(source));
    let prefab = source.and_then(|it| AssetPath::new(&ProductKind::Prefab.of(it)).ok());
    prefab.is_some_and(|prefab| vfs.find(RootKind::Content, &prefab).is_some())
}

fn made_by_us(file: &File, vfs: &Vfs) -> Option<SkipReason> {
    if !file.path.extension()?.eq_ignore_ascii_case("glb") {
        return None;
    }
    if is_product(&file.path, vfs) {
        return Some(SkipReason::Product);
    }
    let mut start = Vec::with_capacity(512);
    fs::File::open(file.location()?).ok()?.take(512).read_to_end(&mut start).ok()?;
    String::from_utf8_lossy(&start).contains(PLANTED_WORLD_MARK).then_some(SkipReason::PlantedWorld)
}

/// Their paths from `top`. No link is followed.
fn models_below(top: &Path) -> Vec<String> {
    let (mut models, mut pending) = (Vec::new(), vec![(top.to_owned(), String::new())]);
    while let Some((folder, prefix)) = pending.pop() {
        if TOOL_FOLDERS.iter().any(|name| folder.ends_with(name)) {
            continue;
        }
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let Ok(name) = entry.file_name().into_string() else { continue };
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                pending.push((entry.path(), format!("{prefix}{name}/")));
            } else if !name.starts_with('.') && has_source_extension(&name) {
                models.push(format!("{prefix}{name}"));
            }
        }
    }
    models
}

fn has_source_extension(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| is_source_extension(extension))
}

fn is_source_extension(extension: &str) -> bool {
    SOURCE_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
}
