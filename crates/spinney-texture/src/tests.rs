use std::io::Cursor;

use image::{DynamicImage, ImageFormat, RgbaImage};
use spinney_scene::{
    AlphaMode, Budget, Image, ImageChannel, Imported, Material, Scene, TextureMap,
};

use super::*;

mod channels;
mod encodings;
mod formats;
mod shading;

fn file(format: ImageFormat, row: &[[u8; 4]]) -> Vec<u8> {
    let image = RgbaImage::from_raw(row.len() as u32, 1, row.concat()).unwrap();
    let mut bytes = Cursor::new(Vec::new());
    DynamicImage::from(image).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn png(row: &[[u8; 4]]) -> Vec<u8> {
    file(ImageFormat::Png, row)
}

fn gray(value: u8) -> [u8; 4] {
    [value, value, value, 255]
}

/// Loads two equal materials, which `link` gives their maps: one for each of `files`.
fn check(
    format: &str,
    files: &[Vec<u8>],
    link: impl Fn(&mut Material, &[TextureMap]),
) -> (Imported, Material) {
    let mut scene = Scene::default();

    let add = |bytes: &Vec<u8>| {
        let mut image = Image::default();
        (image.name, image.data) = ("a".into(), Some(bytes[..].into()));
        let mut map = TextureMap::new(scene.add_image(image));
        map.factor = Some([1.0; 3].into());
        map
    };
    let maps: Vec<_> = files.iter().map(add).collect();
    let mut material = Material::new("m");
    if format == "FBX" {
        material.guesses = spinney_scene::Guesses::ALL;
    }
    link(&mut material, &maps);
    scene.add_material(material.clone());
    let id = scene.add_material(material);
    let mut imported = Imported::default();
    imported.scene = scene;
    imported.warnings = embed(&mut imported.scene, &Budget::new(&Default::default(), 0));
    let material = imported.scene[id].clone();
    (imported, material)
}

fn colored(format: &str, bytes: Vec<u8>) -> (Imported, Material) {
    check(format, &[bytes], |material, maps| material.base_color_map = Some(maps[0]))
}

fn pixels(imported: &Imported, map: Option<TextureMap>) -> Vec<[u8; 4]> {
    let bytes = imported.scene[map.unwrap().image].data.as_deref().unwrap();
    let image = image::load_from_memory_with_format(bytes, ImageFormat::Png).unwrap();
    image.into_rgba8().pixels().map(|pixel| pixel.0).collect()
}

fn dds(width: u32, code: &[u8; 4], data: &[u8]) -> Vec<u8> {
    let mut bytes = [b"DDS ", &[0; 124][..], data].concat();
    (bytes[12], bytes[80]) = (1, 4);
    bytes[16..20].copy_from_slice(&width.to_le_bytes());
    bytes[84..88].copy_from_slice(code);
    bytes
}

const LEAF: [[u8; 4]; 2] = [[255, 0, 0, 255], [0; 4]];

#[test]
fn other_formats_become_png_with_their_alpha() {
    let files =
        [ImageFormat::Tga, ImageFormat::Bmp, ImageFormat::Tiff].map(|format| file(format, &LEAF));
    let bc1 = dds(2, b"DXT1", &[0, 0, 0, 0xF8, 0b1101, 0, 0, 0]);
    for bytes in files.into_iter().chain([bc1]) {
        let (imported, material) = colored("FBX", bytes.clone());
        assert_eq!(pixels(&imported, material.base_color_map), LEAF);
        for end in 0..bytes.len() {
            let (cut, material) = colored("FBX", bytes[..end].to_vec());
            let is_lost =
                material.base_color_map.is_none_or(|map| cut.scene[map.image].data.is_none());
            assert_eq!(cut.warnings.len(), usize::from(is_lost));
        }
    }
}

#[test]
fn png_and_jpeg_are_untouched() {
    for bytes in [png(&LEAF), file(ImageFormat::Jpeg, &LEAF)] {
        let (imported, material) = colored("FBX", bytes.clone());
        assert_eq!(
            imported.scene[material.base_color_map.unwrap().image].data.as_deref(),
            Some(&*bytes)
        );
    }
}

#[test]
fn what_is_no_sound_image_is_left_out_with_its_cause() {
    let mut flipped = png(&LEAF);
    flipped[45] ^= 1;
    let jpeg = file(ImageFormat::Jpeg, &LEAF);
    for (bytes, cause) in [
        (
            b"a text file".to_vec(),
            "it is no PNG, JPEG, TGA, BMP, TIFF, WebP, PSD, DDS or KTX2 image",
        ),
        (flipped, "it is damaged or cut short"),
        (jpeg[..jpeg.len() - 3].to_vec(), "it is damaged or cut short"),
        (
            dds(100_000, b"DXT1", &[]),
            "the image is more than 16384 pixels wide or high; to allow that, raise the limit `image_side` from 16384",
        ),
        (dds(1, b"YUY2", &[]), "DDS format YUY2 is not supported"),
    ] {
        let (imported, _) = colored("FBX", bytes);
        assert!(imported.scene.images().all(|(_, image)| image.data.is_none()));
        assert_eq!(imported.warnings[0].message, format!("texture \"a\" was left out: {cause}"));
    }
}

#[test]
fn metalness_and_glossiness_of_different_sizes_are_packed_once() {
    let (imported, material) =
        check("FBX", &[png(&[gray(200)]), png(&[gray(0), gray(55)])], |material, maps| {
            (material.metallic_map, material.roughness_map) = (Some(maps[0]), Some(maps[1]));
            material.roughness_map.as_mut().unwrap().inverted = true;
        });
    assert_eq!(
        pixels(&imported, material.metallic_map),
        [[255, 255, 200, 255], [255, 200, 200, 255]]
    );
    assert_eq!(imported.scene.images().len(), 3);
}

#[test]
fn roughness_map_alone_leaves_metalness_to_its_value() {
    let (imported, material) =
        check("FBX", &[png(&[gray(9)])], |material, maps| material.roughness_map = Some(maps[0]));
    assert_eq!(pixels(&imported, material.metallic_map), [[255, 9, 255, 255]]);
    assert_eq!(material.metallic_map.unwrap().factor, None);
}

#[test]
fn hard_opacity_cuts_out_and_soft_opacity_blends() {
    for (low, mode) in [(0, AlphaMode::Mask { cutoff: 0.5 }), (128, AlphaMode::Blend)] {
        let (imported, material) =
            check("FBX", &[png(&[gray(7)]), png(&[gray(low), gray(255)])], |material, maps| {
                (material.base_color_map, material.opacity_map) = (Some(maps[0]), Some(maps[1]));
                material.opacity_map.as_mut().unwrap().channel = ImageChannel::Alpha;
            });
        assert_eq!(pixels(&imported, material.base_color_map), [[7, 7, 7, low], gray(7)]);
        assert_eq!((material.alpha_mode, material.double_sided), (mode, low == 0));
    }
}

#[test]
fn holes_in_a_color_cut_out_unless_the_source_states_its_mode() {
    assert_eq!(colored("FBX", png(&LEAF)).1.alpha_mode, AlphaMode::Mask { cutoff: 0.5 });
    assert_eq!(colored("glTF", png(&LEAF)).1.alpha_mode, AlphaMode::Opaque);
}

#[test]
fn packed_maps_stay_as_they_are() {
    let (imported, material) = check("glTF", &[png(&LEAF)], |material, maps| {
        let [mut metal, mut rough] = [maps[0]; 2];
        (metal.channel, rough.channel) = (ImageChannel::Blue, ImageChannel::Green);
        (material.metallic_map, material.roughness_map) = (Some(metal), Some(rough));
    });
    assert_eq!(imported.scene.images().len(), 1);
    assert_eq!(pixels(&imported, material.roughness_map), LEAF);
}

#[test]
fn map_that_is_placed_differently_is_named() {
    let (imported, _) = check("FBX", &[png(&LEAF), png(&LEAF)], |material, maps| {
        (material.base_color_map, material.opacity_map) = (Some(maps[0]), Some(maps[1]));
        material.opacity_map.as_mut().unwrap().uv_set = 1;
    });
    assert_eq!(
        imported.warnings[0].message,
        "material \"m\": left out the opacity map, as its UV set or placement differs from the color map's"
    );
}

/// A TIFF of one row and one strip, unless `tags` say otherwise.
fn tiff(width: u16, tags: &[(u16, &[u16])], data: &[u8]) -> Vec<u8> {
    let (width, length) = ([width], [data.len() as u16]);
    let usual: [(u16, &[u16]); 5] =
        [(256, &width), (257, &[1]), (258, &[8]), (273, &[8]), (279, &length)];
    let tags: std::collections::BTreeMap<_, _> = usual.iter().chain(tags).copied().collect();
    let (mut body, mut table) = (data.to_vec(), (tags.len() as u16).to_le_bytes().to_vec());
    for (tag, values) in tags {
        let mut bytes: Vec<u8> = values.iter().flat_map(|it| it.to_le_bytes()).collect();
        if bytes.len() > 4 {
            let offset = 8 + body.len() as u32;
            body.append(&mut bytes);
            bytes.extend(offset.to_le_bytes());
        }
        bytes.resize(4, 0);
        table.extend(
            [tag, 3, values.len() as u16, 0].into_iter().flat_map(u16::to_le_bytes).chain(bytes),
        );
    }
    [&b"II*\0"[..], &(8 + body.len() as u32).to_le_bytes(), &body, &table, &[0; 4]].concat()
}

#[test]
fn a_tiff_gives_the_colors_that_it_means() {
    let check = |bytes: Vec<u8>, expected: &[[u8; 4]]| {
        let (imported, material) = colored("glTF", bytes);
        assert_eq!(imported.warnings, []);
        assert_eq!(pixels(&imported, material.base_color_map), expected);
    };
    let premultiplied = tiff(1, &[(262, &[2]), (277, &[4]), (338, &[1])], &[100, 50, 25, 128]);
    check(premultiplied, &[[199, 100, 50, 128]]);
    check(tiff(1, &[(262, &[1]), (277, &[2]), (338, &[2])], &[90, 128]), &[[90, 90, 90, 128]]);
    check(tiff(1, &[(262, &[0])], &[55]), &[gray(200)]);
    let palette = [0, 0xFFFF, 0x0A00, 0, 0, 0x1414];
    check(
        tiff(2, &[(258, &[1]), (262, &[3]), (320, &palette)], &[0x80]),
        &[[255, 0, 20, 255], [0, 10, 0, 255]],
    );
    check(tiff(1, &[(257, &[2]), (262, &[1]), (274, &[4])], &[1, 2]), &[gray(2), gray(1)]);
    let planar = tiff(
        2,
        &[(262, &[2]), (273, &[8, 10, 12]), (277, &[3]), (279, &[2; 3]), (284, &[2])],
        &[1, 2, 3, 4, 5, 6],
    );
    check(planar, &[[1, 3, 5, 255], [2, 4, 6, 255]]);
}

#[test]
fn floats_become_srgb_as_a_color_and_stay_linear_as_data() {
    let file = tiff(1, &[(258, &[32]), (262, &[1]), (339, &[3])], &0.5_f32.to_le_bytes());
    let (imported, material) = check("FBX", &[file], |material, maps| {
        (material.base_color_map, material.occlusion_map) = (Some(maps[0]), Some(maps[0]));
    });
    assert_eq!(pixels(&imported, material.base_color_map), [gray(188)]);
    assert_eq!(pixels(&imported, material.occlusion_map), [gray(128)]);
}

#[test]
fn what_follows_the_end_of_a_jpeg_is_dropped() {
    let jpeg = file(ImageFormat::Jpeg, &LEAF);
    let (imported, material) = colored("FBX", [&jpeg[..], b"ftyp\xFF\xDA\x07"].concat());
    assert_eq!(
        imported.scene[material.base_color_map.unwrap().image].data.as_deref(),
        Some(&*jpeg)
    );
}
