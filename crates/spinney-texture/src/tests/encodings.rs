//! Textures that are scaled, or compressed for the GPU.

use image::Rgba;
use spinney_scene::{Filter, Limits, MinFilter};

use super::*;

const FORMATS: [TextureFormat; 2] = [TextureFormat::Bc, TextureFormat::Basis];

impl Maker for Encoding {
    fn encoding(&self, _: &[&str]) -> Encoding {
        *self
    }

    fn make(&self, recipe: &Recipe) -> Result<Made, Error> {
        Embedder.make(recipe)
    }
}

fn saved(picture: &RgbaImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    DynamicImage::from(picture.clone()).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// The texture of a material to which `link` gives one map.
fn texture(file: Vec<u8>, encoding: Encoding, link: fn(&mut Material, TextureMap)) -> Vec<u8> {
    let (mut scene, mut image, mut material) =
        (Scene::default(), Image::default(), Material::new("m"));
    image.data = Some(file.into());
    link(&mut material, TextureMap::new(scene.add_image(image)));
    let id = scene.add_material(material);
    assert_eq!(prepare(&mut scene, &[id], &budget(), &encoding), []);
    let map = scene[id].maps().next().unwrap();
    scene[map.image].data.as_deref().unwrap().to_vec()
}

fn compressed(
    picture: &RgbaImage,
    format: TextureFormat,
    link: fn(&mut Material, TextureMap),
) -> Vec<u8> {
    texture(saved(picture, ImageFormat::Png), Encoding { format, max_side: None }, link)
}

fn mips(
    picture: &RgbaImage,
    format: TextureFormat,
    link: fn(&mut Material, TextureMap),
) -> Vec<RgbaImage> {
    decode_levels(&compressed(picture, format, link), &budget()).unwrap()
}

fn budget() -> Budget {
    Budget::new(&Limits::default(), 0)
}

fn as_color(material: &mut Material, map: TextureMap) {
    material.base_color_map = Some(map);
}

fn as_normals(material: &mut Material, map: TextureMap) {
    material.normal_map = Some(map);
}

fn as_data(material: &mut Material, map: TextureMap) {
    material.occlusion_map = Some(map);
}

fn noise(x: u32, y: u32) -> [u8; 3] {
    *blake3::hash(&(x << 16 | y).to_le_bytes()).as_bytes().first_chunk().unwrap()
}

/// Two gradients under a grain.
fn stone(width: u32, height: u32) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| {
        let grain = noise(x, y)[0] / 8;
        Rgba([x as u8 + grain, y as u8 + grain, 90 + grain, 255])
    })
}

#[track_caller]
fn assert_near(found: Rgba<u8>, expected: [u8; 4]) {
    assert!(
        found.0.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 4),
        "{found:?}, not {expected:?}"
    );
}

#[test]
fn a_compressed_picture_comes_back_with_every_mip() {
    // High enough for several strips, which threads share.
    let picture = stone(32, 200);
    for format in FORMATS {
        let levels = mips(&picture, format, as_color);
        let heights: Vec<u32> = levels.iter().map(RgbaImage::height).collect();
        assert_eq!(heights, [200, 100, 50, 25, 12, 6, 3, 1]);
        let squares =
            picture.iter().zip(levels[0].iter()).map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2));
        let decibels = 10.0 * (255.0 * 255.0 * picture.len() as f64 / squares.sum::<f64>()).log10();
        assert!(decibels > 44.0, "{format:?}: {decibels}");
    }
}

#[test]
fn the_header_says_what_is_srgb() {
    let describe = |format: TextureFormat, link: fn(&mut Material, TextureMap)| {
        let file = compressed(&stone(8, 8), format, link);
        let descriptor = ktx2::Reader::new(&file).unwrap().header().index.dfd_byte_offset as usize;
        // The Vulkan format, then the descriptor's color model, primaries and transfer function.
        [file[12], file[descriptor + 12], file[descriptor + 13], file[descriptor + 14]]
    };
    assert_eq!(describe(TextureFormat::Bc, as_color), [146, 134, 1, 2]);
    assert_eq!(describe(TextureFormat::Bc, as_normals), [145, 134, 0, 1]);
    assert_eq!(describe(TextureFormat::Basis, as_color), [0, 166, 1, 2]);
    assert_eq!(describe(TextureFormat::Basis, as_data), [0, 166, 0, 1]);
}

