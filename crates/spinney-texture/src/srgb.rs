//! The transfer function of sRGB (IEC 61966-2-1), on values from 0 to 1.

/// The amount of light that an sRGB value stands for.
pub fn linear_from_srgb(value: f32) -> f32 {
    if value <= 0.040_45 { value / 12.92 } else { libm::powf((value + 0.055) / 1.055, 2.4) }
}

/// The sRGB value that stands for an amount of light.
pub fn srgb_from_linear(value: f32) -> f32 {
    if value <= 0.003_130_8 { 12.92 * value } else { 1.055 * libm::powf(value, 1.0 / 2.4) - 0.055 }
}
