//! A glTF or GLB file, through to GLB.

#![no_main]

#[path = "drive/model.rs"]
mod model;
#[path = "drive/numbers.rs"]
mod numbers;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if spinney_gltf::is_gltf(bytes) {
        model::to_glb(bytes);
    }
});
