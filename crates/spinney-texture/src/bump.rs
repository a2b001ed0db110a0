//! Tells a normal map from a map of heights.

use glam::Vec3;
use image::{Rgba, RgbaImage};

/// Enough to judge by.
const MOST_SAMPLES: usize = 1 << 14;

/// Whether most pixels are directions of about unit length that point out of the surface.
pub(crate) fn holds_normals(pixels: &RgbaImage) -> bool {
    // An odd step, so that it does not keep to one column.
    let step = (pixels.pixels().len() / MOST_SAMPLES) | 1;
    let (mut normals, mut others) = (0, 0);
    for &Rgba([red, green, blue, _]) in pixels.pixels().step_by(step) {
        let direction = Vec3::new(red.into(), green.into(), blue.into()) / 127.5 - 1.0;
        // A light gray is of unit length too.
        let is_gray = direction.max_element() - direction.min_element() < 0.15;
        if !is_gray && direction.z > 0.0 && (0.7..1.45).contains(&direction.length()) {
            normals += 1;
        // Bakers leave black where no face is.
        } else if [red, green, blue] != [0; 3] {
            others += 1;
        }
    }
    normals > 3 * others
}
