//! Descriptors, and the named lists that combine them.

use spinney_vegetation::{Aabb, Descriptor, Radius, TagOverride};

use super::budget::{Limit, rule_weight, text_bytes};
use super::rule::{per_axis, radius};
use super::{Resolver, tags, unusable};
use crate::error::Result;
use crate::file::{self, TagMode};
use crate::node::Node;

/// A descriptor, as a list or an area has it.
#[derive(Clone)]
pub(super) struct Listed<'a> {
    descriptor: Descriptor,
    /// What to blame if its asset cannot be read.
    asset: Node<'a>,
    /// Whether its `mesh_radius` is written.
    has_radius: bool,
    /// How many rules a copy of it counts as.
    pub(super) weight: f64,
}

impl<'a> Resolver<'a> {
    /// A table's own descriptors, then those of its lists.
    pub(super) fn descriptors(
        &mut self,
        own: &[file::Descriptor],
        lists: &'a [String],
        at: Node<'a>,
    ) -> Result<Vec<Listed<'a>>> {
        let mut all = Vec::new();
        for (table, at) in at.get("descriptors").each(own) {
            all.push(descriptor(table, at)?);
        }
        for (name, at) in at.get("lists").each(lists) {
            // Lists that include each other twice double at every level.
            let listed = self.named_list(name, at)?;
            self.budget.claim(Limit::Rules, listed.iter().map(|it| it.weight).sum(), at)?;
            all.extend(listed);
        }
        Ok(all)
    }

    pub(super) fn named_list(&mut self, name: &'a str, at: Node<'a>) -> Result<Vec<Listed<'a>>> {
        self.defined(
            |resolver| &mut resolver.lists,
            (name, at),
            |resolver, list, at| resolver.descriptors(&list.descriptors, &list.lists, at),
        )
    }

    pub(super) fn measured(&mut self, listed: Listed<'a>) -> Result<Descriptor> {
        let Listed { mut descriptor, asset, has_radius, .. } = listed;
        if !has_radius {
            self.measure(&mut descriptor, asset)?;
        }
        Ok(descriptor)
    }

    /// Opens the asset if a filter may ask for its radius.
    pub(super) fn measure(&mut self, descriptor: &mut Descriptor, at: Node<'_>) -> Result<()> {
        let is_asked =
            self.measures_all_assets || descriptor.overrides.radius == Some(Radius::Mesh);
        if !is_asked || descriptor.asset.is_empty() {
            return Ok(());
        }
        if !self.notes.mesh_radii.contains_key(&descriptor.asset) {
            let path = self.path(&descriptor.asset, at)?;
            let bounds = match self.host.bounds(&path).map_err(|it| unusable(&path, it, at))? {
                Some(bounds) => bounds,
                None => Aabb::around(self.triangles(&path, at)?.into_flattened()),
            };
            self.notes
                .mesh_radii
                .insert(descriptor.asset.clone(), bounds.min.distance(bounds.max) / 2.0);
        }
        descriptor.mesh_radius = self.notes.mesh_radii[&descriptor.asset];
        Ok(())
    }
}

fn descriptor<'a>(table: &file::Descriptor, at: Node<'a>) -> Result<Listed<'a>> {
    let mut descriptor = Descriptor::new(&table.name);
    let mut asset = at.get("name");
    if let Some(name) = &table.asset {
        descriptor.asset.clone_from(&name.0);
        asset = at.get("asset");
    }
    if let Some(weight) = table.weight {
        descriptor = descriptor.with_weight(weight);
    }
    descriptor.mesh_radius = table.mesh_radius.unwrap_or(0.0);

    let own = &mut descriptor.overrides;
    own.altitude = table.altitude.map(|range| range.0);
    own.slope = table.slope.map(|range| range.0);
    own.surface_mask = table.surface_mask.as_ref().map(|mask| match mask.mode {
        TagMode::Replace => TagOverride::replace(tags(&mask.include), tags(&mask.exclude)),
        TagMode::Extend => TagOverride::extend(tags(&mask.include), tags(&mask.exclude)),
    });
    own.surface_depth = table.surface_depth.as_ref().map(|it| (tags(&it.tags), it.range.0));
    own.radius = table.radius.as_ref().map(radius);
    if let Some(offsets) = &table.position {
        own.position = Some(per_axis(offsets.min, offsets.max, at.get("position"))?);
    }
    if let Some(angles) = &table.rotation {
        own.rotation = Some(per_axis(angles.min, angles.max, at.get("rotation"))?);
    }
    own.scale = table.scale.map(|range| range.0);
    own.slope_alignment = table.slope_alignment.map(|range| range.0);
    at.check(descriptor.validate())?;
    Ok(Listed {
        descriptor,
        asset,
        has_radius: table.mesh_radius.is_some(),
        weight: rule_weight(text_bytes(at)),
    })
}
