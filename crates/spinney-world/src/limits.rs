//! The `[limits]` table, and what a world has used of each limit.

use crate::error::{ErrorKind, Result};
use crate::value::{Table, Value};

/// The allowance of pixels is granted again for each of these in the pictures' files.
const BYTES_PER_GRANT: f64 = 262_144.0;

/// A copy of a rule copies its names and tags too.
const TEXT_BYTES_PER_RULE: usize = 256;

#[derive(Clone, Copy)]
pub(crate) enum Limit {
    Rules,
    Triangles,
    Pixels,
    Points,
    Steps,
}

/// The name, the default and the meaning of each [`Limit`], in its order.
pub(crate) const LIMITS: [(&str, u64, &str); 5] = [
    ("rules", 250_000, "descriptors, filters and modifiers handed on by lists and blenders"),
    ("triangles", 20_000_000, "triangles in the models that it reads"),
    ("pixels", 1 << 26, "pixels in its pictures, and as many again for each 256 KiB of them"),
    ("points", 1 << 23, "points of ground in a view"),
    ("steps", 200_000, "steps of work for a grid point, at worst"),
];

pub(crate) struct Budget {
    values: [u64; LIMITS.len()],
    /// What is left of each. Estimates are fractions, and may be far beyond any integer.
    left: [f64; LIMITS.len()],
}

impl Budget {
    pub(crate) fn read(root: Table<'_>) -> Result<Self> {
        let mut values = LIMITS.map(|(_, default, _)| default);
        if let Some(table) = root.optional::<Table<'_>>("limits")? {
            table.allow(&[&LIMITS.map(|(name, ..)| name)])?;
            for (value, (name, ..)) in values.iter_mut().zip(LIMITS) {
                *value = table.or(name, *value)?;
            }
        }
        Ok(Self { values, left: values.map(|value| value as f64) })
    }

    pub(crate) fn add_picture_file(&mut self, bytes: u64) {
        let index = Limit::Pixels as usize;
        self.left[index] += self.values[index] as f64 * bytes as f64 / BYTES_PER_GRANT;
    }

    /// Uses some of a limit, and blames `at` if there is not that much left.
    pub(crate) fn claim(&mut self, limit: Limit, amount: f64, at: Value<'_>) -> Result<()> {
        let index = limit as usize;
        self.left[index] -= amount;
        if self.left[index] >= 0.0 {
            return Ok(());
        }
        let (name, _, meaning) = LIMITS[index];
        Err(at.fault(ErrorKind::Limit { name, value: self.values[index], meaning }))
    }
}

/// How many rules one counts as, if it holds this many bytes of names and tags.
pub(crate) fn rule_weight(text_bytes: usize) -> f64 {
    (1 + text_bytes / TEXT_BYTES_PER_RULE) as f64
}
