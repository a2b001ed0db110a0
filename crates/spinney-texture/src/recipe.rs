//! How one texture is made of a model's pictures.

use std::borrow::Cow;
use std::io::Cursor;
use std::sync::Arc;

use glam::UVec2;
use image::codecs::jpeg::JpegEncoder;
use image::imageops::{self, FilterType};
use image::{DynamicImage, ImageFormat, Rgba, RgbaImage};
use spinney_scene::{Budget, ImageChannel, Limit};

use crate::encoding::{Finish, Role, TextureFormat};
use crate::glossiness::Conversion;
use crate::picture::{Picture, claim_pixels};
use crate::{Error, blocks, ktx2_writer, resample};

const MOST_PALETTE_PIXELS: u64 = 64 * 64;
const JPEG_QUALITY: u8 = 92;

/// All that it takes to make one texture.
#[derive(Debug)]
pub struct Recipe {
    pub(crate) sources: Vec<Source>,
    pub(crate) operation: Operation,
    /// `None` keeps the pixels as they are, whatever they mean.
    pub(crate) finish: Option<Finish>,
}

#[derive(Debug)]
pub(crate) struct Source {
    pub(crate) picture: Arc<Picture>,
    pub(crate) file: Option<String>,
    /// Whether the picture is linear and gives a color, which glTF wants in sRGB.
    pub(crate) needs_srgb: bool,
}

/// What is done with a recipe's sources.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Operation {
    /// The one source, as it is.
    Copy,
    /// Red, green, blue and alpha. A channel with no plane is full.
    Pack([Option<Plane>; 4]),
    /// A base color or a metal-roughness map, from those of specular-glossiness.
    FromGlossiness(Conversion),
}

/// Where one channel of a packed texture comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Plane {
    /// An index into the recipe's sources.
    pub(crate) source: usize,
    pub(crate) channel: ImageChannel,
    pub(crate) inverted: bool,
}

impl Plane {
    pub(crate) fn read(self, Rgba([red, green, blue, alpha]): Rgba<u8>) -> u8 {
        let value = match self.channel {
            ImageChannel::Red => red,
            ImageChannel::Green => green,
            ImageChannel::Blue => blue,
            ImageChannel::Alpha => alpha,
            _ => ((u16::from(red) + u16::from(green) + u16::from(blue)) / 3) as u8,
        };
        if self.inverted { !value } else { value }
    }
}

