//! One level of a KTX2 file: Basis Universal, GPU blocks or plain pixels.

use std::borrow::Cow;
use std::io::Read;
use std::panic::catch_unwind;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::RgbaImage;
use ktx2::{Header, LevelIndex, SupercompressionScheme};

use crate::{Error, dds};

/// The color models of the data format descriptor.
const ETC1S: u8 = 163;
const UASTC: u8 = 166;

pub(crate) struct Ktx2<'a> {
    bytes: &'a [u8],
    header: Header,
    number: u32,
    level: LevelIndex,
    pub(crate) size: (u32, u32),
}

impl<'a> Ktx2<'a> {
    /// The largest level.
    pub(crate) fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        Self::open_level(bytes, 0)
    }

    /// Every level, from the largest down to one pixel at most.
    pub(crate) fn levels(bytes: &'a [u8]) -> Result<Vec<Self>, Error> {
        let Self { header, size, .. } = Self::open(bytes)?;
        let count = header.level_count.clamp(1, size.0.max(size.1).ilog2() + 1);
        (0..count).map(|number| Self::open_level(bytes, number)).collect()
    }

    fn open_level(bytes: &'a [u8], number: u32) -> Result<Self, Error> {
        let (header, rest) = bytes.split_first_chunk().ok_or(Error::Damaged)?;
        let header = Header::from_bytes(header).map_err(|_| Error::Damaged)?;
        let level =
            LevelIndex::from_bytes(rest.as_chunks().0.get(number as usize).ok_or(Error::Damaged)?);
        if header.pixel_width == 0 {
            return Err(Error::Damaged);
        }
        if header.face_count > 1 || header.layer_count > 1 || header.pixel_depth > 1 {
            return Err(Error::Unsupported("a KTX2 cube map, array or volume".into()));
        }
        let size = [header.pixel_width, header.pixel_height].map(|side| (side >> number).max(1));
        Ok(Self { bytes, header, number, level, size: size.into() })
    }

    pub(crate) fn decode(&self) -> Result<RgbaImage, Error> {
        // Only the pixels were claimed from the budget, so the level may not inflate past them.
        let [width, height] =
            [self.size.0, self.size.1].map(|it| u64::from(it).next_multiple_of(4));
        if self.level.uncompressed_byte_length / 4 > width.saturating_mul(height) {
            return Err(Error::Unsupported("a KTX2 level of more than 4 bytes a pixel".into()));
        }
        let dxgi = |format: u32| dds::decode_as(&self.data()?, self.size, &[0; 4], format);
        let plain = |bits: u32, masks: [u32; 4]| dds::plain(&self.data()?, self.size, bits, masks);
        // The numbers are those of `VkFormat`, each as linear data and as sRGB.
        match self.header.format.map_or(0, |format| format.value()) {
            0 | 157..=184 => self.transcode(),
            9 | 15 => plain(8, [0xFF, 0xFF, 0xFF, 0]),
            16 | 22 => plain(16, [0xFF, 0xFF00, 0, 0]).map(|it| normals(it, 1)),
            23 | 29 => plain(24, [0xFF, 0xFF00, 0xFF_0000, 0]),
            37 | 43 => dxgi(28),
            44 | 50 => dxgi(87),
            131 | 132 => dxgi(71).map(opaque),
            133 | 134 => dxgi(71),
            135 | 136 => dxgi(74),
            137 | 138 => dxgi(77),
            139 => dxgi(80),
            141 => dxgi(83),
            145 | 146 => dxgi(98),
            number => Err(Error::Unsupported(format!("KTX2 format {number}"))),
        }
    }

    /// The level's pixels or blocks.
    fn data(&self) -> Result<Cow<'a, [u8]>, Error> {
        let rest = self.bytes.get(self.level.byte_offset as usize..);
        let stored =
            rest.and_then(|it| it.get(..self.level.byte_length as usize)).ok_or(Error::Damaged)?;
        match self.header.supercompression_scheme {
            None => Ok(stored.into()),
            Some(SupercompressionScheme::Zstandard) => {
                let mut data = vec![0; self.level.uncompressed_byte_length as usize];
                let mut stream = zstd::Decoder::with_buffer(stored).map_err(|_| Error::Damaged)?;
                stream.read_exact(&mut data).map_err(|_| Error::Damaged)?;
                Ok(data.into())
            }
            Some(other) => Err(Error::Unsupported(format!("KTX2 supercompression {other:?}"))),
        }
    }

    fn transcode(&self) -> Result<RgbaImage, Error> {
        let Self { bytes, number, .. } = *self;
        let transcode =
            || Transcoder::new(bytes)?.transcode(number, TargetFormat::Rgba32, DecodeFlags::NONE);
        // The transcoder does not promise to survive damaged data.
        let pixels = match catch_unwind(transcode) {
            Ok(Ok(pixels)) => pixels,
            Ok(Err(basisu::Error::Unsupported { source, .. })) => {
                return Err(Error::Unsupported(format!("Basis format {source:?}")));
            }
            _ => return Err(Error::Damaged),
        };
        let image = RgbaImage::from_raw(self.size.0, self.size.1, pixels).ok_or(Error::Damaged)?;
        Ok(if self.has_green_in_alpha() { normals(image, 3) } else { image })
    }

    /// Basis keeps two channels as a gray picture with alpha, and its descriptor says so.
    fn has_green_in_alpha(&self) -> bool {
        let index = self.header.index;
        let rest = self.bytes.get(index.dfd_byte_offset as usize..).unwrap_or_default();
        let descriptor = rest.get(..index.dfd_byte_length as usize).unwrap_or_default();
        let channel = |sample: usize| descriptor.get(31 + 16 * sample).map(|byte| byte & 0xF);
        const GGG: u8 = 4;
        const RRRG: u8 = 5;
        match descriptor.get(12) {
            Some(&ETC1S) => channel(1) == Some(GGG),
            Some(&UASTC) => channel(0) == Some(RRRG),
            _ => false,
        }
    }
}

/// Two channels are taken for a normal's X and Y, as in BC5.
fn normals(mut image: RgbaImage, y_channel: usize) -> RgbaImage {
    image.pixels_mut().for_each(|pixel| pixel.0 = dds::normal_pixel([pixel[0], pixel[y_channel]]));
    image
}

fn opaque(mut image: RgbaImage) -> RgbaImage {
    image.pixels_mut().for_each(|pixel| pixel[3] = u8::MAX);
    image
}
