//! A world's surfaces, as a scene to draw.

mod lattice;
mod paint;

use glam::{DAffine3, DVec3, Vec3};
use spinney_pipeline::WorldHost;
use spinney_scene::{
    Content, Material, Mesh, MeshInstance, Node, NodeId, Primitive, Scene, Topology, Transform,
    Vertices,
};
use spinney_vegetation::{Shape, Surface};
use spinney_world::WorldFile;

pub(crate) use self::lattice::Lattice;
pub(crate) use self::paint::is_water;

/// A surface at one crossing of the lattice.
#[derive(Clone, Copy)]
struct Corner {
    position: DVec3,
    normal: DVec3,
    color: Vec3,
}

/// The crossings over one surface, row by row.
struct Patch {
    corners: Vec<Option<Corner>>,
    columns: usize,
}

/// Models are whole. Other surfaces are cut to the lattice, with their points counted from `origin`.
pub(crate) fn scene(
    file: &WorldFile,
    lattice: &Lattice,
    origin: DVec3,
    models: &mut WorldHost,
) -> anyhow::Result<Scene> {
    let mut scene = Scene::default();
    let (surfaces, bare) = (&file.world.surfaces, paint::bare_shapes(&file.world));
    let sea = surfaces.iter().find(|it| is_water(it));
    for (surface, model) in surfaces.iter().zip(&file.surface_models) {
        if let Some(model) = model {
            let group = add_group(&mut scene, "ground", &model.world_from_model);
            scene.graft(Some(group), models.model(&model.path)?);
        } else if let Some(primitive) =
            Patch::of(surface, lattice, sea, &bare).simplified().tessellate(origin)?
        {
            let group = add_group(&mut scene, "ground", &DAffine3::from_translation(origin));
            add_plain_ground(&mut scene, group, primitive, is_water(surface));
        }
    }
    Ok(scene)
}

pub(crate) fn add_group(scene: &mut Scene, name: &str, world_from_group: &DAffine3) -> NodeId {
    let mut node = Node::new(name);
    node.transform = Transform::from_affine(world_from_group);
    scene.add_node(None, node)
}

fn add_plain_ground(scene: &mut Scene, group: NodeId, primitive: Primitive, is_water: bool) {
    let mut material = Material::new(if is_water { "water" } else { "ground" });
    material.metallic = 0.0;
    material.roughness = if is_water { 0.4 } else { 1.0 };
    let mut mesh = MeshInstance::new(scene.add_mesh(Mesh::new("ground", vec![primitive])));
    mesh.materials.push(Some(scene.add_material(material)));
    scene[group].content = Content::Mesh(mesh);
}

impl Patch {
    fn of(surface: &Surface, lattice: &Lattice, sea: Option<&Surface>, bare: &[&Shape]) -> Self {
        let ([xs, zs], is_water) = (lattice.lines_over(surface.bounds()), is_water(surface));
        let mut corners = Vec::with_capacity(xs.len() * zs.len());
        for &z in &lattice.0[1][zs.clone()] {
            corners.extend(lattice.0[0][xs.clone()].iter().map(|&x| {
                let hit = surface.hit(x, z)?;
                let position = DVec3::new(x, hit.height, z);
                let color =
                    if is_water { paint::WATER } else { paint::land(position, hit.normal, sea) };
                Some(Corner { position, normal: hit.normal, color })
            }));
        }
        for shape in bare.iter().filter(|_| !is_water) {
            let [columns, rows] = lattice.lines_over(shape.bounds());
            for z in rows.start.max(zs.start)..rows.end.min(zs.end) {
                for x in columns.start.max(xs.start)..columns.end.min(xs.end) {
                    if let Some(corner) = &mut corners[(z - zs.start) * xs.len() + x - xs.start] {
                        let share = paint::coverage(shape, corner.position, lattice.cell([x, z]));
                        corner.color = corner.color.lerp(paint::EARTH, share);
                    }
                }
            }
        }
        Self { corners, columns: xs.len() }
    }

    /// A whole plane of one color, such as the sea, needs only its four corners.
    fn simplified(self) -> Self {
        let (count, columns) = (self.corners.len(), self.columns);
        let Some(&Some(first)) = self.corners.first() else { return self };
        let agrees = |it: Corner| {
            let is_level = (it.position - first.position).dot(first.normal).abs() < 1e-4;
            is_level && it.normal == first.normal && it.color == first.color
        };
        if columns < 2 || count == columns || !self.corners.iter().all(|it| it.is_some_and(agrees))
        {
            return self;
        }
        Self {
            corners: [0, columns - 1, count - columns, count - 1].map(|at| self.corners[at]).into(),
            columns: 2,
        }
    }

    /// `None` if it covers no whole cell.
    fn tessellate(self, origin: DVec3) -> anyhow::Result<Option<Primitive>> {
        let (mut vertices, mut colors) = (Vertices::new(Vec::new()), Vec::new());
        let mut add = |corner: Corner| {
            vertices.positions.push((corner.position - origin).as_vec3());
            vertices.normals.push(corner.normal.as_vec3());
            colors.push(corner.color.extend(1.0));
            colors.len() as u32 - 1
        };
        let corners: Vec<Option<u32>> =
            self.corners.into_iter().map(|it| it.map(&mut add)).collect();
        vertices.color_sets.push(colors);

        let (side, mut indices) = (self.columns, Vec::new());
        for first in (0..corners.len().saturating_sub(side)).filter(|first| first % side + 1 < side)
        {
            let quad = [0, 1, side, side + 1].map(|step| corners[first + step]);
            if let [Some(a), Some(b), Some(c), Some(d)] = quad {
                indices.extend([a, c, b, b, c, d]);
            }
        }
        let primitive =
            (!indices.is_empty()).then(|| Primitive::new(Topology::Triangles, vertices, indices));
        Ok(primitive.transpose()?)
    }
}
