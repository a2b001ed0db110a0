//! The state of one grid's sectors: which are wanted, and what is known of each.

use std::sync::Arc;

use glam::{DVec3, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::fill::draft::Draft;
use crate::fill::plan::Plan;
use crate::fill::samples::Samples;
use crate::fill::snapshot::Snapshot;
use crate::math::{Aabb, bvh};
use crate::sector::{DRAFT_REACH, SectorId, SectorRect};
use crate::system::table::GridTable;
use crate::world::Settings;

pub(crate) struct Grid {
    pub(crate) table: Arc<GridTable>,
    pub(crate) has_changed: bool,
    /// For each viewer, its view without and with the slack.
    views: Vec<[SectorRect; 2]>,
    /// The sectors to keep published, each with its squared distance from the nearest viewer.
    pub(crate) wanted: FxHashMap<SectorId, f64>,
    /// Published sectors that are not wanted, farthest last.
    out_of_view: Vec<SectorId>,
    pub(crate) sectors: FxHashMap<SectorId, Sector>,
}

#[derive(Default)]
pub(crate) struct Sector {
    /// The number of the job whose result is awaited.
    pub(crate) running: Option<u64>,
    pub(crate) samples: Option<Arc<Samples>>,
    pub(crate) draft: Option<Arc<Draft>>,
    /// Later grids need it even where it is not published.
    pub(crate) snapshot: Option<Arc<Snapshot>>,
    /// Its job, or one that it needs, panicked. It rests until requests come or a view moves.
    pub(crate) has_failed: bool,
    pub(crate) is_published: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Invalidation {
    Refill,
    Resample,
}

impl Sector {
    /// Makes it run its border pass again.
    pub(crate) fn unsettle(&mut self) {
        *self = Self { samples: self.samples.take(), draft: self.draft.take(), ..Self::default() };
    }
}

impl Grid {
    pub(crate) fn new(plan: &Plan) -> Self {
        Self {
            table: Arc::new(GridTable::new(Arc::clone(&plan.name), plan.settings)),
            has_changed: true,
            views: Vec::new(),
            wanted: FxHashMap::default(),
            out_of_view: Vec::new(),
            sectors: FxHashMap::default(),
        }
    }

    /// The points must stay the same.
    pub(crate) fn set_settings(&mut self, settings: Settings) {
        if self.table.settings != settings {
            Arc::make_mut(&mut self.table).settings = settings;
            self.has_changed = true;
        }
    }

    /// Returns whether a view has changed.
    pub(crate) fn follow(&mut self, viewers: &[DVec3]) -> bool {
        let settings = self.table.settings;
        let view = |&viewer: &DVec3| {
            [settings.view(settings.sector_at(viewer)), settings.view_with_slack(viewer)]
        };
        if viewers.iter().map(view).eq(self.views.iter().copied()) {
            return false;
        }
        self.views = viewers.iter().map(view).collect();

        let distance = |sector: SectorId, viewer: DVec3| {
            bvh::distance_squared(settings.sector_bounds(sector), viewer.xz())
        };
        let mut seen = FxHashSet::default();
        self.wanted.clear();
        for (&[view, _], &viewer) in
            self.views.iter().zip(viewers).filter(|(view, _)| seen.insert(view[0]))
        {
            for sector in view.sectors() {
                let least = self.wanted.entry(sector).or_insert(f64::INFINITY);
                *least = least.min(distance(sector, viewer));
            }
        }
        let mut left = Vec::new();
        for sector in self.table.all().map(|snapshot| snapshot.draft.sector) {
            if self.wanted.contains_key(&sector) {
                continue;
            }
            let least = viewers
                .iter()
                .map(|&viewer| distance(sector, viewer))
                .fold(f64::INFINITY, f64::min);
            if self.views.iter().any(|[_, with_slack]| with_slack.contains(sector)) {
                self.wanted.insert(sector, least);
            } else {
                left.push((least, sector));
            }
        }
        left.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        self.out_of_view = left.into_iter().map(|(_, sector)| sector).collect();
        self.evict_down_to(self.wanted.len());
        true
    }

    /// Forgets the sectors that neither a view nor any of `also` depends on, and returns the space
    /// of the others.
    pub(crate) fn forget_unneeded(&mut self, plan: &Plan, also: &[Aabb]) -> Vec<Aabb> {
        let also = also.iter().filter_map(|&space| plan.settings.sectors_covering(space));
        let rects = self.views.iter().map(|view| view[1]).chain(also);
        let needed: FxHashSet<SectorRect> =
            rects.map(|rect| with_neighbors(rect, plan.rings)).collect();
        self.sectors.retain(|sector, _| {
            self.wanted.contains_key(sector) || needed.iter().any(|rect| rect.contains(*sector))
        });
        needed.into_iter().map(|rect| plan.settings.space_of(rect)).collect()
    }

    pub(crate) fn state(&mut self, sector: SectorId) -> &mut Sector {
        self.sectors.entry(sector).or_default()
    }

    /// Does nothing if the sector is not wanted.
    pub(crate) fn publish(&mut self, snapshot: Arc<Snapshot>) {
        let sector = snapshot.draft.sector;
        if self.wanted.contains_key(&sector) {
            self.state(sector).is_published = true;
            Arc::make_mut(&mut self.table).insert(snapshot);
            self.has_changed = true;
            self.evict_down_to(self.wanted.len());
        }
    }

    /// Returns the space of the sectors whose plants may change.
    pub(crate) fn invalidate(
        &mut self,
        bounds: Aabb,
        invalidation: Invalidation,
        rings: i32,
    ) -> Aabb {
        let Some(dirty) = self.table.settings.sectors_covering(bounds) else {
            return Aabb::NOWHERE;
        };
        // A spaced draft tries the points of the adjacent sectors.
        let seen = if rings > 0 { dirty.grown(1, 1) } else { dirty };
        let affected = with_neighbors(seen, rings);
        for (&sector, state) in self.sectors.iter_mut().filter(|(at, _)| affected.contains(**at)) {
            state.unsettle();
            if draft_reads(sector, seen) {
                state.draft = None;
            }
            if invalidation == Invalidation::Resample && dirty.contains(sector) {
                state.samples = None;
            }
        }
        self.table.settings.space_of(affected)
    }

    pub(crate) fn evict_down_to(&mut self, most_sectors: usize) {
        while self.table.len() > most_sectors
            && let Some(sector) = self.out_of_view.pop()
        {
            Arc::make_mut(&mut self.table).remove(sector);
            self.has_changed = true;
            // Its snapshot, or a border job that is still running, would bring the destroyed ids back.
            if let Some(state) = self.sectors.get_mut(&sector) {
                state.unsettle();
            }
        }
    }
}

/// With the sectors that their final plants depend on, or the other way around.
fn with_neighbors(sectors: SectorRect, rings: i32) -> SectorRect {
    match rings {
        0 => sectors,
        _ => sectors.grown(rings + DRAFT_REACH.0, rings + DRAFT_REACH.1),
    }
}

/// Whether the sector's draft can depend on that of a dirty sector.
fn draft_reads(sector: SectorId, dirty: SectorRect) -> bool {
    dirty.contains(sector)
        || dirty.grown(DRAFT_REACH.0, DRAFT_REACH.1).contains(sector)
            && sector.earlier_neighbors().any(|earlier| draft_reads(earlier, dirty))
}
