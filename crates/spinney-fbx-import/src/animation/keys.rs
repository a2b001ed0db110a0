//! The keys of an `AnimationCurve`, from version 7000 on.

use std::iter::repeat_n;

use spinney_fbx::{Encoding, Record};

use super::curve::USUAL_WEIGHT;
use super::tangents::{StoredKey, flag};
use crate::Error;
use crate::geometry::array;

pub(super) fn read(curve: Record<'_>) -> Result<Vec<StoredKey>, Error> {
    let ticks: Vec<i64> = array(curve, "KeyTime")?;
    let values: Vec<f32> = array(curve, "KeyValueFloat")?;
    if ticks.len() != values.len() {
        let cause = format!("the curve has {} times for {} values", ticks.len(), values.len());
        return Err(Error::at(curve, cause));
    }
    let flags: Vec<i32> = array(curve, "KeyAttrFlags")?;
    let counts: Vec<i32> = array(curve, "KeyAttrRefCount")?;
    let data = attribute_data(curve)?;

    // Attributes are run-length coded. Keys that they do not reach are linear.
    let runs = flags.iter().zip(data.as_chunks::<4>().0).zip(counts);
    let mut attributes = runs
        .flat_map(|((&flags, &data), count)| repeat_n((flags as u32, data), count.max(0) as usize));
    let key = |(tick, value): (i64, f32)| {
        let (flags, [a, b, c, _velocities]) = attributes.next().unwrap_or((flag::LINEAR, [0.0; 4]));
        let weight = |flag: u32, shift: u32| {
            if flags & flag == 0 {
                USUAL_WEIGHT
            } else {
                f32::from((c.to_bits() >> shift) as u16) / 9999.0
            }
        };
        let weights = [weight(flag::WEIGHTED_RIGHT, 0), weight(flag::WEIGHTED_NEXT_LEFT, 16)];
        StoredKey { tick, value, flags, data: [a, b, c], weights }
    };
    Ok(ticks.into_iter().zip(values).map(key).collect())
}

/// Weights are packed into a float's bits, so from 7200 on text files print the bits as integers.
fn attribute_data(curve: Record<'_>) -> Result<Vec<f32>, Error> {
    const NAME: &str = "KeyAttrDataFloat";
    let document = curve.document();
    // Exporters that are not built on the SDK print decimals whatever the version.
    let has_decimals = curve.child(NAME).is_some_and(|data| data.raw_values().contains(&b'.'));
    if document.encoding() != Encoding::Ascii || document.version() < 7200 || has_decimals {
        return array(curve, NAME);
    }
    Ok(array::<i32>(curve, NAME)?.into_iter().map(|bits| f32::from_bits(bits as u32)).collect())
}
