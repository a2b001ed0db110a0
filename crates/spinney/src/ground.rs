//! A world's surfaces, as a scene to draw.

use glam::{DAffine3, DVec3};
use spinney_draw::{Ground, GroundMesh, Lattice, is_water};
use spinney_pipeline::WorldHost;
use spinney_scene::{
    Content, Material, Mesh, MeshInstance, Node, NodeId, Primitive, Scene, Topology, Transform,
    Vertices,
};
use spinney_world::WorldFile;

/// Models are whole. Other surfaces are cut to the lattice, with their points counted from `origin`.
pub(crate) fn scene(
    file: &WorldFile,
    lattice: &Lattice,
    origin: DVec3,
    models: &mut WorldHost,
) -> anyhow::Result<Scene> {
    let (mut scene, ground) = (Scene::default(), Ground::new(&file.world));
    for (surface, model) in file.world.surfaces.iter().zip(&file.surface_models) {
        if let Some(model) = model {
            let group = add_group(&mut scene, "ground", &model.world_from_model);
            scene.graft(Some(group), models.model(&model.path)?);
        } else if let Some(mesh) = ground.mesh(surface, lattice, origin) {
            let group = add_group(&mut scene, "ground", &DAffine3::from_translation(origin));
            add_plain_ground(&mut scene, group, mesh, is_water(surface))?;
        }
    }
    Ok(scene)
}

pub(crate) fn add_group(scene: &mut Scene, name: &str, world_from_group: &DAffine3) -> NodeId {
    let mut node = Node::new(name);
    node.transform = Transform::from_affine(world_from_group);
    scene.add_node(None, node)
}

fn add_plain_ground(
    scene: &mut Scene,
    group: NodeId,
    mesh: GroundMesh,
    is_water: bool,
) -> anyhow::Result<()> {
    let mut vertices = Vertices::new(mesh.positions);
    vertices.normals = mesh.normals;
    vertices.color_sets.push(mesh.colors);
    let primitive = Primitive::new(Topology::Triangles, vertices, mesh.indices)?;
    let mut material = Material::new(if is_water { "water" } else { "ground" });
    material.metallic = 0.0;
    material.roughness = if is_water { 0.4 } else { 1.0 };
    let mut mesh = MeshInstance::new(scene.add_mesh(Mesh::new("ground", vec![primitive])));
    mesh.materials.push(Some(scene.add_material(material)));
    scene[group].content = Content::Mesh(mesh);
    Ok(())
}
