//! Meshes. glTF ties materials to the mesh, so a mesh is written once for each set of them,
//! and those copies share their accessors.

use std::collections::{BTreeMap, HashMap};

use glam::{Vec2, Vec3, Vec4};
use gltf::json::accessor::ComponentType;
use gltf::json::buffer::Target;
use gltf::json::mesh::{Mode, MorphTarget, Semantic};
use gltf::json::validation::Checked::{self, Valid};
use gltf::json::{self, Accessor, Index};
use slotmap::SecondaryMap;
use spinney_scene::{
    AlphaMode, ColorUse, MaterialId, Mesh, MeshId, MeshInstance, MorphOffsets, Primitive, Topology,
    VariantMaterial, Vertices, WarningKind,
};

use super::Writer;
use super::buffer::Usage;
use crate::extras::{properties_to_json, to_extras};
use crate::joints::last_joint;

type Attributes = BTreeMap<Checked<Semantic>, Index<Accessor>>;

#[derive(Default)]
pub(super) struct Written {
    geometry: SecondaryMap<MeshId, Vec<json::mesh::Primitive>>,
    copies: HashMap<Variant, Index<json::Mesh>>,
    /// The first color set without its alpha, by mesh and drawn primitive.
    opaque_colors: HashMap<(MeshId, usize), Option<Index<Accessor>>>,
}

#[derive(PartialEq, Eq, Hash)]
struct Variant {
    mesh: MeshId,
    materials: Vec<Option<MaterialId>>,
    choices: Vec<VariantMaterial>,
    skinned: bool,
}

/// glTF has no empty primitives.
pub(super) fn drawn(mesh: &Mesh) -> impl Iterator<Item = &Primitive> {
    mesh.primitives.iter().filter(|primitive| !primitive.indices().is_empty())
}

/// At least what the indices, positions, normals and UVs take in the buffer.
pub(super) fn usual_bytes(mesh: &Mesh) -> usize {
    let bytes = |primitive: &Primitive| {
        let Vertices { positions, normals, uv_sets, .. } = primitive.vertices();
        let uvs = uv_sets.len() * positions.len() * size_of::<Vec2>();
        size_of_val(primitive.indices())
            + size_of_val(&positions[..])
            + size_of_val(&normals[..])
            + uvs
    };
    drawn(mesh).map(bytes).sum()
}

/// What each user of a mesh needs to know, worked out once however many there are.
#[derive(Clone, Copy)]
pub(super) struct Summary {
    pub(super) morph_count: usize,
    /// The highest joint that a vertex follows, if every primitive has joints.
    pub(super) last_joint: Option<u16>,
}

impl Summary {
    pub(super) fn of(mesh: &Mesh) -> Self {
        let morph_counts = drawn(mesh).map(|primitive| primitive.vertices().morphs.len());
        Self { morph_count: morph_counts.max().unwrap_or(0), last_joint: last_joint(drawn(mesh)) }
    }
}

