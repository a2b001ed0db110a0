//! The first pass over a sector: areas take turns at its free points.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::fill::candidate::Candidate;
use crate::fill::draft::{Draft, Plant, Run, Tally};
use crate::fill::plan::Plan;
use crate::fill::points::Points;
use crate::fill::pose::Poses;
use crate::fill::queue::{Page, Queue};
use crate::fill::reach;
use crate::fill::samples::{Sample, Samples};
use crate::fill::snapshot::Snapshot;
use crate::fill::spacing::{Obstacle, Obstacles};
use crate::fill::turn::{BLOCKED, Claim, Turn};
use crate::key::Key;
use crate::math::lanes::LANES;
use crate::math::{Aabb, rotation_from_degrees};
use crate::sector::{SectorId, SectorRect};
use crate::world::ground::Ground;
use crate::world::nearby::Nearby;
use crate::world::tag::TagStore;
use crate::world::{AreaKind, Descriptor, Placed, Point, Row};

/// A plant of an earlier grid, by its place in its draft.
type Foreign<'a> = (&'a Draft, usize);

/// One turn in one sector.
struct Drafting<'a> {
    plan: &'a Plan,
    ground: &'a Ground,
    turn: &'a Turn,
    draft: &'a mut Draft,
    /// The adjacent sectors of a lower phase.
    neighbors: &'a [Arc<Draft>],
    foreign: &'a [Foreign<'a>],
    /// Empty until [`Drafting::gather_obstacles`].
    obstacles: Obstacles,
    choices: Vec<usize>,
    offered: u32,
    refused: Vec<u32>,
}

impl Draft {
    /// `neighbors` are the adjacent sectors of a lower phase, and `earlier` those of earlier grids.
    pub(crate) fn new(
        plan: &Plan,
        sector: SectorId,
        samples: &Samples,
        neighbors: &[Arc<Draft>],
        earlier: &[Arc<Snapshot>],
    ) -> Self {
        let mut draft = Self {
            sector,
            plants: Vec::new(),
            poses: Poses::default(),
            runs: Vec::new(),
            tags: TagStore::default(),
            points: samples.points.len(),
            tallies: Vec::new(),
        };
        let foreign = foreign_plants(plan, sector, earlier);
        let ground = (!foreign.is_empty()).then(|| with_nearby(plan, sector, &foreign));
        let ground = ground.as_ref().unwrap_or(&plan.ground);
        let mut free: Vec<u32> = (0..samples.points.len() as u32).collect();
        let mut turns = plan.turns_in(sector).peekable();
        while let Some(turn) = turns.next() {
            let kind = &turn.area().kind;
            if free.is_empty() && !matches!(kind, AreaKind::Row(_) | AreaKind::Placed(_)) {
                draft.tallies.push(Tally {
                    turn: Arc::clone(turn),
                    offered: 0,
                    refused: Vec::new(),
                });
                continue;
            }
            let first = draft.plants.len();
            let mut drafting = Drafting {
                plan,
                ground,
                turn,
                draft: &mut draft,
                neighbors,
                foreign: &foreign,
                obstacles: Obstacles::default(),
                choices: Vec::new(),
                offered: 0,
                refused: vec![0; turn.refusals.len()],
            };
            match kind {
                AreaKind::Row(row) => drafting.along(row),
                AreaKind::Placed(placed) => drafting.place(placed),
                _ => {
                    let claimed = drafting.on_grid(samples, &free);
                    if turns.peek().is_some() {
                        remove_all(&mut free, &claimed, samples.points.len());
                    }
                }
            }
            let Drafting { offered, refused, .. } = drafting;
            draft.tallies.push(Tally { turn: Arc::clone(turn), offered, refused });
            if draft.plants.len() > first {
                draft.runs.push(Run { turn: Arc::clone(turn), plants: first..draft.plants.len() });
            }
        }
        draft.plants.shrink_to_fit();
        draft.poses.shrink_to_fit();
        draft.runs.shrink_to_fit();
        draft.tallies.shrink_to_fit();
        draft
    }
}

