//! From the areas as they were registered to the immutable plan that jobs read.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::error::Error;
use crate::fill::turn::{Turn, TurnOrder};
use crate::math::Aabb;
use crate::math::bvh::Bvh;
use crate::sector::{SectorId, SectorRect};
use crate::world::filter::Spacing;
use crate::world::ground::Ground;
use crate::world::{Area, AreaKind, Descriptor, Radius, Settings, Surface, SurfaceModifier, World};

const MOST_RINGS: f64 = 8.0;
const MOST_NESTED_BLENDERS: usize = 64;
/// Blenders that share children multiply, so a short list can unfold without end.
const MOST_BRANCHES: usize = 1 << 20;

/// The world as requests have left it.
pub(crate) struct Registry {
    seed: u64,
    surfaces: Vec<Surface>,
    surface_modifiers: Vec<SurfaceModifier>,
    discards_samples: bool,
    pub(crate) settings: Settings,
    pub(crate) areas: BTreeMap<String, Arc<Area>>,
    pub(crate) muted: BTreeSet<String>,
}

pub(crate) struct Plan {
    pub(crate) settings: Settings,
    pub(crate) ground: Ground,
    pub(crate) discards_samples: bool,
    /// In order.
    turns: Vec<Arc<Turn>>,
    /// The sectors that each turn touches.
    turn_index: Bvh,
    /// How many rings of sectors can hold an instance that conflicts with one in the middle.
    pub(crate) rings: i32,
}

impl World {
    /// Makes the checks that starting a system would.
    pub fn validate(&self) -> Result<(), Error> {
        Registry::new(self.clone())?.plan(None).map(drop)
    }

    /// The farthest that a modifier can move an instance from its grid point, in X or in Z.
    pub fn largest_offset_meters(&self) -> Result<f64, Error> {
        Ok(Registry::new(self.clone())?.plan(None)?.largest_offset())
    }
}

impl Registry {
    pub(crate) fn new(world: World) -> Result<Self, Error> {
        let World {
            seed,
            settings,
            surfaces,
            surface_modifiers,
            areas: listed,
            muted,
            discards_samples,
        } = world;
        settings.validate()?;
        let mut areas = BTreeMap::new();
        for area in listed {
            area.validate().map_err(|error| Error::area(&area.name, error))?;
            if let Some(twin) = areas.insert(area.name.clone(), Arc::new(area)) {
                return Err(Error::area(&twin.name, "another area has the same name"));
            }
        }
        let muted = muted.into_iter().collect();
        Ok(Self { seed, surfaces, surface_modifiers, discards_samples, settings, areas, muted })
    }

    /// Shares with `previous` every turn whose areas are unchanged.
    pub(crate) fn plan(&self, previous: Option<&Plan>) -> Result<Plan, Error> {
        let settings = self.settings;
        let ground = Ground::new(
            self.seed,
            &settings,
            self.surfaces.clone(),
            self.surface_modifiers.clone(),
        );
        let (mut turns, mut rects) = (Vec::new(), Vec::new());
        for (order, path) in self.paths()? {
            let same_areas = |turn: &&Arc<Turn>| {
                turn.path.iter().map(Arc::as_ptr).eq(path.iter().map(Arc::as_ptr))
            };
            let kept = previous.and_then(|plan| plan.turn(&order)).filter(same_areas).cloned();
            let turn = kept.unwrap_or_else(|| Arc::new(Turn::new(ground.seed, order, path)));
            if let Some(SectorRect { min, max }) = settings.sectors_covering(turn.bounds) {
                turns.push(turn);
                rects.push([min.as_point(), max.as_point()]);
            }
        }
        let turn_index = Bvh::new(rects);
        let discards_samples = self.discards_samples;
        let mut plan = Plan { settings, ground, discards_samples, turns, turn_index, rings: 0 };
        plan.rings = plan.count_rings()?;
        Ok(plan)
    }

    /// The way down to each area that gets a turn, in order.
    fn paths(&self) -> Result<BTreeMap<TurnOrder, Vec<Arc<Area>>>, Error> {
        let listed: BTreeSet<&String> =
            self.areas.values().flat_map(|area| children(area)).collect();
        let (mut paths, mut budget) = (BTreeMap::new(), MOST_BRANCHES);
        for root in self.areas.values() {
            // The others are walked too, since the blenders of a cycle are all listed.
            let has_turn = !listed.contains(&root.name) && !self.muted.contains(&root.name);
            let mut pending = vec![(vec![Arc::clone(root)], Vec::new())];
            while let Some((path, branch)) = pending.pop() {
                let area = &path[path.len() - 1];
                for (position, name) in children(area).iter().enumerate() {
                    let Some(child) = self.areas.get(name) else { continue };
                    check_descent(&path, name, &mut budget)?;
                    let path = path.iter().chain([child]).cloned().collect();
                    pending.push((path, [&branch[..], &[position]].concat()));
                }
                if has_turn && !matches!(area.kind, AreaKind::Blender(_)) {
                    let (layer, priority) = (Reverse(root.layer), Reverse(root.priority));
                    paths.insert(
                        TurnOrder { layer, priority, name: root.name.clone(), branch },
                        path,
                    );
                }
            }
        }
        Ok(paths)
    }
}

