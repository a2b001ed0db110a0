//! The naming conventions of O3DE, Unity and Unreal.

use crate::Shape;

const COLLIDER_PREFIXES: [(&str, Shape); 4] = [
    ("UCX_", Shape::Convex),
    ("UBX_", Shape::Box),
    ("USP_", Shape::Sphere),
    ("UCP_", Shape::Capsule),
];

/// A node's name, split from the number that a tool gave it for being a duplicate.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Name<'a> {
    pub(crate) base: &'a str,
    pub(crate) duplicate: &'a str,
}

impl<'a> Name<'a> {
    /// Blender appends `.001`, and FBX 6 appends `_ncl1_1`.
    pub(crate) fn new(name: &'a str) -> Self {
        let (rest, digits) = split_digits(name);
        let base = (rest.strip_suffix('.').filter(|_| digits.len() >= 3))
            .or_else(|| rest.strip_suffix("_ncl1_").filter(|_| !digits.is_empty()))
            .unwrap_or(name);
        Self { base, duplicate: &name[base.len()..] }
    }

    /// The part's name and the level, from `wall_lod1` or `wall_LOD_1`.
    pub(crate) fn level(self) -> Option<(&'a str, u8)> {
        let (rest, digits) = split_digits(self.base);
        let stem = strip_ending(rest, "_lod").or_else(|| strip_ending(rest, "_lod_"))?;
        Some((stem, digits.parse().ok()?))
    }

    /// What the levels of one part have in common.
    pub(crate) fn stem(self) -> &'a str {
        self.level().map_or(self.base, |(stem, _)| stem)
    }

    pub(crate) fn collider(self) -> Option<Shape> {
        let prefixed = COLLIDER_PREFIXES.iter().find(|(prefix, _)| self.after(prefix).is_some());
        prefixed.map(|&(_, shape)| shape).or(strip_ending(self.base, "_phys").map(|_| Shape::Mesh))
    }

    pub(crate) fn socket(self) -> Option<&'a str> {
        self.after("SOCKET_").filter(|name| !name.is_empty())
    }

    /// What follows a prefix, which may itself follow a Maya namespace.
    fn after(self, prefix: &str) -> Option<&'a str> {
        let local = self.base.rsplit(':').next()?;
        let (head, rest) = local.split_at_checked(prefix.len())?;
        head.eq_ignore_ascii_case(prefix).then_some(rest)
    }
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.trim_end_matches(|it: char| it.is_ascii_digit()).len())
}

fn strip_ending<'a>(text: &'a str, ending: &str) -> Option<&'a str> {
    let at = text.len().checked_sub(ending.len())?;
    text.get(at..)?.eq_ignore_ascii_case(ending).then(|| &text[..at])
}
