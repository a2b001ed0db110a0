//! Scales pictures down, and makes their mips.

use std::borrow::Cow;
use std::f64::consts::GOLDEN_RATIO;

use glam::{UVec2, Vec3A, Vec4};
use image::imageops::{self, FilterType};
use image::{Rgba, Rgba32FImage, RgbaImage};

use crate::encoding::Role;
use crate::srgb::{linear_table, srgb_table};

/// What a clear pixel's color counts for, so that an area that is all clear still has one.
const CLEAR_WEIGHT: f32 = 1.0 / 4096.0;
/// Alphas that are this close differ by rounding alone.
const SAME_ALPHA: f32 = 1e-4;

/// A picture at `size`, and with `has_mips` all smaller levels down to one pixel.
pub(crate) fn levels<'a>(
    pixels: Cow<'a, RgbaImage>,
    size: UVec2,
    role: Role,
    has_mips: bool,
) -> Vec<Cow<'a, RgbaImage>> {
    let coverage = match role {
        Role::CutOut(cutoff @ 1..) => {
            let shown = pixels.pixels().filter(|pixel| pixel[3] >= cutoff).count();
            Some((cutoff, shown as f64 / pixels.pixels().len() as f64))
        }
        _ => None,
    };
    let count = if has_mips { size.max_element().ilog2() + 1 } else { 1 };
    let keeps_top = size == pixels.dimensions().into();
    let (mut levels, mut last) = (Vec::new(), None::<Linear>);
    for level in u32::from(keeps_top)..count {
        let size = (size >> level).max(UVec2::ONE);
        let linear = last.unwrap_or_else(|| Linear::toward(&pixels, size, role)).resized(size);
        levels.push(Cow::Owned(linear.to_bytes(role, coverage)));
        last = Some(linear);
    }
    if keeps_top {
        levels.insert(0, pixels);
    }
    if role.is_weighted() {
        fill_clear_pixels(&mut levels);
    }
    levels
}

/// Pixels that can be averaged: in linear light, and multiplied by their weight.
struct Linear {
    size: UVec2,
    pixels: Vec<Vec4>,
}

impl Linear {
    /// Halves on the way where it can, since the whole picture in floats is four times as large.
    fn toward(picture: &RgbaImage, goal: UVec2, role: Role) -> Self {
        let plain = std::array::from_fn(|at| at as f32 / 255.0);
        let table: &[f32; 256] = if role.is_srgb() { linear_table() } else { &plain };
        let read = |&[red, green, blue, alpha]: &[u8; 4]| {
            let [red, green, blue] = [red, green, blue].map(|it| table[usize::from(it)]);
            let alpha = plain[usize::from(alpha)];
            if role.is_weighted() {
                Vec4::new(red, green, blue, 1.0) * (CLEAR_WEIGHT + (1.0 - CLEAR_WEIGHT) * alpha)
            } else {
                Vec4::new(red, green, blue, alpha)
            }
        };
        let (size, pixels) = (picture.dimensions().into(), picture.as_chunks().0);
        if can_halve(size, goal) {
            halved(pixels, size, read)
        } else {
            Self { size, pixels: pixels.iter().map(read).collect() }
        }
    }

    fn resized(mut self, goal: UVec2) -> Self {
        while can_halve(self.size, goal) {
            self = halved(&self.pixels, self.size, |&pixel| pixel);
        }
        if self.size == goal {
            return self;
        }
        let floats = self.pixels.iter().flat_map(Vec4::to_array).collect();
        let image = Rgba32FImage::from_raw(self.size.x, self.size.y, floats)
            .expect("it has a pixel for each place");
        drop(self);
        let resized = imageops::resize(&image, goal.x, goal.y, FilterType::Triangle);
        Self { size: goal, pixels: resized.pixels().map(|pixel| pixel.0.into()).collect() }
    }

    /// `coverage` is a cutoff, and the share of the pixels that must reach it.
    fn to_bytes(&self, role: Role, coverage: Option<(u8, f64)>) -> RgbaImage {
        let srgb = srgb_table();
        let opacity = |weight: f32| (weight - CLEAR_WEIGHT) / (1.0 - CLEAR_WEIGHT);
        let alpha = |pixel: &Vec4| if role.is_weighted() { opacity(pixel.w) } else { pixel.w };
        let mut alphas: Vec<f32> = self.pixels.iter().map(alpha).collect();
        if let Some((cutoff, share)) = coverage {
            keep_coverage(&mut alphas, cutoff, share);
        }
        let byte = |value: f32| (255.0 * value + 0.5) as u8;
        let mut image = RgbaImage::new(self.size.x, self.size.y);
        for ((to, &from), alpha) in image.pixels_mut().zip(&self.pixels).zip(alphas) {
            let mut color = Vec3A::from_vec4(from);
            if role.is_weighted() {
                color /= from.w;
            } else if role == Role::Normals {
                color = (2.0 * color - 1.0).normalize_or(Vec3A::Z) / 2.0 + 0.5;
            }
            let [red, green, blue] =
                color.to_array().map(|it| if role.is_srgb() { srgb.byte(it) } else { byte(it) });
            *to = Rgba([red, green, blue, byte(alpha)]);
        }
        image
    }
}

