//! Encodes pixels as UASTC blocks, with Binomial's Basis Universal.
//!
//! ```
//! let gray = [128; 8 * 4 * 4];
//! let blocks = spinney_basis::uastc_blocks(&gray, 8).unwrap();
//! assert_eq!(blocks.len(), 2 * 16);
//! ```
//!
//! # Invariants
//!
//! - The encoder gets only whole blocks, of a size that it takes.
//! - It works on the caller's thread, and prints nothing.

use basis_universal::{BasisTextureFormat, ColorSpace, Compressor, CompressorParams};

/// The encoder's own limit.
const MOST_SIDE: u32 = 16_384;
/// Of 0 to 4. The default, 2, takes several times as long.
const EFFORT: u32 = 1;

/// The 16 bytes of each block of 4 by 4 pixels, row by row. `rgba` has rows of `width` pixels.
///
/// It is `None` unless both sides are multiples of 4, from 4 to 16,384.
pub fn uastc_blocks(rgba: &[u8], width: u32) -> Option<Vec<u8>> {
    let row_bytes = 4 * width as usize;
    let height = u32::try_from(rgba.len().checked_div(row_bytes)?).ok()?;
    let is_taken = |side: u32| side.is_multiple_of(4) && (4..=MOST_SIDE).contains(&side);
    if !(is_taken(width) && is_taken(height) && rgba.len().is_multiple_of(row_bytes)) {
        return None;
    }
    let mut compressor = Compressor::new(1);
    let mut params = CompressorParams::new();
    params.set_basis_format(BasisTextureFormat::UASTC4x4);
    params.set_uastc_quality_level(EFFORT);
    // UASTC weighs all channels alike, whatever they hold.
    params.set_color_space(ColorSpace::Linear);
    params.set_generate_mipmaps(false);
    params.set_print_status_to_stdout(false);
    params.source_image_mut(0).init(rgba, width, height, 4);
    // SAFETY: The binding asks for sound parameters. The one image has `width` by `height` pixels
    // within the encoder's limits, and `params` outlives both calls.
    #[expect(unsafe_code)]
    let is_done = unsafe { compressor.init(&params) && compressor.process().is_ok() };
    // A file of one image ends with its blocks, which take a byte for each pixel.
    let file = is_done.then(|| compressor.basis_file())?;
    Some(file.get(file.len().checked_sub(rgba.len() / 4)?..)?.to_vec())
}
