//! A list, lines, triangles or a picture of heights, through to planting a few sectors.
#![no_main]

#[path = "drive/world.rs"]
#[expect(dead_code, reason = "only its planting is shared")]
mod world;
#[path = "drive/world_data.rs"]
mod world_data;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    world_data::plant(bytes);
});
