//! The flattened picture at the end of a Photoshop document, PSD or PSB.

use image::{Rgba, RgbaImage};

use crate::Error;

/// The image resource that says whether the flattened picture was saved.
const VERSION_INFO: usize = 1057;

pub(crate) struct Psd<'a> {
    pub(crate) size: (u32, u32),
    /// Whether a channel follows the colors: transparency, or else the artist's first alpha channel.
    pub(crate) has_alpha: bool,
    /// Whether that channel is transparency, through which the colors were blended with white.
    is_matted: bool,
    color_channels: usize,
    channels: usize,
    sample_bytes: usize,
    /// The size of each entry in the table of row lengths, if rows are run-length encoded.
    row_length_bytes: Option<usize>,
    data: Stream<'a>,
}

impl<'a> Psd<'a> {
    pub(crate) fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        let unsupported = |what: &str| Error::Unsupported(format!("a PSD {what}"));
        let mut stream = Stream(bytes);
        stream.take(4)?;
        let is_psb = stream.number(2)? == 2;
        let long = if is_psb { 8 } else { 4 };
        stream.take(6)?;
        let channels = stream.number(2)?;
        let (height, width) = (stream.number(4)? as u32, stream.number(4)? as u32);
        let bits = stream.number(2)?;
        let color_channels = match stream.number(2)? {
            1 => 1,
            3 => 3,
            0 => return Err(unsupported("in bitmap mode")),
            2 => return Err(unsupported("of indexed colors")),
            4 => return Err(unsupported("in CMYK")),
            9 => return Err(unsupported("in Lab colors")),
            _ => return Err(unsupported("that is neither gray nor RGB")),
        };
        if !matches!(bits, 8 | 16) {
            return Err(unsupported(&format!("of {bits} bits a channel")));
        }
        if channels < color_channels {
            return Err(Error::Damaged);
        }
        let _palette = stream.section(4)?;
        if lacks_flattened_picture(stream.section(4)?) == Ok(true) {
            return Err(unsupported("that was saved without \"Maximize Compatibility\""));
        }
        let layers = stream.section(long)?;
        let row_length_bytes = match stream.number(2)? {
            0 => None,
            1 => Some(long / 2),
            _ => return Err(unsupported("whose flattened picture is zipped")),
        };
        let has_alpha = channels > color_channels;
        Ok(Self {
            size: (width, height),
            has_alpha,
            is_matted: has_alpha && has_transparency(layers, long) == Ok(true),
            color_channels,
            channels,
            sample_bytes: bits / 8,
            row_length_bytes,
            data: stream,
        })
    }

    pub(crate) fn decode(&self) -> Result<RgbaImage, Error> {
        let (width, height) = self.size;
        let row_bytes = width as usize * self.sample_bytes;
        let mut data = self.data;
        let table_bytes = self.row_length_bytes.unwrap_or(0) * self.channels * height as usize;
        let mut row_lengths = Stream(data.take(table_bytes)?);
        let mut image = RgbaImage::from_pixel(width, height, Rgba([u8::MAX; 4]));
        let mut unpacked = Vec::new();
        for channel in 0..self.color_channels + usize::from(self.has_alpha) {
            let targets = match self.color_channels {
                colors if channel == colors => 3..4,
                1 => 0..3,
                _ => channel..channel + 1,
            };
            for pixels in image.rows_mut() {
                let row = match self.row_length_bytes {
                    None => data.take(row_bytes)?,
                    Some(size) => {
                        let packed = Stream(data.take(row_lengths.number(size)?)?);
                        unpack_bits(packed, row_bytes, &mut unpacked)?;
                        &unpacked
                    }
                };
                // Of a 16-bit sample, the high byte comes first.
                for (pixel, &sample) in pixels.zip(row.iter().step_by(self.sample_bytes)) {
                    pixel.0[targets.clone()].fill(sample);
                }
            }
        }
        if self.is_matted {
            image.pixels_mut().for_each(remove_white_matte);
        }
        Ok(image)
    }
}

fn remove_white_matte(pixel: &mut Rgba<u8>) {
    let alpha = u32::from(pixel[3]);
    for color in &mut pixel.0[..3] {
        let darkness = (u32::from(!*color) * 255 + alpha / 2).checked_div(alpha).unwrap_or(0);
        *color = !(darkness.min(255) as u8);
    }
}

/// Fills `row` with at least `length` bytes of PackBits data.
fn unpack_bits(mut packed: Stream<'_>, length: usize, row: &mut Vec<u8>) -> Result<(), Damaged> {
    row.clear();
    while row.len() < length {
        match packed.number(1)? {
            128 => {}
            count @ ..128 => row.extend(packed.take(count + 1)?),
            count => row.resize(row.len() + 257 - count, packed.take(1)?[0]),
        }
    }
    Ok(())
}

/// Photoshop then writes a blank picture in its place.
fn lacks_flattened_picture(mut resources: Stream<'_>) -> Result<bool, Damaged> {
    while !resources.0.is_empty() {
        resources.take(4)?;
        let id = resources.number(2)?;
        // The name with its length, and the data, are each padded to an even size.
        let name_length = resources.number(1)?;
        resources.take(name_length | 1)?;
        let data = resources.section(4)?.0;
        if id == VERSION_INFO {
            return Ok(data.get(4) == Some(&0));
        }
        resources.take(data.len() % 2)?;
    }
    Ok(false)
}

/// A negative count of layers marks the first extra channel as transparency.
fn has_transparency(mut section: Stream<'_>, long: usize) -> Result<bool, Damaged> {
    let mut layers = section.section(long)?;
    if layers.0.is_empty() {
        // A 16-bit document keeps its layers in a tagged block.
        let Some(tag) = section.0.windows(8).position(|it| it == b"8BIMLr16") else {
            return Ok(false);
        };
        section.take(tag + 8)?;
        layers = section.section(long)?;
    }
    Ok((layers.number(2)? as i16) < 0)
}

/// The bytes that are yet to be read.
#[derive(Clone, Copy)]
struct Stream<'a>(&'a [u8]);

#[derive(PartialEq)]
struct Damaged;

impl From<Damaged> for Error {
    fn from(_: Damaged) -> Self {
        Self::Damaged
    }
}

impl<'a> Stream<'a> {
    fn take(&mut self, length: usize) -> Result<&'a [u8], Damaged> {
        self.0.split_off(..length).ok_or(Damaged)
    }

    /// A big-endian number of this many bytes.
    fn number(&mut self, size: usize) -> Result<usize, Damaged> {
        Ok(self.take(size)?.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    /// Data that follows its length, which takes `size` bytes.
    fn section(&mut self, size: usize) -> Result<Self, Damaged> {
        let length = self.number(size)?;
        self.take(length).map(Self)
    }
}
