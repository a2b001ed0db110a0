//! `[[area]]` tables.

use std::collections::BTreeSet;

use spinney_vegetation::{Area, AreaKind, Blender, MeshBlocker, Spawner, World};

use super::Resolver;
use super::shape::optional_shape;
use crate::error::{Fault, Result};
use crate::file::{self, AreaKind as Kind};
use crate::node::Node;

impl<'a> Resolver<'a> {
    /// Adds the areas to the world, and returns how many rules the descriptors of each count as.
    pub(super) fn areas(
        &mut self,
        tables: &'a [file::Area],
        list: Node<'a>,
        world: &mut World,
    ) -> Result<Vec<f64>> {
        let mut names = BTreeSet::new();
        for (file::Area { name, .. }, at) in list.each(tables) {
            if !names.insert(name.as_str()) {
                return Err(at
                    .get("name")
                    .invalid(format_args!("another area is already named `{name}`")));
            }
        }
        let mut weights = Vec::new();
        for (table, at) in list.each(tables) {
            let (area, weight) = self.area(table, at, &names)?;
            if table.muted {
                world.muted.push(area.name.clone());
            }
            world.areas.push(area);
            weights.push(weight);
        }
        Ok(weights)
    }

    fn area(
        &mut self,
        table: &'a file::Area,
        at: Node<'a>,
        names: &BTreeSet<&str>,
    ) -> Result<(Area, f64)> {
        let mut area = Area::new(&table.name, self.area_kind(&table.kind, at, names)?);
        area.layer = table.layer;
        area.priority = table.priority.unwrap_or(area.priority);
        area.inherit = table.inherit;
        area.shape = optional_shape(&table.shape, at)?;
        at.check(area.validate())?;
        for (filter, at) in at.get("filters").each(&table.filters) {
            area.filters.push(self.filter(filter, at)?);
        }
        let mut weight = 0.0;
        if let Kind::Spawner { rest, .. } | Kind::Blender { rest, .. } = &table.kind {
            if let Some(selector) = &rest.selector {
                area.selector = Some(self.selector(selector, at.get("selector"))?);
            }
            for (modifier, at) in at.get("modifiers").each(&rest.modifiers) {
                area.modifiers.push(self.modifier(modifier, at)?);
            }
            for listed in self.descriptors(&rest.descriptors, &rest.lists, at)? {
                weight += listed.weight;
                area.descriptors.push(self.measured(listed)?);
            }
        }
        Ok((area, weight))
    }

    fn area_kind(&mut self, kind: &Kind, at: Node<'_>, names: &BTreeSet<&str>) -> Result<AreaKind> {
        Ok(match kind {
            Kind::Spawner { filter_stage, allow_empty, .. } => {
                let mut spawner = Spawner::default();
                spawner.filter_stage = (*filter_stage).into();
                spawner.allow_empty = *allow_empty;
                AreaKind::Spawner(spawner)
            }
            Kind::Blocker {} => AreaKind::Blocker,
            Kind::MeshBlocker { mesh, height_range } => {
                let mut blocker = MeshBlocker::new(self.mesh(mesh, at.get("mesh"))?.0);
                blocker.height_range = height_range.0;
                AreaKind::MeshBlocker(blocker)
            }
            Kind::Blender { areas, propagate, .. } => {
                for (name, at) in at.get("areas").each(areas) {
                    if !names.contains(name.as_str()) {
                        return Err(Fault::unknown(at.offset, "area", name, names.iter().copied()));
                    }
                }
                let mut blender = Blender::new(areas.clone());
                blender.propagate = *propagate;
                AreaKind::Blender(blender)
            }
        })
    }
}
