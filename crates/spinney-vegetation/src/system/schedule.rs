//! Which sectors are out of date, and which job comes next.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::error::Error;
use crate::fill::draft::Draft;
use crate::fill::plan::Plan;
use crate::fill::samples::Samples;
use crate::math::Aabb;
use crate::sector::{DRAFT_REACH, SectorId, SectorRect};
use crate::system::job::{Job, JobId, Outcome, Output, Pass};
use crate::system::table::Table;

pub(crate) struct Schedule {
    plan: Arc<Plan>,
    table: Table,
    table_changed: bool,
    center: Option<SectorId>,
    /// The view, nearest first. Those before `cursor` are up to date.
    view: Vec<SectorId>,
    cursor: usize,
    /// Published sectors that have left the view, farthest last.
    out_of_view: Vec<SectorId>,
    sectors: FxHashMap<SectorId, Sector>,
    generations: u64,
    next_id: u64,
}

struct Sector {
    /// Changes whenever the running job's result stops being wanted.
    generation: u64,
    is_running: bool,
    samples: Option<Arc<Samples>>,
    draft: Option<Arc<Draft>>,
    /// Its job, or one that it needs, panicked. It rests until requests come or the view moves.
    has_failed: bool,
    is_published: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Invalidation {
    Refill,
    Resample,
}

/// Why a draft is not at hand.
enum Unready {
    Start(Job),
    Wait,
    Failed,
}

impl Schedule {
    pub(crate) fn new(plan: Plan) -> Self {
        Self {
            table: Table::new(plan.settings),
            table_changed: true,
            plan: Arc::new(plan),
            center: None,
            view: Vec::new(),
            cursor: 0,
            out_of_view: Vec::new(),
            sectors: FxHashMap::default(),
            generations: 0,
            next_id: 0,
        }
    }

    pub(crate) fn plan(&self) -> &Plan {
        &self.plan
    }

    pub(crate) fn center(&self) -> Option<SectorId> {
        self.center
    }

    /// The table, if it has changed since the last call.
    pub(crate) fn take_table(&mut self) -> Option<Table> {
        std::mem::take(&mut self.table_changed).then(|| self.table.clone())
    }

    /// Dirties the bounds of every turn that came or went. Call [`Schedule::set_center`] next.
    pub(crate) fn adopt(&mut self, plan: Plan) {
        let old = std::mem::replace(&mut self.plan, Arc::new(plan));
        let new = Arc::clone(&self.plan);
        if old.settings != new.settings {
            (self.table.settings, self.table_changed, self.center) = (new.settings, true, None);
        }
        if !old.settings.has_same_points(&new.settings) {
            return self.clear();
        }
        for bounds in old.turns_missing_from(&new).chain(new.turns_missing_from(&old)) {
            self.invalidate(bounds, Invalidation::Refill, old.rings.max(new.rings));
        }
    }

    pub(crate) fn clear(&mut self) {
        self.sectors.clear();
        self.out_of_view.clear();
        (self.table, self.table_changed, self.cursor) = (Table::new(self.plan.settings), true, 0);
    }

    pub(crate) fn resample(&mut self, bounds: Aabb) {
        self.invalidate(
            bounds.grown(self.plan.ground_reach()),
            Invalidation::Resample,
            self.plan.rings,
        );
    }

    /// Samples hold a host's answers only if a surface modifier paints with its gradient.
    pub(crate) fn invalidate_host_answers(&mut self, bounds: Aabb) {
        let paints = self.plan.ground.modifiers.iter().any(|modifier| modifier.weight.reads_host());
        let invalidation = if paints { Invalidation::Resample } else { Invalidation::Refill };
        self.invalidate(bounds.grown(self.plan.ground_reach()), invalidation, self.plan.rings);
    }

    /// Gives the sectors whose job panicked another try, so that a passing fault leaves no hole.
    pub(crate) fn retry_failed(&mut self) {
        for state in self.sectors.values_mut().filter(|state| state.has_failed) {
            (state.has_failed, self.cursor) = (false, 0);
        }
    }

    pub(crate) fn set_center(&mut self, center: SectorId) {
        if self.center.replace(center) == Some(center) {
            return;
        }
        self.retry_failed();
        let view = self.plan.settings.view(center);
        let nearest_first = |&sector: &SectorId| (sector.distance_squared(center), sector);
        (self.view, self.cursor) = (view.sectors().collect(), 0);
        self.view.sort_unstable_by_key(nearest_first);
        let published = self.table.all().map(|snapshot| snapshot.draft.sector);
        self.out_of_view = published.filter(|&sector| !view.contains(sector)).collect();
        self.out_of_view.sort_unstable_by_key(nearest_first);
        let needed = view.grown(self.plan.rings + DRAFT_REACH.0, self.plan.rings + DRAFT_REACH.1);
        self.sectors.retain(|&sector, _| needed.contains(sector));
        self.evict_down_to(self.view.len());
    }

    /// The most urgent job that can start now.
    pub(crate) fn next_job(&mut self) -> Option<Job> {
        for index in self.cursor..self.view.len() {
            let sector = self.view[index];
            let state = self.state(sector);
            if !state.is_published && !state.has_failed {
                match self.border_job(sector) {
                    Ok(job) | Err(Unready::Start(job)) => return Some(job),
                    Err(Unready::Wait) => continue,
                    Err(Unready::Failed) => self.state(sector).has_failed = true,
                }
            }
            self.cursor += usize::from(index == self.cursor);
        }
        if self.is_settled() {
            self.evict_down_to(0);
        }
        None
    }

