//! Physics groups.

use std::collections::HashMap;

use spinney_scene::NodeId;

use super::Reader;
use super::format::{Group, GroupRule, PhysicsFields};
use crate::key::{HULL_VERTICES, HULLS, MAX_NAME_BYTES};
use crate::{Collider, Shape};

impl Reader<'_> {
    pub(super) fn physics_group(&mut self, group: &Group<PhysicsFields>) {
        let Group { label, fields, .. } = group;
        let selected = self.select(label, &fields.node_selection_list);
        if selected.is_empty() {
            return self.warn(label, "it selects no mesh, and is left out");
        }
        let shape = self.shape(label, fields);
        let (slots, mut meshes) = (Slots::new(fields), Vec::new());
        for node in selected.into_iter().map(|mesh| mesh.node) {
            if !self.colliding.insert(node) {
                let path = self.graph.path(node);
                self.warn(label, &format!("{path:?} is a collider of an earlier group already"));
                continue;
            }
            let mut collider = Collider::new(self.refer(node), shape, self.cause.clone());
            collider.name = Some(group.name.clone()).filter(|name| !name.is_empty());
            collider.material = self.physics_material(label, &slots, node);
            if shape == Shape::Decompose {
                let limits = &fields.convex_decomposition_params;
                let hulls = limits.max_convex_hulls.unwrap_or(1024);
                let vertices = limits.max_num_vertices_per_convex_hull.unwrap_or(64);
                collider.max_hulls = self.limit(label, "MaxConvexHulls", hulls, HULLS);
                let most =
                    self.limit(label, "MaxNumVerticesPerConvexHull", vertices, HULL_VERTICES);
                collider.max_hull_vertices = most.try_into().unwrap_or(u8::MAX);
            }
            self.manifest.colliders.push(collider);
            meshes.push(node);
        }
        for (class, rule) in &group.rules {
            if !matches!(rule, GroupRule::Coordinates(_)) {
                self.unsupported(label, class);
            }
        }
        self.place(group, &meshes);
    }

    fn shape(&mut self, label: &str, fields: &PhysicsFields) -> Shape {
        let primitive = fields.primitive_asset_params.primitive_shape_target.0;
        match (fields.method.0, fields.decompose_meshes, primitive) {
            (0, false, _) => Shape::Mesh,
            (0, true, _) => {
                self.warn(label, "DecomposeMeshes has no effect on a triangle mesh");
                Shape::Mesh
            }
            (1, false, _) => Shape::Convex,
            (1, true, _) => Shape::Decompose,
            (_, true, _) => {
                self.warn(label, "the pieces of a decomposed mesh are hulls, not primitives");
                Shape::Decompose
            }
            (_, _, 1) => Shape::Sphere,
            (_, _, 2) => Shape::Box,
            (_, _, 3) => Shape::Capsule,
            _ => {
                self.warn(
                    label,
                    "the best fit is taken to be a box; choose a PrimitiveShapeTarget",
                );
                Shape::Box
            }
        }
    }

    fn limit(
        &mut self,
        label: &str,
        field: &str,
        wanted: u32,
        range: std::ops::RangeInclusive<u16>,
    ) -> u16 {
        let given = wanted.try_into().unwrap_or(u16::MAX).clamp(*range.start(), *range.end());
        if u32::from(given) != wanted {
            self.warn(label, &format!("{field} is {wanted}, and is taken as {given}"));
        }
        given
    }

    /// That of the slot named after the mesh's material, or else of the first slot.
    fn physics_material(&mut self, label: &str, slots: &Slots<'_>, node: NodeId) -> Option<String> {
        let names = self.graph.material_names(node).filter(|name| name.len() <= MAX_NAME_BYTES);
        let own: Vec<&str> = names.filter_map(|name| slots.by_name.get(name).copied()).collect();
        let material = own.first().copied().or(slots.first)?;
        if material.len() > MAX_NAME_BYTES {
            self.unsupported(label, &format!("a physics material of over {MAX_NAME_BYTES} bytes"));
            return None;
        }
        if own.iter().any(|&other| other != material) {
            let path = self.graph.path(node);
            self.warn(label, &format!("{path:?} has several physics materials; the first is used"));
        }
        (!material.is_empty()).then(|| material.to_owned())
    }
}

/// A group's physics materials.
struct Slots<'a> {
    first: Option<&'a str>,
    by_name: HashMap<&'a str, &'a str>,
}

impl<'a> Slots<'a> {
    fn new(fields: &'a PhysicsFields) -> Self {
        let current = fields.physics_material_slots.slots.iter().map(|slot| {
            (slot.name.as_str(), slot.material_asset.asset_hint.as_deref().unwrap_or_default())
        });
        let older = fields.physics_materials.iter().enumerate().map(|(place, material)| {
            (fields.material_slots.get(place).map_or("", |it| it.as_str()), material.as_str())
        });
        let slots = current.chain(older);
        let first = slots.clone().next().map(|(_, material)| material);
        // Backward, so that the first of two with one name wins.
        Self { first, by_name: slots.rev().collect() }
    }
}
