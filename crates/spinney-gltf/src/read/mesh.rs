//! Meshes, their primitives and their morph targets.

use std::collections::BTreeSet;

use glam::{Vec2, Vec3, Vec4};
use serde_json::Value as Json;
use spinney_scene::{
    ColorUse, Influences, MaterialId, Mesh, MeshInstance, MorphOffsets, Primitive, Topology,
    Vertices,
};

use super::accessor::Accessor;
use super::{Field, ReadErrorKind, Reader, Result, label, repair, topology};
use crate::extras::from_extras;
use crate::joints::last_joint;

/// About what a morph target that moves nothing takes, by the time that it is written again.
const TARGET_BYTES: usize = 1024;

/// `COLOR_0` with an alpha that is data, as our writer sets it aside.
const COLOR_WITH_DATA: &str = "_COLOR_RGBA";

/// A mesh, with what the nodes that use it need to know.
pub(super) struct Template {
    pub(super) instance: MeshInstance,
    pub(super) morph_count: usize,
    /// The highest joint that a vertex follows, if every primitive has joints.
    pub(super) last_joint: Option<u16>,
}

/// What the primitives of one mesh have in common.
struct Shared {
    label: String,
    color_prefix: &'static str,
    morph_count: usize,
}

/// The `used` ones among the `count` vertices of a primitive's accessors.
#[derive(Clone, Copy)]
struct Selection<'s> {
    count: usize,
    used: &'s [u32],
}

impl Selection<'_> {
    fn places(self) -> impl ExactSizeIterator<Item = u32> {
        self.used.iter().copied()
    }
}

impl<'a> Reader<'a> {
    pub(super) fn read_meshes(&mut self, materials: &[MaterialId]) -> Result<Vec<Template>> {
        let meshes = self.root.list("meshes")?.enumerate();
        meshes.map(|(index, mesh)| self.mesh(index, mesh, materials)).collect()
    }

    fn mesh(&mut self, index: usize, field: Field<'a>, ids: &[MaterialId]) -> Result<Template> {
        let primitives: Vec<_> = field.list("primitives")?.collect();
        let has =
            |name: &str| primitives.iter().any(|it| it.json["attributes"].get(name).is_some());
        let colors_are_data = has("_COLOR_0") && !has("COLOR_0");
        let morph_count = (primitives.iter())
            .try_fold(0, |most, it| it.list("targets").map(|targets| targets.len().max(most)))?;
        let shared = Shared {
            label: label("mesh", index, field.name()?),
            color_prefix: if colors_are_data { "_COLOR" } else { "COLOR" },
            morph_count,
        };
        let mut mesh = Mesh::new(field.name()?, Vec::new());
        mesh.color_use = if colors_are_data {
            ColorUse::Data
        } else if has(COLOR_WITH_DATA) {
            ColorUse::OpaqueTint
        } else {
            ColorUse::Tint
        };
        mesh.properties = from_extras(field.extras(), &["targetNames"]);
        let names = field.extras().and_then(|extras| extras["targetNames"].as_array());
        if let Some(names) = names {
            let name = |target| names.get(target).and_then(Json::as_str).unwrap_or_default();
            mesh.morph_names = (0..morph_count).map(name).map(str::to_owned).collect();
        }
        let (mut materials, mut variants) = (Vec::new(), Vec::new());
        for source in primitives {
            let Some(mut primitive) = self.primitive(source, &shared)? else { continue };
            primitive.material_slot = materials.len();
            materials.push(source.optional("material", |it| it.pick(ids, "materials"))?.copied());
            variants.extend(self.variant_materials(source, primitive.material_slot, ids)?);
            mesh.primitives.push(primitive);
        }
        let last_joint = last_joint(&mesh.primitives);
        let mut instance = MeshInstance::new(self.scene.add_mesh(mesh));
        instance.materials = materials;
        instance.variants = variants;
        instance.morph_weights =
            field.list("weights")?.map(Field::single).collect::<Result<_>>()?;
        instance.morph_weights.truncate(morph_count);
        Ok(Template { instance, morph_count, last_joint })
    }

