//! Colliders, for any physics engine.

use std::sync::Arc;

use bevy::prelude::*;

/// Something to collide with, at its entity's transform. The feature `avian` gives it Avian's
/// collider; for another engine, observe `Add` and `Remove`.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
#[non_exhaustive]
pub struct Collider {
    /// Shared by all copies of a prefab.
    pub shape: Arc<Shape>,
    /// The compound that the artist put it in.
    pub name: Option<Arc<str>>,
    /// The name of its physics material.
    pub material: Option<Arc<str>>,
    /// Converted once for all copies.
    #[cfg(feature = "avian")]
    pub(crate) converted: Arc<std::sync::OnceLock<Option<avian3d::prelude::Collider>>>,
}

/// The shape of a [`Collider`], in meters.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A box.
    Cuboid(Cuboid),
    /// A ball.
    Sphere(Sphere),
    /// A capsule along Y.
    Capsule(Capsule3d),
    /// The hull of these points.
    Convex(Vec<Vec3>),
    /// Triangles.
    Mesh {
        /// Their corners.
        vertices: Vec<Vec3>,
        /// Counterclockwise from outside.
        triangles: Vec<[u32; 3]>,
    },
}

impl Collider {
    pub(crate) fn new(shape: Shape, name: Option<&str>, material: Option<&str>) -> Self {
        Self {
            shape: Arc::new(shape),
            name: name.map(Arc::from),
            material: material.map(Arc::from),
            #[cfg(feature = "avian")]
            converted: Arc::default(),
        }
    }
}

impl Shape {
    /// How far it extends from its origin.
    pub(crate) fn reach(&self) -> f32 {
        match self {
            Self::Cuboid(cuboid) => cuboid.half_size.length(),
            Self::Sphere(sphere) => sphere.radius,
            Self::Capsule(capsule) => capsule.radius + capsule.half_length,
            Self::Convex(points) | Self::Mesh { vertices: points, .. } => {
                points.iter().map(|it| it.length()).fold(0.0, f32::max)
            }
        }
    }
}
