//! What both readers' scenes are reduced to: one moment, in meters, with Y up.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec2, DVec3};

/// Both maps go by the node's name, which may repeat.
#[derive(Default)]
pub(crate) struct View {
    pub(crate) nodes: BTreeMap<String, Vec<DAffine3>>,
    pub(crate) surfaces: BTreeMap<String, Surface>,
}

#[derive(Default)]
pub(crate) struct Surface {
    pub(crate) faces: Vec<Face>,
    /// Whether a skin or a blend shape moves it.
    pub(crate) is_deformed: bool,
    pub(crate) has_dual_quaternions: bool,
}

pub(crate) struct Face {
    /// Three or more, counterclockwise from the front.
    pub(crate) corners: Vec<Corner>,
    pub(crate) material: Option<String>,
}

pub(crate) struct Corner {
    pub(crate) position: DVec3,
    pub(crate) normal: Option<DVec3>,
    /// With V pointing down, as in glTF.
    pub(crate) uv: Option<DVec2>,
}

impl View {
    /// The center and the diagonal of the box around all nodes and vertices.
    pub(crate) fn extent(&self) -> (DVec3, f64) {
        let origins = self.nodes.values().flatten().map(|world| world.translation);
        extent(origins.chain(self.surfaces.values().flat_map(Surface::positions)))
    }
}

impl Surface {
    pub(crate) fn corners(&self) -> impl Iterator<Item = &Corner> {
        self.faces.iter().flat_map(|face| &face.corners)
    }

    pub(crate) fn positions(&self) -> impl Iterator<Item = DVec3> {
        self.corners().map(|corner| corner.position)
    }
}

pub(crate) fn extent(points: impl Iterator<Item = DVec3>) -> (DVec3, f64) {
    let boxes = points.filter(|point| point.is_finite()).map(|point| (point, point));
    let (low, high) = boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
    (low.midpoint(high), low.distance(high).max(1e-6))
}

/// A normal takes the inverse transpose. One with no length has no direction to compare.
pub(crate) fn world_normal(world: &DAffine3, normal: DVec3) -> Option<DVec3> {
    (world.matrix3.inverse().transpose() * normal).try_normalize()
}
