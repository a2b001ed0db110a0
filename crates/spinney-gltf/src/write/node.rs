//! The hierarchy, with skins, levels of detail and instancing.

use std::collections::HashMap;

use glam::{DMat3, DQuat, DVec3, Mat4, Quat};
use gltf::json::scene::UnitQuaternion;
use gltf::json::{self, Index};
use serde_json::{Value as Json, json};
use slotmap::SecondaryMap;
use spinney_scene::{
    Content, Joint, LodThresholds, MeshInstance, NodeId, Scene, SkinId, Transform, WarningKind,
};

use super::buffer::Usage;
use super::mesh::{Summary, drawn};
use super::{WriteError, Writer};
use crate::extras::{properties_to_json, to_extras};

pub(super) const INSTANCING: &str = "EXT_mesh_gpu_instancing";

/// How far the rounding of translations to `f32` may move a mesh before that is made up for.
const ROUNDING_TOLERANCE_METERS: f64 = 0.001;

impl Writer<'_> {
    /// Writes the scene's nodes in their order, then any helpers, and returns the roots.
    pub(super) fn write_nodes(&mut self) -> Result<Vec<Index<json::Node>>, WriteError> {
        let (scene, export) = (self.scene, self.export);
        let coarser: SecondaryMap<NodeId, ()> =
            export.levels.values().flat_map(|levels| &levels.coarser).map(|&id| (id, ())).collect();
        self.root.nodes.resize_with(scene.node_count(), json::Node::default);
        let mut roots = Vec::new();
        let mut skins = HashMap::new();
        let remainders = rounding_remainders(scene);
        for id in scene.nodes() {
            let index = self.node_indices[id];
            self.root.nodes[index as usize] = self.node(id)?;
            match scene.parent(id) {
                _ if coarser.contains_key(id) => {}
                Some(parent) => self.adopt(self.node_indices[parent], index),
                None => roots.push(Index::new(index)),
            }
            let turn = |rotation: DQuat| Transform { rotation, ..Transform::IDENTITY };
            match &scene[id].content {
                Content::Mesh(instance) => {
                    let mut offset = instance.offset;
                    if let Some(&remainder) = remainders.get(id) {
                        offset.translation += remainder;
                    }
                    self.attach_mesh(id, instance, &offset, &mut skins)?;
                }
                Content::Camera(camera) => {
                    let holder = self.holder(id, &turn(camera.orientation), "camera");
                    self.root.nodes[holder].camera = Some(self.camera(&scene[id].name, camera));
                }
                Content::Light(light) => {
                    let holder = self.holder(id, &turn(light.orientation), "light");
                    let light = self.light(&scene[id].name, light);
                    let extensions = self.root.nodes[holder].extensions.get_or_insert_default();
                    extensions.khr_lights_punctual = Some(light);
                }
                _ => {}
            }
        }
        if !skins.is_empty() && !self.have_common_roots(skins.into_keys()) {
            let name = Some("Root".to_owned());
            let root = json::Node { name, children: Some(roots), ..json::Node::default() };
            roots = vec![self.root.push(root)];
        }
        Ok(roots)
    }

    fn node(&mut self, id: NodeId) -> Result<json::Node, WriteError> {
        let (node, export) = (&self.scene[id], self.export);
        let mut written = self.placed_node(node.name.clone(), &node.transform);
        let mut extras = properties_to_json(&node.properties);
        if !node.visible {
            self.extend(&mut written, "KHR_node_visibility", json!({ "visible": false }));
        }
        if let Some(levels) = export.levels.get(id).filter(|levels| !levels.coarser.is_empty()) {
            let ids: Option<Vec<_>> =
                levels.coarser.iter().map(|&level| self.node_indices.get(level).copied()).collect();
            let ids = ids.ok_or_else(|| WriteError::MissingLevel { node: node.name.clone() })?;
            self.extend(&mut written, "MSFT_lod", json!({ "ids": ids }));
            if !levels.screen_coverages.is_empty() {
                extras.insert(
                    "MSFT_screencoverage".to_owned(),
                    levels.screen_coverages.clone().into(),
                );
            }
        }
        if let Content::LodGroup(group) = &node.content
            && let Some(LodThresholds::DistanceMeters(distances)) = &group.thresholds
        {
            // `MSFT_lod` knows only screen coverage.
            extras.insert("lod_distances_meters".to_owned(), distances.clone().into());
        }
        for (name, object) in export.node_extensions.get(id).into_iter().flatten() {
            self.extend(&mut written, name, object.clone());
        }
        written.extras = to_extras(&extras);
        Ok(written)
    }

    fn placed_node(&mut self, name: String, transform: &Transform) -> json::Node {
        let still = Quat::IDENTITY.to_array();
        let translation = self.finite(transform.translation.as_vec3().to_array(), [0.0; 3]);
        let rotation = self.finite(transform.rotation.normalize().as_quat().to_array(), still);
        let scale = self.finite(transform.scale.as_vec3().to_array(), [1.0; 3]);
        json::Node {
            name: Some(name),
            translation: (translation != [0.0; 3]).then_some(translation),
            rotation: (rotation != still).then_some(UnitQuaternion(rotation)),
            scale: (scale != [1.0; 3]).then_some(scale),
            ..json::Node::default()
        }
    }

    fn extend(&mut self, node: &mut json::Node, name: &str, object: Json) {
        node.extensions.get_or_insert_default().others.insert(self.uses(name), object);
    }

    fn adopt(&mut self, parent: u32, child: u32) {
        self.root.nodes[parent as usize].children.get_or_insert_default().push(Index::new(child));
    }

    /// The node that carries the content of `id`: itself, or a new child where the content has an
    /// offset that the real children must not get.
    fn holder(&mut self, id: NodeId, offset: &Transform, purpose: &str) -> usize {
        let index = self.node_indices[id];
        if *offset == Transform::IDENTITY {
            return index as usize;
        }
        let helper = self.placed_node(format!("{}.{purpose}", self.scene[id].name), offset);
        let helper = self.root.push(helper).value();
        self.adopt(index, helper as u32);
        helper
    }

    fn attach_mesh(
        &mut self,
        id: NodeId,
        instance: &MeshInstance,
        offset: &Transform,
        skins: &mut HashMap<SkinId, Index<json::Skin>>,
    ) -> Result<(), WriteError> {
        let mesh = &self.scene[instance.mesh];
        let copies = self.export.instances.get(id);
        if drawn(mesh).next().is_none() || copies.is_some_and(Vec::is_empty) {
            return Ok(());
        }
        let Summary { morph_count, last_joint } = self.summaries[instance.mesh];
        let skin = instance.skin.filter(|_| last_joint.is_some());
        if skin != instance.skin {
            let message =
                format!("mesh {:?} lacks joint weights, so its skin was left out", mesh.name);
            self.warn(WarningKind::Repaired, message);
        }
        let offset = if copies.is_some() { &Transform::IDENTITY } else { offset };
        let holder = self.holder(id, offset, "mesh");
        self.mesh_holders.insert(id, holder as u32);

        let mut node = std::mem::take(&mut self.root.nodes[holder]);
        node.mesh = Some(self.mesh(instance, skin.is_some()));
        if let Some((skin, last_joint)) = skin.zip(last_joint) {
            let joints = &self.scene[skin].joints;
            let is_lost = |joint: &Joint| !self.scene.contains(joint.node);
            if usize::from(last_joint) >= joints.len()
                || !skins.contains_key(&skin) && joints.iter().any(is_lost)
            {
                return Err(WriteError::MissingJoint { node: self.scene[id].name.clone() });
            }
            node.skin = Some(*skins.entry(skin).or_insert_with(|| self.skin(skin)));
        }
        if morph_count > 0 && instance.morph_weights.iter().any(|&weight| weight != 0.0) {
            let weights = (0..morph_count)
                .map(|target| instance.morph_weights.get(target).copied().unwrap_or(0.0));
            node.weights = Some(weights.map(|weight| self.finite([weight], [0.0])[0]).collect());
        }
        if let Some(copies) = copies {
            let object = self.instancing(copies, &instance.offset);
            self.extend(&mut node, INSTANCING, object);
        }
        self.root.nodes[holder] = node;
        Ok(())
    }

    fn instancing(&mut self, copies: &[Transform], offset: &Transform) -> Json {
        let placed = || {
            copies.iter().map(|copy| {
                if *offset == Transform::IDENTITY {
                    return *copy;
                }
                Transform::from_affine(&(copy.to_affine() * offset.to_affine()))
            })
        };
        let translations = placed().map(|copy| copy.translation.as_vec3().to_array());
        let rotations = placed().map(|copy| copy.rotation.as_quat().to_array());
        let scales = placed().map(|copy| copy.scale.as_vec3().to_array());
        json!({ "attributes": {
            "TRANSLATION": self.push_floats(translations, Usage::Other),
            "ROTATION": self.push_floats(rotations, Usage::Other),
            "SCALE": self.push_floats(scales, Usage::Other),
        } })
    }

    fn skin(&mut self, id: SkinId) -> Index<json::Skin> {
        let skin = &self.scene[id];
        let matrices = (skin.joints.iter())
            .map(|joint| Mat4::from(joint.joint_from_mesh.as_affine3a()).to_cols_array());
        let matrices = self.push_floats(matrices, Usage::Other);
        let joints = skin.joints.iter().map(|joint| Index::new(self.node_indices[joint.node]));
        self.root.push(json::Skin {
            name: Some(skin.name.clone()),
            joints: joints.collect(),
            inverse_bind_matrices: Some(matrices),
            skeleton: None,
            extensions: None,
            extras: None,
        })
    }

    /// Whether the joints of each skin are all in one tree.
    fn have_common_roots(&self, mut skins: impl Iterator<Item = SkinId>) -> bool {
        let scene = self.scene;
        let roots: SecondaryMap<NodeId, NodeId> =
            scene.roots().flat_map(|root| scene.subtree(root).map(move |id| (id, root))).collect();
        skins.all(|skin| {
            scene[skin].joints.windows(2).all(|pair| roots[pair[0].node] == roots[pair[1].node])
        })
    }
}

/// For each node that `f32` puts visibly out of place, the way back, in its own space. At map
/// coordinates, the parts of a model would otherwise each snap to a grid of 25 cm.
fn rounding_remainders(scene: &Scene) -> SecondaryMap<NodeId, DVec3> {
    let mut in_world = SecondaryMap::<NodeId, (DMat3, DVec3)>::new();
    let mut remainders = SecondaryMap::new();
    for (id, world) in scene.world_transforms() {
        let (axes, inherited) =
            scene.parent(id).map_or((DMat3::IDENTITY, DVec3::ZERO), |parent| in_world[parent]);
        let translation = scene[id].transform.translation;
        let lost = inherited + axes * (translation - translation.as_vec3().as_dvec3());
        in_world.insert(id, (world.matrix3, lost));
        if lost.length() > ROUNDING_TOLERANCE_METERS {
            let remainder = world.matrix3.inverse() * lost;
            if remainder.is_finite() {
                remainders.insert(id, remainder);
            }
        }
    }
    remainders
}
