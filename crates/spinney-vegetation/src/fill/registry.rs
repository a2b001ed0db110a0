//! From the areas as they were registered to a plan for each grid.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use crate::error::{Error, require};
use crate::fill::plan::Plan;
use crate::fill::turn::{Turn, TurnOrder};
use crate::world::ground::Ground;
use crate::world::{Area, AreaKind, Settings, World, grids_in_order};

const MOST_GRIDS: usize = 32;
const MOST_NESTED_BLENDERS: usize = 64;
/// Blenders that share children multiply, so a short list can unfold without end.
const MOST_BRANCHES: usize = 1 << 20;

/// The world as requests have left it.
pub(crate) struct Registry {
    ground: Ground,
    discards_samples: bool,
    pub(crate) settings: Settings,
    pub(crate) grids: BTreeMap<String, Settings>,
    pub(crate) areas: BTreeMap<String, Arc<Area>>,
    pub(crate) muted: BTreeSet<String>,
}

/// The way down to each area that gets a turn, in order.
type Paths = BTreeMap<TurnOrder, Vec<Arc<Area>>>;

impl World {
    /// Makes the checks that starting a system would.
    pub fn validate(&self) -> Result<(), Error> {
        Registry::new(self)?.plans(&[]).map(drop)
    }

    /// The farthest that a modifier can move an instance from its point, in X or in Z.
    pub fn largest_offset_meters(&self) -> Result<f64, Error> {
        let plans = Registry::new(self)?.plans(&[])?;
        Ok(plans.iter().map(|plan| plan.extremes.offset).fold(0.0, f64::max))
    }
}

impl Registry {
    pub(crate) fn new(world: &World) -> Result<Self, Error> {
        world.settings.validate()?;
        for (name, settings) in &world.grids {
            check_grid(name, settings)?;
        }
        let mut areas = BTreeMap::new();
        for area in &world.areas {
            area.validate().map_err(|error| Error::area(&area.name, error))?;
            if areas.insert(area.name.clone(), Arc::new(area.clone())).is_some() {
                return Err(Error::area(&area.name, "another area has the same name"));
            }
        }
        Ok(Self {
            ground: Ground::new(
                world.seed,
                world.surfaces.clone(),
                world.surface_modifiers.clone(),
            ),
            discards_samples: world.discards_samples,
            settings: world.settings,
            grids: world.grids.clone(),
            areas,
            muted: world.muted.iter().cloned().collect(),
        })
    }

    /// In the order of the grids. They share with `previous` every turn whose areas are unchanged.
    pub(crate) fn plans(&self, previous: &[Arc<Plan>]) -> Result<Vec<Arc<Plan>>, Error> {
        let limit = format!("at most {MOST_GRIDS} named grids");
        require(self.grids.len() <= MOST_GRIDS, "grid", &limit, self.grids.len())?;
        let grids = grids_in_order(self.settings, &self.grids);
        let paths = self.paths(&grids)?;
        let mut homes = HashMap::new();
        for (order, path) in &paths {
            for area in path {
                // One that several grids have counts as being on the last.
                homes.insert(area.name.as_str(), order.grid);
            }
        }

        let mut plans: Vec<Arc<Plan>> = Vec::new();
        for (index, &(name, settings)) in grids.iter().enumerate() {
            let mut turns = Vec::new();
            for (order, path) in paths.iter().filter(|(order, _)| order.grid == index) {
                let same_areas = |turn: &&Arc<Turn>| {
                    turn.path.iter().map(Arc::as_ptr).eq(path.iter().map(Arc::as_ptr))
                };
                let kept = previous
                    .get(index)
                    .and_then(|plan| plan.turn(order))
                    .filter(same_areas)
                    .cloned();
                let turn = kept.unwrap_or_else(|| {
                    Arc::new(Turn::new(self.ground.seed, order.clone(), path.clone()))
                });
                let is_too_late = |watched: &&String| {
                    homes.get(watched.as_str()).is_some_and(|&home| home >= index)
                };
                if let Some(watched) = turn.watched_areas.iter().find(is_too_late) {
                    let problem = format_args!(
                        "`proximity` on grid `{name}` cannot see `{watched}` on grid `{}`; \
that area needs an earlier grid, which is one with larger sectors",
                        grids[homes[watched.as_str()]].0
                    );
                    return Err(Error::area(&turn.area().name, problem));
                }
                turns.push(turn);
            }
            let ground = self.ground.for_grid(&settings);
            plans.push(Arc::new(Plan::new(
                name,
                settings,
                ground,
                self.discards_samples,
                turns,
                &plans,
            )?));
        }
        Ok(plans)
    }

    fn paths(&self, grids: &[(&str, Settings)]) -> Result<Paths, Error> {
        let listed: BTreeSet<&String> =
            self.areas.values().flat_map(|area| children(area)).collect();
        let (mut paths, mut budget) = (BTreeMap::new(), MOST_BRANCHES);
        for root in self.areas.values() {
            // The others are walked too, since the blenders of a cycle are all listed.
            let has_turn = !listed.contains(&root.name) && !self.muted.contains(&root.name);
            let homes = grids_of(root, grids)?;
            let mut pending = vec![(vec![Arc::clone(root)], Vec::new())];
            while let Some((path, branch)) = pending.pop() {
                let area = &path[path.len() - 1];
                for (position, name) in children(area).iter().enumerate() {
                    let Some(child) = self.areas.get(name) else { continue };
                    check_descent(&path, name, &mut budget)?;
                    let path = path.iter().chain([child]).cloned().collect();
                    pending.push((path, [&branch[..], &[position]].concat()));
                }
                if !has_turn {
                    continue;
                }
                let home = grids[homes.start].0;
                if area.grid.as_ref().is_some_and(|own| own != home) {
                    let problem = format_args!(
                        "its grid must be that of its blender `{}`, which is `{home}`",
                        root.name
                    );
                    return Err(Error::area(&area.name, problem));
                }
                for grid in homes.clone().filter(|_| !matches!(area.kind, AreaKind::Blender(_))) {
                    let order = TurnOrder {
                        grid,
                        is_placed: Reverse(matches!(area.kind, AreaKind::Placed(_))),
                        layer: Reverse(root.layer),
                        priority: Reverse(root.priority),
                        name: root.name.clone(),
                        branch: branch.clone(),
                    };
                    paths.insert(order, path.clone());
                }
            }
        }
        Ok(paths)
    }
}

pub(crate) fn check_grid(name: &str, settings: &Settings) -> Result<(), Error> {
    let requirement = "another name, as the settings describe that one";
    require(name != World::DEFAULT_GRID, "grid", requirement, format_args!("`{name}`"))?;
    settings.validate()
}

/// The places among `grids` of those that an area is on, if no blender lists it.
fn grids_of(area: &Area, grids: &[(&str, Settings)]) -> Result<std::ops::Range<usize>, Error> {
    if area.grid.is_none() && area.kind.is_blocker() {
        return Ok(0..grids.len());
    }
    let name = area.grid.as_deref().unwrap_or(World::DEFAULT_GRID);
    match grids.iter().position(|grid| grid.0 == name) {
        Some(index) => Ok(index..index + 1),
        None => Err(Error::area(&area.name, format_args!("there is no grid `{name}`"))),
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