impl<'a> Drafting<'a> {
    /// Returns the points that it claims.
    fn on_grid(&mut self, samples: &Samples, free: &[u32]) -> Vec<u32> {
        self.offered = free.len() as u32;
        let admitted = self.turn.admit_all(self.ground, samples, free, &mut self.refused);
        if admitted.is_empty() || self.turn.spacings.is_empty() {
            return self.claim_all(samples, admitted);
        }

        let (turn, ground, settings) = (self.turn, self.ground, &self.plan.settings);
        let (bounds, halo) =
            (settings.sector_bounds(self.draft.sector), reach::halo(turn, settings));
        let stand_ins = self.stand_ins(halo);
        let shuffle = (halo > 0.0).then_some(turn.shuffle);
        let sources = stand_ins.iter().map(|(samples, admitted)| (samples, admitted, false));
        let sources = sources.chain([(samples, &admitted, true)]);
        let mut pages =
            Vec::with_capacity(sources.clone().map(|it| it.1.len().div_ceil(LANES)).sum());
        for (samples, admitted, is_own) in sources {
            pages.extend(
                Points::blocks(ground, samples, admitted).map(|it| Page::new(it, is_own, shuffle)),
            );
        }
        let queue = Queue::new(bounds, pages);
        let Some(packing) = turn.packing else { return self.claim_in_order(queue, halo) };

        let margin = turn.margin(turn.spacings[0], halo);
        let reach = [bounds[0] - margin, bounds[1] + margin];
        let planted = packing.pack(turn, ground, reach, queue, self.standing());
        self.refused[turn.spacing_reasons[0]] += (admitted.len() - planted.len()) as u32;
        self.claim_all(samples, planted)
    }

    /// The admitted points of undrafted neighbors that lie within `halo`. They take their places in
    /// the order, or a sector would pack its edges and leave its neighbors' bare.
    fn stand_ins(&self, halo: f64) -> Vec<(Samples, Vec<u32>)> {
        if halo == 0.0 {
            return Vec::new();
        }
        let (sector, ground) = (self.draft.sector, self.ground);
        let mut blockers = self.plan.blockers_before(SectorRect::around(sector, 1), self.turn);
        // The plants that those would look for are not at hand.
        blockers.retain(|blocker| blocker.watched_areas.is_empty());
        let admit = |samples: Samples| {
            let all: Vec<u32> = (0..samples.points.len() as u32).collect();
            let mut admitted = self.turn.admit_uncounted(ground, &samples, &all);
            for blocker in &blockers {
                let blocked = blocker.block_all(ground, &samples, &admitted);
                remove_all(&mut admitted, &blocked, all.len());
            }
            (samples, admitted)
        };
        Samples::around(ground, &self.plan.settings, sector, halo).into_iter().map(admit).collect()
    }

    /// Returns those that it claims. It minds only the obstacles that have been gathered.
    fn claim_all(&mut self, samples: &Samples, admitted: Vec<u32>) -> Vec<u32> {
        if matches!(self.turn.area().kind, AreaKind::Blocker) {
            return admitted;
        }
        if !self.turn.descriptors.is_empty() {
            self.draft.plants.reserve(admitted.len());
        }
        let (is_plain, keys, mut candidate) =
            (self.turn.is_plain(), self.grid_keys(), Candidate::default());
        let mut declined = Vec::new();
        for points in Points::blocks(self.ground, samples, &admitted) {
            for (lane, &index) in points.indices.iter().enumerate() {
                let (point, key) = (&points.point(lane), || keys(points.sample(lane)));
                if is_plain {
                    self.push(point, 0, index, key());
                } else if !self.claim(point, &mut candidate, index, key) {
                    declined.push(index);
                }
            }
        }
        let mut claimed = admitted;
        remove_all(&mut claimed, &declined, samples.points.len());
        claimed
    }

