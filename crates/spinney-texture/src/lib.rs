//! Turns the pictures that a scene's materials show into the textures that glTF wants.
//!
//! Start at [`embed`]. With [`prepare`], the caller makes each [`Recipe`] and so can share or
//! cache the results.
//!
//! ```
//! use spinney_scene::{Budget, Image, Limits, Material, Scene, TextureMap};
//!
//! let mut scene = Scene::default();
//! let mut image = Image::default();
//! image.data = Some(b"no picture"[..].into());
//! let mut material = Material::new("paint");
//! material.base_color_map = Some(TextureMap::new(scene.add_image(image)));
//! scene.add_material(material);
//!
//! let warnings = spinney_texture::embed(&mut scene, &Budget::new(&Limits::default(), 0));
//! assert!(warnings[0].message.contains("was left out"));
//! ```
//!
//! # Invariants
//!
//! - Opens no file, and tells a format from the bytes, never from a name.
//! - A picture is decoded at most once as data and once as color, and only after its size is claimed from the budget.
//! - A recipe's result depends on its [fingerprint](Recipe::fingerprint) alone.
//! - A picture that is damaged or too large is one warning, and costs no other its place.

mod blocks;
mod bump;
mod channels;
mod coverage;
mod dds;
mod encoding;
mod error;
mod format;
mod glossiness;
mod ktx2_file;
mod ktx2_writer;
mod library;
mod materials;
mod picture;
mod psd;
mod recipe;
mod resample;
mod sheets;
mod srgb;
mod swatches;
#[cfg(test)]
mod tests;
mod tiff_file;

pub use channels::{Channels, decode_channels};
pub use encoding::{Encoding, TextureFormat};
pub use error::Error;
pub use format::{SIGNATURE_BYTES, has_signature};
pub use library::{Embedder, Made, Maker};
pub use materials::{MISSING_TEXTURES, embed, prepare};
pub use picture::{decode, decode_levels};
pub use recipe::Recipe;
pub use srgb::{linear_from_srgb, linear_from_srgb_byte, srgb_byte_from_linear};
pub use swatches::Swatches;
