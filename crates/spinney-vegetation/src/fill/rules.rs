//! Gathers the rules of a turn from its area and from the blenders above that.

use std::sync::Arc;

use crate::fill::Refusal;
use crate::fill::candidate::{BoundModifier, Factor};
use crate::fill::packing::Packing;
use crate::fill::turn::{COMMON_REFUSALS, Turn, TurnOrder};
use crate::math::hash::Hash;
use crate::math::{Aabb, EPSILON};
use crate::world::{Area, AreaKind, Filter, Modifier, Order, Placed, Radius, Sort, Spawner, Stage};

const SELECTOR_SLOT: u64 = 9;
const ORDER_SLOT: u64 = 10;
const CHANCE_SLOT: u64 = 11;

impl Turn {
    pub(crate) fn new(seed: Hash, order: TurnOrder, path: Vec<Arc<Area>>) -> Self {
        let area = Arc::clone(path.last().expect("a path ends with its area"));
        let name = Hash::of_name(&area.name);
        let mut turn = Self {
            order,
            path: path.clone(),
            name,
            shuffle: seed.and(name.0).and(ORDER_SLOT),
            bounds: own_bounds(&area.kind),
            descriptors: Vec::new(),
            radii: Vec::new(),
            spacings: Vec::new(),
            watched_areas: Vec::new(),
            largest_offset: 0.0,
            largest_scale: 0.0,
            is_hashed: false,
            refusals: COMMON_REFUSALS.to_vec(),
            spacing_reasons: Vec::new(),
            shapes: Vec::new(),
            point_filters: Vec::new(),
            pre_filters: Vec::new(),
            post_filters: Vec::new(),
            selectors: Vec::new(),
            modifiers: Vec::new(),
            has_fallbacks: false,
            packing: None,
        };
        if let AreaKind::Placed(placed) = &area.kind {
            turn.take_placed(&area, placed);
            return turn;
        }

        let inherits = |pair: &[Arc<Area>]| {
            pair[1].inherit && matches!(&pair[0].kind, AreaKind::Blender(above) if above.propagate)
        };
        let cut = path.windows(2).rposition(|pair| !inherits(pair)).map_or(0, |above| above + 1);
        let (stack, spawner) = (&path[cut..], area.kind.spawner());
        if spawner.is_some() {
            turn.descriptors = stack.iter().flat_map(|area| &area.descriptors).cloned().collect();
        }
        for area in stack {
            turn.take_rules(seed.and(Hash::of_name(&area.name).0), area, spawner);
        }
        if let Some(spawner) = spawner {
            turn.imply_rules(seed.and(name.0), stack, spawner);
            let is_on_grid = !matches!(area.kind, AreaKind::Row(_));
            turn.is_hashed =
                is_on_grid && spawner.order == Order::Hashed && !turn.spacings.is_empty();
        }
        turn.measure();
        turn.packing = Packing::of(&turn);
        turn
    }

    fn take_placed(&mut self, area: &Area, placed: &Placed) {
        self.descriptors.clone_from(&area.descriptors);
        let radii =
            self.descriptors.iter().map(|it| it.overrides.radius.unwrap_or(placed.radius).of(it));
        self.radii = radii.collect();
        self.largest_scale = placed.plants.iter().map(|plant| plant.scale).fold(0.0, f64::max);
    }

    /// `hash` is that of the seed and of the area's name.
    fn take_rules(&mut self, hash: Hash, area: &Area, spawner: Option<&Spawner>) {
        let blender = matches!(area.kind, AreaKind::Blender(_)).then(|| area.name.clone());
        if let Some(shape) = &area.shape {
            self.bounds = self.bounds.intersection(shape.outer_bounds());
            self.shapes.push((shape.clone(), self.refusals.len()));
            self.refusals.push(Refusal::OutsideShape { blender: blender.clone() });
        }
        let mut chances = 0;
        for (mut filter, number) in area.filters.iter().cloned().zip(1..) {
            if let Some(dice) = filter.dice() {
                *dice = hash.and(CHANCE_SLOT).and(chances);
                chances += 1;
            }
            let refusal = Refusal::Filter { blender: blender.clone(), number, kind: filter.kind() };
            self.take_filter(filter, refusal, spawner);
        }

        let Some(spawner) = spawner else { return };
        if let Some(selector) = &area.selector {
            self.selectors
                .push((selector.sort, Factor::new(&selector.gradient, hash, SELECTOR_SLOT)));
        }
        let (moves, others): (Vec<_>, Vec<_>) = area.modifiers.iter().partition(|one| one.moves());
        for modifier in moves.into_iter().chain(others) {
            let bound = self.bind(modifier.clone(), hash, spawner);
            self.modifiers.push(bound);
        }
    }

