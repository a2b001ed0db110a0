//! Image files to pixels and back. The format is told from the bytes.

use std::io::Cursor;
use std::sync::Arc;

use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};
use spinney_scene::{Budget, Limit, LimitExceeded};

use super::dds;
use crate::LFS_POINTER;

/// This much of a file's start tells its format.
pub(crate) const SIGNATURE_BYTES: u64 = 32;

/// Reading a header inflates its color profile. The pixels do not count against this.
const MOST_PNG_METADATA_BYTES: u64 = 64 << 20;

/// Why some bytes give no image.
#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("it is no PNG, JPEG, TGA, BMP, TIFF or DDS image")]
    Unknown,
    #[error("it is a Git LFS pointer; run `git lfs pull`")]
    LfsPointer,
    #[error("it is damaged or cut short")]
    Damaged,
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
    #[error("DDS format {0} is not supported")]
    DdsFormat(String),
    #[error("{0}")]
    Codec(#[from] image::ImageError),
}

/// A sound PNG or JPEG as it is, and any other image as a PNG.
pub(super) fn portable(bytes: Arc<[u8]>, budget: &Budget) -> Result<Arc<[u8]>, Fault> {
    let is_whole = match format(&bytes)? {
        ImageFormat::Png => png_is_whole(&bytes),
        ImageFormat::Jpeg => jpeg_is_whole(&bytes),
        _ => return encode(decode(&bytes, budget)?),
    };
    if !is_whole {
        return Err(Fault::Damaged);
    }
    check_sides(decoder(&bytes)?.dimensions(), budget)?;
    Ok(bytes)
}

pub(super) fn decode(bytes: &[u8], budget: &Budget) -> Result<RgbaImage, Fault> {
    if format(bytes)? == ImageFormat::Dds {
        return dds::decode(bytes, budget);
    }
    let decoder = decoder(bytes)?;
    // Pixels of more than four bytes count for more.
    let weight = decoder.color_type().bytes_per_pixel().div_ceil(4);
    claim_pixels(decoder.dimensions(), weight.into(), budget)?;
    Ok(DynamicImage::from_decoder(decoder)?.into_rgba8())
}

/// A PNG, with alpha only if some pixel needs it.
pub(super) fn encode(pixels: RgbaImage) -> Result<Arc<[u8]>, Fault> {
    let is_opaque = pixels.pixels().all(|pixel| pixel[3] == u8::MAX);
    let image = DynamicImage::from(pixels);
    let image = if is_opaque { image.into_rgb8().into() } else { image };
    let mut png = Cursor::new(Vec::new());
    image.write_to(&mut png, ImageFormat::Png)?;
    Ok(png.into_inner().into())
}

/// Reads only the header.
pub(super) fn has_alpha_channel(bytes: &[u8]) -> bool {
    decoder(bytes).map(|decoder| decoder.color_type()).is_ok_and(ColorType::has_alpha)
}

/// Comes before every allocation of pixels, since a few bytes of header can ask for any number.
pub(super) fn claim_pixels(size: (u32, u32), weight: usize, budget: &Budget) -> Result<(), Fault> {
    check_sides(size, budget)?;
    let pixels = (size.0 as usize).saturating_mul(size.1 as usize).saturating_mul(weight);
    // One image that is too large must not cost the others their place.
    budget.check(Limit::ImagePixels, pixels)?;
    Ok(budget.claim(Limit::ImagePixels, pixels)?)
}

fn check_sides((width, height): (u32, u32), budget: &Budget) -> Result<(), Fault> {
    if width == 0 || height == 0 {
        return Err(Fault::Damaged);
    }
    Ok(budget.check(Limit::ImageSide, width.max(height) as usize)?)
}

fn decoder(bytes: &[u8]) -> Result<impl ImageDecoder, Fault> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format(bytes)?);
    if reader.format() == Some(ImageFormat::Png) {
        let mut limits = image::Limits::default();
        limits.max_alloc = Some(MOST_PNG_METADATA_BYTES);
        reader.limits(limits);
    }
    Ok(reader.into_decoder()?)
}

pub(crate) fn has_signature(start: &[u8]) -> bool {
    format(start).is_ok()
}

fn format(bytes: &[u8]) -> Result<ImageFormat, Fault> {
    Ok(match bytes {
        [0x89, b'P', b'N', b'G', ..] => ImageFormat::Png,
        [0xFF, 0xD8, 0xFF, ..] => ImageFormat::Jpeg,
        [b'B', b'M', ..] => ImageFormat::Bmp,
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => ImageFormat::Tiff,
        [b'D', b'D', b'S', b' ', ..] => ImageFormat::Dds,
        // TGA has no signature, but its palette flag, image type and depth have few values.
        [_, 0 | 1, 1..=3 | 9..=11, ..] if matches!(bytes.get(16), Some(8 | 15 | 16 | 24 | 32)) => {
            ImageFormat::Tga
        }
        _ if bytes.starts_with(LFS_POINTER) => return Err(Fault::LfsPointer),
        _ => return Err(Fault::Unknown),
    })
}

/// Checksums find damage at a small part of the cost of decoding.
fn png_is_whole(bytes: &[u8]) -> bool {
    let walk = || {
        let mut rest = bytes.get(8..)?;
        loop {
            let (length, body) = rest.split_first_chunk()?;
            let length = (u32::from_be_bytes(*length) as usize).checked_add(4)?;
            let (chunk, after) = body.split_at_checked(length)?;
            let (checksum, after) = after.split_first_chunk()?;
            // Readers skip a damaged chunk that is optional, which a lowercase name marks.
            if chunk[0].is_ascii_uppercase() && crc32fast::hash(chunk).to_be_bytes() != *checksum {
                return None;
            }
            if chunk.starts_with(b"IEND") {
                return Some(());
            }
            rest = after;
        }
    };
    walk().is_some()
}

/// Whether the last scan is followed by an end marker. A thumbnail has both markers too.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    let mut markers = bytes.windows(2).rev();
    markers.find(|pair| matches!(pair, [0xFF, 0xD9 | 0xDA])).is_some_and(|pair| pair[1] == 0xD9)
}
