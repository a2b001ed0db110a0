//! A world's surfaces, as a scene to draw.

use std::ops::Range;

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles, Vec4};
use spinney_pipeline::WorldHost;
use spinney_scene::{
    Content, Material, Mesh, MeshInstance, Node, NodeId, Primitive, Scene, Topology, Transform,
    Vertices,
};
use spinney_vegetation::Surface;
use spinney_world::WorldFile;

/// The cells along a side of the view, for a surface that is no model file.
const GROUND_CELLS: usize = 256;

/// Models are whole. Other surfaces are cut to `view`, with their points counted from `origin`.
pub(crate) fn scene(
    file: &WorldFile,
    view: [DVec2; 2],
    origin: DVec3,
    models: &mut WorldHost,
) -> anyhow::Result<Scene> {
    let mut scene = Scene::default();
    for (surface, model) in file.world.surfaces.iter().zip(&file.surface_models) {
        if let Some(model) = model {
            let group = add_group(&mut scene, "ground", &model.world_from_model);
            scene.graft(Some(group), models.model(&model.path)?);
        } else if let Some(primitive) = tessellate(surface, view, origin)? {
            let group = add_group(&mut scene, "ground", &DAffine3::from_translation(origin));
            add_plain_ground(&mut scene, group, primitive);
        }
    }
    Ok(scene)
}

pub(crate) fn add_group(scene: &mut Scene, name: &str, world_from_group: &DAffine3) -> NodeId {
    let mut node = Node::new(name);
    node.transform = Transform::from_affine(world_from_group);
    scene.add_node(None, node)
}

fn add_plain_ground(scene: &mut Scene, group: NodeId, primitive: Primitive) {
    let mut material = Material::new("ground");
    material.base_color = Vec4::new(0.2, 0.22, 0.1, 1.0);
    material.metallic = 0.0;
    material.roughness = 1.0;
    let mut mesh = MeshInstance::new(scene.add_mesh(Mesh::new("ground", vec![primitive])));
    mesh.materials.push(Some(scene.add_material(material)));
    scene[group].content = Content::Mesh(mesh);
}

/// The columns and the rows of a grid's corners that may lie on the surface, with some to spare.
pub(crate) fn corners_under(
    surface: &Surface,
    origin: DVec2,
    cell: DVec2,
    counts: [usize; 2],
) -> [Range<usize>; 2] {
    let bounds = surface.bounds();
    let [low, high] = [bounds.min, bounds.max].map(|corner| (corner.xz() - origin) / cell);
    [0, 1].map(|axis| {
        let corner = |place: f64| (place as usize).min(counts[axis]);
        corner(low[axis] - 1.0)..corner(high[axis] + 3.0)
    })
}

/// The surface within the view, or `None` if it covers no whole cell.
fn tessellate(
    surface: &Surface,
    [min, max]: [DVec2; 2],
    origin: DVec3,
) -> anyhow::Result<Option<Primitive>> {
    let cells = GROUND_CELLS as f64;
    let [xs, zs] = corners_under(surface, min, (max - min) / cells, [GROUND_CELLS + 1; 2]);
    let side = xs.len();
    let mut vertices = Vertices::new(Vec::new());
    let mut sample = |corner: usize| {
        let cell = DVec2::new((xs.start + corner % side) as f64, (zs.start + corner / side) as f64);
        let at = min + (max - min) * cell / cells;
        let hit = surface.hit(at.x, at.y)?;
        vertices.positions.push((DVec3::new(at.x, hit.height, at.y) - origin).as_vec3());
        vertices.normals.push(hit.normal.as_vec3());
        Some(vertices.positions.len() as u32 - 1)
    };
    let corners: Vec<Option<u32>> = (0..side * zs.len()).map(&mut sample).collect();
    let mut indices = Vec::new();
    for first in (0..corners.len().saturating_sub(side)).filter(|first| first % side + 1 < side) {
        let quad = [0, 1, side, side + 1].map(|step| corners[first + step]);
        if let [Some(a), Some(b), Some(c), Some(d)] = quad {
            indices.extend([a, c, b, b, c, d]);
        }
    }
    let primitive =
        (!indices.is_empty()).then(|| Primitive::new(Topology::Triangles, vertices, indices));
    Ok(primitive.transpose()?)
}
