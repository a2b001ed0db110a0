//! Meshes as a viewer shows them at rest: with their morph weights and their skins.

use glam::{DAffine3, DMat3, DVec3};

use crate::Topology;
use crate::{MeshInstance, NodeId, Scene, Vertices};

/// Where the vertices of one mesh node are in the world, when no clip plays.
#[derive(Debug, Clone)]
pub struct RestPose<'a> {
    instance: &'a MeshInstance,
    world_from_mesh: DAffine3,
    /// For each joint of the skin.
    joints: Vec<DAffine3>,
}

impl Scene {
    /// The pose of a node's mesh, if it has one.
    pub fn rest_pose(&self, node: NodeId) -> Option<RestPose<'_>> {
        Some(self.rest_pose_at(self[node].mesh()?, self.world_from_local(node)))
    }

    /// The triangles of every mesh node, hidden or not, in world space and in their
    /// [rest pose](RestPose). They are counterclockwise from the front, also below a mirror.
    pub fn world_triangles(&self) -> Vec<[DVec3; 3]> {
        let mut triangles = Vec::new();
        for (id, world_from_node) in self.world_transforms() {
            let Some(instance) = self[id].mesh() else { continue };
            let pose = self.rest_pose_at(instance, world_from_node);
            let is_mirrored = pose.is_mirrored();
            for primitive in &self[instance.mesh].primitives {
                let positions = pose.positions(primitive.vertices());
                triangles.extend(primitive.triangles().iter().map(|&[a, b, c]| {
                    (if is_mirrored { [a, c, b] } else { [a, b, c] })
                        .map(|at| positions[at as usize])
                }));
            }
        }
        triangles
    }

    /// The same for lines. Segments that follow one another end to start are joined.
    pub fn world_lines(&self) -> Vec<Vec<DVec3>> {
        let mut lines: Vec<Vec<DVec3>> = Vec::new();
        for (id, world_from_node) in self.world_transforms() {
            let Some(instance) = self[id].mesh() else { continue };
            let pose = self.rest_pose_at(instance, world_from_node);
            for primitive in
                self[instance.mesh].primitives.iter().filter(|it| it.topology() == Topology::Lines)
            {
                let positions = pose.positions(primitive.vertices());
                for ends in primitive.indices().as_chunks::<2>().0 {
                    let [from, to] = ends.map(|at| positions[at as usize]);
                    match lines.last_mut() {
                        Some(line) if line.last() == Some(&from) => line.push(to),
                        _ => lines.push(vec![from, to]),
                    }
                }
            }
        }
        lines
    }

    fn rest_pose_at<'a>(
        &self,
        instance: &'a MeshInstance,
        world_from_node: DAffine3,
    ) -> RestPose<'a> {
        let world_from_mesh = world_from_node * instance.offset.to_affine();
        let mut joints = Vec::new();
        for joint in instance.skin.iter().flat_map(|&skin| &self[skin].joints) {
            joints.push(if self.contains(joint.node) {
                self.world_from_local(joint.node) * joint.joint_from_mesh
            } else {
                world_from_mesh
            });
        }
        RestPose { instance, world_from_mesh, joints }
    }
}

impl RestPose<'_> {
    /// The one matrix that places the mesh, unless a skin or a morph weight deforms it.
    pub fn rigid(&self) -> Option<DAffine3> {
        let is_morphed = self.instance.morph_weights.iter().any(|&weight| weight != 0.0);
        (self.joints.is_empty() && !is_morphed).then_some(self.world_from_mesh)
    }

    /// Whether the pose turns the triangles' winding around.
    pub fn is_mirrored(&self) -> bool {
        self.joints.first().unwrap_or(&self.world_from_mesh).matrix3.determinant() < 0.0
    }

    /// The positions of one of the mesh's primitives, in world space.
    pub fn positions(&self, vertices: &Vertices) -> Vec<DVec3> {
        let mut positions: Vec<DVec3> = vertices.positions.iter().map(|it| it.as_dvec3()).collect();
        for (morph, &weight) in vertices.morphs.iter().zip(&self.instance.morph_weights) {
            for (&vertex, offset) in morph.vertices.iter().zip(&morph.positions) {
                positions[vertex as usize] += (offset * weight).as_dvec3();
            }
        }
        for (vertex, position) in positions.iter_mut().enumerate() {
            *position = self.world_from_vertex(vertices, vertex).transform_point3(*position);
        }
        positions
    }

    /// The matrix that takes one vertex to world space, after its morph targets have moved it.
    pub fn world_from_vertex(&self, vertices: &Vertices, vertex: usize) -> DAffine3 {
        if self.joints.is_empty() || vertices.influence_sets.is_empty() {
            return self.world_from_mesh;
        }
        let mut sum = DAffine3 { matrix3: DMat3::ZERO, translation: DVec3::ZERO };
        for set in &vertices.influence_sets {
            for (joint, weight) in set[vertex].joints.into_iter().zip(set[vertex].weights) {
                let joint = self.joints.get(usize::from(joint)).unwrap_or(&self.world_from_mesh);
                sum.matrix3 += joint.matrix3 * f64::from(weight);
                sum.translation += joint.translation * f64::from(weight);
            }
        }
        sum
    }
}