#[test]
fn each_slot_averages_its_mips_in_its_own_way() {
    let stripes = |even: [u8; 4], odd: [u8; 4]| {
        RgbaImage::from_fn(128, 128, |x, _| Rgba(if x % 2 == 0 { even } else { odd }))
    };
    let (grays, ridges) =
        (stripes(gray(0), gray(255)), stripes([38, 128, 218, 255], [218, 128, 218, 255]));
    for format in FORMATS {
        assert_near(mips(&grays, format, as_color)[3][(0, 0)], gray(188));
        assert_near(mips(&grays, format, as_data)[3][(0, 0)], gray(128));
        assert_near(mips(&ridges, format, as_normals)[3][(0, 0)], [128, 128, 255, 255]);
    }
}

#[test]
fn a_cut_out_keeps_its_coverage_at_the_materials_cutoff() {
    let leaves = RgbaImage::from_fn(128, 128, |x, y| {
        let is_leaf = noise(x, y)[0] < 128 && noise(x / 8, y / 8)[1] < 128;
        Rgba(if is_leaf { [40, 180, 60, 255] } else { [0; 4] })
    });
    let coverage = |level: &RgbaImage| {
        level.pixels().filter(|it| it[3] >= 192).count() as f32 / level.pixels().len() as f32
    };
    for format in FORMATS {
        let levels = mips(&leaves, format, |material, map| {
            material.base_color_map = Some(map);
            material.alpha_mode = AlphaMode::Mask { cutoff: 0.75 };
        });
        for level in &levels[..5] {
            assert!(
                (coverage(level) - coverage(&leaves)).abs() < 0.03,
                "{format:?}: {}",
                coverage(level)
            );
            assert!(level.pixels().all(|it| it[1] > 165), "{format:?}: black has bled in");
        }
    }
}

#[test]
fn a_sampler_without_mipmaps_gets_none() {
    let levels = mips(&stone(16, 16), TextureFormat::Bc, |material, mut map| {
        map.min_filter = Some(MinFilter { pixels: Filter::Linear, mipmaps: None });
        material.base_color_map = Some(map);
    });
    assert_eq!(levels.len(), 1);
}

#[test]
fn sides_shrink_to_max_side_and_become_whole_blocks() {
    let size = |picture: (u32, u32), format: TextureFormat, max_side: Option<u32>| {
        let file = saved(&stone(picture.0, picture.1), ImageFormat::Png);
        let file = texture(file, Encoding { format, max_side }, as_color);
        decode(file.into(), &budget()).unwrap().dimensions()
    };
    assert_eq!(size((70, 45), TextureFormat::Source, Some(30)), (30, 19));
    assert_eq!(size((200, 1), TextureFormat::Source, Some(8)), (8, 1));
    assert_eq!(size((70, 45), TextureFormat::Bc, None), (72, 48));
    assert_eq!(size((70, 45), TextureFormat::Bc, Some(30)), (28, 20));
    assert_eq!(size((1, 1), TextureFormat::Basis, None), (4, 4));
}

#[test]
fn a_jpeg_is_untouched_within_max_side_and_stays_a_jpeg_beyond_it() {
    let jpeg = saved(&stone(64, 64), ImageFormat::Jpeg);
    let within = |side: u32| {
        texture(jpeg.clone(), Encoding { max_side: Some(side), ..Encoding::default() }, as_color)
    };
    assert_eq!(within(64), jpeg);
    assert_eq!(
        image::load_from_memory_with_format(&within(16), ImageFormat::Jpeg).unwrap().width(),
        16
    );
}

#[test]
fn a_palette_keeps_the_color_of_each_pixel() {
    let palette = RgbaImage::from_fn(8, 6, |x, y| {
        let [red, green, blue] = noise(x, y);
        Rgba([red, green, blue, 255])
    });
    for format in FORMATS {
        let top = mips(&palette, format, as_color).swap_remove(0);
        assert_eq!(top.dimensions(), (32, 24));
        top.enumerate_pixels().for_each(|(x, y, &it)| assert_near(it, palette[(x / 4, y / 4)].0));
    }
}

#[test]
fn a_file_that_is_cut_short_has_no_levels() {
    for format in FORMATS {
        let file = compressed(&stone(8, 8), format, as_color);
        assert!((0..file.len()).all(|end| decode_levels(&file[..end], &budget()).is_err()));
    }
}