    /// Gives weights and own values their effect where no rule that was written does.
    fn imply_rules(&mut self, hash: Hash, stack: &[Arc<Area>], spawner: &Spawner) {
        if self.selectors.is_empty() && self.descriptors.iter().any(|it| it.has_weight()) {
            self.selectors.push((Sort::None, Factor::new(&None, hash, SELECTOR_SLOT)));
        }
        if !spawner.allow_overrides {
            return;
        }
        for filter in Filter::implied() {
            let kind = filter.kind();
            let is_written =
                stack.iter().flat_map(|area| &area.filters).any(|it| it.kind() == kind);
            if !is_written
                && self.descriptors.iter().any(|it| filter.has_counterpart_in(&it.overrides))
            {
                self.take_filter(filter, Refusal::OwnValue { kind }, Some(spawner));
            }
        }
        for modifier in Modifier::neutral() {
            let kind = std::mem::discriminant(&modifier.effect);
            let is_written =
                self.modifiers.iter().any(|it| std::mem::discriminant(&it.modifier.effect) == kind);
            if !is_written
                && self.descriptors.iter().any(|it| modifier.has_counterpart_in(&it.overrides))
            {
                let place = if modifier.moves() { 0 } else { self.modifiers.len() };
                let bound = self.bind(modifier, hash, spawner);
                self.modifiers.insert(place, bound);
            }
        }
    }

    fn take_filter(&mut self, mut filter: Filter, refusal: Refusal, spawner: Option<&Spawner>) {
        let reason = self.refusals.len();
        self.refusals.push(refusal);
        let Some(spawner) = spawner else { return self.point_filters.push((filter, reason)) };

        let is_overridden = filter.allows_overrides.unwrap_or(spawner.allow_overrides)
            && self.descriptors.iter().any(|it| filter.has_counterpart_in(&it.overrides));
        self.has_fallbacks |= is_overridden;
        filter.allows_overrides = Some(filter.allows_overrides.unwrap_or(spawner.allow_overrides));
        if let Some(spacing) = filter.spacing() {
            self.has_fallbacks |= spacing.radius == Radius::Mesh;
            self.spacings.push(spacing);
            self.spacing_reasons.push(reason);
            return;
        }
        let filters = match filter.stage.unwrap_or(spawner.filter_stage) {
            Stage::Pre if is_overridden => &mut self.pre_filters,
            Stage::Pre => &mut self.point_filters,
            Stage::Post => &mut self.post_filters,
        };
        filters.push((filter, reason));
    }

    fn bind(&mut self, mut modifier: Modifier, hash: Hash, spawner: &Spawner) -> BoundModifier {
        let is_overridden = modifier.allows_overrides.unwrap_or(spawner.allow_overrides)
            && self.descriptors.iter().any(|it| modifier.has_counterpart_in(&it.overrides));
        self.has_fallbacks |= is_overridden;
        modifier.allows_overrides = Some(is_overridden);
        BoundModifier::new(&modifier, hash)
    }

    fn measure(&mut self) {
        for descriptor in &self.descriptors {
            let modifiers = || self.modifiers.iter().map(|bound| &bound.modifier);
            let offset = modifiers().map(|modifier| modifier.largest_offset(descriptor)).sum();
            let scale = modifiers().map(|modifier| modifier.largest_scale(descriptor)).product();
            self.largest_offset = self.largest_offset.max(offset);
            self.largest_scale = self.largest_scale.max(scale);
            self.radii
                .push(self.spacings.iter().map(|it| it.radius_of(descriptor)).fold(0.0, f64::max));
        }
        let mut watched = std::collections::BTreeSet::new();
        for gradient in self.gradients() {
            gradient.visit_watched_areas(&mut |area| _ = watched.insert(area));
        }
        self.watched_areas = watched.into_iter().map(str::to_owned).collect();
    }
}

/// What the area's kind alone confines it to.
fn own_bounds(kind: &AreaKind) -> Aabb {
    match kind {
        // The margin covers both the band's and the slack on the triangles' edges.
        AreaKind::MeshBlocker(blocker) => blocker.mesh.bounds().grown(0.1 + 2.0 * EPSILON),
        AreaKind::Host(host) => host.bounds,
        AreaKind::Row(row) => row.spots.bounds(),
        AreaKind::Placed(placed) => placed.spots.bounds(),
        _ => Aabb::EVERYWHERE,
    }
}
