//! Takes a model through to GLB. The quick mutation tests share this with the fuzzer.

use spinney_gltf::Export;
use spinney_import::{Link, Options};

/// Whether the bytes load. Any model that does must give a GLB file that loads too.
pub(crate) fn to_glb(bytes: &[u8]) -> bool {
    // Low limits keep each run short, and make any cost that escapes them stand out.
    let mut options = Options::default();
    options.limits.unpacked_bytes = 4 << 20;
    options.limits.animation_samples = 1 << 13;
    options.limits.image_pixels = 1 << 16;
    let mut no_files = |_: Link<'_>| Ok(None);
    let imported = match spinney_import::import_with(bytes, &mut no_files, &options) {
        Ok(imported) => imported,
        Err(error) => {
            assert_eq!(error.to_string().lines().count(), 1, "{error}");
            return false;
        }
    };
    let glb = Export::new(&imported.scene).lod_groups().to_glb().unwrap();
    let again = spinney_gltf::read(&glb.to_bytes(), &mut |_| Ok(None)).unwrap();
    assert!(again.scene.node_count() >= imported.scene.node_count());
    true
}