    /// Meaningful once [`Schedule::next_job`] has found nothing to start.
    pub(crate) fn is_settled(&self) -> bool {
        self.cursor == self.view.len()
    }

    pub(crate) fn finish(&mut self, outcome: Outcome) -> Result<(), Error> {
        let Outcome { id: JobId { sector, generation }, result } = outcome;
        let current = self.sectors.get_mut(&sector).filter(|state| state.generation == generation);
        let Some(state) = current else { return Ok(()) };
        (state.is_running, state.has_failed) = (false, result.is_err());
        match result? {
            Output::Draft(samples, draft) => (state.samples, state.draft) = (samples, Some(draft)),
            Output::Snapshot(snapshot) => {
                if self
                    .center
                    .is_some_and(|center| self.plan.settings.view(center).contains(sector))
                {
                    (state.is_published, self.table_changed) = (true, true);
                    self.table.insert(snapshot);
                    self.evict_down_to(self.view.len());
                }
            }
        }
        Ok(())
    }

    fn border_job(&mut self, sector: SectorId) -> Result<Job, Unready> {
        // Its own comes first, so that a sector which waits for it costs one look-up.
        let draft = self.draft(sector)?;
        if self.state(sector).is_running {
            return Err(Unready::Wait);
        }
        let plan = Arc::clone(&self.plan);
        let neighbors = self.drafts(plan.conflicting_neighbors(sector))?;
        let (previous, first_id) = (self.table.get(sector).cloned(), self.next_id);
        self.next_id += draft.plants.len() as u64;
        Ok(self.start(sector, neighbors, Pass::Border { draft, previous, first_id }))
    }

    fn drafts(
        &mut self,
        sectors: impl Iterator<Item = SectorId>,
    ) -> Result<Vec<Arc<Draft>>, Unready> {
        let (mut drafts, mut must_wait) = (Vec::new(), false);
        for sector in sectors {
            match self.draft(sector) {
                Ok(draft) => drafts.push(draft),
                Err(Unready::Wait) => must_wait = true,
                Err(other) => return Err(other),
            }
        }
        if must_wait { Err(Unready::Wait) } else { Ok(drafts) }
    }

    fn draft(&mut self, sector: SectorId) -> Result<Arc<Draft>, Unready> {
        let samples = match self.state(sector) {
            Sector { draft: Some(draft), .. } => return Ok(Arc::clone(draft)),
            Sector { has_failed: true, .. } => return Err(Unready::Failed),
            Sector { is_running: true, .. } => return Err(Unready::Wait),
            Sector { samples, .. } => samples.clone(),
        };
        let reads_neighbors = self.plan.reads_neighbors(sector);
        let earlier = self.drafts(sector.earlier_neighbors().filter(|_| reads_neighbors))?;
        Err(Unready::Start(self.start(sector, earlier, Pass::Draft { samples })))
    }

    fn start(&mut self, sector: SectorId, neighbors: Vec<Arc<Draft>>, pass: Pass) -> Job {
        let state = self.state(sector);
        state.is_running = true;
        let id = JobId { sector, generation: state.generation };
        Job { id, plan: Arc::clone(&self.plan), neighbors, pass }
    }

    fn state(&mut self, sector: SectorId) -> &mut Sector {
        self.sectors.entry(sector).or_insert_with(|| {
            self.generations += 1;
            Sector {
                generation: self.generations,
                is_running: false,
                samples: None,
                draft: None,
                has_failed: false,
                is_published: false,
            }
        })
    }

    fn invalidate(&mut self, bounds: Aabb, invalidation: Invalidation, rings: i32) {
        let Some(dirty) = self.plan.settings.sectors_covering(bounds) else { return };
        let affected = match rings {
            0 => dirty,
            _ => dirty.grown(rings + DRAFT_REACH.0, rings + DRAFT_REACH.1),
        };
        (self.generations, self.cursor) = (self.generations + 1, 0);
        for (&sector, state) in self.sectors.iter_mut().filter(|(at, _)| affected.contains(**at)) {
            state.generation = self.generations;
            (state.is_running, state.has_failed, state.is_published) = (false, false, false);
            if draft_reads(sector, dirty) {
                state.draft = None;
            }
            if invalidation == Invalidation::Resample && dirty.contains(sector) {
                state.samples = None;
            }
        }
    }

    fn evict_down_to(&mut self, most_sectors: usize) {
        while self.table.len() > most_sectors
            && let Some(sector) = self.out_of_view.pop()
        {
            self.table.remove(sector);
            self.table_changed = true;
            if let Some(state) = self.sectors.get_mut(&sector) {
                // A border job that is still running would bring the destroyed ids back.
                self.generations += 1;
                (state.generation, state.is_running, state.is_published) =
                    (self.generations, false, false);
            }
        }
    }
}

/// Whether the sector's draft can depend on that of a dirty sector.
fn draft_reads(sector: SectorId, dirty: SectorRect) -> bool {
    dirty.contains(sector)
        || dirty.grown(DRAFT_REACH.0, DRAFT_REACH.1).contains(sector)
            && sector.earlier_neighbors().any(|earlier| draft_reads(earlier, dirty))
}
