//! PNG files as heightmaps and image gradients.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use png::{BitDepth, ColorType, Decoder, Transformations};
use spinney_vegetation::Raster;

use crate::error::{ErrorKind, Result};
use crate::reader::Reader;
use crate::value::{Table, Value};

/// A header may claim any size, so the claim is checked before memory is taken.
const MOST_PIXELS: u64 = 1 << 29;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Channel {
    /// Red, green or blue; gray serves for each.
    Color(usize),
    Alpha,
    /// The only channel of a 16-bit gray picture.
    Height,
}

impl Reader<'_, '_> {
    /// Reads the table's `file`, `min` and `max`.
    pub(crate) fn raster(&mut self, table: Table<'_>, channel: Channel) -> Result<Raster> {
        let (min, max) = (table.required("min")?, table.required("max")?);
        let file: Value<'_> = table.required("file")?;
        let path = self.path(file)?;
        self.pictures.push(path.clone());
        let (values, columns) = decode(&path, channel)
            .map_err(|error| file.fault(ErrorKind::Asset { path, reason: error.to_string() }))?;
        table.check(Raster::new(values, columns, min, max))
    }
}

fn decode(path: &Path, channel: Channel) -> Result<(Vec<u16>, usize), Box<dyn std::error::Error>> {
    let mut decoder = Decoder::new(BufReader::new(File::open(path)?));
    decoder.set_transformations(Transformations::EXPAND);
    let mut reader = decoder.read_info()?;
    let (width, height) = reader.info().size();
    let fits = u64::from(width) * u64::from(height) <= MOST_PIXELS;
    let size = reader.output_buffer_size().filter(|_| fits);
    let mut bytes =
        vec![0; size.ok_or_else(|| format!("{width} by {height} pixels is too large"))?];
    let frame = reader.next_frame(&mut bytes)?;

    let (samples, is_wide) = (frame.color_type.samples(), frame.bit_depth == BitDepth::Sixteen);
    let index = match channel {
        Channel::Height if is_wide && frame.color_type == ColorType::Grayscale => Some(0),
        Channel::Height => return Err("a heightmap must be a 16-bit gray PNG".into()),
        Channel::Color(index) => Some(if samples < 3 { 0 } else { index }),
        Channel::Alpha => samples.is_multiple_of(2).then(|| samples - 1),
    };
    let value = |pixel: &[u8]| match index {
        None => u16::MAX,
        Some(index) if is_wide => u16::from_be_bytes([pixel[2 * index], pixel[2 * index + 1]]),
        Some(index) => u16::from(pixel[index]) * 257,
    };
    let pixels = bytes[..frame.buffer_size()].chunks_exact(samples << usize::from(is_wide));
    Ok((pixels.map(value).collect(), frame.width as usize))
}
