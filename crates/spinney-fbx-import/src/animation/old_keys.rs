//! The keys of a `Channel`, before version 7000: one list of numbers and letters.

use spinney_fbx::{Record, Values};

use super::curve::USUAL_WEIGHT;
use super::tangents::{StoredKey, flag};
use crate::Error;

pub(super) fn read(channel: Record<'_>) -> Result<Vec<StoredKey>, Error> {
    let Some(list) = channel.child("Key") else { return Ok(Vec::new()) };
    let usual_version = match channel.document().version() {
        ..5000 => 4003,
        5000..6000 => 4004,
        _ => 4005,
    };
    let version = channel.child("KeyVer").and_then(Record::integer).unwrap_or(usual_version);
    let mut reader = Reader { values: list.values(), version };
    let mut keys = Vec::new();
    while let Some(first) = reader.values.next() {
        let key = first.as_i64().and_then(|tick| reader.key(tick));
        keys.push(key.ok_or_else(|| {
            Error::at(list, format!("key {} is cut short or of an unknown kind", keys.len() + 1))
        })?);
    }
    Ok(keys)
}

struct Reader<'a> {
    values: Values<'a>,
    version: i64,
}

impl Reader<'_> {
    fn key(&mut self, tick: i64) -> Option<StoredKey> {
        let value = self.number()?;
        let mut key =
            StoredKey { tick, value, flags: 0, data: [0.0; 3], weights: [USUAL_WEIGHT; 2] };
        match self.letter()? {
            b'L' => key.flags = flag::LINEAR,
            b'C' if self.version >= 4004 && self.letter()? == b'n' => {
                key.flags = flag::CONSTANT | flag::NEXT_VALUE
            }
            b'C' => key.flags = flag::CONSTANT,
            b'U' => {
                for _ in 0..self.slopes(&mut key)? {
                    self.weights(&mut key)?;
                }
            }
            _ => return None,
        }
        Some(key)
    }

    /// Returns how many weight codes follow.
    fn slopes(&mut self, key: &mut StoredKey) -> Option<usize> {
        const AUTOMATIC: u32 = flag::TIME_INDEPENDENT | flag::PROGRESSIVE_CLAMP;
        let (flags, numbers, weight_codes) = match self.letter()? {
            b's' | b'b' => (flag::USER, 2, usize::from(self.version != 4003)),
            b'a' => (AUTOMATIC, 0, usize::from(self.version > 4004)),
            b'd' => (AUTOMATIC, 1, 1),
            b'p' | b'q' => (AUTOMATIC, 2, if self.version >= 4005 { 2 } else { 1 }),
            b't' => (flag::TCB, 3, 0),
            _ => return None,
        };
        key.flags = flag::CUBIC | flags;
        for place in 0..numbers {
            key.data[place] = self.number()?;
        }
        Some(weight_codes)
    }

    fn weights(&mut self, key: &mut StoredKey) -> Option<()> {
        match self.letter()? {
            b'n' | b'c' => {}
            b'a' => key.weights = [self.number()?, self.number()?],
            b'r' => key.weights[0] = self.number()?,
            b'l' => key.weights[1] = self.number()?,
            _ => return None,
        }
        Some(())
    }

    fn number(&mut self) -> Option<f32> {
        Some(self.values.next()?.as_f64()? as f32)
    }

    fn letter(&mut self) -> Option<u8> {
        self.values.next()?.as_i64()?.try_into().ok()
    }
}
