//! Skins and blend shapes, point by point.

mod shapes;
mod skin;

use spinney_scene::Vertices;

pub(crate) use self::shapes::{BlendChannel, Shapes};
pub(crate) use self::skin::{Binding, Bones, Weights};

/// What moves the points of one geometry.
#[derive(Default)]
pub(crate) struct Deformers<'a> {
    pub(crate) skin: Option<Weights>,
    pub(crate) shapes: Shapes<'a>,
}

impl Deformers<'_> {
    /// Gives each vertex what its point has.
    pub(crate) fn apply(&self, points: impl Iterator<Item = u32>, vertices: &mut Vertices) {
        if self.skin.is_none() && self.shapes.channels.is_empty() {
            return;
        }
        let points: Vec<u32> = points.collect();
        vertices.influence_sets =
            self.skin.as_ref().map(|skin| skin.influence_sets(&points)).unwrap_or_default();
        vertices.morphs = self.shapes.morphs(&points);
    }
}