fn can_halve(size: UVec2, goal: UVec2) -> bool {
    size % 2 == UVec2::ZERO && (size / 2).cmpge(goal).all()
}

fn halved<T>(pixels: &[T], size: UVec2, read: impl Fn(&T) -> Vec4) -> Linear {
    let mut halves = Vec::with_capacity(pixels.len() / 4);
    for rows in pixels.chunks_exact(2 * size.x as usize) {
        let (upper, lower) = rows.split_at(size.x as usize);
        let squares = upper.as_chunks().0.iter().zip(lower.as_chunks().0);
        halves
            .extend(squares.map(|([a, b], [c, d])| (read(a) + read(b) + read(c) + read(d)) / 4.0));
    }
    Linear { size: size / 2, pixels: halves }
}

/// Scales alphas so that `share` of them reach `cutoff`, and leaves 0 and 1 where they are (after
/// Castaño, "Computing Alpha Mipmaps", 2010).
fn keep_coverage(alphas: &mut [f32], cutoff: u8, share: f64) {
    let to = (f32::from(cutoff) - 0.5) / 255.0;
    // A leaf that is there at all never vanishes.
    let wanted = ((share * alphas.len() as f64).round() as usize).max(usize::from(share > 0.0));
    if wanted == 0 || alphas.iter().filter(|&&alpha| alpha >= to).count() == wanted {
        return;
    }
    let last_shown = *alphas.to_vec().select_nth_unstable_by(wanted - 1, |a, b| b.total_cmp(a)).1;
    let tie = last_shown - SAME_ALPHA..=last_shown + SAME_ALPHA;
    let first_hidden = alphas.iter().copied().filter(|it| it < tie.start()).fold(0.0, f32::max);
    // Midway, so that the encoder's rounding flips as few as it can.
    let from = last_shown.midpoint(first_hidden);
    if from <= SAME_ALPHA || from >= 1.0 {
        return;
    }
    // Hard edges average to a few values only, so of the pixels that tie, some must go.
    let tied = alphas.iter().filter(|it| tie.contains(it)).count();
    let tied_shown = wanted - alphas.iter().filter(|&it| it > tie.end()).count();
    for (number, alpha) in alphas.iter_mut().filter(|it| tie.contains(it)).enumerate() {
        // Steps of the golden ratio spread them evenly, and in no stripes.
        if (number as f64 * GOLDEN_RATIO).fract() >= tied_shown as f64 / tied as f64 {
            *alpha = first_hidden;
        }
    }
    for alpha in alphas {
        *alpha = if *alpha < from {
            *alpha * to / from
        } else {
            to + (1.0 - to) * (*alpha - from) / (1.0 - from)
        };
    }
}

/// Gives clear pixels the colors of the next level. Filtering mixes them into a leaf's edge.
fn fill_clear_pixels(levels: &mut [Cow<'_, RgbaImage>]) {
    for at in (1..levels.len()).rev() {
        let [finer, coarser] = &mut levels[at - 1..=at] else { continue };
        if finer.pixels().all(|pixel| pixel[3] > 0) {
            continue;
        }
        for (x, y, pixel) in finer.to_mut().enumerate_pixels_mut().filter(|(.., it)| it[3] == 0) {
            let place = ((x / 2).min(coarser.width() - 1), (y / 2).min(coarser.height() - 1));
            pixel.0[..3].copy_from_slice(&coarser[place].0[..3]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mips(role: Role, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<Cow<'static, RgbaImage>> {
        let picture = RgbaImage::from_fn(64, 48, |x, y| Rgba(pixel(x, y)));
        levels(Cow::Owned(picture), UVec2::new(64, 48), role, true)
    }

    #[test]
    fn colors_are_averaged_as_light_and_data_as_numbers() {
        let stripes = |x, _| [255 * (x % 2) as u8; 4];
        let colors = mips(Role::Color, stripes);
        let sizes: Vec<_> = colors.iter().map(|it| it.dimensions()).collect();
        assert_eq!(sizes, [(64, 48), (32, 24), (16, 12), (8, 6), (4, 3), (2, 1), (1, 1)]);
        assert!(colors[1..].iter().all(|level| level[(0, 0)].0[..3] == [188; 3]));
        assert_eq!(mips(Role::Data, stripes)[2][(0, 0)].0, [128; 4]);
    }

    #[test]
    fn normals_stay_of_unit_length() {
        let ridges = mips(Role::Normals, |x, _| [if x % 2 == 0 { 38 } else { 218 }, 128, 218, 255]);
        assert_eq!(ridges[1][(0, 0)].0, [128, 128, 255, 255]);
    }

    #[test]
    fn small_leaves_keep_their_cover_and_their_color() {
        let is_leaf = |x: u32, y: u32| (x * 7919 + y * y * 104_729 + x * y * 31) % 101 < 25;
        let leaves =
            mips(Role::CutOut(128), |x, y| if is_leaf(x, y) { [40, 180, 60, 255] } else { [0; 4] });
        for level in &leaves[2..4] {
            let shown = level.pixels().filter(|it| it[3] >= 128).count() as f32;
            assert!((shown / level.pixels().len() as f32 - 0.25).abs() < 0.1, "{shown}");
        }
        assert!(leaves.iter().flat_map(|level| level.pixels()).all(|it| it[1] >= 178));
    }
}
