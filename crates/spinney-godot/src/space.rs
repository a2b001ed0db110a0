//! Places, between Godot's types and spinney's.

use godot::prelude::*;
use spinney_vegetation::glam::{DAffine3, DVec3, Quat, Vec3};

/// Where a world's nodes go.
pub(crate) struct Site {
    /// Above all that the world makes.
    pub(crate) parent: Gd<Node3D>,
    /// The point of the world at which that stands.
    pub(crate) origin: DVec3,
}

impl Site {
    pub(crate) fn local(&self, place: DVec3) -> Vector3 {
        vector((place - self.origin).as_vec3())
    }

    pub(crate) fn add(&mut self, mut node: Gd<Node3D>, place: DVec3) {
        node.set_position(self.local(place));
        self.parent.add_child(&node);
    }

    pub(crate) fn shift(&mut self, origin: DVec3) {
        let step = vector((std::mem::replace(&mut self.origin, origin) - origin).as_vec3());
        if step != Vector3::ZERO {
            for mut child in self
                .parent
                .get_children()
                .iter_shared()
                .filter_map(|it| it.try_cast::<Node3D>().ok())
            {
                let place = child.get_position() + step;
                child.set_position(place);
            }
        }
    }
}

pub(crate) fn vector(point: Vec3) -> Vector3 {
    Vector3::from_array(point.to_array())
}

pub(crate) fn point(vector: Vector3) -> DVec3 {
    Vec3::from(vector.to_array()).as_dvec3()
}

pub(crate) fn pose(rotation: Quat, scale: f32, translation: Vector3) -> Transform3D {
    let [x, y, z] = Vec3::AXES.map(|axis| vector(rotation * axis * scale));
    Transform3D::new(Basis::from_cols(x, y, z), translation)
}

pub(crate) fn transform(matrix: &DAffine3) -> Transform3D {
    let [x, y, z, origin] = matrix.to_cols_array_2d().map(|it| vector(DVec3::from(it).as_vec3()));
    Transform3D::from_cols(x, y, z, origin)
}

/// The nodes of a type at and below one.
pub(crate) fn descendants<T: Inherits<Node>>(top: &Gd<Node>) -> Vec<Gd<T>> {
    let (mut found, mut pending) = (Vec::new(), vec![top.clone()]);
    while let Some(node) = pending.pop() {
        pending.extend(node.get_children().iter_shared());
        found.extend(node.try_cast().ok());
    }
    found
}
