//! Generates the projects that the shipping rows build.

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::json;

use crate::inputs::Store;

/// Models that each show a picture of their own, with `format = "bc"`.
pub(crate) fn textured(store: &Store, models: usize, side: usize) -> anyhow::Result<PathBuf> {
    store.entry(&format!("textured-{models}-{side}"), |project| {
        let content = project.join("content");
        fs::create_dir_all(&content)?;
        fs::write(project.join("spinney.toml"), "content = 'content'\ntextures.format = 'bc'\n")?;
        let corners: [f32; 15] = [0., 0., 0., 1., 0., 0., 0., 1., 0., 0., 0., 1., 0., 0., 1.];
        fs::write(content.join("triangle.bin"), bytemuck::cast_slice(&corners))?;
        (0..models).into_par_iter().try_for_each(|number| {
            fs::write(content.join(format!("{number}.gltf")), model(number, 0))?;
            let mut file = Vec::new();
            let mut encoder = png::Encoder::new(&mut file, side as u32, side as u32);
            encoder.set_color(png::ColorType::Rgb);
            encoder.set_compression(png::Compression::Fast);
            encoder.write_header()?.write_image_data(picture(number, side).as_flattened())?;
            Ok(fs::write(content.join(format!("{number}.png")), file)?)
        })
    })
}

/// Moves the first model of a [`textured`] project, to a place that depends on the process.
pub(crate) fn edit_first_model(project: &Path) -> anyhow::Result<()> {
    Ok(fs::write(project.join("content/0.gltf"), model(0, std::process::id()))?)
}

fn model(number: usize, place: u32) -> String {
    let document = json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "name": "thing", "mesh": 0, "translation": [place, 0, 0] }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }],
        "textures": [{ "source": 0 }],
        "images": [{ "uri": format!("{number}.png") }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" },
            { "bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 3, "type": "VEC2" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 60 }],
        "buffers": [{ "uri": "triangle.bin", "byteLength": 60 }],
    });
    document.to_string()
}

/// Waves of color under a fine grain, as in a photograph of stone.
pub(super) fn picture(number: usize, side: usize) -> Vec<[u8; 3]> {
    let wave = |at: usize| {
        let phase = (at + 97 * number) as f32;
        [0.011, 0.017, 0.023]
            .map(|pace| 30.0 * (pace * phase).sin() + 12.0 * (9.0 * pace * phase).sin())
    };
    let waves: Vec<[f32; 3]> = (0..2 * side).map(wave).collect();
    let mut state = number as u32;
    let pixel = |at: usize| {
        // A linear congruential generator, of which only the high bits are good.
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let (x, y, grain) = (at % side, at / side, (state >> 28) as f32);
        [0, 1, 2]
            .map(|channel| (120.0 + waves[x][channel] + waves[x / 2 + y][channel] + grain) as u8)
    };
    (0..side * side).map(pixel).collect()
}

/// The sample's pine with its materials, and a rule that gives it an impostor.
pub(super) fn pine(store: &Store) -> anyhow::Result<PathBuf> {
    const SETTINGS: &str = r#"content = "content"
[[rule]]
set = { "o3de.default.lod.impostor" = true, "o3de.default.vertex_colors" = "data" }
"#;
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/sample/content");
    store.entry("pine", |project| {
        for folder in ["models/nature", "materials/nature"] {
            let copy = project.join("content").join(folder);
            fs::create_dir_all(&copy)?;
            for entry in fs::read_dir(sample.join(folder))? {
                let entry = entry?;
                if entry.file_name().to_string_lossy().starts_with("pine") {
                    fs::copy(entry.path(), copy.join(entry.file_name()))?;
                }
            }
        }
        Ok(fs::write(project.join("spinney.toml"), SETTINGS)?)
    })
}
