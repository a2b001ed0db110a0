//! The shapes that a collider's mesh stands for.

use std::hash::{Hash, Hasher};

use glam::{Affine3A, DVec3, Vec3};
use spinney_mesh::{
    Error, Fit, Solid, blocked_opening, concave_islands, convex_hull, decompose, fit_box,
    fit_capsule, fit_sphere, piece_hulls,
};
use spinney_prefab::Shape as Built;
use spinney_scene::{MeshId, MeshInstance, NodeId, Scene, Transform, Vertices};
use spinney_udp::{Cause, Collider, Shape};

use super::COLLIDERS;
use crate::Diagnostic;
use crate::compile::budget::{SourceBudget, mesh_bytes};

/// Cutting up one mesh, whose number of cuts hardly depends on its size.
const DECOMPOSITION_BYTES: usize = 3 << 19;
/// This far out, 32-bit floats are a tenth of a millimeter apart.
const FAR_METERS: f64 = 1000.0;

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
    /// The node whose skin or morph weights deform the mesh, if any do.
    deformer: Option<NodeId>,
    /// The bits of the matrix that takes a rigid mesh to meters, in its entity's [`frame`].
    stretch: [u32; 12],
    shape: Shape,
    /// Whether a convex collider gets a hull for each piece, as Unreal makes of a `UCX_` mesh.
    is_in_pieces: bool,
    max_hulls: usize,
    max_vertices: usize,
}

impl Hash for Request {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.mesh, self.deformer, self.stretch).hash(state);
    }
}

impl Request {
    pub(super) fn new(
        collider: &Collider,
        scene: &Scene,
        entity: NodeId,
        instance: &MeshInstance,
    ) -> Self {
        let rigid = scene.rest_pose(entity).and_then(|pose| pose.rigid());
        let stretch = frame(scene, entity).to_affine().inverse() * rigid.unwrap_or_default();
        // Without the noise of having been turned and turned back, instances compare equal.
        let noise = 1e-9 * stretch.matrix3.determinant().abs().cbrt();
        let bits = |number: f64| if number.abs() < noise { 0 } else { (number as f32).to_bits() };
        Self {
            mesh: instance.mesh,
            deformer: rigid.is_none().then_some(entity),
            is_in_pieces: collider.causes.first().is_some_and(is_ucx_name),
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
        if self.deformer.is_some() {
            budget.claim(COLLIDERS, mesh_bytes(mesh))?;
        }
        let whole = self.triangles(scene);
        let points = whole.positions.len();
        let work = match self.shape {
            // Each face of an outline is tried with each edge.
            Shape::Box | Shape::Capsule => points.min(48).pow(3) / 2 + 16 * points,
            Shape::Decompose if self.max_hulls > 1 => {
                let cuts = if concave_islands(&whole) > 0 { DECOMPOSITION_BYTES } else { 0 };
                // Even convex pieces are measured, and tried with their neighbors.
                cuts.max((2048 * points).min(DECOMPOSITION_BYTES)) + 256 * points
            }
            Shape::Convex if self.is_in_pieces => 128 * points,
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
        let convex =
            |hulls: Vec<Solid>| hulls.into_iter().map(|hull| plain(Built::Convex, hull)).collect();
        let mut warning = None;
        let pieces = match self.shape {
            Shape::Box => fitted(Built::Box, fit_box),
            Shape::Sphere => fitted(Built::Sphere, fit_sphere),
            Shape::Capsule => fitted(Built::Capsule, fit_capsule),
            Shape::Convex if self.is_in_pieces => {
                piece_hulls(&whole, self.max_hulls, self.max_vertices).map(convex)
            }
            Shape::Convex => convex_hull(&whole.positions, self.max_vertices)
                .map(|hull| vec![plain(Built::Convex, hull)]),
            Shape::Decompose => decompose(&whole, self.max_hulls, self.max_vertices)
                .inspect(|hulls| warning = self.blocked_opening_warning(&whole, hulls))
                .map(convex),
            _ => return (vec![plain(Built::Mesh, whole)], None),
        };
        match pieces {
            Ok(pieces) => (pieces, warning),
            Err(cause) => {
                let fix = if cause == Error::Flat { "; give it some thickness" } else { "" };
                let warning =
                    format!("the collider is written as a triangle mesh, because {cause}{fix}");
                (vec![plain(Built::Mesh, whole)], Some(warning))
            }
        }
    }

    fn blocked_opening_warning(&self, whole: &Solid, hulls: &[Solid]) -> Option<String> {
        let opening = blocked_opening(whole, hulls).ok()??;
        Some(format!(
            "the collider needs more hulls than {}: they block an opening, up to {:.2} m from the \
             mesh; raise `o3de.default.physics.max_hulls`, or use a `mesh` collider",
            hulls.len(),
            opening.clearance
        ))
    }

    /// The triangles alone, joined again where normals, UVs or materials had split them.
    fn triangles(&self, scene: &Scene) -> Solid {
        let stretch = Affine3A::from_cols_array(&self.stretch.map(f32::from_bits));
        let posed = self.deformer.and_then(|node| {
            Some((scene.rest_pose(node)?, frame(scene, node).to_affine().inverse()))
        });
        let is_mirror = match &posed {
            Some((pose, _)) => pose.is_mirrored(),
            None => stretch.matrix3.determinant() < 0.0,
        };
        let place = |vertices: &Vertices| -> Vec<Vec3> {
            match &posed {
                Some((pose, frame_from_world)) => (pose.positions(vertices).into_iter())
                    .map(|it| frame_from_world.transform_point3(it).as_vec3())
                    .collect(),
                None => vertices.positions.iter().map(|&it| stretch.transform_point3(it)).collect(),
            }
        };
        let triangles = scene[self.mesh].primitives.iter().flat_map(|primitive| {
            let positions = place(primitive.vertices());
            primitive.triangles().iter().map(move |&[a, b, c]| {
                (if is_mirror { [a, c, b] } else { [a, b, c] })
                    .map(|index| positions[index as usize])
            })
        });
        Solid::weld(triangles.filter(|corners| corners.iter().all(|corner| corner.is_finite())))
    }
}

/// Where an entity is, without scale. All the scale, from there up to the root, goes into the shape.
pub(super) fn frame(scene: &Scene, entity: NodeId) -> Transform {
    let mut frame =
        Transform { scale: DVec3::ONE, ..Transform::from_affine(&scene.world_from_local(entity)) };
    // A mesh at map coordinates would lose its shape in floats that count from its entity.
    let origin = scene.rest_pose(entity).and_then(|pose| pose.rigid()).map(|it| it.translation);
    if let Some(origin) = origin.filter(|origin| origin.distance(frame.translation) > FAR_METERS) {
        frame.translation = origin;
    }
    frame
}

fn is_ucx_name(cause: &Cause) -> bool {
    let Cause::Name(name) = cause else { return false };
    let local = name.rsplit(':').next().unwrap_or(name).trim_start();
    local.get(..4).is_some_and(|prefix| prefix.eq_ignore_ascii_case("UCX_"))
}
