//! The transfer function of sRGB (IEC 61966-2-1), on values from 0 to 1.

use std::sync::LazyLock;

/// The amount of light that an sRGB value stands for.
pub fn linear_from_srgb(value: f32) -> f32 {
    if value <= 0.040_45 { value / 12.92 } else { libm::powf((value + 0.055) / 1.055, 2.4) }
}

/// The sRGB value that stands for an amount of light.
pub(crate) fn srgb_from_linear(value: f32) -> f32 {
    if value <= 0.003_130_8 { 12.92 * value } else { 1.055 * libm::powf(value, 1.0 / 2.4) - 0.055 }
}

/// Fine enough that the darkest bytes are several steps apart.
const STEPS: usize = 1 << 14;

/// [`linear_from_srgb`] of a byte, from a table.
#[inline]
pub fn linear_from_srgb_byte(value: u8) -> f32 {
    linear_table()[usize::from(value)]
}

/// The sRGB byte that stands for an amount of light, from a table.
#[inline]
pub fn srgb_byte_from_linear(value: f32) -> u8 {
    srgb_table().byte(value)
}

pub(crate) struct SrgbTable(Vec<u8>);

impl SrgbTable {
    pub(crate) fn byte(&self, linear: f32) -> u8 {
        self.0[((linear * STEPS as f32 + 0.5) as usize).min(STEPS)]
    }
}

pub(crate) fn srgb_table() -> &'static SrgbTable {
    static TABLE: LazyLock<SrgbTable> = LazyLock::new(|| {
        let values = (0..=STEPS).map(|at| srgb_from_linear(at as f32 / STEPS as f32));
        SrgbTable(values.map(|it| (255.0 * it).round() as u8).collect())
    });
    &TABLE
}

pub(crate) fn linear_table() -> &'static [f32; 256] {
    static TABLE: LazyLock<[f32; 256]> =
        LazyLock::new(|| std::array::from_fn(|at| linear_from_srgb(at as f32 / 255.0)));
    &TABLE
}
