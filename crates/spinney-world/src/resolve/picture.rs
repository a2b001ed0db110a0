//! PNG files as heightmaps and image gradients.

use std::collections::hash_map::Entry;
use std::io::Cursor;

use png::{BitDepth, ColorType, Decoder, Transformations};
use spinney_vegetation::Raster;

use super::budget::Limit;
use super::{Resolver, unusable};
use crate::HostError;
use crate::error::Result;
use crate::file::{Channel, Picture};
use crate::node::Node;

#[derive(Clone, Copy)]
pub(super) enum Reading {
    Mask(Channel),
    /// The only channel of a 16-bit gray picture.
    Heights,
}

impl Resolver<'_> {
    pub(super) fn raster(
        &mut self,
        picture: &Picture,
        reading: Reading,
        table: Node<'_>,
    ) -> Result<Raster> {
        let at = table.get("file");
        let path = self.path(&picture.file.0, at)?;
        self.pictures.push(path.clone());
        let refuse = |cause: HostError| unusable(&path, cause, at);
        let bytes = match self.picture_files.entry(self.host.canonical(&path)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let bytes = self.host.bytes(&path).map_err(refuse)?;
                self.budget.add_picture_file(bytes.len());
                new.insert(bytes)
            }
        };
        let mut decoder = Decoder::new(Cursor::new(&bytes[..]));
        decoder.set_transformations(Transformations::EXPAND);
        let png = decoder.read_info().map_err(|cause| refuse(cause.into()))?;
        // A header may claim any size, so the claim is checked before memory is taken.
        let (width, height) = png.info().size();
        self.budget.claim(Limit::Pixels, f64::from(width) * f64::from(height), at)?;
        let (values, columns) = decode(png, reading).map_err(refuse)?;
        table.check(Raster::new(values, columns, picture.min.into(), picture.max.into()))
    }
}

/// The values, and how many make a row.
fn decode(
    mut reader: png::Reader<Cursor<&[u8]>>,
    reading: Reading,
) -> Result<(Vec<u16>, usize), HostError> {
    let mut bytes = vec![0; reader.output_buffer_size().ok_or("the picture is too large")?];
    let frame = reader.next_frame(&mut bytes)?;

    let (samples, is_wide) = (frame.color_type.samples(), frame.bit_depth == BitDepth::Sixteen);
    let index = match reading {
        Reading::Heights if is_wide && frame.color_type == ColorType::Grayscale => Some(0),
        Reading::Heights => return Err("a heightmap must be a 16-bit gray PNG".into()),
        Reading::Mask(Channel::A) => samples.is_multiple_of(2).then(|| samples - 1),
        Reading::Mask(color) => Some(if samples < 3 { 0 } else { color as usize }),
    };
    let value = |pixel: &[u8]| match index {
        None => u16::MAX,
        Some(index) if is_wide => u16::from_be_bytes([pixel[2 * index], pixel[2 * index + 1]]),
        Some(index) => u16::from(pixel[index]) * 257,
    };
    let pixels = bytes[..frame.buffer_size()].chunks_exact(samples << usize::from(is_wide));
    Ok((pixels.map(value).collect(), frame.width as usize))
}
