//! Descriptors, and the named lists that combine them.

use spinney_vegetation::{Aabb, Descriptor, Radius, TagOverride};

use crate::error::Result;
use crate::limits::{Limit, rule_weight};
use crate::reader::{Listed, Reader, written_path};
use crate::rule;
use crate::value::{FromValue, Table, Value};

impl<'a> Reader<'a, '_> {
    /// The table's own `descriptors`, then those of its `lists`.
    pub(crate) fn descriptors(&mut self, table: Table<'a>) -> Result<Vec<Listed<'a>>> {
        let own = table.list("descriptors")?.into_iter().map(descriptor);
        let mut all = own.collect::<Result<Vec<_>>>()?;
        for name in table.list::<Value<'a>>("lists")? {
            // Lists that include each other twice double at every level.
            let listed = self.named_list(name.read()?, name)?;
            let weights = listed.iter().map(|it| it.weight);
            self.budget.claim(Limit::Rules, weights.sum(), name)?;
            all.extend(listed);
        }
        Ok(all)
    }

    pub(crate) fn named_list(&mut self, name: &'a str, at: Value<'a>) -> Result<Vec<Listed<'a>>> {
        self.defined(
            |reader| &mut reader.lists,
            (name, at),
            |reader, list| {
                reader.descriptors(list.read::<Table<'a>>()?.allow(&[&["descriptors", "lists"]])?)
            },
        )
    }

    /// Opens the asset if a filter may ask for its radius. Call once every filter has been read.
    pub(crate) fn measured(&mut self, listed: Listed<'a>) -> Result<Descriptor> {
        let Listed { mut descriptor, asset, .. } = listed;
        let is_asked =
            self.measures_all_assets || descriptor.overrides.radius == Some(Radius::Mesh);
        if is_asked && !descriptor.asset.is_empty() {
            if !self.mesh_radii.contains_key(&descriptor.asset) {
                let bounds = Aabb::around(self.model(asset)?.into_flattened());
                self.mesh_radii
                    .insert(descriptor.asset.clone(), bounds.min.distance(bounds.max) / 2.0);
            }
            descriptor.mesh_radius = self.mesh_radii[&descriptor.asset];
        }
        Ok(descriptor)
    }
}

fn descriptor(value: Value<'_>) -> Result<Listed<'_>> {
    let table: Table<'_> = value.read()?;
    table.allow(&[
        &["name", "asset", "weight"],
        &["altitude", "slope", "surface_mask", "surface_depth", "radius"],
        &["position", "rotation", "scale", "slope_alignment"],
    ])?;
    let name: Value<'_> = table.required("name")?;
    let asset = table.value("asset").unwrap_or(name);
    let mut descriptor = Descriptor::new(name.read::<&str>()?);
    if let Some(asset) = table.value("asset") {
        descriptor.asset = written_path(asset)?.to_owned();
    }
    descriptor.weight = table.or("weight", descriptor.weight)?;

    let inner = |key: &str, keys: &[&str]| {
        table.optional::<Table<'_>>(key)?.map(|inner| inner.allow(&[keys])).transpose()
    };
    let own = &mut descriptor.overrides;
    own.altitude = table.optional("altitude")?;
    own.slope = table.optional("slope")?;
    own.surface_mask = table.optional("surface_mask")?;
    own.surface_depth = inner("surface_depth", &["tags", "range"])?.map(rule::depth).transpose()?;
    own.radius = table.optional("radius")?;
    own.position = inner("position", &["min", "max"])?.map(rule::offsets).transpose()?;
    own.rotation = inner("rotation", &["min", "max"])?.map(rule::angles).transpose()?;
    own.scale = table.optional("scale")?;
    own.slope_alignment = table.optional("slope_alignment")?;
    table.check(descriptor.validate())?;
    Ok(Listed { descriptor, asset, weight: rule_weight(value.text_bytes()) })
}

impl FromValue<'_> for TagOverride {
    fn from_value(value: Value<'_>) -> Result<Self> {
        let table = value.read::<Table<'_>>()?.allow(&[&["mode", "include", "exclude"]])?;
        let extends = table.choose("mode", &[("replace", false), ("extend", true)])?;
        let build = if extends { Self::extend } else { Self::replace };
        Ok(build(table.list("include")?, table.list("exclude")?))
    }
}
