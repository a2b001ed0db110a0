//! TIFF. The `tiff` crate unpacks the samples, and this module gives them their meaning.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer, Rgba, RgbaImage};
use tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use tiff::tags::{ByteOrder, Tag};

use crate::Error;

/// A tile may be this large however small its picture is.
const LARGEST_SPARE_TILE: u32 = 4096;
const BLACK_IS_ZERO: u16 = 1;

/// The header of a file's first picture.
pub(crate) struct Tiff<'a> {
    bytes: &'a [u8],
    directory_offset: usize,
    byte_order: ByteOrder,
    /// As stored, before the orientation turns it.
    stored_size: (u32, u32),
    orientation: Orientation,
    samples: usize,
    bits: usize,
    pub(crate) is_float: bool,
    /// Only surveys have such samples, which are meters.
    pub(crate) is_signed: bool,
    /// What a survey gives where it has no data.
    no_data: Option<f32>,
    model: ColorModel,
    alpha: Alpha,
}

#[derive(PartialEq)]
enum ColorModel {
    Gray,
    InvertedGray,
    Rgb,
    /// All the reds, then the greens, then the blues.
    Palette(Vec<u16>),
    Cmyk,
    YCbCr,
}

#[derive(PartialEq)]
enum Alpha {
    None,
    Straight,
    Premultiplied,
}

impl<'a> Tiff<'a> {
    pub(crate) fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        let mut decoder = Decoder::new(Cursor::new(bytes))?;
        let mut first = |tag| -> Result<Option<u16>, Error> {
            Ok(decoder.find_tag_unsigned_vec(tag)?.and_then(|values| values.first().copied()))
        };
        let samples = usize::from(first(Tag::SamplesPerPixel)?.unwrap_or(1));
        let bits = usize::from(first(Tag::BitsPerSample)?.unwrap_or(1));
        let format = first(Tag::SampleFormat)?.unwrap_or(1);
        let is_float = match (format, bits) {
            (1, 1 | 2 | 4 | 8 | 16 | 32) => false,
            (3, 16 | 32 | 64) => true,
            (2, 16 | 32) => false,
            _ => return Err(Error::Unsupported(format!("a TIFF of such {bits}-bit samples"))),
        };
        let orientation = first(Tag::Orientation)
            .ok()
            .flatten()
            .and_then(|it| Orientation::from_exif(it.try_into().ok()?));
        let extra_sample = first(Tag::ExtraSamples)?;
        let is_jpeg = first(Tag::Compression)? == Some(7);
        let model = match first(Tag::PhotometricInterpretation)?.ok_or(Error::Damaged)? {
            0 => ColorModel::InvertedGray,
            BLACK_IS_ZERO => ColorModel::Gray,
            2 => ColorModel::Rgb,
            3 if bits <= 16 && !is_float => {
                ColorModel::Palette(decoder.get_tag_u16_vec(Tag::ColorMap)?)
            }
            5 => ColorModel::Cmyk,
            6 if is_jpeg => ColorModel::YCbCr,
            other => return Err(Error::Unsupported(format!("TIFF color model {other}"))),
        };
        let alpha = match extra_sample {
            _ if samples <= model.samples() => Alpha::None,
            Some(1) => Alpha::Premultiplied,
            Some(2) | None => Alpha::Straight,
            Some(_) => Alpha::None,
        };

