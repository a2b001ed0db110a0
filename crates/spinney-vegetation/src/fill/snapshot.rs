//! The second pass over a sector: settling conflicts across its border, and naming what is left.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::fill::draft::{Draft, Plant};
use crate::fill::plan::Plan;
use crate::fill::spacing::{Obstacle, Obstacles};
use crate::key::Key;
use crate::math::Aabb;
use crate::sector::SectorId;

/// Names an instance for as long as it stands unchanged. A system never uses an id twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstanceId(pub u64);

/// A finished sector. It never changes, so any thread may read it.
pub(crate) struct Snapshot {
    /// Shared with the cache, so that an instance is stored once.
    pub(crate) draft: Arc<Draft>,
    /// The plants that were neither withdrawn nor removed, in the order of their points.
    kept: Vec<u32>,
    removed: Vec<u32>,
    pub(crate) ids: Vec<InstanceId>,
    /// The box around their positions.
    pub(crate) bounds: Aabb,
}

impl Snapshot {
    /// Plants that `previous` held keep their ids. The others are numbered from `first_id`.
    /// `removed_keys` are sorted.
    pub(crate) fn new(
        plan: &Plan,
        draft: Arc<Draft>,
        neighbors: &[Arc<Draft>],
        removed_keys: &[Key],
        previous: Option<&Snapshot>,
        first_id: u64,
    ) -> Self {
        let plant = |index: u32| &draft.plants[index as usize];
        let mut kept = not_withdrawn(plan, &draft, neighbors);
        let mut removed = Vec::new();
        if !removed_keys.is_empty() {
            removed.extend(
                kept.extract_if(.., |index| removed_keys.binary_search(&plant(*index).key).is_ok()),
            );
        }
        // Most runs are already in order, which a stable sort turns to account.
        kept.sort_by_key(|&index| plant(index).point);
        kept.shrink_to_fit();

        let mut ids: Vec<InstanceId> =
            (first_id..first_id + kept.len() as u64).map(InstanceId).collect();
        if let Some(old) = previous {
            let places: FxHashMap<Key, usize> =
                (0..old.len()).map(|index| (old.plant(index).key, index)).collect();
            for (id, &index) in ids.iter_mut().zip(&kept) {
                if let Some(&place) = places.get(&plant(index).key)
                    && old.has_same(place, &draft, index as usize)
                {
                    *id = old.ids[place];
                }
            }
        }
        let bounds = Aabb::around(kept.iter().map(|&index| plant(index).position));
        Self { draft, kept, removed, ids, bounds }
    }

    /// The places in the draft of the plants that later grids see.
    pub(crate) fn standing(&self) -> impl Iterator<Item = usize> {
        self.kept.iter().chain(&self.removed).map(|&index| index as usize)
    }

    pub(crate) fn len(&self) -> usize {
        self.kept.len()
    }

    /// An instance's place among the draft's plants.
    #[inline]
    pub(crate) fn drafted(&self, index: usize) -> usize {
        self.kept[index] as usize
    }

    #[inline]
    pub(crate) fn plant(&self, index: usize) -> &Plant {
        &self.draft.plants[self.drafted(index)]
    }

    /// How many plants of each of the draft's runs are kept.
    pub(crate) fn kept_by_run(&self) -> Vec<u64> {
        let mut counts = vec![0; self.draft.runs.len()];
        (0..self.len()).for_each(|index| counts[self.plant(index).run as usize] += 1);
        counts
    }

    fn has_same(&self, index: usize, draft: &Draft, drafted: usize) -> bool {
        let (old, plant) = (self.plant(index), &draft.plants[drafted]);
        let (was, is) = (self.draft.descriptor_of(old), draft.descriptor_of(plant));
        old.position == plant.position
            && self.draft.poses.all_of(self.drafted(index)) == draft.poses.all_of(drafted)
            && (&was.name, &was.asset) == (&is.name, &is.asset)
    }
}

/// A plant yields to any *drafted* plant of lower rank, even one that is itself withdrawn. That
/// keeps the answer local: otherwise a chain of withdrawals could cross the whole world.
fn not_withdrawn(plan: &Plan, draft: &Draft, neighbors: &[Arc<Draft>]) -> Vec<u32> {
    let rank = |sector: SectorId| {
        (plan.ground.seed.and_signed(sector.x.into()).and_signed(sector.z.into()).0, sector)
    };
    let mut kept = Vec::with_capacity(draft.plants.len());
    for run in &draft.runs {
        if run.turn.spacings.is_empty() || neighbors.is_empty() {
            kept.extend(run.plants.start as u32..run.plants.end as u32);
            continue;
        }
        let mut obstacles = Obstacles::new(&run.turn, &plan.settings, draft.sector, 0.0);
        let own_rank = (&run.turn.order, rank(draft.sector));
        for neighbor in neighbors {
            Obstacle::all_of(neighbor, |other| {
                (&other.turn.order, rank(neighbor.sector)) < own_rank
            })
            .for_each(|it| obstacles.add(it));
        }
        let has_room = |&index: &usize| {
            let (plant, scale) = (&draft.plants[index], draft.poses.scale(index));
            obstacles.conflict(draft.descriptor_of(plant), plant.position, scale).is_none()
        };
        kept.extend(run.plants.clone().filter(has_room).map(|index| index as u32));
    }
    kept
}
