//! An estimate of what planting a world costs, made before anything is planted.
//!
//! Surfaces, gradients, blenders and descriptors multiply each other's work. A *step* is one
//! table, tag or corner that is looked at for one point.

use std::collections::{BTreeSet, HashMap};
use std::iter::Sum;

use spinney_vegetation::{Aabb, Area, AreaKind, Shape, World};

use crate::coverage::shares;
use crate::error::Result;
use crate::limits::{Limit, rule_weight};
use crate::reader::{DEEPEST_NESTING, Reader};
use crate::value::{Table, Value};

/// A point with this many tags takes as much memory as two.
const TAGS_PER_POINT: f64 = 16.0;

/// What one evaluation of a table takes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Effort {
    steps: f64,
    /// How often it samples the ground, whose cost is known only once all surfaces are.
    samples: f64,
}

impl Effort {
    const STEP: Self = Self { steps: 1.0, samples: 0.0 };

    fn total(self, steps_per_sample: f64) -> f64 {
        self.steps + self.samples * steps_per_sample
    }
}

impl Sum for Effort {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |a, b| Self {
            steps: a.steps + b.steps,
            samples: a.samples + b.samples,
        })
    }
}

struct Ground {
    /// How many points the surfaces offer at a place of the grid, on average.
    layers: f64,
    steps_per_sample: f64,
}

/// The rules of an area, with or without those that its blenders hand down.
#[derive(Clone, Copy)]
struct Rules {
    count: f64,
    descriptors: f64,
    steps: f64,
    /// The part of a view that they apply to.
    share: f64,
    /// Whether every descriptor may be tried.
    has_fallbacks: bool,
    name_bytes: usize,
}

impl Rules {
    fn below(self, above: Self) -> Self {
        Self {
            count: self.count + above.count,
            descriptors: self.descriptors + above.descriptors,
            steps: self.steps + above.steps,
            share: self.share.min(above.share),
            has_fallbacks: self.has_fallbacks || above.has_fallbacks,
            name_bytes: self.name_bytes.max(above.name_bytes),
        }
    }
}

