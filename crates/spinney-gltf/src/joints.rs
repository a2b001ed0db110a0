//! What reading and writing both need to know of a skinned mesh.

use spinney_scene::Primitive;

/// The highest joint that a vertex follows, if every primitive has joints.
pub(crate) fn last_joint<'a>(primitives: impl IntoIterator<Item = &'a Primitive>) -> Option<u16> {
    primitives.into_iter().try_fold(0, |last, primitive| {
        let influences = primitive.vertices().influence_sets.iter().flatten();
        Some(influences.flat_map(|influences| influences.joints).max()?.max(last))
    })
}
