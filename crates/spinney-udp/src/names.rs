//! The naming conventions of O3DE, Unity, Unreal and Godot.

use crate::{Conventions, Shape};

const COLLIDER_PREFIXES: [(&str, Shape); 4] = [
    ("UCX_", Shape::Convex),
    ("UBX_", Shape::Box),
    ("USP_", Shape::Sphere),
    ("UCP_", Shape::Capsule),
];

const GODOT_SUFFIXES: [(&str, Godot); 5] = [
    ("col", Godot::DrawnCollider(Shape::Mesh)),
    ("convcol", Godot::DrawnCollider(Shape::Convex)),
    ("colonly", Godot::Collider(Shape::Mesh)),
    ("convcolonly", Godot::Collider(Shape::Convex)),
    ("noimp", Godot::Omit),
];

/// What one of Godot's suffixes asks for.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Godot {
    DrawnCollider(Shape),
    Collider(Shape),
    Omit,
}

/// A node's name, split from Godot's suffix and the number that a tool gave it as a duplicate.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Name<'a> {
    pub(crate) base: &'a str,
    pub(crate) duplicate: &'a str,
    pub(crate) godot: Option<Godot>,
    conventions: Conventions,
}

impl<'a> Name<'a> {
    /// Blender appends `.001`, whose dot Maya then escapes, and FBX 6 appends `_ncl1_1`.
    pub(crate) fn new(name: &'a str, conventions: Conventions) -> Self {
        let name = name.trim();
        let (rest, digits) = split_digits(name);
        let base = (rest.strip_suffix('.').filter(|_| digits.len() >= 3))
            .or_else(|| {
                rest.strip_suffix("FBXASC")
                    .filter(|_| digits.len() >= 6 && digits.starts_with("046"))
            })
            .or_else(|| rest.strip_suffix("_ncl1_").filter(|_| !digits.is_empty()))
            .unwrap_or(name);
        let duplicate = &name[base.len()..];
        let (stem, godot) = split_godot(base).filter(|_| conventions.godot).unzip();
        Self { base: stem.unwrap_or(base), duplicate, godot, conventions }
    }

    /// The part's name and the level, from `wall_lod1` or `wall_LOD_1`. Just `LOD1` has an empty name.
    pub(crate) fn level(self) -> Option<(&'a str, u8)> {
        let Conventions { o3de, unity, .. } = self.conventions;
        let (rest, digits) = split_digits(self.base);
        let is_bare = rest.rsplit(':').next()?.eq_ignore_ascii_case("lod");
        let stem = (strip_ending(rest, "_lod").or(is_bare.then_some("")).filter(|_| o3de || unity))
            .or_else(|| strip_ending(rest, "_lod_").filter(|_| o3de))?;
        Some((stem, digits.parse().ok()?))
    }

    /// The part's name, from `tree_Billboard`. Just `Billboard` has an empty name.
    pub(crate) fn billboard(self) -> Option<&'a str> {
        let is_bare = self.base.eq_ignore_ascii_case("billboard");
        strip_ending(self.base, "_billboard").or(is_bare.then_some(""))
    }

    /// What the levels of one part have in common.
    pub(crate) fn stem(self) -> &'a str {
        self.level().map_or(self.base, |(stem, _)| stem)
    }

    pub(crate) fn collider(self) -> Option<Shape> {
        let prefixed = COLLIDER_PREFIXES.iter().find(|(prefix, _)| self.after(prefix).is_some());
        let suffixed = strip_ending(self.base, "_phys").filter(|_| self.conventions.o3de);
        prefixed.map(|&(_, shape)| shape).or(suffixed.map(|_| Shape::Mesh))
    }

    pub(crate) fn socket(self) -> Option<&'a str> {
        self.after("SOCKET_").filter(|name| !name.is_empty())
    }

    /// What follows one of Unreal's prefixes, which may itself follow a Maya namespace.
    fn after(self, prefix: &str) -> Option<&'a str> {
        let local = self.base.rsplit(':').next()?;
        let (head, rest) = local.split_at_checked(prefix.len())?;
        (self.conventions.unreal && head.eq_ignore_ascii_case(prefix)).then_some(rest)
    }
}

/// Godot overlooks a trailing count, and takes `_` and `$` for tools that allow no `-`.
fn split_godot(name: &str) -> Option<(&str, Godot)> {
    let uncounted = name.trim_end_matches(|it: char| it.is_ascii_digit() || " _".contains(it));
    let (stem, word) = uncounted.rsplit_once(['-', '_', '$'])?;
    let (_, meaning) = GODOT_SUFFIXES.iter().find(|(it, _)| it.eq_ignore_ascii_case(word))?;
    Some((stem, *meaning))
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.trim_end_matches(|it: char| it.is_ascii_digit()).len())
}

fn strip_ending<'a>(text: &'a str, ending: &str) -> Option<&'a str> {
    let at = text.len().checked_sub(ending.len())?;
    text.get(at..)?.eq_ignore_ascii_case(ending).then(|| &text[..at])
}
