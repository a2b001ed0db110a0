//! The triangles to bake, in a space that is upright and has its origin at the anchor.

use glam::{DMat3, Vec2, Vec3, Vec4};
use spinney_scene::{ColorUse, Scene};

use crate::paint::Paint;
use crate::{Paints, Request};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Vertex {
    pub(crate) position: Vec3,
    /// Zero if the mesh has none.
    pub(crate) normal: Vec3,
    pub(crate) uv: Vec2,
    pub(crate) tint: Vec4,
}

pub(crate) struct Subject {
    pub(crate) vertices: Vec<Vertex>,
    /// Each with an index into `paints`.
    pub(crate) triangles: Vec<([u32; 3], usize)>,
    pub(crate) paints: Vec<Paint>,
    pub(crate) anchor_from_upright: DMat3,
}

impl Subject {
    pub(crate) fn new(scene: &Scene, paints: &Paints, request: &Request<'_>) -> Option<Self> {
        let anchor = scene.world_from_local(request.anchor);
        let anchor_from_upright = anchor.matrix3.try_inverse()?;
        let (vertices, triangles) = Default::default();
        let mut subject = Self { vertices, triangles, paints: Vec::new(), anchor_from_upright };
        for &node in request.nodes {
            let (Some(instance), Some(pose)) = (scene[node].mesh(), scene.rest_pose(node)) else {
                continue;
            };
            let mesh = &scene[instance.mesh];
            for primitive in &mesh.primitives {
                let (vertices, start) = (primitive.vertices(), subject.vertices.len() as u32);
                let paint = paints.get(instance.material(primitive.material_slot));
                let uvs = paint.map.as_ref().and_then(|(map, _)| vertices.uv_sets.get(map.uv_set));
                let tints =
                    vertices.color_sets.first().filter(|_| mesh.color_use != ColorUse::Data);
                for (at, position) in pose.positions(vertices).into_iter().enumerate() {
                    let for_normals =
                        pose.world_from_vertex(vertices, at).matrix3.inverse_or_zero().transpose();
                    let normal = vertices.normals.get(at).map(|it| for_normals * it.as_dvec3());
                    let tint = tints.map_or(Vec4::ONE, |tints| tints[at]);
                    subject.vertices.push(Vertex {
                        position: (position - anchor.translation).as_vec3(),
                        normal: normal.unwrap_or_default().normalize_or_zero().as_vec3(),
                        uv: uvs.map_or(Vec2::ZERO, |uvs| uvs[at]),
                        tint: if mesh.color_use == ColorUse::Tint {
                            tint
                        } else {
                            tint.with_w(1.0)
                        },
                    });
                }
                for triangle in primitive.triangles().iter().map(|it| it.map(|at| at + start)) {
                    if triangle.iter().all(|&at| subject.vertices[at as usize].position.is_finite())
                    {
                        subject.triangles.push((triangle, subject.paints.len()));
                    }
                }
                subject.paints.push(paint);
            }
        }
        (!subject.triangles.is_empty()).then_some(subject)
    }

    pub(crate) fn corners(&self) -> impl Iterator<Item = Vec3> {
        let corners = self.triangles.iter().flat_map(|(triangle, _)| triangle);
        corners.map(|&at| self.vertices[at as usize].position)
    }
}
