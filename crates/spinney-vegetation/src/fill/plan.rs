//! All that is known of one grid before any sector is filled. Jobs share it, and it never changes.

use std::sync::Arc;

use crate::error::Error;
use crate::fill::reach::{self, Extremes};
use crate::fill::turn::{Turn, TurnOrder};
use crate::math::Aabb;
use crate::math::bvh::Bvh;
use crate::sector::{SectorId, SectorRect};
use crate::world::Settings;
use crate::world::ground::Ground;

pub(crate) struct Plan {
    pub(crate) name: Arc<str>,
    pub(crate) settings: Settings,
    pub(crate) ground: Ground,
    pub(crate) discards_samples: bool,
    /// In order.
    pub(crate) turns: Vec<Arc<Turn>>,
    /// The sectors that each turn touches.
    turn_index: Bvh,
    pub(crate) extremes: Extremes,
    /// How many rings of sectors can hold an instance that conflicts with one in the middle.
    pub(crate) rings: i32,
    /// For each earlier grid, how far from a sector its points can matter, if they can at all.
    pub(crate) reaches: Vec<Option<f64>>,
}

impl Plan {
    pub(crate) fn new(
        name: &str,
        settings: Settings,
        ground: Ground,
        discards_samples: bool,
        mut turns: Vec<Arc<Turn>>,
        earlier: &[Arc<Plan>],
    ) -> Result<Self, Error> {
        turns.retain(|turn| !turn.bounds.is_empty());
        let rects = turns.iter().filter_map(|turn| settings.sectors_covering(turn.bounds));
        let turn_index =
            Bvh::new(rects.map(|SectorRect { min, max }| [min.as_point(), max.as_point()]));
        let extremes = Extremes::of(&turns);
        let rings = reach::rings(&turns, &extremes, &settings)?;
        let reaches =
            earlier.iter().map(|other| reach::into_grid(&turns, &settings, &ground, other));
        let reaches = reaches.collect::<Result<_, _>>()?;
        Ok(Self {
            name: name.into(),
            settings,
            ground,
            discards_samples,
            turns,
            turn_index,
            extremes,
            rings,
            reaches,
        })
    }

    pub(crate) fn turns_in(&self, sector: SectorId) -> impl Iterator<Item = &Arc<Turn>> {
        self.turn_index.at(sector.as_point()).into_iter().map(|index| &self.turns[index as usize])
    }

    pub(crate) fn blockers_before(&self, sectors: SectorRect, turn: &Turn) -> Vec<&Turn> {
        let near = self.turn_index.overlapping([sectors.min.as_point(), sectors.max.as_point()]);
        let earlier = near
            .into_iter()
            .map(|index| &self.turns[index as usize])
            .take_while(|other| other.order < turn.order);
        earlier.filter(|other| other.area().kind.is_blocker()).map(Arc::as_ref).collect()
    }

    pub(crate) fn plants_in(&self, sector: SectorId) -> bool {
        self.turns_in(sector).any(|turn| !turn.descriptors.is_empty())
    }

    /// The sectors of earlier grids whose final plants a draft of this one may look at.
    pub(crate) fn earlier_sectors(
        &self,
        sector: SectorId,
        plans: &[Arc<Plan>],
    ) -> Vec<(usize, SectorId)> {
        let mut found = Vec::new();
        if self.reaches.iter().any(Option::is_some)
            && self.turns_in(sector).any(|turn| turn.reads_plants())
        {
            let space = Aabb::column(self.settings.sector_bounds(sector));
            for (grid, (reach, plan)) in self.reaches.iter().zip(plans).enumerate() {
                let covered =
                    reach.and_then(|reach| plan.settings.sectors_covering(space.grown(reach)));
                let others = covered.into_iter().flat_map(SectorRect::sectors);
                found.extend(
                    others.filter(|&other| plan.plants_in(other)).map(|other| (grid, other)),
                );
            }
        }
        found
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

    pub(crate) fn turn(&self, order: &TurnOrder) -> Option<&Arc<Turn>> {
        let index = self.turns.binary_search_by(|turn| turn.order.cmp(order)).ok()?;
        Some(&self.turns[index])
    }
}
