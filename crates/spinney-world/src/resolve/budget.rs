//! What a world has used of each of its `[limits]`.

use spinney_vegetation::Tag;

use crate::error::{ErrorKind, Result};
use crate::file::Limits;
use crate::node::Node;

/// The allowance of pixels is granted again for each of these in the pictures' files.
const BYTES_PER_GRANT: f64 = 262_144.0;

/// A copy of a rule copies its names and tags too.
const TEXT_BYTES_PER_RULE: usize = 256;

#[derive(Clone, Copy)]
pub(super) enum Limit {
    Rules,
    Triangles,
    Pixels,
    Items,
    Points,
    Steps,
}

/// The name and the meaning of each [`Limit`], in its order.
const LIMITS: [(&str, &str); 6] = [
    ("rules", "descriptors, filters and modifiers handed on by lists and blenders"),
    ("triangles", "triangles in the models that it reads"),
    ("pixels", "pixels in its pictures, and as many again for each 256 KiB of them"),
    ("items", "points of paths and rows, listed plants and removed keys"),
    ("points", "points of ground in a view"),
    ("steps", "steps of work for a grid point, at worst"),
];

pub(super) struct Budget {
    values: [u64; LIMITS.len()],
    /// What is left of each. Estimates are fractions, and may be far beyond any integer.
    left: [f64; LIMITS.len()],
}

impl Budget {
    pub(super) fn new(limits: &Limits) -> Self {
        let values = [
            limits.rules,
            limits.triangles,
            limits.pixels,
            limits.items,
            limits.points,
            limits.steps,
        ];
        Self { values, left: values.map(|value| value as f64) }
    }

    pub(super) fn add_file(&mut self, bytes: usize) {
        let index = Limit::Pixels as usize;
        self.left[index] += self.values[index] as f64 * bytes as f64 / BYTES_PER_GRANT;
    }

    pub(super) fn left(&self, limit: Limit) -> f64 {
        self.left[limit as usize]
    }

    /// For the limits that each grid has to itself.
    pub(super) fn renew(&mut self, limit: Limit) {
        self.left[limit as usize] = self.values[limit as usize] as f64;
    }

    /// Uses some of a limit, and blames `at` if there is not that much left.
    pub(super) fn claim(&mut self, limit: Limit, amount: f64, at: Node<'_>) -> Result<()> {
        let index = limit as usize;
        self.left[index] -= amount;
        if self.left[index] >= 0.0 {
            return Ok(());
        }
        let (name, meaning) = LIMITS[index];
        Err(at.fault(ErrorKind::Limit { name, value: self.values[index], meaning }))
    }
}

/// How many rules one counts as, if it holds this many bytes of names and tags.
pub(super) fn rule_weight(text_bytes: usize) -> f64 {
    (1 + text_bytes / TEXT_BYTES_PER_RULE) as f64
}

/// About what the strings within take. Reading the file has limited this recursion.
pub(super) fn text_bytes(node: Node<'_>) -> usize {
    let own = node.as_str().map_or(0, |text| text.len().max(size_of::<Tag>()));
    own + node.items().chain(node.entries()).map(text_bytes).sum::<usize>()
}
