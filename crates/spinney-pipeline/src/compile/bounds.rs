//! The boxes around what is drawn, at rest.

use std::collections::HashMap;

use glam::{BVec3, DAffine3, DMat3, DVec3};
use spinney_prefab::Bounds;
use spinney_scene::{MeshId, NodeId, Scene};

/// After this many vertices, instances get the box around their mesh's box, which may be larger.
const MOST_EXACT_VERTICES: usize = 1 << 26;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Extent {
    least: DVec3,
    most: DVec3,
}

impl Extent {
    pub(crate) const EMPTY: Self = Self { least: DVec3::INFINITY, most: DVec3::NEG_INFINITY };

    fn around(points: impl Iterator<Item = DVec3>) -> Self {
        points.fold(Self::EMPTY, |extent, point| extent.and(Self { least: point, most: point }))
    }

    pub(crate) fn and(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most) }
    }

    pub(crate) fn diagonal(self) -> f64 {
        self.least.distance(self.most)
    }

    /// `None` if it is empty.
    pub(crate) fn to_bounds(self) -> Option<Bounds> {
        // Adding zero turns -0 into 0.
        let [min, max] = [self.least, self.most].map(|corner| corner.as_vec3() + 0.0);
        (min.is_finite() && max.is_finite()).then(|| Bounds { min: min.into(), max: max.into() })
    }
}

/// Measures each mesh once for all instances that are turned and scaled alike.
#[derive(Debug, Default)]
pub(crate) struct Extents {
    known: HashMap<(MeshId, [u64; 9]), Extent>,
    vertices_seen: usize,
}

impl Extents {
    pub(crate) fn of(
        &mut self,
        scene: &Scene,
        nodes: impl Iterator<Item = NodeId>,
        space_from_world: DAffine3,
    ) -> Extent {
        let mut whole = Extent::EMPTY;
        for node in nodes {
            let (Some(instance), Some(pose)) = (scene[node].mesh(), scene.rest_pose(node)) else {
                continue;
            };
            let is_exact = self.vertices_seen < MOST_EXACT_VERTICES;
            let rigid = pose.rigid().or((!is_exact).then(|| scene.world_from_local(node)));
            let Some(matrix) = rigid.map(|world_from_mesh| space_from_world * world_from_mesh)
            else {
                for primitive in &scene[instance.mesh].primitives {
                    let points = pose.positions(primitive.vertices());
                    self.vertices_seen += points.len();
                    whole = whole.and(Extent::around(
                        points.into_iter().map(|it| space_from_world.transform_point3(it)),
                    ));
                }
                continue;
            };
            let turned = if is_exact {
                self.turned(scene, instance.mesh, matrix.matrix3)
            } else {
                let Extent { least, most } = self.turned(scene, instance.mesh, DMat3::IDENTITY);
                let corner = |at: u8| {
                    DVec3::select(BVec3::new(at & 1 > 0, at & 2 > 0, at & 4 > 0), least, most)
                };
                Extent::around((0..8).map(|at| matrix.matrix3 * corner(at)))
            };
            let shift = matrix.translation;
            whole = whole.and(Extent { least: turned.least + shift, most: turned.most + shift });
        }
        whole
    }

    fn turned(&mut self, scene: &Scene, mesh: MeshId, matrix: DMat3) -> Extent {
        // Without the noise of having been turned and turned back.
        let matrix =
            if matrix.abs_diff_eq(DMat3::IDENTITY, 1e-12) { DMat3::IDENTITY } else { matrix };
        *self.known.entry((mesh, matrix.to_cols_array().map(f64::to_bits))).or_insert_with(|| {
            let positions = scene[mesh].primitives.iter().flat_map(|it| &it.vertices().positions);
            self.vertices_seen += positions.clone().count();
            Extent::around(positions.map(|position| matrix * position.as_dvec3()))
        })
    }
}
