//! A world file, through to planting a few sectors.

#![no_main]

#[path = "drive/numbers.rs"]
mod numbers;
#[path = "drive/world.rs"]
mod world;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    world::plant(bytes, concat!(env!("CARGO_MANIFEST_DIR"), "/pictures").as_ref());
});
