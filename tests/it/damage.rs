//! The fuzz targets' checks, run briefly on cut and changed copies of their seeds.

#[path = "../../fuzz/targets/drive/model.rs"]
mod model;
#[path = "../../fuzz/targets/drive/world.rs"]
mod world;
#[path = "../../fuzz/targets/drive/world_data.rs"]
mod world_data;

use std::path::{Path, PathBuf};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use spinney_strategies::seeded;

use crate::scratch::files;

fn fuzz_folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz").join(name)
}

/// `loads` panics if anything but a result or a clean refusal comes of some bytes.
fn check(target: &str, loads: impl Fn(&[u8]) -> bool) {
    let mut seeds = Vec::new();
    for (name, seed) in files(&fuzz_folder("seeds").join(target)) {
        assert!(loads(&seed), "{} does not load", name.display());
        let cuts = (1..seed.len()).step_by(seed.len() / 50 + 1);
        // A cut at the very start leaves no file at all, which proves nothing.
        let refused = cuts.filter(|&end| !loads(&seed[..end]) && end > seed.len() / 4).count();
        assert!(refused > 0, "no cut of {} is refused", name.display());
        seeds.push(seed);
    }
    // Most other changes to text only break its syntax, so half of them put a digit for a digit.
    let edits = || vec((any::<Index>(), any::<u8>(), any::<bool>()), 1..4);
    proptest!(seeded(300), |(mut bytes in select(seeds), edits in edits())| {
        for (place, byte, keeps_syntax) in edits {
            let start = place.index(bytes.len());
            match bytes[start..].iter_mut().find(|byte| byte.is_ascii_digit()) {
                Some(digit) if keeps_syntax => *digit = b'0' + byte % 10,
                _ => bytes[start] = byte,
            }
        }
        loads(&bytes);
    });
}

#[test]
fn damaged_ascii_fbx_is_refused_or_converts() {
    check("fbx_ascii", model::to_glb);
}

#[test]
fn damaged_binary_fbx_is_refused_or_converts() {
    check("fbx_binary", model::to_glb);
}

#[test]
fn damaged_gltf_is_refused_or_converts() {
    check("gltf", model::to_glb);
}

#[test]
fn damaged_world_is_refused_or_plants() {
    check("world", |bytes| world::plant(bytes, &fuzz_folder("pictures")));
}

#[test]
fn damaged_data_of_a_world_is_refused_or_plants() {
    check("world_data", world_data::plant);
}