    /// Tries one point at a time, and returns those that it claims.
    fn claim_in_order(&mut self, mut queue: Queue<'_>, halo: f64) -> Vec<u32> {
        self.gather_obstacles(halo);
        let (keys, mut candidate, mut claimed) =
            (self.grid_keys(), Candidate::default(), Vec::new());
        while let Some((page, lane)) = queue.pop() {
            let Page { points, is_own, .. } = &queue.pages[page];
            let (point, index) = (&points.point(lane), points.indices[lane]);
            if !is_own {
                self.decide(point, &mut candidate);
            } else if self.claim(point, &mut candidate, index, || keys(points.sample(lane))) {
                claimed.push(index);
            }
        }
        claimed
    }

    /// The plants that the turn must keep clear of, before it has planted any.
    fn standing(&self) -> impl Iterator<Item = Obstacle<'_>> {
        let foreign = self.foreign.iter().map(|&(draft, index)| Obstacle::of(draft, index));
        let is_earlier = |run: &Run| run.turn.order <= self.turn.order;
        let beside =
            self.neighbors.iter().flat_map(move |draft| Obstacle::all_of(draft, is_earlier));
        foreign.chain(Obstacle::all_of(self.draft, |_| true)).chain(beside)
    }

    fn gather_obstacles(&mut self, halo: f64) {
        if !self.turn.spacings.is_empty() {
            let mut obstacles =
                Obstacles::new(self.turn, &self.plan.settings, self.draft.sector, halo);
            self.standing().for_each(|obstacle| obstacles.add(obstacle));
            self.obstacles = obstacles;
        }
    }

    fn along(&mut self, row: &Row) {
        let sector = self.draft.sector;
        self.gather_obstacles(0.0);
        let blockers = self.plan.blockers_before(SectorRect::around(sector, 0), self.turn);
        for (_, spot) in row.spots.in_sector(&self.plan.settings, sector) {
            for hit in self.ground.column(spot.x, spot.y) {
                let position = DVec3::new(spot.x, hit.height, spot.y);
                let point = &Point { position, normal: hit.normal, tags: &hit.tags };
                let index = self.bring_point();
                let key = Key::of(sector, self.turn.name.at(position).and(hit.surface.into()));
                if blockers.iter().any(|blocker| blocker.blocks(self.ground, point)) {
                    self.refused[BLOCKED] += 1;
                } else if self.admit(point) {
                    self.claim(point, &mut Candidate::default(), index, || key);
                }
            }
        }
    }

    fn place(&mut self, placed: &Placed) {
        let sector = self.draft.sector;
        // Of two with one name, the first counts.
        let names = self.turn.descriptors.iter().enumerate().rev();
        let descriptors: FxHashMap<&str, usize> =
            names.map(|(index, it)| (it.name.as_str(), index)).collect();
        let mut twins = FxHashMap::<u64, u64>::default();
        for (number, _) in placed.spots.in_sector(&self.plan.settings, sector) {
            let plant = &placed.plants[number];
            let (descriptor, index) = (descriptors[plant.descriptor.as_str()], self.bring_point());
            // By place and not by number, so that keys outlast an edit of the list.
            let place = self.turn.name.at(plant.position);
            let twin = twins.entry(place.0).and_modify(|count| *count += 1).or_default();
            let key = Key::of(sector, place.and(*twin));
            if !self.turn.descriptors[descriptor].asset.is_empty() {
                self.draft.poses.record(
                    self.draft.plants.len(),
                    plant.rotation.normalize(),
                    DVec3::Y,
                    plant.scale,
                );
                self.push(
                    &Point { position: plant.position, normal: DVec3::Y, tags: &[] },
                    descriptor,
                    index,
                    key,
                );
            }
        }
    }

    /// Counts a point that is not the grid's, and returns its place.
    fn bring_point(&mut self) -> u32 {
        self.offered += 1;
        self.draft.points += 1;
        self.draft.points as u32 - 1
    }

    fn grid_keys(&self) -> impl Fn(&Sample) -> Key + use<> {
        let (name, sector) = (self.turn.name, self.draft.sector);
        let usual = Key::of_grid_points(name, sector, 0);
        move |sample| {
            let first = if sample.surface == 0 {
                usual
            } else {
                Key::of_grid_points(name, sector, sample.surface)
            };
            first.at(sample.row, sample.column)
        }
    }

    #[inline]
    fn admit(&mut self, point: &Point<'_>) -> bool {
        self.turn.admit(self.ground, point).map_err(|reason| self.refused[reason] += 1).is_ok()
    }

    /// Returns whether the turn took the point.
    #[inline]
    fn claim<'p>(
        &mut self,
        point: &Point<'p>,
        candidate: &mut Candidate<'p>,
        index: u32,
        key: impl FnOnce() -> Key,
    ) -> bool
    where
        'a: 'p,
    {
        match self.decide(point, candidate) {
            Claim::Free(reason) => {
                self.refused[reason] += 1;
                return false;
            }
            Claim::Bare => {}
            Claim::Planted { descriptor } => {
                let rotation = rotation_from_degrees(candidate.degrees);
                self.draft.poses.record(
                    self.draft.plants.len(),
                    rotation,
                    candidate.up,
                    candidate.scale,
                );
                self.push(&candidate.point(), descriptor, index, key());
            }
        }
        true
    }

    /// What it plants becomes an obstacle, but is not yet in the draft.
    #[inline]
    fn decide<'p>(&mut self, point: &Point<'p>, candidate: &mut Candidate<'p>) -> Claim
    where
        'a: 'p,
    {
        let crowded = |descriptor: &Descriptor, candidate: &Candidate<'_>| {
            self.obstacles.conflict(descriptor, candidate.position, candidate.scale)
        };
        let claim = self.turn.claim(self.ground, point, &mut self.choices, candidate, crowded);
        if let Claim::Planted { descriptor } = claim {
            let Candidate { position: center, scale, .. } = *candidate;
            self.obstacles.add(Obstacle { turn: self.turn, descriptor, center, scale });
        }
        claim
    }

    #[inline(always)]
    fn push(&mut self, point: &Point<'_>, descriptor: usize, index: u32, key: Key) {
        let draft = &mut *self.draft;
        draft.plants.push(Plant {
            position: point.position,
            normal: point.normal.as_vec3(),
            tags: draft.tags.store(point.tags),
            key,
            point: index,
            run: draft.runs.len() as u32,
            descriptor: descriptor as u32,
        });
    }
}

