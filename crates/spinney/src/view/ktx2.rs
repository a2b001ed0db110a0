//! Decodes KTX2 textures for the page, which so draws them on any GPU and needs no transcoder.

use spinney_scene::{Budget, Limits};

/// For each level, largest first: its width and height as little-endian `u32`, then its RGBA.
pub(super) fn decoded(file: &[u8]) -> anyhow::Result<Vec<u8>> {
    let mut body = Vec::new();
    for level in spinney_texture::decode_levels(file, &Budget::new(&Limits::default(), file.len()))?
    {
        body.extend(level.width().to_le_bytes());
        body.extend(level.height().to_le_bytes());
        body.extend_from_slice(&level);
    }
    Ok(body)
}
