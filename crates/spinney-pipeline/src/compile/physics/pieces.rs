//! The shapes that a collider's mesh stands for.

use std::hash::{Hash, Hasher};

use glam::{Affine3A, DAffine3, Vec3};
use spinney_mesh::{
    Error, Fit, Solid, concave_islands, convex_hull, decompose, fit_box, fit_capsule, fit_sphere,
};
use spinney_prefab::Shape as Built;
use spinney_scene::{MeshId, Scene};
use spinney_udp::{Collider, Shape};

use super::COLLIDERS;
use crate::Diagnostic;
use crate::compile::budget::SourceBudget;

/// One run of V-HACD, whose grid is as large for any mesh.
const DECOMPOSITION_BYTES: usize = 3 << 19;

/// A collider's pieces, and a warning if they are not what was asked for.
pub(super) type Pieces<G> = (Vec<Piece<G>>, Option<String>);

/// One shape. A decomposed collider has several.
#[derive(Debug, Clone, Copy)]
pub(super) struct Piece<G> {
    pub(super) shape: Built,
    /// The triangles. Those of a box, sphere or capsule lie about the origin.
    pub(super) geometry: G,
    pub(super) fit: Option<Fit>,
}

impl<G> Piece<G> {
    pub(super) fn map<H>(self, change: impl FnOnce(G) -> H) -> Piece<H> {
        Piece { shape: self.shape, geometry: change(self.geometry), fit: self.fit }
    }
}

/// All that decides a collider's pieces.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Request {
    pub(super) mesh: MeshId,
    /// The bits of the matrix that takes the mesh to meters.
    stretch: [u32; 12],
    shape: Shape,
    max_hulls: usize,
    max_vertices: usize,
}

impl Hash for Request {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.mesh, self.stretch).hash(state);
    }
}

impl Request {
    pub(super) fn new(collider: &Collider, mesh: MeshId, stretch: DAffine3) -> Self {
        // Without the noise of having been turned and turned back, instances compare equal.
        let noise = 1e-9 * stretch.matrix3.determinant().abs().cbrt();
        let bits = |number: f64| if number.abs() < noise { 0 } else { (number as f32).to_bits() };
        Self {
            mesh,
            stretch: stretch.to_cols_array().map(bits),
            shape: collider.shape,
            max_hulls: collider.max_hulls.into(),
            max_vertices: collider.max_hull_vertices.into(),
        }
    }

    /// Claims the work of [`Self::shape`], and returns its argument.
    pub(super) fn claim(&self, scene: &Scene, budget: &SourceBudget) -> Result<Solid, Diagnostic> {
        let mesh = &scene[self.mesh];
        budget.claim(COLLIDERS, mesh.primitives.len() + 32 * mesh.triangle_count())?;
        let whole = self.triangles(scene);
        let points = whole.positions.len();
        let work = match self.shape {
            // Each face of an outline is tried with each edge.
            Shape::Box | Shape::Capsule => points.min(48).pow(3) / 2 + 16 * points,
            Shape::Decompose if self.max_hulls > 1 => {
                DECOMPOSITION_BYTES * concave_islands(&whole) + 256 * points
            }
            Shape::Mesh => 0,
            _ => 64 * points,
        };
        budget.claim(COLLIDERS, work)?;
        Ok(whole)
    }

    pub(super) fn shape(&self, whole: Solid) -> Pieces<Solid> {
        if whole.triangles.is_empty() {
            return (Vec::new(), Some("the collider has no triangles, and is left out".to_owned()));
        }
        let plain = |shape: Built, geometry: Solid| Piece { shape, geometry, fit: None };
        let fitted = |shape: Built, fit: fn(&[Vec3]) -> Result<Fit, Error>| {
            fit(&whole.positions)
                .map(|fit| vec![Piece { shape, geometry: fit.shape.to_solid(), fit: Some(fit) }])
        };
        let pieces = match self.shape {
            Shape::Box => fitted(Built::Box, fit_box),
            Shape::Sphere => fitted(Built::Sphere, fit_sphere),
            Shape::Capsule => fitted(Built::Capsule, fit_capsule),
            Shape::Convex => convex_hull(&whole.positions, self.max_vertices)
                .map(|hull| vec![plain(Built::Convex, hull)]),
            Shape::Decompose => decompose(&whole, self.max_hulls, self.max_vertices)
                .map(|hulls| hulls.into_iter().map(|hull| plain(Built::Convex, hull)).collect()),
            _ => return (vec![plain(Built::Mesh, whole)], None),
        };
        match pieces {
            Ok(pieces) => (pieces, None),
            Err(cause) => {
                let fix = if cause == Error::Flat { "; give it some thickness" } else { "" };
                let warning =
                    format!("the collider is written as a triangle mesh, because {cause}{fix}");
                (vec![plain(Built::Mesh, whole)], Some(warning))
            }
        }
    }

    /// The triangles alone, joined again where normals, UVs or materials had split them.
    fn triangles(&self, scene: &Scene) -> Solid {
        let stretch = Affine3A::from_cols_array(&self.stretch.map(f32::from_bits));
        let is_mirror = stretch.matrix3.determinant() < 0.0;
        let triangles = scene[self.mesh].primitives.iter().flat_map(|primitive| {
            let position = |index: u32| {
                stretch.transform_point3(primitive.vertices().positions[index as usize])
            };
            primitive.triangles().iter().map(move |&[a, b, c]| {
                (if is_mirror { [a, c, b] } else { [a, b, c] }).map(position)
            })
        });
        Solid::weld(triangles.filter(|corners| corners.iter().all(|corner| corner.is_finite())))
    }
}