impl<'a> Reader<'a, '_> {
    /// Claims the points, the steps and the inherited rules. `descriptor_weights` has an entry for
    /// each area.
    pub(crate) fn claim_planting(
        &mut self,
        root: Table<'a>,
        world: &World,
        descriptor_weights: &[f64],
    ) -> Result<()> {
        let ground = self.claim_ground(root, world)?;
        let bounds: Vec<Aabb> = world.areas.iter().map(area_bounds).collect();
        let shares = shares(&bounds, &world.settings);
        let mut areas = HashMap::new();
        let values: Vec<Value<'a>> = root.list("area")?;
        for (index, (area, value)) in world.areas.iter().zip(values).enumerate() {
            let mut rules = self.rules(area, value.read()?, shares[index], &ground);
            rules.count += descriptor_weights[index];
            areas.insert(&*area.name, (area, rules, value));
        }
        let listed: BTreeSet<_> = world.areas.iter().flat_map(children).collect();
        for top in world.areas.iter().filter(|area| !listed.contains(&area.name)) {
            let (_, rules, at) = areas[&*top.name];
            let mut pending = vec![(top, rules, 0)];
            while let Some((area, rules, depth)) = pending.pop() {
                // That deep, it is a cycle or too long a chain, and validating will say which.
                if depth > DEEPEST_NESTING {
                    return Ok(());
                }
                for name in children(area) {
                    let (child, own, _) = areas[&**name];
                    let hands_down = matches!(&area.kind, AreaKind::Blender(it) if it.propagate);
                    let all = if hands_down && child.inherit { own.below(rules) } else { own };
                    let weight = rule_weight(all.name_bytes + top.name.len());
                    self.budget.claim(Limit::Rules, (1.0 + all.count) * weight, at)?;
                    pending.push((child, all, depth + 1));
                }
                if children(area).is_empty() {
                    let tries = if rules.has_fallbacks { rules.descriptors.max(1.0) } else { 1.0 };
                    let steps = rules.descriptors + tries * rules.steps;
                    self.budget.claim(Limit::Steps, rules.share * ground.layers * steps, at)?;
                }
            }
        }
        Ok(())
    }

    fn claim_ground(&mut self, root: Table<'a>, world: &World) -> Result<Ground> {
        let settings = &world.settings;
        let surfaces: Vec<Value<'a>> = root.list("surface")?;
        let modifiers: Vec<Value<'a>> = root.list("surface_modifier")?;
        let tags_of = |value: &Value<'a>| value.read::<Table<'a>>()?.list::<&str>("tags");
        let mut tags = BTreeSet::new();
        for value in surfaces.iter().chain(&modifiers) {
            tags.extend(tags_of(value)?);
        }
        let tag_count = tags.len() as f64;
        let side = f64::from(settings.view_area_grid_size * settings.sector_point_density);
        let points_per_layer = side * side * (tag_count / TAGS_PER_POINT).max(1.0);

        let (mut layers, mut unpainted) = (0.0, 0.0);
        let bounds: Vec<Aabb> = world.surfaces.iter().map(|surface| surface.bounds()).collect();
        for (value, share) in surfaces.iter().zip(shares(&bounds, settings)) {
            layers += share;
            self.budget.claim(Limit::Points, share * points_per_layer, *value)?;
            // Each hit is compared with those before it, and so is each tag.
            let merging = layers + tags_of(value)?.len() as f64 * tag_count;
            let steps = share * (1.0 + self.effort(*value, false).steps + merging);
            self.budget.claim(Limit::Steps, steps, *value)?;
            unpainted += steps;
        }
        let mut steps_per_sample = unpainted;
        let mut bounds = Vec::new();
        for value in &modifiers {
            let shape: Option<Shape> = value.read::<Table<'a>>()?.optional("shape")?;
            bounds.push(shape.map_or(Aabb::EVERYWHERE, |shape| shape.bounds()));
        }
        for (value, share) in modifiers.iter().zip(shares(&bounds, settings)) {
            let merging = tags_of(value)?.len() as f64 * tag_count;
            let painting = self.effort(*value, false).total(unpainted) + merging;
            let steps = layers * share * (1.0 + painting);
            self.budget.claim(Limit::Steps, steps, *value)?;
            steps_per_sample += steps;
        }
        Ok(Ground { layers, steps_per_sample })
    }

    fn rules(&self, area: &Area, table: Table<'a>, share: f64, ground: &Ground) -> Rules {
        let parts = || {
            ["shape", "filters", "modifiers", "selector"]
                .into_iter()
                .filter_map(|key| table.value(key))
        };
        let effort: Effort = parts().map(|part| self.effort(part, false)).sum();
        let has = |rule: Value<'a>, key: &str| rule.raw().get(key).is_some();
        Rules {
            count: parts().flat_map(Value::items).map(|rule| rule_weight(rule.text_bytes())).sum(),
            descriptors: area.descriptors.len() as f64,
            steps: 1.0 + effort.total(ground.steps_per_sample),
            share,
            has_fallbacks: (parts().flat_map(Value::items))
                .any(|rule| has(rule, "allow_overrides") || has(rule, "radius")),
            name_bytes: area.name.len(),
        }
    }

    /// The parser limits this recursion, and any gradient that is named has been estimated before.
    pub(crate) fn effort(&self, value: Value<'a>, is_gradient: bool) -> Effort {
        if let Some(name) = value.raw().as_str() {
            let named = self.efforts.get(name).filter(|_| is_gradient);
            return named.copied().unwrap_or(Effort::STEP);
        }
        let Some(table) = value.as_table() else {
            let items = value.items().map(|item| self.effort(item, is_gradient));
            return items.chain(value.raw().is_array().then_some(Effort::STEP)).sum();
        };
        let samples = match table.value("kind").and_then(|kind| kind.raw().as_str()) {
            Some("altitude" | "slope" | "surface_mask") => is_gradient,
            kind => matches!(kind, Some("surface_depth" | "position")),
        };
        // A mesh is indexed, so its size matters little.
        let inner = (table.entries().filter(|&(key, _)| !matches!(key, "kind" | "mesh")))
            .map(|(key, value)| self.effort(value, matches!(key, "gradient" | "input")));
        inner.chain([Effort { steps: 1.0, samples: samples.into() }]).sum()
    }
}

fn area_bounds(area: &Area) -> Aabb {
    let own = area.shape.as_ref().map_or(Aabb::EVERYWHERE, Shape::bounds);
    let AreaKind::MeshBlocker(blocker) = &area.kind else { return own };
    let mesh = blocker.mesh.bounds();
    Aabb::new(own.min.max(mesh.min), own.max.min(mesh.max))
}

fn children(area: &Area) -> &[String] {
    match &area.kind {
        AreaKind::Blender(blender) => &blender.areas,
        _ => &[],
    }
}
