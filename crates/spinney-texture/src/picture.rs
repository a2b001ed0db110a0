//! An image file, and its pixels once something needs them.

use std::io::Cursor;
use std::sync::{Arc, OnceLock};

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};
use spinney_scene::{Budget, Limit};

use crate::format::{format, jpeg_is_whole, png_is_whole};
use crate::{Error, dds};

/// Reading a header inflates its color profile. The pixels do not count against this.
const MOST_PNG_METADATA_BYTES: u64 = 64 << 20;

#[derive(Debug)]
pub(crate) struct Picture {
    pub(crate) bytes: Arc<[u8]>,
    pub(crate) size: (u32, u32),
    pub(crate) may_have_alpha: bool,
    format: ImageFormat,
    bytes_per_pixel: u8,
    claim: OnceLock<Result<(), Error>>,
    pixels: OnceLock<Result<RgbaImage, Error>>,
    hash: OnceLock<blake3::Hash>,
}

impl Picture {
    /// Reads only the header.
    pub(crate) fn open(bytes: Arc<[u8]>, budget: &Budget) -> Result<Self, Error> {
        let format = format(&bytes)?;
        let is_whole = match format {
            ImageFormat::Png => png_is_whole(&bytes),
            ImageFormat::Jpeg => jpeg_is_whole(&bytes),
            _ => true,
        };
        if !is_whole {
            return Err(Error::Damaged);
        }
        let (size, may_have_alpha, bytes_per_pixel) = if format == ImageFormat::Dds {
            (dds::size(&bytes)?, true, 4)
        } else {
            let decoder = decoder(&bytes, format)?;
            let color = decoder.color_type();
            (decoder.dimensions(), color.has_alpha(), color.bytes_per_pixel())
        };
        if size.0 == 0 || size.1 == 0 {
            return Err(Error::Damaged);
        }
        budget.check(Limit::ImageSide, size.0.max(size.1) as usize)?;
        let (claim, pixels, hash) = Default::default();
        Ok(Self { bytes, size, may_have_alpha, format, bytes_per_pixel, claim, pixels, hash })
    }

    /// Whether glTF takes the file as it is.
    pub(crate) fn is_portable(&self) -> bool {
        matches!(self.format, ImageFormat::Png | ImageFormat::Jpeg)
    }

    /// Claims the work of decoding, once.
    pub(crate) fn claim(&self, budget: &Budget) -> Result<(), Error> {
        let weight = self.bytes_per_pixel.div_ceil(4).into();
        self.claim.get_or_init(|| claim_pixels(self.size, weight, budget)).clone()
    }

    pub(crate) fn pixels(&self) -> Result<&RgbaImage, Error> {
        let decode = || match self.format {
            ImageFormat::Dds => dds::decode(&self.bytes),
            format => Ok(DynamicImage::from_decoder(decoder(&self.bytes, format)?)?.into_rgba8()),
        };
        self.pixels.get_or_init(decode).as_ref().map_err(Clone::clone)
    }

    pub(crate) fn hash(&self) -> &blake3::Hash {
        self.hash.get_or_init(|| blake3::hash(&self.bytes))
    }
}

/// Comes before every allocation of pixels, since a few bytes of header can ask for any number.
pub(crate) fn claim_pixels(size: (u32, u32), weight: usize, budget: &Budget) -> Result<(), Error> {
    let pixels = (size.0 as usize).saturating_mul(size.1 as usize).saturating_mul(weight);
    // One image that is too large must not cost the others their place.
    budget.check(Limit::ImagePixels, pixels)?;
    Ok(budget.claim(Limit::ImagePixels, pixels)?)
}

fn decoder(bytes: &[u8], format: ImageFormat) -> Result<impl ImageDecoder, Error> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    if format == ImageFormat::Png {
        let mut limits = image::Limits::default();
        limits.max_alloc = Some(MOST_PNG_METADATA_BYTES);
        reader.limits(limits);
    }
    Ok(reader.into_decoder()?)
}
