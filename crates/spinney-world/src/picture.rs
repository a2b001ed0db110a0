//! PNG files as heightmaps and image gradients.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use png::{BitDepth, ColorType, Decoder, Transformations};
use spinney_vegetation::Raster;

use crate::error::{ErrorKind, Result};
use crate::limits::Limit;
use crate::reader::Reader;
use crate::value::{Table, Value};

type Png = png::Reader<BufReader<File>>;
type Cause = Box<dyn std::error::Error>;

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
        let unusable = |cause: Cause| {
            file.fault(ErrorKind::Asset { path: path.clone(), reason: cause.to_string() })
        };
        let png = self.open(&path).map_err(unusable)?;
        // A header may claim any size, so the claim is checked before memory is taken.
        let (width, height) = png.info().size();
        self.budget.claim(Limit::Pixels, f64::from(width) * f64::from(height), file)?;
        let (values, columns) = decode(png, channel).map_err(unusable)?;
        table.check(Raster::new(values, columns, min, max))
    }

    fn open(&mut self, path: &Path) -> Result<Png, Cause> {
        let file = File::open(path)?;
        if self.picture_files.insert(path.canonicalize()?) {
            self.budget.add_picture_file(file.metadata()?.len());
        }
        let mut decoder = Decoder::new(BufReader::new(file));
        decoder.set_transformations(Transformations::EXPAND);
        Ok(decoder.read_info()?)
    }
}

fn decode(mut reader: Png, channel: Channel) -> Result<(Vec<u16>, usize), Cause> {
    let mut bytes = vec![0; reader.output_buffer_size().ok_or("the picture is too large")?];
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
