//! Which sectors are out of date, and which job comes next.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxHashSet;

use crate::error::Error;
use crate::fill::draft::Draft;
use crate::fill::plan::Plan;
use crate::fill::snapshot::Snapshot;
use crate::key::Key;
use crate::math::Aabb;
use crate::sector::SectorId;
use crate::system::grid::{Grid, Invalidation, Sector};
use crate::system::job::{Job, JobId, Outcome, Output, Pass};
use crate::system::table::Table;

pub(crate) struct Schedule {
    /// These two go together, in the order of the grids' turns.
    plans: Vec<Arc<Plan>>,
    grids: Vec<Grid>,
    viewers: Vec<DVec3>,
    removed: BTreeSet<Key>,
    /// The wanted sectors of all grids that were out of date when it was made, nearest first. Those
    /// before `cursor` no longer are. It is `None` when it has to be made again.
    queue: Option<Vec<Due>>,
    cursor: usize,
    jobs: u64,
    /// The numbers of the jobs that have not come back.
    running: FxHashSet<u64>,
    next_id: u64,
}

struct Due {
    grid: usize,
    sector: SectorId,
    /// The job that it last had to wait for. Until that is back, it is not worth another look.
    awaited: Option<u64>,
}

/// Why a draft or a snapshot is not at hand.
enum Unready {
    Start(Job),
    /// For the job of this number.
    Wait(u64),
    Failed,
}

impl Schedule {
    pub(crate) fn new(plans: Vec<Arc<Plan>>, removed: BTreeSet<Key>) -> Self {
        let grids = plans.iter().map(|plan| Grid::new(plan)).collect();
        Self {
            plans,
            grids,
            viewers: Vec::new(),
            removed,
            queue: None,
            cursor: 0,
            jobs: 0,
            running: FxHashSet::default(),
            next_id: 0,
        }
    }

    pub(crate) fn plans(&self) -> &[Arc<Plan>] {
        &self.plans
    }

    /// The table, if it has changed since the last call.
    pub(crate) fn take_table(&mut self) -> Option<Table> {
        if !self.grids.iter().any(|grid| grid.has_changed) {
            return None;
        }
        self.grids.iter_mut().for_each(|grid| grid.has_changed = false);
        Some(Table(self.grids.iter().map(|grid| Arc::clone(&grid.table)).collect()))
    }

    /// Dirties the bounds of every turn that came or went.
    pub(crate) fn adopt(&mut self, plans: Vec<Arc<Plan>>) {
        let old = std::mem::replace(&mut self.plans, plans);
        let has_same_points = |(old, new): (&Arc<Plan>, &Arc<Plan>)| {
            old.name == new.name && old.settings.has_same_points(&new.settings)
        };
        if old.len() != self.plans.len() || !old.iter().zip(&self.plans).all(has_same_points) {
            return self.clear();
        }
        let mut dirty = Vec::new();
        for ((old, new), grid) in old.iter().zip(&self.plans).zip(&mut self.grids) {
            grid.set_settings(new.settings);
            dirty.push(old.turns_missing_from(new).chain(new.turns_missing_from(old)).collect());
        }
        self.invalidate(dirty, Invalidation::Refill, &old);
        self.follow();
    }

    pub(crate) fn clear(&mut self) {
        self.grids = self.plans.iter().map(|plan| Grid::new(plan)).collect();
        self.queue = None;
        self.follow();
    }

    pub(crate) fn resample(&mut self, bounds: Aabb) {
        self.invalidate_around(bounds, Invalidation::Resample);
    }

    /// Samples hold a host's answers only if a surface modifier paints with its gradient.
    pub(crate) fn invalidate_host_answers(&mut self, bounds: Aabb) {
        let paints =
            self.plans[0].ground.modifiers.iter().any(|modifier| modifier.weight.reads_host());
        self.invalidate_around(
            bounds,
            if paints { Invalidation::Resample } else { Invalidation::Refill },
        );
    }

    /// Removes the plants of these keys that stand, and restores those that are removed.
    pub(crate) fn toggle_removed(&mut self, keys: &BTreeSet<Key>) {
        if keys.is_empty() {
            return;
        }
        for &key in keys {
            if !self.removed.remove(&key) {
                self.removed.insert(key);
            }
        }
        for (&sector, state) in self.grids.iter_mut().flat_map(|grid| &mut grid.sectors) {
            if keys.range(Key::range_of(sector)).next().is_some() {
                state.unsettle();
            }
        }
        self.queue = None;
    }