    fn primitive(&mut self, field: Field<'a>, shared: &Shared) -> Result<Option<Primitive>> {
        let label = &shared.label;
        let attributes = field.need("attributes")?.object()?;
        let Some(positions) = attributes.get("POSITION") else {
            self.left_out(format!("{label}: a primitive without positions"));
            return Ok(None);
        };
        let positions = Accessor::<3>::open(positions, self.buffers)?;
        let count = positions.count;
        let is_draco = self.buffers.draco.triangles(field).is_some();
        let mode = if is_draco { 4 } else { field.or("mode", Field::count, 4)? };
        let Some((topology, mut indices, left_over)) =
            topology::unroll(mode, self.corners(field, count)?)
        else {
            return Err(field.need("mode")?.expected("a mode from 0 to 6"));
        };
        if indices.is_empty() {
            self.left_out(format!("{label}: a primitive that draws nothing"));
            return Ok(None);
        }
        if left_over {
            self.left_out(format!("{label}: an unfinished line or triangle"));
        }
        let used = topology::compact(&mut indices, count);
        let selection = Selection { count, used: &used };
        let mut vertices = Vertices::new(positions.floats(selection.places(), Vec3::from)?);
        self.attributes(attributes, selection, shared, &mut vertices)?;
        self.buffers.claim(field, shared.morph_count, TARGET_BYTES)?;
        for target in field.list("targets")? {
            let has_tangents = !vertices.tangents.is_empty();
            vertices.morphs.push(self.morph(target, selection, has_tangents, label)?);
        }
        vertices.morphs.resize_with(shared.morph_count, MorphOffsets::default);

        let triangles = if topology == Topology::Triangles { indices.as_chunks().0 } else { &[] };
        if repair::directions(&mut vertices, triangles) {
            self.repaired(format!("{label}: normals or tangents were brought to unit length"));
        }
        if repair::influences(&mut vertices.influence_sets) {
            self.repaired(format!("{label}: joint weights were merged or made to add up to 1"));
        }
        let primitive = Primitive::new(topology, vertices, indices);
        Ok(Some(primitive.expect("every attribute was read at the vertices that the indices use")))
    }

    /// The vertex at each corner, all below `count`.
    fn corners(&self, primitive: Field<'a>, count: usize) -> Result<Vec<u32>> {
        // A strip unrolls to three indices a corner.
        let claim = |corners| self.buffers.claim(primitive, corners, size_of::<[u32; 3]>());
        let (reference, corners) =
            match (self.buffers.draco.triangles(primitive), primitive.get("indices")) {
                (Some(corners), _) => {
                    self.buffers.claim(primitive, corners.len(), size_of::<u32>())?;
                    (primitive, corners.to_vec())
                }
                (None, Some(reference)) => {
                    let accessor = Accessor::<1>::open(reference, self.buffers)?;
                    claim(accessor.count)?;
                    (reference, accessor.integers(accessor.all())?.into_flattened())
                }
                (None, None) => {
                    claim(count)?;
                    return Ok((0..count as u32).collect());
                }
            };
        match corners.iter().map(|&index| index as usize).find(|&index| index >= count) {
            None => Ok(corners),
            Some(index) => {
                Err(reference.error(ReadErrorKind::Index { index, count, list: "vertices" }))
            }
        }
    }

