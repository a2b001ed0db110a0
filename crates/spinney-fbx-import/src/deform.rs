//! Skins and blend shapes, point by point.

mod shapes;
mod skin;

use spinney_scene::Vertices;

pub(crate) use self::shapes::{BlendChannel, Shapes};
pub(crate) use self::skin::{Binding, Bones, Weights};
use crate::Error;
use crate::cost::Meter;

/// What moves the points of one geometry.
#[derive(Default)]
pub(crate) struct Deformers<'a> {
    pub(crate) skin: Option<Weights>,
    pub(crate) shapes: Shapes<'a>,
}

impl Deformers<'_> {
    /// Gives each vertex what its point has.
    pub(crate) fn apply(
        &self,
        points: impl Iterator<Item = u32>,
        vertices: &mut Vertices,
        meter: &Meter,
    ) -> Result<(), Error> {
        if self.skin.is_none() && self.shapes.channels.is_empty() {
            return Ok(());
        }
        let points: Vec<u32> = points.collect();
        if let Some(skin) = &self.skin {
            vertices.influence_sets = skin.influence_sets(&points, meter)?;
        }
        vertices.morphs = self.shapes.morphs(&points, meter)?;
        Ok(())
    }
}