impl Recipe {
    /// The files that its pictures came from. An embedded picture has none.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.sources.iter().filter_map(|source| source.file.as_deref())
    }

    /// A hash of all that shapes the texture, and of nothing else: no name and no path.
    pub fn fingerprint(&self) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new();
        hasher.update(format!("{:?}", self.operation).as_bytes());
        if let Some(finish) = self.finish {
            let Finish { encoding, role, has_mips } = finish;
            // The size and not the limit, so that a limit which does not bind changes nothing.
            let shape = (encoding.format, self.stored_size().to_array(), role, has_mips);
            hasher.update(format!("{shape:?}").as_bytes());
        }
        for source in &self.sources {
            hasher.update(source.picture.hash().as_bytes());
            if source.needs_srgb {
                hasher.update(b"sRGB");
            }
        }
        hasher.finalize()
    }

    /// The usual extension of the file that [`make`](Self::make) gives.
    pub fn extension(&self) -> &'static str {
        match self.format() {
            TextureFormat::Source if self.is_jpeg() => "jpg",
            TextureFormat::Source => "png",
            _ => "ktx2",
        }
    }

    /// The kind of that file.
    pub fn format(&self) -> TextureFormat {
        self.finish.map_or(TextureFormat::Source, |finish| finish.encoding.format)
    }

    /// What the texture takes on the GPU. A PNG or JPEG counts as RGBA with mips, and Basis as BC7.
    pub fn gpu_bytes(&self) -> u64 {
        let is_plain = self.format() == TextureFormat::Source;
        let size = self.stored_size();
        let has_mips = is_plain || self.finish.is_some_and(|finish| finish.has_mips);
        let levels = (0..if has_mips { size.max_element().ilog2() + 1 } else { 1 })
            .map(|it| (size >> it).max(UVec2::ONE));
        let bytes = |size: UVec2| match is_plain {
            true => 4 * size.as_u64vec2().element_product(),
            false => size.map(|side| side.next_multiple_of(4)).as_u64vec2().element_product(),
        };
        levels.map(bytes).sum()
    }

    /// Makes the texture's file. A sound PNG or JPEG that needs no change is taken as it is.
    ///
    /// # Errors
    ///
    /// If a picture turns out to be damaged.
    pub fn make(&self) -> Result<Arc<[u8]>, Error> {
        if let Some(bytes) = self.verbatim() {
            return Ok(Arc::clone(bytes));
        }
        let mut pixels = self.pixels()?;
        let Some(finish) = self.finish else { return encode_png(pixels.into_owned()) };
        let size = self.stored_size();
        if self.is_palette() {
            pixels = Cow::Owned(RgbaImage::from_fn(size.x, size.y, |x, y| pixels[(x / 4, y / 4)]));
        }
        let mut levels = resample::levels(pixels, size, finish.role, finish.has_mips);
        match finish.encoding.format {
            TextureFormat::Source if self.is_jpeg() => encode_jpeg(&levels[0]),
            TextureFormat::Source => encode_png(levels.swap_remove(0).into_owned()),
            _ => Ok(ktx2_writer::write(&levels, finish)?.into()),
        }
    }

    /// Claims the work of [`make`](Self::make).
    pub(crate) fn claim(&self, budget: &Budget) -> Result<(), Error> {
        if self.verbatim().is_some() {
            return Ok(());
        }
        self.sources.iter().try_for_each(|source| source.picture.claim(budget))?;
        if self.operation == Operation::Copy {
            return Ok(());
        }
        let size = self.size();
        // One picture may be packed with very many others.
        budget.claim(Limit::UnpackedBytes, 1024)?;
        claim_pixels(size, 1, budget)?;
        for Source { picture, .. } in self.sources.iter().filter(|it| it.picture.size != size) {
            // Resizing goes by way of rows of floats.
            claim_pixels((picture.size.0, size.1), 4, budget)?;
        }
        Ok(())
    }

    fn verbatim(&self) -> Option<&Arc<[u8]>> {
        let picture = &self.sources[0].picture;
        let is_unchanged = self.operation == Operation::Copy && self.finish.is_none();
        (is_unchanged && picture.is_portable()).then_some(&picture.bytes)
    }

    /// A photograph that is only scaled stays one.
    fn is_jpeg(&self) -> bool {
        self.operation == Operation::Copy && self.sources[0].picture.bytes.starts_with(b"\xFF\xD8")
    }

    fn stored_size(&self) -> UVec2 {
        let size = UVec2::from(self.size());
        if self.is_palette() {
            4 * size
        } else {
            self.finish.map_or(size, |it| it.encoding.size(size))
        }
    }

    /// A small picture in which each pixel is a color of its own gets a whole block for each.
    fn is_palette(&self) -> bool {
        let (size, Some(finish)) = (UVec2::from(self.size()), self.finish) else { return false };
        finish.encoding.format != TextureFormat::Source
            && finish.role == Role::Color
            && size.as_u64vec2().element_product() <= MOST_PALETTE_PIXELS
            && finish.encoding.size(4 * size) == 4 * size
            && self.pixels().is_ok_and(|pixels| blocks::would_be_spoiled(&pixels))
    }

    /// As wide and as high as the largest source.
    pub(crate) fn size(&self) -> (u32, u32) {
        let sizes = self.sources.iter().map(|source| source.picture.size);
        sizes.fold((1, 1), |a, b| (a.0.max(b.0), a.1.max(b.1)))
    }

    fn pixels(&self) -> Result<Cow<'_, RgbaImage>, Error> {
        let (width, height) = self.size();
        let mut sources = Vec::new();
        for source in &self.sources {
            let Source { picture, needs_srgb, .. } = source;
            let pixels = if *needs_srgb { picture.srgb_pixels()? } else { picture.pixels()? };
            sources.push(if pixels.dimensions() == (width, height) {
                Cow::Borrowed(pixels)
            } else {
                Cow::Owned(imageops::resize(pixels, width, height, FilterType::Triangle))
            });
        }
        let planes = match self.operation {
            Operation::Copy => return Ok(sources.swap_remove(0)),
            Operation::Pack(planes) => planes,
            Operation::FromGlossiness(conversion) => {
                return Ok(Cow::Owned(conversion.apply(&sources)));
            }
        };
        let mut packed = RgbaImage::from_pixel(width, height, Rgba([u8::MAX; 4]));
        for (channel, plane) in planes.into_iter().enumerate() {
            let Some(plane) = plane else { continue };
            for (pixel, &from) in packed.pixels_mut().zip(sources[plane.source].pixels()) {
                pixel[channel] = plane.read(from);
            }
        }
        Ok(Cow::Owned(packed))
    }
}

/// With alpha only if some pixel needs it.
fn encode_png(pixels: RgbaImage) -> Result<Arc<[u8]>, Error> {
    let is_opaque = pixels.pixels().all(|pixel| pixel[3] == u8::MAX);
    let image = DynamicImage::from(pixels);
    let image = if is_opaque { image.into_rgb8().into() } else { image };
    let mut png = Cursor::new(Vec::new());
    image.write_to(&mut png, ImageFormat::Png)?;
    Ok(png.into_inner().into())
}

fn encode_jpeg(pixels: &RgbaImage) -> Result<Arc<[u8]>, Error> {
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY).encode_image(pixels)?;
    Ok(jpeg.into())
}