        let stored_size = decoder.dimensions()?;
        let lacks_colors =
            matches!(&model, ColorModel::Palette(colors) if colors.len() < 3 << bits);
        // The decoder allocates by the tile, which no limit on the picture would bound.
        let has_huge_tiles = decoder.get_chunk_type() == ChunkType::Tile && {
            let (width, height) = decoder.chunk_dimensions();
            width.max(height) / 2 > stored_size.0.max(stored_size.1).max(LARGEST_SPARE_TILE)
        };
        if samples < model.samples() || lacks_colors || has_huge_tiles {
            return Err(Error::Damaged);
        }
        Ok(Self {
            bytes,
            directory_offset: decoder.ifd_pointer().ok_or(Error::Damaged)?.0 as usize,
            byte_order: decoder.byte_order(),
            stored_size,
            orientation: orientation.unwrap_or(Orientation::NoTransforms),
            samples,
            bits,
            is_float,
            is_signed: format == 2,
            no_data: decoder
                .get_tag_ascii_string(Tag::GdalNodata)
                .ok()
                .and_then(|it| it.trim().parse().ok()),
            model,
            alpha,
        })
    }

    /// The width and height of the upright picture.
    pub(crate) fn size(&self) -> (u32, u32) {
        use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
        let (width, height) = self.stored_size;
        match self.orientation {
            Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH => (height, width),
            _ => (width, height),
        }
    }

    pub(crate) fn has_alpha(&self) -> bool {
        self.alpha != Alpha::None
    }

    pub(crate) fn bytes_per_pixel(&self) -> usize {
        (self.samples * self.bits).div_ceil(8)
    }

    /// The upright pixels, with straight alpha. `transfer` is applied to the colors of floats.
    pub(crate) fn decode(&self, transfer: fn(f32) -> f32) -> Result<RgbaImage, Error> {
        let (data, planes) = self.unpack()?;
        let (width, height) = self.stored_size;
        let is_plain = planes == 1 && self.model == ColorModel::Rgb && self.bits >= 8;
        let mut image = match (data, self.samples, &self.alpha) {
            (DecodingResult::U8(data), 3, _) if is_plain => {
                ImageBuffer::from_raw(width, height, data).map(DynamicImage::ImageRgb8)
            }
            (DecodingResult::U8(data), 4, Alpha::Straight) if is_plain => {
                ImageBuffer::from_raw(width, height, data).map(DynamicImage::ImageRgba8)
            }
            (DecodingResult::U16(data), 3, _) if is_plain => {
                ImageBuffer::from_raw(width, height, data).map(DynamicImage::ImageRgb16)
            }
            (DecodingResult::U16(data), 4, Alpha::Straight) if is_plain => {
                ImageBuffer::from_raw(width, height, data).map(DynamicImage::ImageRgba16)
            }
            (data, ..) => self.interpret(&data, planes, transfer).map(DynamicImage::ImageRgba8),
        }
        .ok_or(Error::Damaged)?;
        image.apply_orientation(self.orientation);
        Ok(image.into_rgba8())
    }

    /// Whether [`Tiff::decode`] would lose precision.
    pub(crate) fn is_deep(&self) -> bool {
        self.bits > 8
            && matches!(self.model, ColorModel::Gray | ColorModel::InvertedGray | ColorModel::Rgb)
    }

    /// Each upright channel of a [deep](Self::is_deep) picture.
    pub(crate) fn channels(&self) -> Result<Vec<Vec<f32>>, Error> {
        let ((data, planes), (width, height)) = (self.unpack()?, self.stored_size);
        let pixels = width as usize * height as usize;
        let (pixel_step, channel_step) = if planes > 1 { (1, pixels) } else { (self.samples, 1) };
        let channel = |number: usize| {
            let mut bits = Vec::with_capacity(4 * pixels);
            for pixel in 0..pixels {
                let mut value = self.sample(&data, pixel * pixel_step + number * channel_step)?;
                if self.no_data == Some(value) && (self.is_float || self.is_signed) {
                    value = f32::NAN;
                } else if self.model == ColorModel::InvertedGray && number == 0 {
                    value = 1.0 - value;
                }
                bits.extend(value.to_ne_bytes());
            }
            // Turning moves whole pixels, so four bytes may stand for a float.
            let mut image = DynamicImage::from(RgbaImage::from_raw(width, height, bits)?);
            image.apply_orientation(self.orientation);
            Some(image.as_bytes().as_chunks().0.iter().copied().map(f32::from_ne_bytes).collect())
        };
        let count = self.model.samples() + usize::from(self.has_alpha());
        (0..count).map(channel).collect::<Option<_>>().ok_or(Error::Damaged)
    }

    /// The samples, and the number of their planes.
    fn unpack(&self) -> Result<(DecodingResult, usize), Error> {
        // The caller has claimed the pixels from its own budget.
        let mut limits = Limits::default();
        limits.decoding_buffer_size = usize::MAX;
        limits.intermediate_buffer_size = usize::MAX;
        let gray = self.marked_as_gray().ok_or(Error::Damaged)?;
        let mut decoder = Decoder::new(Cursor::new(gray))?.with_limits(limits);
        let mut data = DecodingResult::U8(Vec::new());
        let planes = decoder.read_image_to_buffer(&mut data)?.planes;
        Ok((data, planes))
    }

    /// The decoder refuses palettes and drops extra samples, but hands over all of a gray picture's.
    fn marked_as_gray(&self) -> Option<Vec<u8>> {
        let encode = |number: u16| match self.byte_order {
            ByteOrder::LittleEndian => number.to_le_bytes(),
            ByteOrder::BigEndian => number.to_be_bytes(),
        };
        let is_big_tiff = self.bytes.get(2..4)? == encode(43);
        let (count_bytes, entry_bytes, value_at) =
            if is_big_tiff { (8, 20, 12) } else { (2, 12, 8) };
        let mut bytes = self.bytes.to_vec();
        let entries = bytes.get_mut(self.directory_offset.checked_add(count_bytes)?..)?;
        let tag = encode(Tag::PhotometricInterpretation.to_u16());
        let entry = entries.chunks_exact_mut(entry_bytes).find(|entry| entry[..2] == tag)?;
        entry[2..4].copy_from_slice(&encode(tiff::tags::Type::SHORT.to_u16()));
        entry[value_at..][..2].copy_from_slice(&encode(BLACK_IS_ZERO));
        Some(bytes)
    }

    fn interpret(
        &self,
        data: &DecodingResult,
        planes: usize,
        transfer: fn(f32) -> f32,
    ) -> Option<RgbaImage> {
        let (width, height) = self.stored_size;
        let per_pixel = if planes > 1 { 1 } else { self.samples };
        // Each row starts at a whole byte.
        let row_length = (width as usize * per_pixel * self.bits).next_multiple_of(8) / self.bits;
        let plane_length = if planes > 1 { row_length * height as usize } else { 1 };
        let used = self.model.samples() + usize::from(self.has_alpha());
        let mut image = RgbaImage::new(width, height);
        for (x, y, pixel) in image.enumerate_pixels_mut() {
            let first = y as usize * row_length + x as usize * per_pixel;
            let mut samples = [1.0; 5];
            for (number, sample) in samples[..used].iter_mut().enumerate() {
                *sample = self.sample(data, first + number * plane_length)?;
            }
            let alpha = samples[self.model.samples()].clamp(0.0, 1.0);
            if self.alpha == Alpha::Premultiplied
                && alpha > 0.0
                && !matches!(self.model, ColorModel::Palette(_))
            {
                samples = samples.map(|sample| sample / alpha);
            }
            let [red, green, blue] = self.model.rgb(samples, self.bits).map(transfer);
            *pixel = Rgba([red, green, blue, alpha].map(|value| (value * 255.0).round() as u8));
        }
        Some(image)
    }

    /// A float or a signed integer as it is, and any other as a fraction of the largest.
    fn sample(&self, data: &DecodingResult, index: usize) -> Option<f32> {
        Some(match data {
            DecodingResult::U8(bytes) => {
                let (bit, largest) = (index * self.bits, u8::MAX >> (8 - self.bits));
                let value = (bytes.get(bit / 8)? >> (8 - self.bits - bit % 8)) & largest;
                f32::from(value) / f32::from(largest)
            }
            DecodingResult::U16(values) => f32::from(*values.get(index)?) / f32::from(u16::MAX),
            DecodingResult::U32(values) => *values.get(index)? as f32 / u32::MAX as f32,
            DecodingResult::I16(values) => (*values.get(index)?).into(),
            DecodingResult::I32(values) => *values.get(index)? as f32,
            DecodingResult::F16(values) => values.get(index)?.to_f32(),
            DecodingResult::F32(values) => *values.get(index)?,
            DecodingResult::F64(values) => *values.get(index)? as f32,
            _ => return None,
        })
    }
}

impl ColorModel {
    fn samples(&self) -> usize {
        match self {
            Self::Gray | Self::InvertedGray | Self::Palette(_) => 1,
            Self::Rgb | Self::YCbCr => 3,
            Self::Cmyk => 4,
        }
    }

    fn rgb(&self, [a, b, c, d, _]: [f32; 5], bits: usize) -> [f32; 3] {
        match self {
            Self::Gray => [a; 3],
            Self::InvertedGray => [1.0 - a; 3],
            Self::Rgb => [a, b, c],
            Self::Palette(colors) => {
                let count = 1_usize << bits;
                let index = (a * (count - 1) as f32).round() as usize;
                // Writers widen a byte by 256 or by 257, and the high byte is right for both.
                [0, 1, 2].map(|channel| f32::from(colors[channel * count + index] >> 8) / 255.0)
            }
            Self::Cmyk => [a, b, c].map(|ink| (1.0 - ink) * (1.0 - d)),
            Self::YCbCr => {
                let [blue, red] = [b, c].map(|chroma| chroma - 128.0 / 255.0);
                [a + 1.402 * red, a - 0.344_136 * blue - 0.714_136 * red, a + 1.772 * blue]
            }
        }
    }
}
