//! `[[area]]` tables.

use spinney_vegetation::{Area, AreaKind, Blender, MeshBlocker, Spawner, World};

use crate::error::Result;
use crate::reader::Reader;
use crate::rule::STAGES;
use crate::value::{Table, Value};

const COMMON: &[&str] = &["name", "layer", "priority", "shape", "filters", "inherit", "muted"];
const SPAWNER: &[&str] =
    &["descriptors", "lists", "selector", "modifiers", "filter_stage", "allow_empty"];
const KINDS: &[(&str, &[&str])] = &[
    ("spawner", SPAWNER),
    ("blocker", &[]),
    ("mesh_blocker", &["mesh", "height_range"]),
    ("blender", &["descriptors", "lists", "selector", "modifiers", "areas", "propagate"]),
];

impl<'a> Reader<'a, '_> {
    /// Adds the areas to the world, and returns how many rules the descriptors of each count as.
    pub(crate) fn areas(&mut self, tables: &[Table<'a>], world: &mut World) -> Result<Vec<f64>> {
        let mut names = std::collections::BTreeSet::new();
        for &table in tables {
            let area = self.area(table)?;
            let name: Value<'a> = table.required("name")?;
            if !names.insert(name.read::<&str>()?) {
                return Err(
                    name.invalid(format_args!("another area is already named `{}`", area.name))
                );
            }
            if table.or("muted", false)? {
                world.muted.push(area.name.clone());
            }
            world.areas.push(area);
        }
        let mut weights = Vec::new();
        // These need every area's name and filters.
        for (&table, area) in tables.iter().zip(&mut world.areas) {
            for child in table.list::<Value<'a>>("areas")? {
                if !names.contains(child.read::<&str>()?) {
                    return Err(child.unknown("area", names));
                }
            }
            let descriptors = self.descriptors(table)?;
            weights.push(descriptors.iter().map(|listed| listed.weight).sum());
            for listed in descriptors {
                area.descriptors.push(self.measured(listed)?);
            }
        }
        Ok(weights)
    }

    /// All of an area but its descriptors.
    fn area(&mut self, table: Table<'a>) -> Result<Area> {
        let kind = self.area_kind(table)?;
        let mut area = Area::new(table.required::<&str>("name")?, kind);
        area.layer = table.or("layer", area.layer)?;
        area.priority = table.or("priority", area.priority)?;
        area.inherit = table.or("inherit", area.inherit)?;
        area.shape = table.optional("shape")?;
        area.selector =
            table.optional("selector")?.map(|inner| self.selector(inner)).transpose()?;
        for inner in table.list("filters")? {
            area.filters.push(self.filter(inner)?);
        }
        for inner in table.list("modifiers")? {
            area.modifiers.push(self.modifier(inner)?);
        }
        table.check(area.validate())?;
        Ok(area)
    }

    fn area_kind(&mut self, table: Table<'a>) -> Result<AreaKind> {
        let kind = match table.value("kind") {
            Some(_) => table.kind(KINDS, COMMON)?,
            None => table.allow(&[&["kind"], SPAWNER, COMMON]).map(|_| "spawner")?,
        };
        Ok(match kind {
            "spawner" => {
                let mut spawner = Spawner::default();
                spawner.filter_stage = table.choose("filter_stage", STAGES)?;
                spawner.allow_empty = table.or("allow_empty", spawner.allow_empty)?;
                AreaKind::Spawner(spawner)
            }
            "blocker" => AreaKind::Blocker,
            "mesh_blocker" => {
                let mut blocker = MeshBlocker::new(self.mesh(table.required("mesh")?)?.0);
                blocker.height_range = table.or("height_range", blocker.height_range)?;
                AreaKind::MeshBlocker(blocker)
            }
            _ => {
                let names: Vec<&str> = table.required("areas")?;
                let mut blender = Blender::new(names.into_iter().map(str::to_owned).collect());
                blender.propagate = table.or("propagate", blender.propagate)?;
                AreaKind::Blender(blender)
            }
        })
    }
}
