//! The second pass over a sector: settling conflicts across its border, and naming what is left.

use std::sync::Arc;

use crate::fill::draft::{Draft, Plant};
use crate::fill::plan::Plan;
use crate::fill::spacing::Obstacles;
use crate::math::Aabb;
use crate::sector::SectorId;

/// Names an instance for as long as it stands unchanged. A system never uses an id twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstanceId(pub u64);

/// A finished sector. It never changes, so any thread may read it.
pub(crate) struct Snapshot {
    /// Shared with the cache, so that an instance is stored once.
    pub(crate) draft: Arc<Draft>,
    /// The plants that were not withdrawn, in the order of their points.
    kept: Vec<u32>,
    pub(crate) ids: Vec<InstanceId>,
    /// The box around their positions.
    pub(crate) bounds: Aabb,
}

impl Snapshot {
    /// Plants that `previous` held keep their ids. The others are numbered from `first_id`.
    pub(crate) fn new(
        plan: &Plan,
        draft: Arc<Draft>,
        neighbors: &[Arc<Draft>],
        previous: Option<&Snapshot>,
        first_id: u64,
    ) -> Self {
        let mut kept = not_withdrawn(plan, &draft, neighbors);
        if draft.runs.len() > 1 {
            // Each run is already in order, which a stable sort turns to account.
            kept.sort_by_key(|&index| draft.plants[index as usize].point);
        }
        kept.shrink_to_fit();
        let mut ids: Vec<InstanceId> =
            (first_id..first_id + kept.len() as u64).map(InstanceId).collect();
        if let Some(old) = previous {
            let mut cursor = 0;
            for (id, &index) in ids.iter_mut().zip(&kept) {
                *id = old.previous_id(&draft, index as usize, &mut cursor).unwrap_or(*id);
            }
        }
        let bounds = Aabb::around(kept.iter().map(|&index| draft.plants[index as usize].position));
        Self { draft, kept, ids, bounds }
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

    /// Plants must be asked for in order: `cursor` only moves forward.
    fn previous_id(&self, draft: &Draft, drafted: usize, cursor: &mut usize) -> Option<InstanceId> {
        let plant = &draft.plants[drafted];
        let cell = |plant: &Plant| (plant.key.row, plant.key.column);
        while *cursor < self.len() && cell(self.plant(*cursor)) < cell(plant) {
            *cursor += 1;
        }
        let index = (*cursor..self.len())
            .take_while(|&index| cell(self.plant(index)) == cell(plant))
            .find(|&index| self.plant(index).key == plant.key)?;
        let old = self.plant(index);
        let (was, is) = (self.draft.descriptor_of(old), draft.descriptor_of(plant));
        let same = old.position == plant.position
            && self.draft.poses.all_of(self.drafted(index)) == draft.poses.all_of(drafted)
            && (&was.name, &was.asset) == (&is.name, &is.asset)
            && self.draft.turn_of(old).area().name == draft.turn_of(plant).area().name;
        same.then(|| self.ids[index])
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
        if run.turn.spacings.is_empty() {
            kept.extend(run.plants.start as u32..run.plants.end as u32);
            continue;
        }
        let mut obstacles = Obstacles::new(&run.turn, &plan.settings, draft.sector);
        let own_rank = (&run.turn.order, rank(draft.sector));
        for neighbor in neighbors {
            obstacles
                .add_draft(neighbor, |other| (&other.turn.order, rank(neighbor.sector)) < own_rank);
        }
        let has_room = |&index: &usize| {
            let (plant, scale) = (&draft.plants[index], draft.poses.scale(index));
            obstacles.conflict(draft.descriptor_of(plant), plant.position, scale).is_none()
        };
        kept.extend(run.plants.clone().filter(has_room).map(|index| index as u32));
    }
    kept
}
