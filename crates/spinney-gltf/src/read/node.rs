//! What the nodes hold.

use glam::Vec3;
use spinney_scene::{Content, Limit, MeshInstance, Node, NodeId, SkinId, Transform};

use super::accessor::Accessor;
use super::hierarchy::rotation;
use super::mesh::Template;
use super::{Field, ReadErrorKind, Reader, Result, label, optics};

/// The nodes that show the mesh of one of the file's nodes: itself, or its instances.
#[derive(Clone, Default)]
pub(super) struct Holders {
    pub(super) nodes: Vec<NodeId>,
    pub(super) morph_count: usize,
}

impl<'a> Reader<'a> {
    pub(super) fn read_contents(
        &mut self,
        nodes: &[Option<NodeId>],
        meshes: &[Template],
        skins: &[Option<SkinId>],
    ) -> Result<Vec<Holders>> {
        let mut holders = vec![Holders::default(); nodes.len()];
        for (index, field) in self.root.list("nodes")?.enumerate() {
            let Some(id) = nodes[index] else { continue };
            if let Some(mesh) = field.optional("mesh", |it| it.pick(meshes, "meshes"))? {
                let label = label("node", index, field.name()?);
                let instance = self.instance(field, &label, mesh, skins)?;
                let nodes = self.place_mesh(field, &label, id, &instance)?;
                holders[index] = Holders { nodes, morph_count: mesh.morph_count };
            }
            if let Some(camera) = field.optional("camera", |it| it.follow("cameras"))? {
                self.buffers.claim(camera, camera.name()?.len(), 1)?;
                self.attach(id, Content::Camera(optics::camera(camera)?), "camera");
            }
            if let Some(user) = field.extension("KHR_lights_punctual") {
                let lights = self.root.need("extensions")?.need("KHR_lights_punctual")?;
                let light = user.need("light")?.follow_in(lights, "lights")?;
                self.buffers.claim(light, light.name()?.len(), 1)?;
                self.attach(id, Content::Light(optics::light(light)?), "light");
            }
        }
        for &skin in skins.iter().flatten() {
            for joint in self.scene[skin].joints.clone() {
                if self.scene[joint.node].content == Content::Empty {
                    self.scene[joint.node].content = Content::Bone;
                }
            }
        }
        Ok(holders)
    }

    /// A glTF node may hold a mesh, a camera and a light at once, and ours holds one thing.
    fn attach(&mut self, mut id: NodeId, content: Content, purpose: &str) {
        if self.scene[id].content != Content::Empty {
            let child = Node::new(format!("{}.{purpose}", self.scene[id].name));
            id = self.scene.add_node(Some(id), child);
        }
        self.scene[id].content = content;
    }

    fn instance(
        &mut self,
        field: Field<'a>,
        label: &str,
        mesh: &Template,
        skins: &[Option<SkinId>],
    ) -> Result<MeshInstance> {
        self.buffers.claim(field, mesh.instance.materials.len(), size_of::<usize>())?;
        self.buffers.claim(field, size_of_val(&*mesh.instance.variants), 1)?;
        let mut instance = mesh.instance.clone();
        if field.get("weights").is_some() {
            let weights = field.list("weights")?.take(mesh.morph_count);
            instance.morph_weights = weights.map(Field::single).collect::<Result<_>>()?;
        }
        let Some(reference) = field.get("skin") else { return Ok(instance) };
        let Some((skin, last_joint)) = reference.pick(skins, "skins")?.zip(mesh.last_joint) else {
            self.left_out(format!("{label}: a skin on a mesh that lacks joint weights"));
            return Ok(instance);
        };
        let (index, count) = (usize::from(last_joint), self.scene[skin].joints.len());
        if index >= count {
            let list = "joints of the skin, and the mesh uses it";
            return Err(reference.error(ReadErrorKind::Index { index, count, list }));
        }
        instance.skin = Some(skin);
        Ok(instance)
    }

    fn place_mesh(
        &mut self,
        field: Field<'a>,
        label: &str,
        id: NodeId,
        instance: &MeshInstance,
    ) -> Result<Vec<NodeId>> {
        let name = field.name()?;
        let node_bytes = size_of::<Node>()
            + name.len()
            + size_of_val(&*instance.materials)
            + size_of_val(&*instance.variants)
            + size_of_val(&*instance.morph_weights);
        let Some(instancing) = field.extension("EXT_mesh_gpu_instancing") else {
            self.buffers.claim(field, 1, node_bytes)?;
            self.scene[id].content = Content::Mesh(instance.clone());
            return Ok(vec![id]);
        };
        let transforms = self.copies(instancing.need("attributes")?, label)?;
        self.buffers.claim(instancing, transforms.len(), node_bytes)?;
        let copies = transforms.into_iter().enumerate().map(|(number, transform)| {
            let mut copy = Node::new(format!("{name}[{number}]"));
            (copy.transform, copy.content) = (transform, Content::Mesh(instance.clone()));
            self.scene.add_node(Some(id), copy)
        });
        Ok(copies.collect())
    }

    fn copies(&mut self, attributes: Field<'a>, label: &str) -> Result<Vec<Transform>> {
        let known = ["TRANSLATION", "ROTATION", "SCALE"];
        for name in attributes.keys().filter(|name| !known.contains(name)) {
            self.left_out(format!("{label}: attribute {name:?} of its instances"));
        }
        let first = attributes.keys().find_map(|name| attributes.get(name));
        let first = first.ok_or_else(|| attributes.expected("an attribute"))?;
        let count = first.follow("accessors")?.need("count")?.count()?;
        attributes.within(self.buffers.budget.check(Limit::Nodes, count))?;
        self.buffers.claim(attributes, count, size_of::<Transform>())?;
        let vectors = |name: &str| {
            attributes.optional(name, |reference| {
                let accessor = Accessor::open(reference, self.buffers)?.with_count(count)?;
                accessor.floats(accessor.all(), |it| Vec3::from(it).as_dvec3())
            })
        };
        let (translations, scales) = (vectors("TRANSLATION")?, vectors("SCALE")?);
        let rotations = attributes.optional("ROTATION", |reference| {
            let accessor = Accessor::open(reference, self.buffers)?.with_count(count)?;
            accessor.floats(accessor.all(), |it| rotation(it.map(f64::from)))
        })?;
        let still = Transform::IDENTITY;
        let transform = |copy: usize| Transform {
            translation: translations.as_ref().map_or(still.translation, |all| all[copy]),
            rotation: rotations.as_ref().map_or(still.rotation, |all| all[copy]),
            scale: scales.as_ref().map_or(still.scale, |all| all[copy]),
        };
        Ok((0..count).map(transform).collect())
    }
}
