//! PSD, WebP and KTX2.

use super::*;

// Made by `basisu` 1.16, of 8 by 4 pixels. The left half is red, and the right a half-clear blue.
const ETC1S: &[u8] = include_bytes!("../../tests/data/etc1s.ktx2");
const UASTC: &[u8] = include_bytes!("../../tests/data/uastc.ktx2");
/// The X and Y of one tilted normal, as color and alpha.
const TWO_CHANNELS: &[u8] = include_bytes!("../../tests/data/rg.ktx2");

fn decoded(bytes: &[u8]) -> Vec<[u8; 4]> {
    let (imported, material) = colored("glTF", bytes.to_vec());
    assert_eq!(imported.warnings, []);
    pixels(&imported, material.base_color_map)
}

#[track_caller]
fn assert_near(found: [u8; 4], expected: [u8; 4]) {
    assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 8), "{found:?}");
}

/// A document of one row. `sections` are its resources and its layers.
fn psd(mode: u8, channels: u8, bits: u8, width: u8, sections: [&[u8]; 2], data: &[u8]) -> Vec<u8> {
    let mut bytes = b"8BPS\0\x01\0\0\0\0\0\0".to_vec();
    bytes.extend([0, channels, 0, 0, 0, 1, 0, 0, 0, width, 0, bits, 0, mode, 0, 0, 0, 0]);
    for section in sections {
        bytes.extend((section.len() as u32).to_be_bytes().iter().chain(section));
    }
    [&bytes, data].concat()
}

const FLAT: [&[u8]; 2] = [&[], &[]];

fn packed_psd() -> Vec<u8> {
    psd(3, 3, 8, 2, FLAT, &[0, 1, 0, 2, 0, 3, 0, 3, 255, 9, 1, 1, 2, 128, 255, 7])
}

/// One level of 4 by 1 pixels. A zstd frame may hold its bytes as they are.
fn ktx2(format: u32, has_zstd: bool, data: &[u8]) -> Vec<u8> {
    let length = data.len() as u8;
    let frame = [0x28, 0xB5, 0x2F, 0xFD, 0, 0, length << 3 | 1, 0, 0];
    let stored = [if has_zstd { &frame[..] } else { &[] }, data].concat();
    let mut bytes = b"\xABKTX 20\xBB\r\n\x1A\n".to_vec();
    bytes.extend(
        [format, 1, 4, 1, 0, 0, 1, 1, 2 * u32::from(has_zstd)].map(u32::to_le_bytes).concat(),
    );
    bytes.resize(80, 0);
    bytes.extend([104, stored.len() as u64, length.into()].map(u64::to_le_bytes).concat());
    [bytes, stored].concat()
}

#[test]
fn a_psd_gives_its_flattened_picture() {
    assert_eq!(decoded(&packed_psd()), [[9, 1, 7, 255], [9, 2, 7, 255]]);
    assert_eq!(decoded(&psd(1, 2, 16, 1, FLAT, &[0, 0, 90, 90, 128, 128])), [[90, 90, 90, 128]]);
    let data = [0, 0, 255, 204, 224, 51];
    assert_eq!(decoded(&psd(3, 4, 8, 1, FLAT, &data)), [[255, 204, 224, 51]]);
    let one_clear_layer = [0, 0, 0, 2, 0xFF, 0xFF];
    assert_eq!(decoded(&psd(3, 4, 8, 1, [&[], &one_clear_layer], &data)), [[255, 0, 100, 51]]);
}

#[test]
fn what_cannot_be_read_says_what_it_is() {
    let blank = b"8BIM\x04\x21\0\0\0\0\0\x06\0\0\0\x01\0\0";
    for (bytes, cause) in [
        (psd(4, 4, 8, 1, FLAT, &[0; 6]), "a PSD in CMYK"),
        (psd(3, 3, 32, 1, FLAT, &[0; 14]), "a PSD of 32 bits"),
        (psd(3, 3, 8, 1, [blank, &[]], &[0; 5]), "Maximize Compatibility"),
        (ktx2(143, false, &[0; 16]), "KTX2 format 143"),
    ] {
        let message = &colored("glTF", bytes).0.warnings[0].message;
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_webp_keeps_its_alpha() {
    assert_eq!(decoded(&file(ImageFormat::WebP, &LEAF)), LEAF);
}

#[test]
fn basis_is_transcoded_to_pixels() {
    for bytes in [ETC1S, UASTC] {
        assert_near(decoded(bytes)[0], [200, 30, 30, 255]);
        assert_near(decoded(bytes)[31], [30, 30, 200, 128]);
    }
    // `basisu` describes the channels as RGBA, where Khronos's tools say RRRG.
    let mut described = TWO_CHANNELS.to_vec();
    described[135] = 5;
    assert_near(decoded(&described)[0], [150, 90, 247, 255]);
}

#[test]
fn gpu_formats_are_read_with_and_without_zstd() {
    // Mode 6, with both endpoints at full red and alpha, and their parity bits clear.
    let bc7 = (0x40_u128 | 0x3FFF << 7 | 0x3FFF << 49).to_le_bytes();
    let bc5 = [150, 0, 0, 0, 0, 0, 0, 0, 90, 0, 0, 0, 0, 0, 0, 0];
    for has_zstd in [false, true] {
        let check = |format: u32, data: &[u8], color: [u8; 4]| {
            assert_eq!(decoded(&ktx2(format, has_zstd, data)), [color; 4])
        };
        check(43, &[1, 2, 3, 4].repeat(4), [1, 2, 3, 4]);
        check(146, &bc7, [254, 0, 0, 254]);
        check(141, &bc5, [150, 90, 247, 255]);
    }
}

#[test]
fn a_damaged_file_gives_a_picture_or_one_warning() {
    let mut limits = spinney_scene::Limits::default();
    limits.image_side = 64;
    let webp = file(ImageFormat::WebP, &LEAF);
    for sound in [ETC1S, UASTC, &packed_psd(), &ktx2(43, true, &[1; 16]), &webp] {
        for at in 0..sound.len() {
            let flipped = [0x01, 0x80, 0xFF]
                .map(|flip| [&sound[..at], &[sound[at] ^ flip], &sound[at + 1..]].concat());
            for bytes in flipped.into_iter().chain([sound[..at].to_vec()]) {
                let (mut scene, mut image) = (Scene::default(), Image::default());
                image.data = Some(bytes.into());
                let (image, mut material) = (scene.add_image(image), Material::new("m"));
                material.base_color_map = Some(TextureMap::new(image));
                scene.add_material(material);
                let warnings = embed(&mut scene, &Budget::new(&limits, 0));
                assert_eq!(warnings.len(), usize::from(scene[image].data.is_none()));
            }
        }
    }
}