impl Plan {
    pub(crate) fn turns_in(&self, sector: SectorId) -> impl Iterator<Item = &Arc<Turn>> {
        self.turn_index.at(sector.as_point()).into_iter().map(|index| &self.turns[index as usize])
    }

    pub(crate) fn largest_offset(&self) -> f64 {
        self.turns.iter().map(|turn| turn.largest_offset).fold(0.0, f64::max)
    }

    /// Whether what grows in the sector can depend on what grows in others.
    pub(crate) fn reads_neighbors(&self, sector: SectorId) -> bool {
        self.rings > 0 && self.turns_in(sector).any(|turn| !turn.spacings.is_empty())
    }

    /// The sectors whose drafts may make this one withdraw a plant.
    ///
    /// Of two adjacent sectors, the later keeps clear of the other's plants of the same turn and of
    /// earlier ones. That leaves only the plants of an earlier turn in the later sector.
    pub(crate) fn conflicting_neighbors(&self, sector: SectorId) -> impl Iterator<Item = SectorId> {
        let last_spaced = self.turns_in(sector).filter(|turn| !turn.spacings.is_empty()).last();
        let plants_earlier = move |other: SectorId| {
            let first = self.turns_in(other).find(|turn| !turn.descriptors.is_empty());
            first.zip(last_spaced).is_some_and(|(first, last)| first.order < last.order)
        };
        sector.neighbors(if last_spaced.is_some() { self.rings } else { 0 }).filter(move |&other| {
            !sector.is_adjacent(other) || other.phase() > sector.phase() && plants_earlier(other)
        })
    }

    /// The bounds of each turn that `other` lacks.
    pub(crate) fn turns_missing_from(&self, other: &Plan) -> impl Iterator<Item = Aabb> {
        let is_shared =
            |turn: &Arc<Turn>| other.turn(&turn.order).is_some_and(|twin| Arc::ptr_eq(turn, twin));
        self.turns.iter().filter(move |turn| !is_shared(turn)).map(|turn| turn.bounds)
    }

    /// How far from a change of the ground a grid point may notice it.
    pub(crate) fn ground_reach(&self) -> f64 {
        let ground = &self.ground;
        let painting = ground.modifiers.iter().map(|modifier| modifier.weight.reach(ground));
        let planting = self.turns.iter().map(|turn| turn.reach(ground));
        painting.fold(0.0, f64::max) + planting.fold(0.0, f64::max)
    }

    fn turn(&self, order: &TurnOrder) -> Option<&Arc<Turn>> {
        let index = self.turns.binary_search_by(|turn| turn.order.cmp(order)).ok()?;
        Some(&self.turns[index])
    }

    fn count_rings(&self) -> Result<i32, Error> {
        let turns = || self.turns.iter();
        let descriptors = || turns().flat_map(|turn| &turn.descriptors);
        // Of all descriptors, one of these is the widest as any one filter measures them.
        let own_radius = |one: &&Descriptor| {
            Spacing { radius: Radius::Meters(0.0), allows_overrides: true }.radius_of(one)
        };
        let by_mesh = |a: &&Descriptor, b: &&Descriptor| a.mesh_radius.total_cmp(&b.mesh_radius);
        let extremes = [
            descriptors().max_by(|a, b| own_radius(a).total_cmp(&own_radius(b))),
            descriptors().max_by(by_mesh),
            descriptors().filter(|one| one.overrides.radius.is_none()).max_by(by_mesh),
        ];
        let (mut radius, mut widest) = (0.0, "");
        for turn in turns() {
            for spacing in &turn.spacings {
                let own =
                    extremes.iter().flatten().map(|one| spacing.radius_of(one)).fold(0.0, f64::max);
                if own > radius {
                    (radius, widest) = (own, &turn.area().name);
                }
            }
        }
        if radius == 0.0 {
            return Ok(0);
        }
        let scale = turns().map(|turn| turn.largest_scale).fold(0.0, f64::max);
        let offset = turns().map(|turn| turn.largest_offset).fold(0.0, f64::max);
        let reach = 2.0 * (radius * scale + offset);
        let rings = (reach / self.settings.sector_size()).ceil();
        if rings > MOST_RINGS {
            let problem = format_args!(
                "`distance_between` reaches {reach} m with the world's largest scale and offset, \
                 which is over {MOST_RINGS} sectors; use a smaller radius or larger sectors"
            );
            return Err(Error::area(widest, problem));
        }
        Ok(rings as i32)
    }
}

fn children(area: &Area) -> &[String] {
    match &area.kind {
        AreaKind::Blender(blender) => &blender.areas,
        _ => &[],
    }
}

fn check_descent(path: &[Arc<Area>], child: &str, budget: &mut usize) -> Result<(), Error> {
    if let Some(start) = path.iter().position(|above| above.name == child) {
        let names: Vec<&str> =
            path[start..].iter().map(|area| &*area.name).chain([child]).collect();
        return Err(Error::area(
            child,
            format_args!("blenders form a cycle: {}", names.join(" -> ")),
        ));
    }
    if path.len() > MOST_NESTED_BLENDERS {
        let problem = format_args!("blenders nest more than {MOST_NESTED_BLENDERS} deep");
        return Err(Error::area(&path[0].name, problem));
    }
    *budget = budget.checked_sub(path.len()).ok_or_else(|| {
        Error::area(&path[0].name, "blenders that share areas unfold into too many turns")
    })?;
    Ok(())
}
