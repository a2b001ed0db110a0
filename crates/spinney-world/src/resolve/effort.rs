//! An estimate of what planting a world costs, made before anything is planted.
//!
//! Surfaces, gradients, blenders and descriptors multiply each other's work. A *step* is one
//! table, tag or corner that is looked at for one point.

use std::collections::{BTreeSet, HashMap};
use std::iter::Sum;

use spinney_vegetation::{Aabb, Area, AreaKind, Settings, Shape, World};
use toml::de::DeValue;

use super::budget::{Limit, rule_weight, text_bytes};
use super::coverage::shares;
use super::{DEEPEST_NESTING, Resolver};
use crate::error::Result;
use crate::file;
use crate::node::Node;

/// A point with this many tags takes as much memory as two.
const TAGS_PER_POINT: f64 = 16.0;

/// What one evaluation of a table takes.
#[derive(Clone, Copy, Default)]
pub(super) struct Effort {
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

impl<'a> Resolver<'a> {
    /// Claims the points and the steps of each grid, and the inherited rules. `descriptor_weights`
    /// has an entry for each area, and `painted` the bounds of each surface modifier.
    pub(super) fn claim_planting(
        &mut self,
        file: &file::World,
        root: Node<'a>,
        world: &World,
        descriptor_weights: &[f64],
        painted: &[Aabb],
    ) -> Result<()> {
        // Too many grids are refused later, by name.
        for grid in world.grids_in_order().into_iter().take(64) {
            self.budget.renew(Limit::Points);
            self.budget.renew(Limit::Steps);
            let ground = self.claim_ground(file, root, world, &grid.1, painted)?;
            self.claim_areas(root, world, grid, &ground, descriptor_weights)?;
        }
        Ok(())
    }

    fn claim_areas(
        &mut self,
        root: Node<'a>,
        world: &World,
        (grid, settings): (&str, Settings),
        ground: &Ground,
        descriptor_weights: &[f64],
    ) -> Result<()> {
        let bounds: Vec<Aabb> = world.areas.iter().map(area_bounds).collect();
        let shares = shares(&bounds, &settings);
        let mut areas = HashMap::new();
        for (index, (area, at)) in root.get("area").each(&world.areas).enumerate() {
            let mut rules = self.rules(area, at, shares[index], ground);
            rules.count += descriptor_weights[index];
            areas.insert(&*area.name, (area, rules, at));
        }
        let listed: BTreeSet<_> = world.areas.iter().flat_map(children).collect();
        let is_here = |area: &Area| match &area.grid {
            Some(name) => name == grid,
            None => {
                grid == World::DEFAULT_GRID
                    || matches!(area.kind, AreaKind::Blocker | AreaKind::MeshBlocker(_))
            }
        };
        for top in world.areas.iter().filter(|area| !listed.contains(&area.name) && is_here(area)) {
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

    fn claim_ground(
        &mut self,
        file: &file::World,
        root: Node<'a>,
        world: &World,
        settings: &Settings,
        painted: &[Aabb],
    ) -> Result<Ground> {
        let surfaces = root.get("surface").each(&file.surface);
        let modifiers = || root.get("surface_modifier").each(&file.surface_modifier);
        let mut tags: BTreeSet<_> = file.surface.iter().flat_map(|it| &it.tags).collect();
        tags.extend(file.surface_modifier.iter().flat_map(|it| &it.tags));
        let tag_count = tags.len() as f64;
        let side = f64::from(settings.view_area_grid_size * settings.sector_point_density);
        let points_per_layer = side * side * (tag_count / TAGS_PER_POINT).max(1.0);

        let (mut layers, mut unpainted) = (0.0, 0.0);
        let bounds: Vec<Aabb> = world.surfaces.iter().map(|surface| surface.bounds()).collect();
        for ((table, at), share) in surfaces.zip(shares(&bounds, settings)) {
            layers += share;
            self.budget.claim(Limit::Points, share * points_per_layer, at)?;
            // Each hit is compared with those before it, and so is each tag.
            let merging = layers + table.tags.len() as f64 * tag_count;
            let steps = share * (1.0 + self.effort(at, false).steps + merging);
            self.budget.claim(Limit::Steps, steps, at)?;
            unpainted += steps;
        }
        let mut steps_per_sample = unpainted;
        for ((table, at), share) in modifiers().zip(shares(painted, settings)) {
            let merging = table.tags.len() as f64 * tag_count;
            let painting = self.effort(at, false).total(unpainted) + merging;
            let steps = layers * share * (1.0 + painting);
            self.budget.claim(Limit::Steps, steps, at)?;
            steps_per_sample += steps;
        }
        Ok(Ground { layers, steps_per_sample })
    }

    fn rules(&self, area: &Area, table: Node<'a>, share: f64, ground: &Ground) -> Rules {
        let parts = ["shape", "filters", "modifiers", "selector"].map(|key| table.get(key));
        let effort: Effort = parts.into_iter().map(|part| self.effort(part, false)).sum();
        let listed = || parts.into_iter().flat_map(Node::items);
        Rules {
            count: listed().map(|rule| rule_weight(text_bytes(rule))).sum(),
            descriptors: area.descriptors.len() as f64,
            steps: 1.0 + effort.total(ground.steps_per_sample),
            share,
            has_fallbacks: area.descriptors.iter().any(|it| !it.overrides.is_empty())
                || listed().any(|rule| rule.has("radius")),
            name_bytes: area.name.len(),
        }
    }

    /// Reading the file has limited this recursion, and any gradient that is named has been
    /// estimated before.
    pub(super) fn effort(&self, node: Node<'a>, is_gradient: bool) -> Effort {
        match node.value {
            Some(DeValue::Table(_)) => {}
            Some(DeValue::String(name)) => {
                let named = self.efforts.get(&**name).filter(|_| is_gradient);
                return named.copied().unwrap_or(Effort::STEP);
            }
            Some(DeValue::Array(_)) => {
                let items = node.items().map(|item| self.effort(item, is_gradient));
                return items.chain([Effort::STEP]).sum();
            }
            _ => return Effort::default(),
        }
        let samples = match node.get("kind").as_str() {
            Some("altitude" | "slope" | "surface_mask") => is_gradient,
            kind => matches!(kind, Some("surface_depth" | "position")),
        };
        // Meshes and lines are indexed, so their size matters little.
        let is_line = matches!(node.get("kind").as_str(), Some("tube" | "path"));
        let is_indexed = |key: &str| key == "mesh" || is_line && key == "points";
        let inner = (node.entries().filter(|it| it.key != "kind" && !is_indexed(it.key)))
            .map(|it| self.effort(it, matches!(it.key, "gradient" | "input")));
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
