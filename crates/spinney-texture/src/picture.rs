//! An image file, and its pixels once something needs them.

use std::io::Cursor;
use std::sync::{Arc, OnceLock};

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};
use spinney_scene::{Budget, Limit};

use crate::format::{Format, format, jpeg_length, png_is_whole};
use crate::ktx2_file::Ktx2;
use crate::psd::Psd;
use crate::srgb::srgb_from_linear;
use crate::tiff_file::Tiff;
use crate::{Error, dds};

/// Reading a header inflates its color profile. The pixels do not count against this.
const MOST_PNG_METADATA_BYTES: u64 = 64 << 20;

#[derive(Debug)]
pub(crate) struct Picture {
    pub(crate) bytes: Arc<[u8]>,
    pub(crate) size: (u32, u32),
    pub(crate) may_have_alpha: bool,
    /// Whether it holds floats, whose colors are linear and not sRGB.
    pub(crate) is_linear: bool,
    format: Format,
    bytes_per_pixel: usize,
    claim: OnceLock<Result<(), Error>>,
    pixels: OnceLock<Result<RgbaImage, Error>>,
    srgb_pixels: OnceLock<Result<RgbaImage, Error>>,
    hash: OnceLock<blake3::Hash>,
}

impl Picture {
    /// Reads only the header.
    pub(crate) fn open(mut bytes: Arc<[u8]>, budget: &Budget) -> Result<Self, Error> {
        let format = format(&bytes)?;
        if format == Format::Png && !png_is_whole(&bytes) {
            return Err(Error::Damaged);
        }
        if format == Format::Jpeg {
            let length = jpeg_length(&bytes).ok_or(Error::Damaged)?;
            if length < bytes.len() {
                bytes = bytes[..length].into();
            }
        }
        let mut is_linear = false;
        let (size, may_have_alpha, bytes_per_pixel) = match format {
            Format::Dds => (dds::size(&bytes)?, true, 4),
            Format::Ktx2 => (Ktx2::open(&bytes)?.size, true, 4),
            Format::Psd => {
                let psd = Psd::open(&bytes)?;
                (psd.size, psd.has_alpha, 4)
            }
            Format::Tiff => {
                let tiff = Tiff::open(&bytes)?;
                if tiff.is_signed {
                    return Err(Error::Unsupported("a TIFF of signed integers".into()));
                }
                is_linear = tiff.is_float;
                (tiff.size(), tiff.has_alpha(), tiff.bytes_per_pixel())
            }
            _ => {
                let decoder = decoder(&bytes, format)?;
                let color = decoder.color_type();
                (decoder.dimensions(), color.has_alpha(), color.bytes_per_pixel().into())
            }
        };
        if size.0 == 0 || size.1 == 0 {
            return Err(Error::Damaged);
        }
        budget.check(Limit::ImageSide, size.0.max(size.1) as usize)?;
        let (claim, pixels, srgb_pixels, hash) = Default::default();
        Ok(Self {
            bytes,
            size,
            may_have_alpha,
            is_linear,
            format,
            bytes_per_pixel,
            claim,
            pixels,
            srgb_pixels,
            hash,
        })
    }

    /// Whether glTF takes the file as it is.
    pub(crate) fn is_portable(&self) -> bool {
        matches!(self.format, Format::Png | Format::Jpeg)
    }

    /// Claims the work of decoding, once.
    pub(crate) fn claim(&self, budget: &Budget) -> Result<(), Error> {
        let weight = self.bytes_per_pixel.div_ceil(4);
        self.claim.get_or_init(|| claim_pixels(self.size, weight, budget)).clone()
    }

    pub(crate) fn pixels(&self) -> Result<&RgbaImage, Error> {
        let decode = || match self.format {
            Format::Dds => dds::decode(&self.bytes),
            Format::Ktx2 => Ktx2::open(&self.bytes)?.decode(),
            Format::Psd => Psd::open(&self.bytes)?.decode(),
            Format::Tiff => Tiff::open(&self.bytes)?.decode(|value| value),
            format => Ok(DynamicImage::from_decoder(decoder(&self.bytes, format)?)?.into_rgba8()),
        };
        self.pixels.get_or_init(decode).as_ref().map_err(Clone::clone)
    }

    /// The pixels of a [linear](Self::is_linear) picture, as a map of colors holds them.
    pub(crate) fn srgb_pixels(&self) -> Result<&RgbaImage, Error> {
        let decode = || Tiff::open(&self.bytes)?.decode(srgb_from_linear);
        self.srgb_pixels.get_or_init(decode).as_ref().map_err(Clone::clone)
    }

    pub(crate) fn hash(&self) -> &blake3::Hash {
        self.hash.get_or_init(|| blake3::hash(&self.bytes))
    }
}

/// The pixels of a picture's file.
///
/// # Errors
///
/// If it is no sound picture, or is past the budget.
pub fn decode(file: Arc<[u8]>, budget: &Budget) -> Result<RgbaImage, Error> {
    let picture = Picture::open(file, budget)?;
    picture.claim(budget)?;
    picture.pixels()?;
    picture.pixels.into_inner().unwrap_or(Err(Error::Damaged))
}

/// The pixels of each level of a KTX2 file, largest first.
///
/// # Errors
///
/// If it is no sound KTX2 file, or is past the budget.
pub fn decode_levels(file: &[u8], budget: &Budget) -> Result<Vec<RgbaImage>, Error> {
    let mut levels = Vec::new();
    for level in Ktx2::levels(file)? {
        budget.check(Limit::ImageSide, level.size.0.max(level.size.1) as usize)?;
        claim_pixels(level.size, 1, budget)?;
        levels.push(level.decode()?);
    }
    Ok(levels)
}

/// Comes before every allocation of pixels, since a few bytes of header can ask for any number.
pub(crate) fn claim_pixels(size: (u32, u32), weight: usize, budget: &Budget) -> Result<(), Error> {
    let pixels = (size.0 as usize).saturating_mul(size.1 as usize).saturating_mul(weight);
    // One image that is too large must not cost the others their place.
    budget.check(Limit::ImagePixels, pixels)?;
    Ok(budget.claim(Limit::ImagePixels, pixels)?)
}

fn decoder(bytes: &[u8], format: Format) -> Result<impl ImageDecoder, Error> {
    let codec = match format {
        Format::Png => ImageFormat::Png,
        Format::Jpeg => ImageFormat::Jpeg,
        Format::Other(codec) => codec,
        _ => return Err(Error::UnknownFormat),
    };
    let mut reader = ImageReader::with_format(Cursor::new(bytes), codec);
    if format == Format::Png {
        let mut limits = image::Limits::default();
        limits.max_alloc = Some(MOST_PNG_METADATA_BYTES);
        reader.limits(limits);
    }
    Ok(reader.into_decoder()?)
}