/// Takes `unwanted` out of `indices`, all of which are below `limit`.
fn remove_all(indices: &mut Vec<u32>, unwanted: &[u32], limit: usize) {
    if unwanted.is_empty() {
        return;
    }
    let mut is_wanted = vec![true; limit];
    unwanted.iter().for_each(|&index| is_wanted[index as usize] = false);
    indices.retain(|&index| is_wanted[index as usize]);
}

/// Those that are near enough to matter. Removed ones count, so that a removal changes nothing else.
fn foreign_plants<'a>(
    plan: &Plan,
    sector: SectorId,
    earlier: &'a [Arc<Snapshot>],
) -> Vec<Foreign<'a>> {
    let reach = plan.reaches.iter().flatten().copied().fold(0.0, f64::max);
    let near = Aabb::column(plan.settings.sector_bounds(sector)).grown(reach);
    let all = earlier
        .iter()
        .flat_map(|snapshot| snapshot.standing().map(|index| (&*snapshot.draft, index)));
    all.filter(|(draft, index)| near.contains(draft.plants[*index].position)).collect()
}

/// The ground, with the plants that the sector's `proximity` gradients look for.
fn with_nearby(plan: &Plan, sector: SectorId, foreign: &[Foreign<'_>]) -> Ground {
    let watched: BTreeSet<&String> =
        plan.turns_in(sector).flat_map(|turn| &turn.watched_areas).collect();
    let mut nearby = Nearby::default();
    for name in watched {
        let plants = foreign.iter().map(|&(draft, index)| (draft, &draft.plants[index]));
        let wanted = plants.filter(|(draft, plant)| {
            draft.turn_of(plant).path.iter().any(|area| area.name == *name)
        });
        nearby.add(name, wanted.map(|(_, plant)| plant.position.xz()).collect());
    }
    let mut ground = plan.ground.clone();
    ground.nearby = Arc::new(nearby);
    ground
}
