//! The first pass over a sector: areas take turns at its free points.

use std::sync::Arc;

use glam::{DQuat, DVec3, Vec3};

use crate::ground::{PointKey, Samples};
use crate::host::Point;
use crate::plan::Plan;
use crate::spacing::Obstacles;
use crate::tag::{StoredTags, TagStore};
use crate::turn::{Claim, Turn};
use crate::{Descriptor, SectorId, rotation_from_degrees};

/// What a sector would hold if it had only its earlier neighbors to mind.
pub(crate) struct Draft {
    pub(crate) sector: SectorId,
    /// By turn, then by point.
    pub(crate) plants: Vec<Plant>,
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
    pub(crate) rotation: DQuat,
    /// The direction that +Y leans to, of any length.
    pub(crate) up: DVec3,
    pub(crate) scale: f64,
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
        let (first, mut choices) = (self.plants.len(), Vec::new());
        let (offered, mut refused) = (free.len() as u32, vec![0; turn.refusals.len()]);
        free.retain(|&point| {
            let sample = &samples.points[point as usize];
            let tags = samples.tags.get(sample.tags);
            let spot = Point { position: samples.position(sample), normal: sample.normal, tags };
            let claim = turn.claim(&plan.ground, spot, &mut choices, |descriptor, candidate| {
                obstacles.conflict(descriptor, candidate.position, candidate.scale)
            });
            if let Claim::Planted { descriptor, candidate } = &claim {
                obstacles.add(&turn.descriptors[*descriptor], candidate.position, candidate.scale);
                self.plants.push(Plant {
                    position: candidate.position,
                    rotation: rotation_from_degrees(candidate.degrees),
                    up: candidate.up,
                    scale: candidate.scale,
                    normal: candidate.normal.as_vec3(),
                    tags: self.tags.store(candidate.spot().tags),
                    key: sample.key,
                    point,
                    run: self.runs.len() as u32,
                    descriptor: *descriptor as u32,
                });
            }
            let Claim::Free(reason) = claim else { return false };
            refused[reason] += 1;
            true
        });
        self.tallies.push(Tally { turn: Arc::clone(turn), offered, refused });
        if self.plants.len() > first {
            self.runs.push(Run { turn: Arc::clone(turn), plants: first..self.plants.len() });
        }
    }
}
