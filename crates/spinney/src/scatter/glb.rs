//! The ground and the real models in one GLB, with each model stored once.

use std::collections::BTreeMap;

use anyhow::Context;
use glam::{DAffine3, DVec2, DVec3, Vec4};
use spinney_gltf::{Export, Glb};
use spinney_scene::{
    Content, Material, Mesh, MeshInstance, Node, NodeId, Primitive, Scene, Topology, Transform,
    Vertices,
};
use spinney_vegetation::{Instance, Surface};

use super::Planting;
use super::models::Models;

/// The cells along a side of the view, for a surface that is no model file.
const GROUND_CELLS: u32 = 256;
/// GLB holds `f32`, so positions count from the multiple of this that is nearest to the view.
const ORIGIN_STEP_METERS: f64 = 4096.0;

pub(super) fn export(planting: &Planting, models: &mut Models) -> anyhow::Result<Glb> {
    let Planting { file, view, instances } = planting;
    let middle = ((view[0] + view[1]) / 2.0 / ORIGIN_STEP_METERS).round() * ORIGIN_STEP_METERS;
    let origin = DVec3::new(middle.x, 0.0, middle.y);
    let mut scene = Scene::default();

    for (surface, model) in file.world.surfaces.iter().zip(&file.surface_models) {
        if let Some(model) = model {
            let group = add_group(&mut scene, "ground", &model.world_from_model);
            scene.graft(Some(group), models.get(&model.path)?);
        } else if let Some(primitive) = tessellate(surface, *view, origin)? {
            let group = add_group(&mut scene, "ground", &DAffine3::from_translation(origin));
            add_plain_ground(&mut scene, group, primitive);
        }
    }

    let mut by_asset: BTreeMap<&str, Vec<&Instance>> = BTreeMap::new();
    for instance in instances {
        by_asset.entry(&instance.descriptor().asset).or_default().push(instance);
    }
    let mut instanced = Vec::new();
    for (asset, instances) in by_asset {
        let name = &instances[0].descriptor().name;
        let model = (models.get(&file.asset_path(asset))).with_context(|| {
            format!("descriptor `{name}` needs a model as its `asset` to be drawn")
        })?;
        let group = add_group(&mut scene, name, &DAffine3::from_translation(origin));
        for (node, model_from_mesh) in add_flattened(&mut scene, group, model) {
            let place = |instance: &&Instance| {
                let group_from_model = DAffine3::from_scale_rotation_translation(
                    DVec3::splat(instance.scale()),
                    instance.orientation(),
                    instance.position() - origin,
                );
                Transform::from_affine(&(group_from_model * model_from_mesh))
            };
            instanced.push((node, instances.iter().map(place).collect::<Vec<_>>()));
        }
    }
    scene.animations.clear();
    let export = (instanced.into_iter())
        .fold(Export::new(&scene), |export, (node, transforms)| export.instances(node, transforms));
    Ok(export.to_glb()?)
}

fn add_group(scene: &mut Scene, name: &str, world_from_group: &DAffine3) -> NodeId {
    let mut node = Node::new(name);
    node.transform = Transform::from_affine(world_from_group);
    scene.add_node(None, node)
}

/// Adds the model's meshes as children of `group` with no transforms, and returns where each
/// belongs in the model: the extension instances one node's mesh, and not a hierarchy.
fn add_flattened(scene: &mut Scene, group: NodeId, model: &Scene) -> Vec<(NodeId, DAffine3)> {
    let mut parts = Vec::new();
    for root in scene.graft(None, model) {
        for id in scene.subtree(root).collect::<Vec<_>>() {
            let Some(mut mesh) = scene[id].mesh().cloned() else { continue };
            let model_from_mesh = scene.world_from_local(id) * mesh.offset.to_affine();
            (mesh.offset, mesh.skin) = (Transform::IDENTITY, None);
            let mut part = Node::new(scene[id].name.clone());
            part.content = Content::Mesh(mesh);
            parts.push((scene.add_node(Some(group), part), model_from_mesh));
        }
        scene.remove_node(root);
    }
    parts
}

fn add_plain_ground(scene: &mut Scene, group: NodeId, primitive: Primitive) {
    let mut soil = Material::new("ground");
    (soil.base_color, soil.metallic, soil.roughness) = (Vec4::new(0.2, 0.22, 0.1, 1.0), 0.0, 1.0);
    let mut mesh = MeshInstance::new(scene.add_mesh(Mesh::new("ground", vec![primitive])));
    mesh.materials.push(Some(scene.add_material(soil)));
    scene[group].content = Content::Mesh(mesh);
}

/// The surface within the view, or `None` if it covers no whole cell.
fn tessellate(
    surface: &Surface,
    [min, max]: [DVec2; 2],
    origin: DVec3,
) -> anyhow::Result<Option<Primitive>> {
    let side = GROUND_CELLS + 1;
    let mut vertices = Vertices::new(Vec::new());
    let mut sample = |corner: u32| {
        let cell = DVec2::new((corner % side).into(), (corner / side).into());
        let at = min + (max - min) * cell / f64::from(GROUND_CELLS);
        let hit = surface.hit(at.x, at.y)?;
        vertices.positions.push((DVec3::new(at.x, hit.height, at.y) - origin).as_vec3());
        vertices.normals.push(hit.normal.as_vec3());
        Some(vertices.positions.len() as u32 - 1)
    };
    let corners: Vec<Option<u32>> = (0..side * side).map(&mut sample).collect();
    let mut indices = Vec::new();
    for first in (0..side * GROUND_CELLS).filter(|first| first % side < GROUND_CELLS) {
        let quad = [0, 1, side, side + 1].map(|step| corners[(first + step) as usize]);
        if let [Some(a), Some(b), Some(c), Some(d)] = quad {
            indices.extend([a, c, b, b, c, d]);
        }
    }
    let primitive =
        (!indices.is_empty()).then(|| Primitive::new(Topology::Triangles, vertices, indices));
    Ok(primitive.transpose()?)
}