    /// Gives the sectors whose job panicked another try, so that a passing fault leaves no hole.
    pub(crate) fn retry_failed(&mut self) {
        for state in self.grids.iter_mut().flat_map(|grid| grid.sectors.values_mut()) {
            if std::mem::take(&mut state.has_failed) {
                self.queue = None;
            }
        }
    }

    /// Returns whether a view has changed.
    pub(crate) fn set_viewers(&mut self, viewers: Vec<DVec3>) -> bool {
        self.viewers = viewers;
        self.follow()
    }

    /// The most urgent job that can start now.
    pub(crate) fn next_job(&mut self) -> Option<Job> {
        let mut queue = self.queue.take().unwrap_or_else(|| self.make_queue());
        let job = self.first_job(&mut queue);
        self.queue = Some(queue);
        if job.is_none() && self.is_settled() {
            self.grids.iter_mut().for_each(|grid| grid.evict_down_to(0));
        }
        job
    }

    /// Meaningful once [`Schedule::next_job`] has found nothing to start.
    pub(crate) fn is_settled(&self) -> bool {
        self.queue.as_ref().is_some_and(|queue| self.cursor == queue.len())
    }

    pub(crate) fn finish(&mut self, outcome: Outcome) -> Result<(), Error> {
        let Outcome { id: JobId { grid, sector, number }, result } = outcome;
        self.running.remove(&number);
        let state = self.grids.get_mut(grid).and_then(|grid| grid.sectors.get_mut(&sector));
        let Some(state) = state.filter(|state| state.running == Some(number)) else {
            return Ok(());
        };
        (state.running, state.has_failed) = (None, result.is_err());
        match result? {
            Output::Draft(samples, draft) => (state.samples, state.draft) = (samples, Some(draft)),
            Output::Snapshot(snapshot) => {
                state.snapshot = Some(Arc::clone(&snapshot));
                self.grids[grid].publish(snapshot);
            }
        }
        Ok(())
    }

    fn follow(&mut self) -> bool {
        let mut has_moved = false;
        for grid in &mut self.grids {
            has_moved |= grid.follow(&self.viewers);
        }
        if !has_moved {
            return false;
        }
        self.queue = None;
        self.retry_failed();
        // From the last grid, since each needs the earlier ones' plants under all that it keeps.
        let mut needs = vec![Vec::new(); self.grids.len()];
        for (grid, plan) in self.grids.iter_mut().zip(&self.plans).rev() {
            let kept = grid.forget_unneeded(plan, &needs.pop().unwrap_or_default());
            for (need, reach) in needs.iter_mut().zip(&plan.reaches) {
                need.extend(
                    reach
                        .iter()
                        .flat_map(|&reach| kept.iter().map(move |space| space.grown(reach))),
                );
            }
        }
        true
    }

    fn make_queue(&mut self) -> Vec<Due> {
        let mut due = Vec::new();
        for (index, grid) in self.grids.iter().enumerate() {
            for (&sector, &distance) in &grid.wanted {
                if !grid.sectors.get(&sector).is_some_and(|state| state.is_published) {
                    due.push((distance, (index, sector)));
                }
            }
        }
        due.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        self.cursor = 0;
        due.into_iter().map(|(_, (grid, sector))| Due { grid, sector, awaited: None }).collect()
    }

    fn first_job(&mut self, queue: &mut [Due]) -> Option<Job> {
        for (index, due) in queue.iter_mut().enumerate().skip(self.cursor) {
            if due.awaited.is_some_and(|job| self.running.contains(&job)) {
                continue;
            }
            let Due { grid, sector, .. } = *due;
            let state = self.grids[grid].state(sector);
            if !state.is_published && !state.has_failed {
                match self.snapshot(grid, sector) {
                    Ok(snapshot) => self.grids[grid].publish(snapshot),
                    Err(Unready::Start(job)) => return Some(job),
                    Err(Unready::Wait(job)) => {
                        due.awaited = Some(job);
                        continue;
                    }
                    Err(Unready::Failed) => self.grids[grid].state(sector).has_failed = true,
                }
            }
            self.cursor += usize::from(index == self.cursor);
        }
        None
    }

