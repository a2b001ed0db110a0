//! `[[area]]` tables.

use std::collections::BTreeSet;

use spinney_vegetation::{Area, AreaKind, Blender, Descriptor, MeshBlocker, Spawner, World};

use super::Resolver;
use super::rule::radius;
use crate::error::{Fault, Result};
use crate::file::{self, AreaKind as Kind};
use crate::node::Node;

pub(super) fn names<'a>(tables: &'a [file::Area], list: Node<'_>) -> Result<BTreeSet<&'a str>> {
    let mut names = BTreeSet::new();
    for (file::Area { name, .. }, at) in list.each(tables) {
        if !names.insert(name.as_str()) {
            return Err(at
                .get("name")
                .invalid(format_args!("another area is already named `{name}`")));
        }
    }
    Ok(names)
}

impl<'a> Resolver<'a> {
    /// Adds the areas to the world, and returns how many rules the descriptors of each count as.
    pub(super) fn areas(
        &mut self,
        tables: &'a [file::Area],
        list: Node<'a>,
        world: &mut World,
    ) -> Result<Vec<f64>> {
        let mut weights = Vec::new();
        for (table, at) in list.each(tables) {
            if let Some(grid) = &table.grid
                && grid != World::DEFAULT_GRID
                && !world.grids.contains_key(grid)
            {
                let known = world.grids.keys().map(String::as_str).chain([World::DEFAULT_GRID]);
                return Err(Fault::unknown(at.get("grid").offset, "grid", grid, known));
            }
            let (area, weight) = self.area(table, at)?;
            if table.muted {
                world.muted.push(area.name.clone());
            }
            world.areas.push(area);
            weights.push(weight);
        }
        Ok(weights)
    }

    pub(super) fn check_area_names(&self, names: &[String], list: Node<'_>) -> Result<()> {
        match list.each(names).find(|(name, _)| !self.area_names.contains(name.as_str())) {
            Some((name, at)) => {
                Err(Fault::unknown(at.offset, "area", name, self.area_names.iter().copied()))
            }
            None => Ok(()),
        }
    }

    fn area(&mut self, table: &'a file::Area, at: Node<'a>) -> Result<(Area, f64)> {
        let ((own, lists), mut descriptors, mut weight) =
            (table.kind.descriptors(), Vec::new(), 0.0);
        for listed in self.descriptors(own, lists, at)? {
            weight += listed.weight;
            descriptors.push(self.measured(listed)?);
        }
        let mut area = Area::new(&table.name, self.area_kind(table, &mut descriptors, at)?);
        area.descriptors = descriptors;
        area.grid.clone_from(&table.grid);
        area.layer = table.layer;
        area.priority = table.priority.unwrap_or(area.priority);
        area.inherit = table.inherit;
        // A row's shape gives its points, which may lie beside it.
        if !matches!(table.kind, Kind::Row { .. }) {
            area.shape = self.optional_shape(&table.shape, at)?;
        }

        // Saved games and worlds depend on these words, as they seed noise.
        let scope = |part: &str, number: usize| (format!("area {} {part} {number}", table.name), 0);
        for (number, (filter, at)) in at.get("filters").each(&table.filters).enumerate() {
            self.noise_scope = scope("filter", number);
            area.filters.push(self.filter(filter, at)?);
        }
        if let Some(planting) = table.kind.planting() {
            if let Some(selector) = &planting.selector {
                self.noise_scope = scope("selector", 0);
                area.selector = Some(self.selector(selector, at.get("selector"))?);
            }
            for (number, (modifier, at)) in
                at.get("modifiers").each(&planting.modifiers).enumerate()
            {
                self.noise_scope = scope("modifier", number);
                area.modifiers.push(self.modifier(modifier, at)?);
            }
        }
        at.check(area.validate())?;
        Ok((area, weight))
    }

    fn area_kind(
        &mut self,
        table: &file::Area,
        descriptors: &mut Vec<Descriptor>,
        at: Node<'a>,
    ) -> Result<AreaKind> {
        Ok(match &table.kind {
            Kind::Spawner { rest, order } => {
                let mut spawner = spawner(rest);
                spawner.order = (*order).into();
                AreaKind::Spawner(spawner)
            }
            Kind::Row { rest, spacing, offsets } => {
                let mut row = self.row(
                    table.shape.as_ref(),
                    *spacing,
                    offsets.as_deref().unwrap_or(&[0.0]),
                    at,
                )?;
                row.spawner = spawner(rest);
                AreaKind::Row(row)
            }
            Kind::Placed { instances, file, radius: written, .. } => {
                let mut placed =
                    self.placed(instances.as_deref(), file.as_ref(), descriptors, at)?;
                placed.radius = written.as_ref().map_or(placed.radius, radius);
                AreaKind::Placed(placed)
            }
            Kind::Blocker {} => AreaKind::Blocker,
            Kind::MeshBlocker { mesh, height_range } => {
                let mut blocker = MeshBlocker::new(self.mesh(mesh, at.get("mesh"))?.0);
                blocker.height_range = height_range.0;
                AreaKind::MeshBlocker(blocker)
            }
            Kind::Blender { areas, propagate, .. } => {
                self.check_area_names(areas, at.get("areas"))?;
                let mut blender = Blender::new(areas.clone());
                blender.propagate = *propagate;
                AreaKind::Blender(blender)
            }
        })
    }
}

fn spawner(table: &file::Spawning) -> Spawner {
    let mut spawner = Spawner::default();
    spawner.filter_stage = table.filter_stage.into();
    spawner.allow_empty = table.allow_empty;
    spawner.allow_overrides = table.allow_overrides;
    spawner
}
