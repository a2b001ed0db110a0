//! Just enough drawing for a map: discs, rectangles and text.

use std::io::{self, Write};

use font8x8::{BASIC_FONTS, GREEK_FONTS, HIRAGANA_FONTS, LATIN_FONTS, UnicodeFonts};
use glam::{Vec2, Vec3};
use rayon::prelude::*;

/// The side of a character, in pixels.
pub(super) const GLYPH: usize = 16;

/// Colors are sRGB, from 0 to 255.
pub(super) struct Canvas {
    width: usize,
    height: usize,
    pixels: Vec<[u8; 3]>,
    /// The highest layer that covers each pixel, so that discs may come in any order.
    layers: Vec<u16>,
}

/// Some rows of a canvas, for one thread to draw on.
pub(super) struct Band<'a> {
    width: usize,
    top: usize,
    pixels: &'a mut [[u8; 3]],
    layers: &'a mut [u16],
}

impl Canvas {
    pub(super) fn new(width: usize, height: usize, color: Vec3) -> Self {
        Self {
            width,
            height,
            pixels: vec![bytes(color); width * height],
            layers: vec![0; width * height],
        }
    }

    /// Colors each pixel of a rectangle at the top left, on every core.
    pub(super) fn paint(
        &mut self,
        [width, height]: [usize; 2],
        color: impl Fn(usize, usize) -> Vec3 + Sync,
    ) {
        self.pixels.par_chunks_mut(self.width).take(height).enumerate().for_each(|(y, row)| {
            row[..width].iter_mut().enumerate().for_each(|(x, pixel)| *pixel = bytes(color(x, y)));
        });
    }

    fn set(&mut self, x: usize, y: usize, color: Vec3) {
        if x < self.width && y < self.height {
            self.pixels[y * self.width + x] = bytes(color);
        }
    }

    pub(super) fn rectangle(
        &mut self,
        [left, top]: [usize; 2],
        [width, height]: [usize; 2],
        color: Vec3,
    ) {
        for y in top..top + height {
            (left..left + width).for_each(|x| self.set(x, y, color));
        }
    }

    /// The whole canvas, cut into `count` bands.
    pub(super) fn bands(&mut self, count: usize) -> Vec<Band<'_>> {
        let (width, height) = (self.width, self.height.div_ceil(count));
        let parts =
            self.pixels.chunks_mut(width * height).zip(self.layers.chunks_mut(width * height));
        let band =
            |(number, (pixels, layers))| Band { width, top: number * height, pixels, layers };
        parts.enumerate().map(band).collect()
    }

    pub(super) fn text(&mut self, [left, top]: [usize; 2], text: &str, color: Vec3) {
        const DOT: usize = GLYPH / 8;
        for (index, character) in text.chars().enumerate() {
            for (row, bits) in glyph(character).into_iter().enumerate() {
                for column in (0..8).filter(|column| (bits >> column) & 1 == 1) {
                    self.rectangle(
                        [left + index * GLYPH + column * DOT, top + row * DOT],
                        [DOT; 2],
                        color,
                    );
                }
            }
        }
    }

    pub(super) fn write_png(self, out: &mut dyn Write) -> io::Result<()> {
        // The encoder holds the whole file in memory, so make room for it.
        drop(self.layers);
        let mut encoder = png::Encoder::new(out, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        Ok(writer.finish()?)
    }
}

impl Band<'_> {
    /// A smooth-edged disc. `color` is given the offset from the center, as a share of the radius.
    pub(super) fn disc(
        &mut self,
        center: Vec2,
        radius: f32,
        opacity: f32,
        layer: u16,
        color: impl Fn(Vec2) -> Vec3,
    ) {
        let (low, high) = (center - radius - 0.5, center + radius + 1.5);
        let bottom = self.top + self.pixels.len() / self.width;
        for y in (low.y as usize).max(self.top)..(high.y as usize).min(bottom) {
            for x in low.x as usize..(high.x as usize).min(self.width) {
                let offset = Vec2::new(x as f32, y as f32) + 0.5 - center;
                let coverage = (radius + 0.5 - offset.length()).min(1.0);
                let place = (y - self.top) * self.width + x;
                if coverage > 0.0 && layer >= self.layers[place] {
                    if coverage * opacity > 0.5 {
                        self.layers[place] = layer;
                    }
                    let pixel = &mut self.pixels[place];
                    let below = Vec3::from(pixel.map(f32::from));
                    *pixel = bytes(below.lerp(color(offset / radius), coverage * opacity));
                }
            }
        }
    }
}

fn bytes(color: Vec3) -> [u8; 3] {
    [(color.x + 0.5) as u8, (color.y + 0.5) as u8, (color.z + 0.5) as u8]
}

fn glyph(character: char) -> [u8; 8] {
    (BASIC_FONTS.get(character))
        .or_else(|| LATIN_FONTS.get(character))
        .or_else(|| GREEK_FONTS.get(character))
        .or_else(|| HIRAGANA_FONTS.get(character))
        .or_else(|| BASIC_FONTS.get('?'))
        .unwrap_or_default()
}