impl Writer<'_> {
    pub(super) fn mesh(&mut self, instance: &MeshInstance, skinned: bool) -> Index<json::Mesh> {
        let mesh = &self.scene[instance.mesh];
        let morph_count = self.summaries[instance.mesh].morph_count;
        let materials = drawn(mesh).map(|primitive| instance.material(primitive.material_slot));
        let key = Variant {
            mesh: instance.mesh,
            materials: materials.collect(),
            choices: instance.variants.clone(),
            skinned,
        };
        if let Some(&index) = self.meshes.copies.get(&key) {
            return index;
        }
        if !self.meshes.geometry.contains_key(instance.mesh) {
            let geometry =
                drawn(mesh).map(|primitive| self.primitive(mesh, primitive, morph_count)).collect();
            self.meshes.geometry.insert(instance.mesh, geometry);
        }

        let mut choices = HashMap::<usize, Vec<VariantMaterial>>::new();
        for choice in
            instance.variants.iter().filter(|it| it.variant < self.scene.material_variants.len())
        {
            choices.entry(choice.slot).or_default().push(*choice);
        }
        let mut primitives = self.meshes.geometry[instance.mesh].clone();
        for (number, (written, source)) in primitives.iter_mut().zip(drawn(mesh)).enumerate() {
            written.attributes.retain(|semantic, _| {
                skinned || !matches!(semantic, Valid(Semantic::Joints(_) | Semantic::Weights(_)))
            });
            if let Some(material) = key.materials[number] {
                written.material = Some(self.material(material));
                self.supply_uv_sets(&mut written.attributes, source.vertices(), material);
                if mesh.color_use == ColorUse::OpaqueTint
                    && self.scene[material].alpha_mode != AlphaMode::Opaque
                {
                    self.set_alpha_aside(
                        &mut written.attributes,
                        source.vertices(),
                        (instance.mesh, number),
                    );
                }
            } else if mesh.is_matte_by_default {
                written.material = Some(self.matte_material());
            }
            if let Some(choices) = choices.get(&source.material_slot) {
                written.extensions = self.variant_mappings(choices);
                for choice in choices {
                    self.supply_uv_sets(
                        &mut written.attributes,
                        source.vertices(),
                        choice.material,
                    );
                }
            }
        }
        let mut extras = properties_to_json(&mesh.properties);
        if !mesh.morph_names.is_empty() && mesh.morph_names.len() == morph_count {
            extras.insert("targetNames".to_owned(), mesh.morph_names.clone().into());
        }
        let index = self.root.push(json::Mesh {
            name: Some(mesh.name.clone()),
            primitives,
            weights: None,
            extensions: None,
            extras: to_extras(&extras),
        });
        self.meshes.copies.insert(key, index);
        index
    }

    fn primitive(
        &mut self,
        mesh: &Mesh,
        primitive: &Primitive,
        morph_count: usize,
    ) -> json::mesh::Primitive {
        let vertices = primitive.vertices();
        let count = vertices.positions.len();
        let attributes = self.attributes(mesh, vertices);
        let indices = primitive.indices().iter();
        let target = Some(Target::ElementArrayBuffer);
        // Index 65535 would restart a strip, so 16 bits serve one vertex fewer than they could.
        let indices = if count <= usize::from(u16::MAX) {
            let narrow = indices.map(|&index| (index as u16).to_le_bytes());
            self.push_integers(narrow, ComponentType::U16, target)
        } else {
            self.push_integers(indices.map(|index| index.to_le_bytes()), ComponentType::U32, target)
        };
        let has_tangents = attributes.contains_key(&Valid(Semantic::Tangents));
        let still = MorphOffsets::default();
        let targets: Vec<_> = (0..morph_count)
            .map(|target| vertices.morphs.get(target).unwrap_or(&still))
            .map(|morph| MorphTarget {
                positions: Some(self.push_offsets(count, &morph.vertices, &morph.positions)),
                normals: (!morph.normals.is_empty() && !vertices.normals.is_empty())
                    .then(|| self.push_offsets(count, &morph.vertices, &morph.normals)),
                tangents: (!morph.tangents.is_empty() && has_tangents)
                    .then(|| self.push_offsets(count, &morph.vertices, &morph.tangents)),
            })
            .collect();
        let mode = match primitive.topology() {
            Topology::Points => Mode::Points,
            Topology::Lines => Mode::Lines,
            _ => Mode::Triangles,
        };
        json::mesh::Primitive {
            attributes,
            indices: Some(indices),
            material: None,
            mode: Valid(mode),
            targets: (!targets.is_empty()).then_some(targets),
            extensions: None,
            extras: None,
        }
    }

    fn attributes(&mut self, mesh: &Mesh, vertices: &Vertices) -> Attributes {
        let mut attributes = Attributes::new();
        let mut add = |semantic: Semantic, accessor| attributes.insert(Valid(semantic), accessor);
        let positions = vertices.positions.iter().map(Vec3::to_array);
        add(Semantic::Positions, self.push_floats(positions, Usage::Position));
        if !vertices.normals.is_empty() {
            let normals = vertices.normals.iter().map(|&normal| unit(normal).to_array());
            add(Semantic::Normals, self.push_floats(normals, Usage::Attribute));
            if !vertices.tangents.is_empty() {
                let tangents = vertices.tangents.iter().map(|tangent| {
                    unit(tangent.truncate()).extend(1_f32.copysign(tangent.w)).to_array()
                });
                add(Semantic::Tangents, self.push_floats(tangents, Usage::Attribute));
            }
        }
        for (set, uvs) in (0..).zip(&vertices.uv_sets) {
            let uvs = uvs.iter().map(Vec2::to_array);
            add(Semantic::TexCoords(set), self.push_floats(uvs, Usage::Attribute));
        }
        for (set, colors) in (0..).zip(&vertices.color_sets) {
            if mesh.color_use == ColorUse::Data {
                let data = self.push_floats(colors.iter().map(Vec4::to_array), Usage::Attribute);
                add(Semantic::Extras(format!("COLOR_{set}")), data);
                continue;
            }
            let clamp = |color: &Vec4| color.clamp(Vec4::ZERO, Vec4::ONE);
            if colors.iter().any(|color| !clamp(color).abs_diff_eq(*color, 1e-3)) {
                let message = format!("mesh {:?}: vertex colors were clamped to 0..1", mesh.name);
                self.warn(WarningKind::Unsupported, message);
            }
            let colors = colors.iter().map(|color| clamp(color).to_array());
            add(Semantic::Colors(set), self.push_floats(colors, Usage::Attribute));
        }
        for (set, influences) in (0..).zip(&vertices.influence_sets) {
            let joints = influences.iter().map(|influence| {
                let [a, b, c, d] = influence.joints.map(u64::from);
                (a | b << 16 | c << 32 | d << 48).to_le_bytes()
            });
            let joints = self.push_integers(joints, ComponentType::U16, Some(Target::ArrayBuffer));
            add(Semantic::Joints(set), joints);
            let weights = influences.iter().map(|influence| influence.weights);
            add(Semantic::Weights(set), self.push_floats(weights, Usage::Attribute));
        }
        attributes
    }

    /// glTF multiplies opacity by the alpha of `COLOR_0`, so alpha that is data moves elsewhere.
    fn set_alpha_aside(
        &mut self,
        attributes: &mut Attributes,
        vertices: &Vertices,
        key: (MeshId, usize),
    ) {
        if !self.meshes.opaque_colors.contains_key(&key) {
            let colors = vertices.color_sets.first().filter(|set| set.iter().any(|it| it.w < 1.0));
            let opaque = colors.map(|colors| {
                let colors =
                    colors.iter().map(|it| it.truncate().clamp(Vec3::ZERO, Vec3::ONE).to_array());
                self.push_floats(colors, Usage::Attribute)
            });
            self.meshes.opaque_colors.insert(key, opaque);
        }
        if let Some(opaque) = self.meshes.opaque_colors[&key]
            && let Some(whole) = attributes.insert(Valid(Semantic::Colors(0)), opaque)
        {
            attributes.insert(Valid(Semantic::Extras("COLOR_RGBA".to_owned())), whole);
        }
    }

    /// A primitive must have every UV set that its material samples. Modelling tools fall back
    /// on the first set, or on a single texel, and so do we.
    fn supply_uv_sets(&mut self, attributes: &mut Attributes, vertices: &Vertices, id: MaterialId) {
        for set in vertices.uv_sets.len()..self.materials.uv_sets_needed(id) {
            let first = attributes.get(&Valid(Semantic::TexCoords(0))).copied();
            let accessor = first.unwrap_or_else(|| {
                self.push_floats(vertices.positions.iter().map(|_| [0.0; 2]), Usage::Attribute)
            });
            attributes.insert(Valid(Semantic::TexCoords(set as u32)), accessor);
        }
    }
}

fn unit(direction: Vec3) -> Vec3 {
    if direction.is_normalized() { direction } else { direction.normalize_or(Vec3::Y) }
}
