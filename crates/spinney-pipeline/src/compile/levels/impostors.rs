//! Bakes the impostors that a manifest asks for, and adds them to the stage.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DVec3;
use spinney_impostor::{Impostor, Paints, Request};
use spinney_scene::{
    AlphaMode, Budget, Image, Material, MaterialId, MeshInstance, NodeId, Scene, TextureMap, Wrap,
};
use spinney_udp::{LevelKind, MeshGroup};

use crate::Diagnostic;
use crate::compile::budget::mesh_bytes;
use crate::compile::materials;
use crate::compile::stage::{Stage, has_authored_levels};

/// A part of no more triangles than this gains nothing.
const FEWEST_TRIANGLES: usize = 17;
/// From one impostor of a source to the next, so that a trunk's cards do not lie in its crown's.
const TURN_RADIANS: f32 = 0.4;

/// The materials of the parts that get impostors. It must come before the textures are made,
/// which takes the pictures out of the scene.
pub(crate) fn paints(stage: &Stage<'_>, budget: &Budget) -> Paints {
    let groups = stage.manifest.mesh_groups.iter().filter(|group| size(group).is_some());
    let nodes: Vec<NodeId> = groups.flat_map(|group| shown_nodes(stage, group)).collect();
    if nodes.is_empty() {
        return Paints::default();
    }
    Paints::of(stage.scene.clone(), &materials::of_nodes(&stage.scene, &nodes), budget)
}

/// Returns the new materials, whose textures are yet to be made.
pub(crate) fn bake(stage: &mut Stage<'_>, paints: &Paints) -> Result<Vec<MaterialId>, Diagnostic> {
    let (mut baked, mut materials) = (HashMap::<_, Option<MeshInstance>>::new(), Vec::new());
    for group in &stage.manifest.mesh_groups {
        let Some(size) = size(group) else { continue };
        let (anchor, nodes) = (stage.node(&group.node), shown_nodes(stage, group));
        let key = (size, likeness(&stage.scene, anchor, &nodes));
        if !baked.contains_key(&key) {
            let meshes =
                || nodes.iter().filter_map(|&it| Some(&stage.scene[stage.scene[it].mesh()?.mesh]));
            let mut instance = None;
            if meshes().map(|mesh| mesh.triangle_count()).sum::<usize>() > FEWEST_TRIANGLES {
                let pixels = size as usize * size as usize;
                stage
                    .budget
                    .claim("impostors", 2 * pixels + meshes().map(mesh_bytes).sum::<usize>())?;
                let request = Request {
                    anchor,
                    nodes: &nodes,
                    size,
                    turn: TURN_RADIANS * materials.len() as f32,
                };
                instance = spinney_impostor::bake(&stage.scene, paints, &request)
                    .map(|impostor| add(&mut stage.scene, &group.name, impostor));
            }
            materials.extend(instance.as_ref().and_then(|it| it.material(0)));
            baked.insert(key.clone(), instance);
        }
        if let Some(instance) = &baked[&key] {
            stage.impostors.insert(stage.node(&group.levels[0].meshes[0].node), instance.clone());
        }
    }
    Ok(materials)
}

fn size(group: &MeshGroup) -> Option<u32> {
    let LevelKind::Impostor(impostor) = &group.levels.last()?.kind else { return None };
    Some(impostor.size.into())
}

/// Artists hide the levels that they are not working on.
fn shown_nodes(stage: &Stage<'_>, group: &MeshGroup) -> Vec<NodeId> {
    let all: Vec<NodeId> =
        group.levels[0].meshes.iter().map(|member| stage.node(&member.node)).collect();
    let anchor = stage.node(&group.node);
    let shown: Vec<NodeId> =
        all.iter().copied().filter(|&it| it == anchor || stage.scene[it].visible).collect();
    if shown.is_empty() && has_authored_levels(group) { all } else { shown }
}

/// Equal for copies of a part that differ only in place, size and their turn about the vertical.
fn likeness(scene: &Scene, anchor: NodeId, nodes: &[NodeId]) -> String {
    let rounded =
        |numbers: &[f64]| numbers.iter().map(|it| (it * 1e4).round() as i64).collect::<Vec<_>>();
    let anchor_from_world = scene.world_from_local(anchor).inverse();
    let up = anchor_from_world.transform_vector3(DVec3::Y).normalize_or_zero();
    let member = |&node: &NodeId| {
        let instance = scene[node].mesh()?;
        let place = scene
            .rest_pose(node)?
            .rigid()
            .map(|it| rounded(&(anchor_from_world * it).to_cols_array()));
        // A deformed mesh is like no other.
        Some((instance.mesh, &instance.materials, place.ok_or(node)))
    };
    format!("{:?}", (rounded(&up.to_array()), nodes.iter().map(member).collect::<Vec<_>>()))
}

fn add(scene: &mut Scene, part: &str, mut impostor: Impostor) -> MeshInstance {
    let name = format!("{part:.200}.impostor");
    let mut map = |kind: &str, file: Arc<[u8]>| {
        let mut image = Image::default();
        image.name = format!("{name}.{kind}");
        image.data = Some(file);
        let mut map = TextureMap::new(scene.add_image(image));
        map.wrap = [Wrap::Clamp; 2];
        Some(map)
    };
    let mut material = Material::new(&name);
    material.base_color_map = map("color", impostor.color);
    material.normal_map = map("normals", impostor.normals);
    material.alpha_mode = AlphaMode::Mask { cutoff: 0.5 };
    material.roughness = impostor.roughness;
    material.metallic = impostor.metallic;
    impostor.mesh.name = name;
    let mut instance = MeshInstance::new(scene.add_mesh(impostor.mesh));
    instance.materials = vec![Some(scene.add_material(material))];
    instance
}
