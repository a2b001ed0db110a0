//! The first pass over a sector: areas take turns at its free points.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use crate::fill::candidate::Candidate;
use crate::fill::plan::Plan;
use crate::fill::pose::Poses;
use crate::fill::samples::{PointKey, Samples};
use crate::fill::spacing::Obstacles;
use crate::fill::turn::{Claim, Turn};
use crate::sector::SectorId;
use crate::world::tag::{StoredTags, TagStore};
use crate::world::{Descriptor, Point};

/// What a sector would hold if it had only its earlier neighbors to mind.
pub(crate) struct Draft {
    pub(crate) sector: SectorId,
    /// By turn, then by point.
    pub(crate) plants: Vec<Plant>,
    pub(crate) poses: Poses,
    pub(crate) runs: Vec<Run>,
    pub(crate) tags: TagStore,
    /// The number of surface hits.
    pub(crate) points: usize,
    pub(crate) tallies: Vec<Tally>,
}

/// What one turn that reaches the sector did with its points.
pub(crate) struct Tally {
    pub(crate) turn: Arc<Turn>,
    pub(crate) offered: u32,
    /// One count for each of the turn's refusals; none if no point was offered.
    pub(crate) refused: Vec<u32>,
}

/// The plants of one turn.
pub(crate) struct Run {
    pub(crate) turn: Arc<Turn>,
    pub(crate) plants: std::ops::Range<usize>,
}

pub(crate) struct Plant {
    pub(crate) position: DVec3,
    pub(crate) normal: Vec3,
    pub(crate) tags: StoredTags,
    pub(crate) key: PointKey,
    /// The point's place in the sector's samples.
    pub(crate) point: u32,
    pub(crate) run: u32,
    pub(crate) descriptor: u32,
}

impl Draft {
    pub(crate) fn new(
        plan: &Plan,
        sector: SectorId,
        samples: &Samples,
        earlier: &[Arc<Draft>],
    ) -> Self {
        let plants = Vec::with_capacity(samples.points.len());
        let mut draft = Self {
            sector,
            plants,
            poses: Poses::default(),
            runs: Vec::new(),
            tags: TagStore::default(),
            points: samples.points.len(),
            tallies: Vec::new(),
        };
        let mut free: Vec<u32> = (0..samples.points.len() as u32).collect();
        for turn in plan.turns_in(sector) {
            if free.is_empty() {
                draft.tallies.push(Tally {
                    turn: Arc::clone(turn),
                    offered: 0,
                    refused: Vec::new(),
                });
                continue;
            }
            let mut obstacles = Obstacles::new(turn, &plan.settings, sector);
            obstacles.add_draft(&draft, |_| true);
            for neighbor in earlier {
                obstacles.add_draft(neighbor, |run| run.turn.order <= turn.order);
            }
            draft.take_turn(plan, turn, samples, &mut free, obstacles);
        }
        draft.plants.shrink_to_fit();
        draft.poses.shrink_to_fit();
        draft.runs.shrink_to_fit();
        draft.tallies.shrink_to_fit();
        draft
    }

    pub(crate) fn turn_of(&self, plant: &Plant) -> &Turn {
        &self.runs[plant.run as usize].turn
    }

    pub(crate) fn descriptor_of(&self, plant: &Plant) -> &Descriptor {
        &self.turn_of(plant).descriptors[plant.descriptor as usize]
    }

    fn take_turn(
        &mut self,
        plan: &Plan,
        turn: &Arc<Turn>,
        samples: &Samples,
        free: &mut Vec<u32>,
        mut obstacles: Obstacles,
    ) {
        let first = self.plants.len();
        let (offered, mut refused) = (free.len() as u32, vec![0; turn.refusals.len()]);
        if turn.is_plain() {
            free.retain(|&sample| {
                let point = &samples.point(&samples.points[sample as usize]);
                let verdict = turn.admit(&plan.ground, point);
                match verdict {
                    Ok(()) => self.plant(samples, sample, point, 0),
                    Err(reason) => refused[reason] += 1,
                }
                verdict.is_err()
            });
        } else {
            let (mut choices, mut candidate) = (Vec::new(), Candidate::default());
            free.retain(|&sample| {
                let point = &samples.point(&samples.points[sample as usize]);
                let crowded = |descriptor: &Descriptor, candidate: &Candidate<'_>| {
                    obstacles.conflict(descriptor, candidate.position, candidate.scale)
                };
                let claim = turn.claim(&plan.ground, point, &mut choices, &mut candidate, crowded);
                if let Claim::Planted { descriptor } = claim {
                    obstacles.add(
                        &turn.descriptors[descriptor],
                        candidate.position,
                        candidate.scale,
                    );
                    self.poses.record(self.plants.len(), &candidate);
                    self.plant(samples, sample, &candidate.point(), descriptor);
                }
                let Claim::Free(reason) = claim else { return false };
                refused[reason] += 1;
                true
            });
        }
        self.tallies.push(Tally { turn: Arc::clone(turn), offered, refused });
        if self.plants.len() > first {
            let plants = first..self.plants.len();
            self.runs.push(Run { turn: Arc::clone(turn), plants });
        }
    }

    #[inline(always)]
    fn plant(&mut self, samples: &Samples, sample: u32, point: &Point<'_>, descriptor: usize) {
        self.plants.push(Plant {
            position: point.position,
            normal: point.normal.as_vec3(),
            tags: self.tags.store(point.tags),
            key: samples.points[sample as usize].key,
            point: sample,
            run: self.runs.len() as u32,
            descriptor: descriptor as u32,
        });
    }
}
