//! What modifiers give plants besides their positions.

use glam::{DQuat, DVec3};

/// By plant. Each list ends with its last modified value, so a plant pays only for the modifiers
/// that its sector uses.
#[derive(Default)]
pub(crate) struct Poses {
    rotations: Vec<DQuat>,
    ups: Vec<DVec3>,
    scales: Vec<f64>,
}

impl Poses {
    /// Plants must come in order.
    pub(crate) fn record(&mut self, plant: usize, rotation: DQuat, up: DVec3, scale: f64) {
        if rotation != DQuat::IDENTITY {
            self.rotations.resize(plant, DQuat::IDENTITY);
            self.rotations.push(rotation);
        }
        if up != DVec3::Y {
            self.ups.resize(plant, DVec3::Y);
            self.ups.push(up);
        }
        if scale != 1.0 {
            self.scales.resize(plant, 1.0);
            self.scales.push(scale);
        }
    }

    pub(crate) fn rotation(&self, plant: usize) -> DQuat {
        self.rotations.get(plant).copied().unwrap_or(DQuat::IDENTITY)
    }

    /// The direction that +Y leans to, of any length.
    pub(crate) fn up(&self, plant: usize) -> DVec3 {
        self.ups.get(plant).copied().unwrap_or(DVec3::Y)
    }

    pub(crate) fn scale(&self, plant: usize) -> f64 {
        self.scales.get(plant).copied().unwrap_or(1.0)
    }

    pub(crate) fn all_of(&self, plant: usize) -> (DQuat, DVec3, f64) {
        (self.rotation(plant), self.up(plant), self.scale(plant))
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.rotations.shrink_to_fit();
        self.ups.shrink_to_fit();
        self.scales.shrink_to_fit();
    }
}
