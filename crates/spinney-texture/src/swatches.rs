//! Finds the swatches of a palette: rectangles of one color, or of one smooth gradient.

use std::sync::Arc;

use glam::{UVec2, Vec2};
use image::RgbaImage;
use spinney_scene::{Budget, Limits};

/// A larger picture is looked at in steps.
const MOST_SIDE: u32 = 512;
/// Neighboring texels of one swatch differ by at most this, in each channel.
const SMOOTH_STEP: u8 = 4;
/// A region that fills less of its box has something painted on it.
const LEAST_FILL: f32 = 0.97;
/// A picture with less than this share of its area in swatches is no palette.
const LEAST_COVER: f32 = 0.75;

/// The swatches of a palette. Within one, UVs can move and no edge or detail shows.
#[derive(Debug)]
pub struct Swatches {
    texels: RgbaImage,
    /// For each texel, its swatch, if it is in one.
    numbers: Vec<Option<u32>>,
}

impl Swatches {
    /// `None` if the file is no sound picture within the limits, or no palette.
    pub fn of(file: Arc<[u8]>, limits: &Limits) -> Option<Self> {
        let budget = Budget::new(limits, file.len());
        let pixels = crate::decode(file, &budget).ok()?;
        let step = UVec2::from(pixels.dimensions()).map(|side| side.div_ceil(MOST_SIDE));
        let size = UVec2::from(pixels.dimensions()) / step;
        let texels = RgbaImage::from_fn(size.x, size.y, |x, y| pixels[(x * step.x, y * step.y)]);

        let mut numbers = vec![None; size.element_product() as usize];
        let mut is_seen = vec![false; numbers.len()];
        for start in 0..size.element_product() {
            let region =
                smooth_region(&texels, UVec2::new(start % size.x, start / size.x), &mut is_seen);
            let least = region.iter().copied().fold(size, UVec2::min);
            let most = region.iter().copied().fold(least, UVec2::max);
            // In a picture of any size, single texels are detail and not colors to pick from.
            let is_large = region.len() >= 16 || size.element_product() <= 1024;
            if is_large
                && region.len() as f32 >= LEAST_FILL * (most - least + 1).element_product() as f32
            {
                region.iter().for_each(|at| numbers[(at.y * size.x + at.x) as usize] = Some(start));
            }
        }
        let cover = numbers.iter().flatten().count() as f32 / numbers.len() as f32;
        (cover >= LEAST_COVER).then_some(Self { texels, numbers })
    }

    /// The number of the swatch at this place, and its color there.
    pub fn at(&self, uv: Vec2) -> Option<(u32, [u8; 4])> {
        let size = UVec2::from(self.texels.dimensions());
        let is_inside = uv.cmpge(Vec2::ZERO).all() && uv.cmple(Vec2::ONE).all();
        let at = is_inside.then(|| (uv * size.as_vec2()).as_uvec2().min(size - 1))?;
        Some((self.numbers[(at.y * size.x + at.x) as usize]?, self.texels[(at.x, at.y)].0))
    }
}

/// The texels that small steps lead to from `start`. It is empty if that one has been seen.
fn smooth_region(texels: &RgbaImage, start: UVec2, is_seen: &mut [bool]) -> Vec<UVec2> {
    let mut is_new =
        |at: UVec2| !std::mem::replace(&mut is_seen[(at.y * texels.width() + at.x) as usize], true);
    let mut region = Vec::from_iter(is_new(start).then_some(start));
    let mut done = 0;
    while let Some(&at) = region.get(done) {
        done += 1;
        let color = texels[(at.x, at.y)].0;
        for next in
            [at + UVec2::X, at + UVec2::Y, at.wrapping_sub(UVec2::X), at.wrapping_sub(UVec2::Y)]
        {
            let Some(other) = texels.get_pixel_checked(next.x, next.y) else { continue };
            if color.iter().zip(other.0).all(|(a, b)| a.abs_diff(b) <= SMOOTH_STEP) && is_new(next)
            {
                region.push(next);
            }
        }
    }
    region
}

#[cfg(test)]
mod tests {
    use image::{ImageFormat, Rgba};

    use super::*;

    fn swatches(paint: fn(u32, u32) -> u32) -> Option<Swatches> {
        let picture = RgbaImage::from_fn(64, 64, |x, y| Rgba([paint(x, y) as u8, 0, 0, 255]));
        let mut png = std::io::Cursor::new(Vec::new());
        picture.write_to(&mut png, ImageFormat::Png).unwrap();
        Swatches::of(png.into_inner().into(), &Limits::default())
    }

    #[test]
    fn gradients_side_by_side_are_swatches_and_a_painting_has_none() {
        let palette = swatches(|x, y| x / 16 * 40 + y).unwrap();
        let number = |u: f32, v: f32| palette.at(Vec2::new(u, v)).unwrap().0;
        assert!(number(0.1, 0.1) == number(0.2, 0.9) && number(0.2, 0.1) != number(0.3, 0.1));
        assert!(swatches(|x, y| (x * 37 + y * 101) % 256).is_none());
        assert!(
            swatches(|x, y| if x.abs_diff(32) + y.abs_diff(32) < 20 { 255 } else { 0 }).is_none()
        );
    }
}
