use smallvec::SmallVec;

use crate::math::hash::Hash;

/// A label on the ground, such as `grass` or `water`, kept as a 64-bit hash of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tag(u64);

impl Tag {
    /// The tag with this name. Letter case matters.
    pub const fn new(name: &str) -> Self {
        Self(Hash::of_name(name).0)
    }
}

/// The tags of one point, each once, with its weight.
pub(crate) type Weights = SmallVec<[(Tag, f64); 4]>;

pub(crate) fn weight_of(weights: &[(Tag, f64)], tag: Tag) -> Option<f64> {
    weights.iter().find(|entry| entry.0 == tag).map(|entry| entry.1)
}

pub(crate) fn has_any(weights: &[(Tag, f64)], tags: &[Tag]) -> bool {
    weights.iter().any(|(tag, _)| tags.contains(tag))
}

/// A tag that arrives twice keeps the larger weight.
pub(crate) fn add_all(weights: &mut Weights, tags: &[Tag], weight: f64) {
    for &tag in tags {
        match weights.iter_mut().find(|entry| entry.0 == tag) {
            Some(entry) => entry.1 = entry.1.max(weight),
            None => weights.push((tag, weight)),
        }
    }
}

/// The tags of a whole sector in one allocation. Consecutive points that agree share an entry.
#[derive(Debug, Default)]
pub(crate) struct TagStore(Vec<(Tag, f64)>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct StoredTags {
    start: u32,
    len: u32,
}

impl TagStore {
    #[inline]
    pub(crate) fn store(&mut self, weights: &[(Tag, f64)]) -> StoredTags {
        if !self.0.ends_with(weights) {
            self.0.extend_from_slice(weights);
        }
        StoredTags { start: (self.0.len() - weights.len()) as u32, len: weights.len() as u32 }
    }

    pub(crate) fn get(&self, stored: StoredTags) -> &[(Tag, f64)] {
        &self.0[stored.start as usize..][..stored.len as usize]
    }
}
