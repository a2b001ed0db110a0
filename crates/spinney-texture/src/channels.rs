//! Pictures that hold data, such as heights, at their full precision.

use std::io::Cursor;

use exr::prelude::{MetaData, ReadChannels, ReadLayers};
use spinney_scene::{Budget, Limits};

use crate::Error;
use crate::format::{Format, format};
use crate::picture::Picture;
use crate::tiff_file::Tiff;

const EXR_SIGNATURE: &[u8] = b"\x76\x2F\x31\x01";

/// What [`decode_channels`] gives.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Channels {
    /// The pixels in a row.
    pub width: usize,
    /// Gray, or red, green and blue, and then alpha if there is any. Each has its top row first.
    pub values: Vec<Vec<f32>>,
    /// Whether the file has floats or signed integers. Otherwise the values are from 0 to 1.
    pub is_unbounded: bool,
}

/// The values of any picture that a texture may be, or of an OpenEXR file, with no gamma applied.
///
/// # Errors
///
/// If it is no sound picture, or has over `most_pixels`.
pub fn decode_channels(bytes: &[u8], most_pixels: u64) -> Result<Channels, Error> {
    let check = |width: usize, height: usize, samples: usize| {
        if (width as u64).saturating_mul(height as u64).saturating_mul(samples.div_ceil(4) as u64)
            > most_pixels
        {
            return Err(Error::TooManyPixels(width, height));
        }
        Ok(())
    };
    if bytes.starts_with(EXR_SIGNATURE) {
        return exr_channels(bytes, check);
    }
    if format(bytes)? == Format::Tiff {
        let tiff = Tiff::open(bytes)?;
        let (width, height) = tiff.size();
        if tiff.is_deep() {
            check(width as usize, height as usize, tiff.bytes_per_pixel().div_ceil(4))?;
            return Ok(Channels {
                width: width as usize,
                values: tiff.channels()?,
                is_unbounded: tiff.is_float || tiff.is_signed,
            });
        }
    }
    let picture = Picture::open(bytes.into(), &Budget::new(&Limits::default(), bytes.len()))?;
    let (width, height) = (picture.size.0 as usize, picture.size.1 as usize);
    check(width, height, 4)?;
    let pixels = picture.pixels()?;
    let channel =
        |number: usize| pixels.pixels().map(|pixel| f32::from(pixel[number]) / 255.0).collect();
    Ok(Channels {
        width,
        values: (0..3 + usize::from(picture.may_have_alpha)).map(channel).collect(),
        is_unbounded: false,
    })
}

fn exr_channels(
    bytes: &[u8],
    check: impl Fn(usize, usize, usize) -> Result<(), Error>,
) -> Result<Channels, Error> {
    let damaged = |cause: exr::error::Error| Error::Codec(cause.to_string());
    for header in MetaData::read_from_buffered(bytes, false).map_err(damaged)?.headers {
        check(header.layer_size.width(), header.layer_size.height(), header.channels.list.len())?;
    }
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
    let reader = reader.first_valid_layer().all_attributes().non_parallel();
    let layer = reader.from_buffered(Cursor::new(bytes)).map_err(damaged)?.layer_data;

    // A renderer puts its layer's name before a channel's.
    let all = &layer.channel_data.list;
    let named =
        |letter: &str| all.iter().find(|it| it.name.to_string().rsplit('.').next() == Some(letter));
    let mut chosen = match ["R", "G", "B"].map(named) {
        [Some(red), Some(green), Some(blue)] => vec![red, green, blue],
        _ => vec![named("Y").or(named("R")).or(all.first()).ok_or(Error::Damaged)?],
    };
    chosen.extend(named("A").filter(|_| all.len() > 1));
    let values: Vec<Vec<f32>> =
        chosen.iter().map(|it| it.sample_data.values_as_f32().collect()).collect();
    if values.iter().any(|it| it.len() != layer.size.area()) {
        return Err(Error::Unsupported("an OpenEXR file with subsampled channels".into()));
    }
    Ok(Channels { width: layer.size.width(), values, is_unbounded: true })
}
