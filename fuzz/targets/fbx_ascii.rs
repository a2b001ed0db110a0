//! An ASCII FBX file, through to GLB.

#![no_main]

#[path = "drive/model.rs"]
mod model;
#[path = "drive/numbers.rs"]
mod numbers;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if !bytes.starts_with(b"Kaydara") && !spinney_gltf::is_gltf(bytes) {
        model::to_glb(bytes);
    }
});
