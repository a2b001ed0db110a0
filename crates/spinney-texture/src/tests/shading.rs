//! Specular-glossiness, and the textures of further effects.

use glam::Vec3;
use spinney_scene::{ExtensionMap, MaterialExtension, SpecularGlossiness};

use super::*;

#[test]
fn specular_glossiness_is_converted_pixel_by_pixel() {
    let diffuse = png(&[[200, 30, 30, 100], gray(0)]);
    let specular = png(&[[56, 56, 56, 255], [255, 220, 150, 0]]);
    let (imported, material) = check("glTF", &[diffuse, specular], |material, maps| {
        material.base_color_map = Some(maps[0]);
        material.specular_glossiness = Some(SpecularGlossiness::new(Vec3::ONE, 0.8, Some(maps[1])));
    });
    assert_eq!(
        pixels(&imported, material.base_color_map),
        [[200, 30, 30, 100], [255, 220, 150, 255]]
    );
    assert_eq!(pixels(&imported, material.metallic_map), [[255, 51, 0, 255], [255; 4]]);
}

#[test]
fn a_damaged_specular_map_makes_no_metal() {
    let (imported, material) =
        check("glTF", &[png(&LEAF), b"damaged".to_vec()], |material, maps| {
            material.base_color_map = Some(maps[0]);
            material.specular_glossiness =
                Some(SpecularGlossiness::new(Vec3::ONE, 1.0, Some(maps[1])));
        });
    assert_eq!(pixels(&imported, material.base_color_map), LEAF);
    assert_eq!((material.metallic, material.metallic_map, imported.warnings.len()), (0.0, None, 1));
}

#[test]
fn an_effects_picture_becomes_a_png() {
    let (imported, material) = check("glTF", &[file(ImageFormat::Tga, &LEAF)], |material, maps| {
        let mut sheen = MaterialExtension::new("KHR_materials_sheen", Default::default());
        sheen.maps.push(ExtensionMap::new("sheenColorTexture", maps[0]));
        material.extensions.push(sheen);
    });
    assert_eq!(pixels(&imported, material.extensions[0].maps[0].map), LEAF);
}
