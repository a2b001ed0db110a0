//! The first pass over a sector: areas take turns at its free points.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::fill::candidate::Candidate;
use crate::fill::draft::{Draft, Plant, Run, Tally};
use crate::fill::plan::Plan;
use crate::fill::pose::Poses;
use crate::fill::reach;
use crate::fill::samples::{Sample, Samples};
use crate::fill::snapshot::Snapshot;
use crate::fill::spacing::Obstacles;
use crate::fill::turn::{BLOCKED, Claim, Turn};
use crate::key::Key;
use crate::math::{Aabb, rotation_from_degrees};
use crate::sector::SectorId;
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
            plants: Vec::with_capacity(samples.points.len()),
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
        for turn in plan.turns_in(sector) {
            let kind = &turn.area().kind;
            if free.is_empty() && !matches!(kind, AreaKind::Row(_) | AreaKind::Placed(_)) {
                draft.tallies.push(Tally {
                    turn: Arc::clone(turn),
                    offered: 0,
                    refused: Vec::new(),
                });
                continue;
            }
            let halo = reach::halo(turn, &plan.settings);
            let mut obstacles = Obstacles::new(turn, &plan.settings, sector, halo);
            for &(other, index) in foreign.iter().filter(|_| !turn.spacings.is_empty()) {
                obstacles.add_plant(other, index);
            }
            obstacles.add_draft(&draft, |_| true);
            for neighbor in neighbors {
                obstacles.add_draft(neighbor, |run| run.turn.order <= turn.order);
            }

            let first = draft.plants.len();
            let refused = vec![0; turn.refusals.len()];
            let mut drafting = Drafting {
                plan,
                ground,
                turn,
                draft: &mut draft,
                obstacles,
                choices: Vec::new(),
                offered: 0,
                refused,
            };
            match kind {
                AreaKind::Row(row) => drafting.along(row),
                AreaKind::Placed(placed) => drafting.place(placed),
                _ if halo > 0.0 => drafting.in_hashed_order(samples, &mut free, halo),
                _ => drafting.in_rows(samples, &mut free),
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
    fn in_rows(&mut self, samples: &'a Samples, free: &mut Vec<u32>) {
        self.offered = free.len() as u32;
        let (is_plain, keys, mut candidate) =
            (self.turn.is_plain(), self.grid_keys(), Candidate::default());
        free.retain(|&index| {
            let sample = &samples.points[index as usize];
            let point = &samples.point(sample);
            if !self.admit(point) {
                return true;
            }
            if is_plain {
                self.push(point, 0, index, keys(sample));
                return false;
            }
            !self.claim(point, &mut candidate, index, || keys(sample))
        });
    }

    /// The points of undrafted neighbors that lie within `halo` take their places in the order, as
    /// stand-ins. Without them, a sector would pack its edges and leave its neighbors' bare.
    fn in_hashed_order(&mut self, samples: &Samples, free: &mut Vec<u32>, halo: f64) {
        let (sector, settings) = (self.draft.sector, &self.plan.settings);
        let [min, max] = settings.sector_bounds(sector);
        let later = sector.neighbors(1).filter(|other| other.phase() > sector.phase());
        let strips: Vec<(SectorId, Samples)> = later
            .map(|other| {
                (other, Samples::within(self.ground, settings, other, [min - halo, max + halo]))
            })
            .collect();

        // A rank, then a strip or this sector's own points, and then a place in those.
        const OWN: u8 = u8::MAX;
        let mut order: Vec<(u32, u8, u32)> = Vec::new();
        let shuffle = self.turn.shuffle;
        let rank = |point: &Point<'_>| shuffle.at(point.position).0 as u32;
        self.offered = free.len() as u32;
        for &index in free.iter() {
            let point = &samples.point(&samples.points[index as usize]);
            if self.admit(point) {
                order.push((rank(point), OWN, index));
            }
        }
        if order.is_empty() {
            return;
        }
        for ((other, strip), number) in strips.iter().zip(0..) {
            let mut blockers = self.plan.blockers_before(*other, self.turn);
            // The plants that those would look for are not at hand.
            blockers.retain(|blocker| blocker.watched_areas.is_empty());
            for (sample, index) in strip.points.iter().zip(0..) {
                let point = &strip.point(sample);
                if self.turn.admit(self.ground, point).is_ok() && !self.is_blocked(&blockers, point)
                {
                    order.push((rank(point), number, index));
                }
            }
        }
        order.sort_unstable();

        let (keys, mut candidate) = (self.grid_keys(), Candidate::default());
        let mut is_claimed = vec![false; samples.points.len()];
        for (_, source, index) in order {
            if source == OWN {
                let sample = &samples.points[index as usize];
                is_claimed[index as usize] =
                    self.claim(&samples.point(sample), &mut candidate, index, || keys(sample));
            } else {
                let strip = &strips[usize::from(source)].1;
                self.decide(&strip.point(&strip.points[index as usize]), &mut candidate);
            }
        }
        free.retain(|&index| !is_claimed[index as usize]);
    }

    fn along(&mut self, row: &Row) {
        let sector = self.draft.sector;
        let blockers = self.plan.blockers_before(sector, self.turn);
        for (_, spot) in row.spots.in_sector(&self.plan.settings, sector) {
            for hit in self.ground.column(spot.x, spot.y) {
                let position = DVec3::new(spot.x, hit.height, spot.y);
                let point = &Point { position, normal: hit.normal, tags: &hit.tags };
                let index = self.bring_point();
                let key = Key::of(sector, self.turn.name.at(position).and(hit.surface.into()));
                if self.is_blocked(&blockers, point) {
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

    fn is_blocked(&self, blockers: &[&Turn], point: &Point<'_>) -> bool {
        blockers.iter().any(|blocker| blocker.blocks(self.ground, point))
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
            self.obstacles.add(self.turn, descriptor, candidate.position, candidate.scale);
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
