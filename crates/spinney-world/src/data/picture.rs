//! Pictures as samples, and the two kinds that need no host: PNG and raw values.

use std::io::Cursor;
use std::path::Path;

use png::{BitDepth, Decoder, Transformations};

use super::has_extension;
use crate::HostError;

/// Channels that differ by more than this share of white are a color.
const GRAY_TOLERANCE: f32 = 0.01;

/// A decoded heightmap or mask.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    /// The pixels in a row. The first row is the top one.
    pub columns: usize,
    /// 1 for gray, 2 with alpha, 3 for RGB and 4 for RGBA.
    pub channels: usize,
    /// Row by row, with each pixel's channels together.
    pub samples: Samples,
}

/// The values of a [`Picture`].
#[derive(Clone, Debug, PartialEq)]
pub enum Samples {
    /// White is 65535.
    Integers(Vec<u16>),
    /// White is 1. In a heightmap they may be meters, and NaN is a hole.
    Floats(Vec<f32>),
}

/// Asks whether this many pixels may be decoded. A header may claim any size.
pub(crate) type Allow<'a> = dyn FnMut(f64) -> bool + 'a;

impl Picture {
    /// `None` for a picture of another kind. `size` is for a raw file.
    pub(crate) fn read(
        bytes: &[u8],
        path: &Path,
        size: Option<[u32; 2]>,
        allow: &mut Allow<'_>,
    ) -> Result<Option<Self>, HostError> {
        if bytes.starts_with(b"version https://git-lfs") {
            Err("it is a Git LFS pointer; run `git lfs pull`".into())
        } else if has_extension(path, &["r16", "raw"]) {
            raw(bytes, size, allow, |all| {
                Samples::Integers(all.iter().copied().map(u16::from_le_bytes).collect())
            })
            .map(Some)
        } else if has_extension(path, &["r32"]) {
            raw(bytes, size, allow, |all| {
                Samples::Floats(all.iter().copied().map(f32::from_le_bytes).collect())
            })
            .map(Some)
        } else if size.is_some() {
            Err("`size` is for .r16, .raw and .r32 files, and a picture has its own".into())
        } else if bytes.starts_with(b"\x89PNG") {
            png(bytes, allow).map(Some)
        } else {
            Ok(None)
        }
    }

    /// 0 if a host's picture is no whole rows of 1 to 4 channels.
    pub(crate) fn rows(&self) -> usize {
        let count = match &self.samples {
            Samples::Integers(all) => all.len(),
            Samples::Floats(all) => all.len(),
        };
        let row = self.columns.saturating_mul(self.channels);
        if (1..=4).contains(&self.channels) && count > 0 && count.is_multiple_of(row) {
            count / row
        } else {
            0
        }
    }

    pub(crate) fn has_alpha(&self) -> bool {
        self.channels.is_multiple_of(2)
    }

    pub(crate) fn is_gray(&self) -> bool {
        let agree = |[red, green, blue]: [f32; 3]| {
            let most = GRAY_TOLERANCE * red.abs().max(1.0);
            // Holes agree too.
            !((red - green).abs() > most || (red - blue).abs() > most)
        };
        match &self.samples {
            _ if self.channels < 3 => true,
            Samples::Integers(all) => all
                .chunks(self.channels)
                .all(|it| agree([0, 1, 2].map(|at| f32::from(it[at]) / 65535.0))),
            Samples::Floats(all) => {
                all.chunks(self.channels).all(|it| agree([it[0], it[1], it[2]]))
            }
        }
    }

    /// Red, green, blue or alpha as a gray picture. Gray serves for each color, and no alpha is white.
    pub(crate) fn channel(self, number: usize) -> Self {
        let first = match number {
            3 if !self.has_alpha() => {
                let samples = Samples::Integers(vec![u16::MAX; self.rows() * self.columns]);
                return Self { channels: 1, samples, ..self };
            }
            3 => self.channels - 1,
            _ if self.channels < 3 => 0,
            _ => number,
        };
        let samples = match self.samples {
            all if self.channels == 1 => all,
            Samples::Integers(all) => {
                Samples::Integers(all[first..].iter().step_by(self.channels).copied().collect())
            }
            Samples::Floats(all) => {
                Samples::Floats(all[first..].iter().step_by(self.channels).copied().collect())
            }
        };
        Self { columns: self.columns, channels: 1, samples }
    }

    /// The extension and the bytes of a gray picture's raw file.
    #[cfg(feature = "rewrite")]
    pub(crate) fn to_raw(&self) -> (&'static str, Vec<u8>) {
        match &self.samples {
            Samples::Integers(all) => ("r16", all.iter().flat_map(|it| it.to_le_bytes()).collect()),
            Samples::Floats(all) => ("r32", all.iter().flat_map(|it| it.to_le_bytes()).collect()),
        }
    }
}

fn raw<const BYTES: usize>(
    bytes: &[u8],
    size: Option<[u32; 2]>,
    allow: &mut Allow<'_>,
    convert: impl Fn(&[[u8; BYTES]]) -> Samples,
) -> Result<Picture, HostError> {
    let (count, bits) = (bytes.len() / BYTES, 8 * BYTES);
    let [columns, rows] = size.map_or([count.isqrt(); 2], |size| size.map(|side| side as usize));
    if count == 0
        || columns.checked_mul(rows).and_then(|it| it.checked_mul(BYTES)) != Some(bytes.len())
    {
        let length = bytes.len();
        return Err(match size {
None => format!("its {length} bytes are no square of {bits}-bit values; give `size = [columns, rows]`"),
Some(_) => format!("its {length} bytes are not the {columns} by {rows} {bits}-bit values that `size` gives"),
}.into());
    }
    if !allow(count as f64) {
        return Err("it is too large".into());
    }
    Ok(Picture { columns, channels: 1, samples: convert(bytes.as_chunks().0) })
}

fn png(bytes: &[u8], allow: &mut Allow<'_>) -> Result<Picture, HostError> {
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::EXPAND);
    let mut reader = decoder.read_info()?;
    let (width, height) = reader.info().size();
    let size = reader.output_buffer_size().filter(|_| allow(f64::from(width) * f64::from(height)));
    let mut bytes = vec![0; size.ok_or("it is too large")?];
    let frame = reader.next_frame(&mut bytes)?;
    let bytes = &bytes[..frame.buffer_size()];
    let samples = match frame.bit_depth {
        BitDepth::Sixteen => bytes.as_chunks().0.iter().copied().map(u16::from_be_bytes).collect(),
        _ => bytes.iter().map(|&byte| u16::from(byte) * 257).collect(),
    };
    Ok(Picture {
        columns: frame.width as usize,
        channels: frame.color_type.samples(),
        samples: Samples::Integers(samples),
    })
}
