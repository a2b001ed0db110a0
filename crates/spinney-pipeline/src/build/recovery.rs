//! Takes back the products of sources whose records are damaged, so that they can still be removed.

use std::fs;
use std::path::Path;

use spinney_deps::{STATE_FOLDER, Store};
use spinney_vfs::{RootKind, Vfs};

/// A record's file name still proves that its source was built here, and the source's prefab
/// names its models. What a user's scene builder made is not known.
pub(super) fn adopt_products(store: &Store, out: &Path) -> Result<(), spinney_deps::Error> {
    let vfs = Vfs::new().with_root(RootKind::Content, out).skipping_folders_with(STATE_FOLDER);
    for file in vfs.walk(RootKind::Content).files {
        let source = file.path.as_str().strip_suffix(".prefab.json");
        let Some(source) = source.filter(|it| store.was_discarded(it)) else { continue };
        let bytes = fs::read(out.join(file.path.as_str())).unwrap_or_default();
        let prefab: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
        let models = [("model", "glb"), ("physics", "physics.glb")].into_iter();
        let models = models.filter(|(key, _)| prefab[key].is_string()).map(|(_, ending)| ending);
        let endings = models.chain(["manifest.json", "prefab.json"]);
        store.adopt(source, &endings.map(|it| format!("{source}.{it}")).collect::<Vec<_>>())?;
    }
    Ok(())
}
