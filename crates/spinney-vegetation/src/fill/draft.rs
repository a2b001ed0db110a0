//! What the first pass over a sector leaves.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use crate::fill::pose::Poses;
use crate::fill::turn::Turn;
use crate::key::Key;
use crate::sector::SectorId;
use crate::world::Descriptor;
use crate::world::tag::{StoredTags, TagStore};

/// What a sector would hold if it had only its earlier neighbors to mind.
pub(crate) struct Draft {
    pub(crate) sector: SectorId,
    /// In the order of planting.
    pub(crate) plants: Vec<Plant>,
    pub(crate) poses: Poses,
    pub(crate) runs: Vec<Run>,
    pub(crate) tags: TagStore,
    /// The number of surface hits, with the points that areas brought.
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
    pub(crate) key: Key,
    /// The point's place in the sector's samples. Points that areas brought follow those.
    pub(crate) point: u32,
    pub(crate) run: u32,
    pub(crate) descriptor: u32,
}

impl Draft {
    pub(crate) fn turn_of(&self, plant: &Plant) -> &Turn {
        &self.runs[plant.run as usize].turn
    }

    pub(crate) fn descriptor_of(&self, plant: &Plant) -> &Descriptor {
        &self.turn_of(plant).descriptors[plant.descriptor as usize]
    }
}
