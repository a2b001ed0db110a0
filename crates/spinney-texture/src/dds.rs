//! The first picture of a DDS file. The `image` crate's reader drops BC1's alpha, which foliage
//! needs, and knows neither BC5 normal maps, BC7 nor plain pixels.

use image::{Rgba, RgbaImage};

use crate::Error;

/// Fills the 16 RGBA pixels of a block.
type DecodeBlock = fn(&[u8], &mut [u8]);

const HEADER: usize = 128;
const DX10_HEADER: usize = 148;
const HAS_ALPHA: u32 = 0x1;
const HAS_CODE: u32 = 0x4;
const IS_GRAY: u32 = 0x2_0000;

pub(crate) fn size(bytes: &[u8]) -> Result<(u32, u32), Error> {
    Ok((word_at(bytes, 16)?, word_at(bytes, 12)?))
}

fn word_at(bytes: &[u8], at: usize) -> Result<u32, Error> {
    let word = bytes.get(at..).and_then(<[u8]>::first_chunk);
    word.map(|&word| u32::from_le_bytes(word)).ok_or(Error::Damaged)
}

pub(crate) fn decode(bytes: &[u8]) -> Result<RgbaImage, Error> {
    let word = |at: usize| word_at(bytes, at);
    let size = size(bytes)?;
    let flags = word(80)?;
    let code = word(84)?.to_le_bytes();
    let is_dx10 = flags & HAS_CODE != 0 && &code == b"DX10";
    let data = bytes.get(if is_dx10 { DX10_HEADER } else { HEADER }..).ok_or(Error::Damaged)?;
    if flags & HAS_CODE == 0 {
        let mut masks = [word(92)?, word(96)?, word(100)?, 0];
        if flags & IS_GRAY != 0 {
            masks = [masks[0], masks[0], masks[0], 0];
        }
        if flags & HAS_ALPHA != 0 {
            masks[3] = word(104)?;
        }
        return plain(data, size, word(88)?, masks);
    }
    decode_as(data, size, &code, if is_dx10 { word(HEADER)? } else { 0 })
}

/// Decodes bare pixels or blocks, whose format is a four-letter code or else a `DXGI_FORMAT`.
pub(crate) fn decode_as(
    data: &[u8],
    size: (u32, u32),
    code: &[u8; 4],
    dxgi_format: u32,
) -> Result<RgbaImage, Error> {
    match (code, dxgi_format) {
        (b"DXT1", _) | (_, 70..=72) => {
            blocks(data, size, 8, |from, to| bcdec_rs::bc1(from, to, 16))
        }
        (b"DXT3", _) | (_, 73..=75) => {
            blocks(data, size, 16, |from, to| bcdec_rs::bc2(from, to, 16))
        }
        (b"DXT5", _) | (_, 76..=78) => {
            blocks(data, size, 16, |from, to| bcdec_rs::bc3(from, to, 16))
        }
        (b"ATI1" | b"BC4U", _) | (_, 79 | 80) => blocks(data, size, 8, gray_block),
        (b"ATI2" | b"BC5U", _) | (_, 82 | 83) => blocks(data, size, 16, normal_block),
        (_, 97..=99) => blocks(data, size, 16, |from, to| bcdec_rs::bc7(from, to, 16)),
        (_, 27..=29) => plain(data, size, 32, [0xFF, 0xFF00, 0xFF_0000, 0xFF00_0000]),
        (_, 87 | 90 | 91) => plain(data, size, 32, [0xFF_0000, 0xFF00, 0xFF, 0xFF00_0000]),
        (_, 0) => Err(Error::Unsupported(format!("DDS format {}", code.escape_ascii()))),
        (_, number) => Err(Error::Unsupported(format!("DDS format {number}"))),
    }
}

pub(crate) fn plain(
    data: &[u8],
    (width, height): (u32, u32),
    bits: u32,
    masks: [u32; 4],
) -> Result<RgbaImage, Error> {
    if !matches!(bits, 8 | 16 | 24 | 32) {
        return Err(Error::Unsupported(format!("DDS of {bits} bits")));
    }
    let stride = bits as usize / 8;
    let data = cells(data, (width, height), stride)?;
    let mut image = RgbaImage::new(width, height);
    for (pixel, stored) in image.pixels_mut().zip(data.chunks_exact(stride)) {
        let value = stored.iter().rfold(0, |value, &byte| value << 8 | u32::from(byte));
        let scaled = |mask: u32| (u64::from(value & mask) * 255).checked_div(mask.into());
        *pixel = Rgba(masks.map(|mask| scaled(mask).unwrap_or(255) as u8));
    }
    Ok(image)
}

fn blocks(
    data: &[u8],
    (width, height): (u32, u32),
    stride: usize,
    decode: DecodeBlock,
) -> Result<RgbaImage, Error> {
    let across = width.div_ceil(4);
    let data = cells(data, (across, height.div_ceil(4)), stride)?;
    let mut image = RgbaImage::new(width, height);
    let mut pixels = [[0; 4]; 16];
    for (number, block) in (0..).zip(data.chunks_exact(stride)) {
        decode(block, pixels.as_flattened_mut());
        for (place, pixel) in (0..).zip(pixels) {
            let (x, y) = (number % across * 4 + place % 4, number / across * 4 + place / 4);
            if let Some(target) = image.get_pixel_mut_checked(x, y) {
                *target = Rgba(pixel);
            }
        }
    }
    Ok(image)
}

/// The bytes of a grid of pixels or of blocks.
fn cells(data: &[u8], (across, down): (u32, u32), stride: usize) -> Result<&[u8], Error> {
    let length = (across as usize).saturating_mul(down as usize).saturating_mul(stride);
    data.get(..length).ok_or(Error::Damaged)
}

fn gray_block(block: &[u8], pixels: &mut [u8]) {
    let mut grays = [0; 16];
    bcdec_rs::bc4(block, &mut grays, 4, false);
    pixels.copy_from_slice(grays.map(|gray| [gray, gray, gray, 255]).as_flattened());
}

/// BC5 keeps a normal's X and Y.
fn normal_block(block: &[u8], pixels: &mut [u8]) {
    let mut pairs = [[0; 2]; 16];
    bcdec_rs::bc5(block, pairs.as_flattened_mut(), 8, false);
    let normals = pairs.map(normal_pixel);
    pixels.copy_from_slice(normals.as_flattened());
}

/// The normal with this X and Y. Its Z follows from the unit length.
pub(crate) fn normal_pixel(pair: [u8; 2]) -> [u8; 4] {
    let [x, y] = pair.map(|byte| f32::from(byte) / 127.5 - 1.0);
    let z = (1.0 - x * x - y * y).max(0.0).sqrt();
    [pair[0], pair[1], ((z + 1.0) * 127.5).round() as u8, 255]
}