    fn attribute<const N: usize>(
        &self,
        reference: Field<'a>,
        selection: Selection<'_>,
    ) -> Result<Accessor<'a, N>> {
        Accessor::open(reference, self.buffers)?.with_count(selection.count)
    }

    fn attributes(
        &mut self,
        attributes: Field<'a>,
        selection: Selection<'_>,
        shared: &Shared,
        vertices: &mut Vertices,
    ) -> Result<()> {
        let mut unread: BTreeSet<&str> = attributes.keys().collect();
        unread.remove("POSITION");
        let mut take = |name: &str| attributes.get(name).filter(|_| unread.remove(name));
        let places = || selection.places();
        if let Some(normals) = take("NORMAL") {
            vertices.normals = self.attribute(normals, selection)?.floats(places(), Vec3::from)?;
            // Without normals, glTF has tangents ignored.
            if let Some(it) = take("TANGENT") {
                vertices.tangents = self.attribute(it, selection)?.floats(places(), Vec4::from)?;
            }
        }
        while let Some(uvs) = take(&format!("TEXCOORD_{}", vertices.uv_sets.len())) {
            vertices.uv_sets.push(self.attribute(uvs, selection)?.floats(places(), Vec2::from)?);
        }
        while let Some(it) = take(&format!("{}_{}", shared.color_prefix, vertices.color_sets.len()))
        {
            let opaque = |[r, g, b]: [f32; 3]| Vec4::new(r, g, b, 1.0);
            vertices.color_sets.push(if it.follow("accessors")?.json["type"] == "VEC3" {
                self.attribute(it, selection)?.floats(places(), opaque)?
            } else {
                self.attribute(it, selection)?.floats(places(), Vec4::from)?
            });
        }
        if let Some(first) = vertices.color_sets.first_mut()
            && let Some(it) = take(COLOR_WITH_DATA)
        {
            *first = self.attribute(it, selection)?.floats(places(), Vec4::from)?;
        }
        for set in 0.. {
            let names = [format!("JOINTS_{set}"), format!("WEIGHTS_{set}")];
            let is_whole = names.iter().all(|name| attributes.get(name).is_some());
            let [Some(joints), Some(weights)] = names.map(|name| is_whole.then(|| take(&name))?)
            else {
                break;
            };
            vertices.influence_sets.push(self.influences(joints, weights, selection)?);
        }
        for name in unread {
            self.left_out(format!("{}: attribute {name:?}", shared.label));
        }
        Ok(())
    }

    fn influences(
        &self,
        joints: Field<'a>,
        weights: Field<'a>,
        selection: Selection<'_>,
    ) -> Result<Vec<Influences>> {
        // Joints should be small unsigned integers, but old exporters write floats.
        let joints = self.attribute::<4>(joints, selection)?;
        let joints = joints.floats(selection.places(), |four| four.map(|joint| joint as u16))?;
        let weights = self.attribute::<4>(weights, selection)?;
        let weights = weights.floats(selection.places(), |weights| weights)?;
        let pairs = joints.into_iter().zip(weights);
        Ok(pairs.map(|(joints, weights)| Influences { joints, weights }).collect())
    }

    fn morph(
        &mut self,
        target: Field<'a>,
        selection: Selection<'_>,
        has_tangents: bool,
        label: &str,
    ) -> Result<MorphOffsets> {
        for name in target.keys().filter(|name| !matches!(*name, "POSITION" | "NORMAL" | "TANGENT"))
        {
            self.left_out(format!("{label}: attribute {name:?} of the morph targets"));
        }
        let open = |name: &str| target.optional(name, |it| self.attribute::<3>(it, selection));
        let (positions, normals) = (open("POSITION")?, open("NORMAL")?);
        let tangents = open("TANGENT")?.filter(|_| has_tangents);
        // A sparse target costs what it moves, however large the mesh.
        let listed: Option<Vec<&[u32]>> = positions
            .iter()
            .chain(&normals)
            .chain(&tangents)
            .map(Accessor::only_elements)
            .collect();
        let candidates: Vec<usize> = match listed {
            None => (0..selection.used.len()).collect(),
            Some(lists) => {
                let mut listed = lists.concat();
                listed.sort_unstable();
                listed.dedup();
                listed.iter().filter_map(|old| selection.used.binary_search(old).ok()).collect()
            }
        };
        let offsets = |accessor: &Option<Accessor<'_, 3>>| match accessor {
            Some(it) => it.floats(candidates.iter().map(|&new| selection.used[new]), Vec3::from),
            None => Ok(vec![Vec3::ZERO; candidates.len()]),
        };
        let mut morph = MorphOffsets::default();
        let triples =
            offsets(&positions)?.into_iter().zip(offsets(&normals)?).zip(offsets(&tangents)?);
        for (&vertex, ((position, normal), tangent)) in candidates.iter().zip(triples) {
            if [position, normal, tangent] != [Vec3::ZERO; 3] {
                morph.vertices.push(vertex as u32);
                morph.positions.push(position);
                morph.normals.extend(normals.is_some().then_some(normal));
                morph.tangents.extend(tangents.is_some().then_some(tangent));
            }
        }
        Ok(morph)
    }
}
