//! The ground and the real models in one GLB, with each model stored once.

use std::collections::BTreeMap;

use anyhow::Context;
use glam::{DAffine3, DVec2, DVec3, Vec4};
use spinney_gltf::{Export, Glb};
use spinney_scene::{
    Content, Material, Mesh, MeshInstance, Node, NodeId, Primitive, Scene, Topology, Transform,
    Vertices,
};
use spinney_vegetation::{Descriptor, Instance, Surface};

use super::models::Models;
use super::{Sink, Site};
use crate::output::{self, Draft};

/// The cells along a side of the view, for a surface that is no model file.
const GROUND_CELLS: u32 = 256;
/// GLB holds `f32`, so positions count from the multiple of this that is nearest to the view.
const ORIGIN_STEP_METERS: f64 = 4096.0;
/// Each of these takes a few gigabytes to write.
const MOST_INSTANCES: usize = 16_000_000;
const MOST_PLAIN_NODES: usize = 2_000_000;

/// A GLB file is laid out whole, so this output alone holds every instance until the end.
pub(super) struct Model<'a> {
    site: Site<'a>,
    as_plain_nodes: bool,
    /// By asset: the name of the first descriptor that has it, and each instance's place.
    plants: BTreeMap<String, (String, Vec<Transform>)>,
    count: usize,
}

impl<'a> Model<'a> {
    pub(super) fn new(site: Site<'a>, as_plain_nodes: bool) -> Self {
        Self { site, as_plain_nodes, plants: BTreeMap::new(), count: 0 }
    }
}

impl Sink for Model<'_> {
    fn add(&mut self, instances: &[Instance], _: &mut Draft) -> anyhow::Result<()> {
        self.count += instances.len();
        let most = if self.as_plain_nodes { MOST_PLAIN_NODES } else { MOST_INSTANCES };
        anyhow::ensure!(
            self.count <= most,
            "a .glb of this kind takes at most {most} instances; plant a smaller region, or write a list"
        );
        for instance in instances {
            let Descriptor { name, asset, .. } = instance.descriptor();
            let (_, places) =
                self.plants.entry(asset.clone()).or_insert_with(|| (name.clone(), Vec::new()));
            let (translation, rotation) = (instance.position(), instance.orientation());
            places.push(Transform { translation, rotation, scale: DVec3::splat(instance.scale()) });
        }
        Ok(())
    }

    fn finish(self: Box<Self>, models: &mut Models, file: &mut Draft) -> anyhow::Result<()> {
        let glb = export(*self, models)?;
        glb.warnings().iter().for_each(output::warning);
        file.write(|out| glb.write_to(out))
    }
}

fn export(model: Model<'_>, models: &mut Models) -> anyhow::Result<Glb> {
    let Model { site: Site { file, bounds: view, .. }, as_plain_nodes, plants, .. } = model;
    let middle = ((view[0] + view[1]) / 2.0 / ORIGIN_STEP_METERS).round() * ORIGIN_STEP_METERS;
    let origin = DVec3::new(middle.x, 0.0, middle.y);
    let mut scene = Scene::default();

    for (surface, model) in file.world.surfaces.iter().zip(&file.surface_models) {
        if let Some(model) = model {
            let group = add_group(&mut scene, "ground", &model.world_from_model);
            scene.graft(Some(group), models.get(&model.path)?);
        } else if let Some(primitive) = tessellate(surface, view, origin)? {
            let group = add_group(&mut scene, "ground", &DAffine3::from_translation(origin));
            add_plain_ground(&mut scene, group, primitive);
        }
    }

    let mut instanced = Vec::new();
    for (asset, (name, places)) in plants {
        let model = (models.get(&file.asset_path(&asset))).with_context(|| {
            format!("descriptor `{name}` needs a model as its `asset` to be drawn")
        })?;
        let group = add_group(&mut scene, &name, &DAffine3::from_translation(origin));
        for (node, model_from_mesh) in add_flattened(&mut scene, group, model) {
            let transforms = places.iter().map(|place| {
                Transform::from_affine(
                    &(DAffine3::from_translation(-origin) * place.to_affine() * model_from_mesh),
                )
            });
            if as_plain_nodes {
                repeat(&mut scene, node, transforms);
            } else {
                instanced.push((node, transforms.collect::<Vec<_>>()));
            }
        }
    }
    scene.animations.clear();
    let export = (instanced.into_iter())
        .fold(Export::new(&scene), |export, (node, transforms)| export.instances(node, transforms));
    Ok(export.to_glb()?)
}

/// Replaces a node by a copy of it at each of `transforms`. They share its mesh.
fn repeat(scene: &mut Scene, original: NodeId, transforms: impl Iterator<Item = Transform>) {
    for (number, transform) in transforms.enumerate() {
        let mut copy = scene[original].clone();
        (copy.name, copy.transform) = (format!("{}.{number}", copy.name), transform);
        scene.add_node(scene.parent(original), copy);
    }
    scene.remove_node(original);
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
