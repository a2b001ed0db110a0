//! Writes a texture's levels as a KTX2 file.

use std::borrow::Cow;

use image::RgbaImage;
use ktx2::dfd::{Basic, Block};
use ktx2::{ColorModel, ColorPrimaries, Format, Header, Index, LevelIndex, SupercompressionScheme};

use crate::encoding::{Finish, TextureFormat};
use crate::{Error, blocks};

/// Blocks leave zstd little to find, so a higher level gains next to nothing.
const ZSTD_LEVEL: i32 = 3;
/// UASTC's channel type for a texture that has alpha. Without, it is 0.
const UASTC_RGBA: u8 = 3;

/// `levels` has the largest first.
pub(crate) fn write(levels: &[Cow<'_, RgbaImage>], finish: Finish) -> Result<Vec<u8>, Error> {
    let is_basis = finish.encoding.format == TextureFormat::Basis;
    let format =
        if finish.role.is_srgb() { Format::BC7_SRGB_BLOCK } else { Format::BC7_UNORM_BLOCK };
    // UASTC has the block size of BC7.
    let (mut basic, type_size) = Basic::from_format(format).expect("the library describes BC7");
    if is_basis {
        let has_alpha = levels[0].pixels().any(|pixel| pixel[3] < u8::MAX);
        basic.color_model = Some(ColorModel::UASTC);
        basic.sample_information[0].channel_type = if has_alpha { UASTC_RGBA } else { 0 };
    }
    // `KHR_texture_basisu` wants no primaries for what is no color.
    basic.color_primaries = finish.role.is_srgb().then_some(ColorPrimaries::BT709);
    let descriptor = Block::Basic(basic).to_vec();
    let descriptor_start = Header::LENGTH + LevelIndex::LENGTH * levels.len();
    let descriptor_bytes = 4 + descriptor.len() as u32;

    let mut file = vec![0; descriptor_start];
    file.extend(descriptor_bytes.to_le_bytes().into_iter().chain(descriptor));
    // The format wants the smallest level first.
    for (number, level) in levels.iter().enumerate().rev() {
        let blocks = blocks::encode(level, finish.encoding.format)?;
        let packed =
            zstd::bulk::compress(&blocks, ZSTD_LEVEL).map_err(|it| Error::Codec(it.to_string()))?;
        let entry = LevelIndex {
            byte_offset: file.len() as u64,
            byte_length: packed.len() as u64,
            uncompressed_byte_length: blocks.len() as u64,
        };
        let at = Header::LENGTH + LevelIndex::LENGTH * number;
        file[at..][..LevelIndex::LENGTH].copy_from_slice(&entry.as_bytes());
        file.extend(packed);
    }
    let header = Header {
        format: (!is_basis).then_some(format),
        type_size,
        pixel_width: levels[0].width(),
        pixel_height: levels[0].height(),
        pixel_depth: 0,
        layer_count: 0,
        face_count: 1,
        level_count: levels.len() as u32,
        supercompression_scheme: Some(SupercompressionScheme::Zstandard),
        index: Index {
            dfd_byte_offset: descriptor_start as u32,
            dfd_byte_length: descriptor_bytes,
            kvd_byte_offset: 0,
            kvd_byte_length: 0,
            sgd_byte_offset: 0,
            sgd_byte_length: 0,
        },
    };
    file[..Header::LENGTH].copy_from_slice(&header.as_bytes());
    Ok(file)
}