    fn snapshot(&mut self, grid: usize, sector: SectorId) -> Result<Arc<Snapshot>, Unready> {
        match self.grids[grid].state(sector) {
            Sector { snapshot: Some(snapshot), .. } => return Ok(Arc::clone(snapshot)),
            Sector { has_failed: true, .. } => return Err(Unready::Failed),
            Sector { running: Some(job), .. } => return Err(Unready::Wait(*job)),
            _ => {}
        }
        let draft = self.draft(grid, sector)?;
        let plan = Arc::clone(&self.plans[grid]);
        let neighbors =
            gather(plan.conflicting_neighbors(sector), |other| self.draft(grid, other))?;
        let (previous, first_id) = (self.grids[grid].table.get(sector).cloned(), self.next_id);
        self.next_id += draft.plants.len() as u64;
        let removed = self.removed.range(Key::range_of(sector)).copied().collect();
        Err(self.start(
            grid,
            sector,
            neighbors,
            Pass::Border { draft, removed, previous, first_id },
        ))
    }

    fn draft(&mut self, grid: usize, sector: SectorId) -> Result<Arc<Draft>, Unready> {
        let samples = match self.grids[grid].state(sector) {
            Sector { draft: Some(draft), .. } => return Ok(Arc::clone(draft)),
            Sector { has_failed: true, .. } => return Err(Unready::Failed),
            Sector { running: Some(job), .. } => return Err(Unready::Wait(*job)),
            Sector { samples, .. } => samples.clone(),
        };
        let reads_neighbors = self.plans[grid].reads_neighbors(sector);
        let neighbors = gather(sector.earlier_neighbors().filter(|_| reads_neighbors), |other| {
            self.draft(grid, other)
        })?;
        let earlier = self.plans[grid].earlier_sectors(sector, &self.plans);
        let earlier = gather(earlier, |(grid, other)| self.snapshot(grid, other))?;
        Err(self.start(grid, sector, neighbors, Pass::Draft { samples, earlier }))
    }

    fn start(
        &mut self,
        grid: usize,
        sector: SectorId,
        neighbors: Vec<Arc<Draft>>,
        pass: Pass,
    ) -> Unready {
        self.jobs += 1;
        self.running.insert(self.jobs);
        self.grids[grid].state(sector).running = Some(self.jobs);
        let id = JobId { grid, sector, number: self.jobs };
        Unready::Start(Job { id, plan: Arc::clone(&self.plans[grid]), neighbors, pass })
    }

    fn invalidate_around(&mut self, bounds: Aabb, invalidation: Invalidation) {
        let dirty = self.plans.iter().map(|plan| vec![bounds.grown(plan.ground_reach())]).collect();
        self.invalidate(dirty, invalidation, &self.plans.clone());
    }

    /// `dirty` has boxes for each grid, and `old` the plans under which its sectors were filled.
    fn invalidate(&mut self, dirty: Vec<Vec<Aabb>>, invalidation: Invalidation, old: &[Arc<Plan>]) {
        let mut changes: Vec<Aabb> = Vec::new();
        for ((grid, boxes), (old, new)) in
            self.grids.iter_mut().zip(dirty).zip(old.iter().zip(&self.plans))
        {
            let rings = old.rings.max(new.rings);
            let mut changed = Aabb::NOWHERE;
            for bounds in boxes {
                changed = changed.union(grid.invalidate(bounds, invalidation, rings));
            }
            for (index, earlier) in changes.iter().enumerate() {
                if let Some(reach) =
                    [old, new].iter().filter_map(|plan| plan.reaches[index]).reduce(f64::max)
                {
                    changed = changed.union(grid.invalidate(
                        earlier.grown(reach),
                        Invalidation::Refill,
                        rings,
                    ));
                }
            }
            changes.push(changed);
        }
        self.queue = None;
    }
}

/// All of them, or else a job that one needs. Those that only wait do not hold up the search.
fn gather<P, T>(
    places: impl IntoIterator<Item = P>,
    mut get: impl FnMut(P) -> Result<T, Unready>,
) -> Result<Vec<T>, Unready> {
    let (mut all, mut awaited) = (Vec::new(), None);
    for place in places {
        match get(place) {
            Ok(one) => all.push(one),
            Err(Unready::Wait(job)) => awaited = awaited.max(Some(job)),
            Err(other) => return Err(other),
        }
    }
    awaited.map_or(Ok(all), |job| Err(Unready::Wait(job)))
}
