//! Which level of detail a part has, seen from somewhere.

use glam::{DVec3, Vec3};
use spinney_prefab::{Mesh, ProductKind};

/// A camera, as far as levels of detail depend on it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Eye {
    /// Where it is.
    pub position: DVec3,
    /// The share of the screen's height that a meter covers, from a meter away.
    magnification: f64,
    has_perspective: bool,
}

/// A drawn part of a model.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// The diagonal of its box, in meters.
    pub size: f64,
    /// Finest first.
    pub levels: Vec<Level>,
}

/// One level of a [`Part`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Level {
    /// The least share of the screen's height at which it is drawn.
    pub screen_coverage: f64,
    /// A longer run is halved, and each half gets its own level.
    pub most_copies: usize,
}

impl Eye {
    /// `fov_y` is in radians.
    pub fn perspective(position: DVec3, fov_y: f64) -> Self {
        Self { position, magnification: 0.5 / (fov_y / 2.0).tan(), has_perspective: true }
    }

    /// `height` is that of the view, in meters.
    pub fn orthographic(position: DVec3, height: f64) -> Self {
        Self { position, magnification: 1.0 / height, has_perspective: false }
    }

    /// The same camera, elsewhere.
    pub fn at(self, position: DVec3) -> Self {
        Self { position, ..self }
    }

    /// The share of the screen's height that something of this size covers.
    pub fn coverage(&self, size: f64, distance: f64) -> f64 {
        size * self.magnification / if self.has_perspective { distance.max(1e-6) } else { 1.0 }
    }

    /// How far it must move to change whether something covers `threshold`.
    pub(crate) fn slack(&self, size: f64, distance: f64, threshold: f64) -> f64 {
        if self.has_perspective && threshold > 0.0 {
            (size * self.magnification / threshold - distance).abs()
        } else {
            f64::INFINITY
        }
    }

    pub(crate) fn has_lens_of(&self, other: &Self) -> bool {
        self.has_perspective == other.has_perspective
            && (self.magnification / other.magnification - 1.0).abs() < 0.02
    }
}

impl Part {
    /// A prefab's mesh, whose entity has this scale. A run of any level may have any length.
    pub fn new(mesh: &Mesh, scale: f64) -> Self {
        // A prefab from before there were bounds stays at its finest level.
        let diagonal =
            mesh.bounds.map_or(f32::INFINITY, |it| Vec3::from(it.max).distance(it.min.into()));
        let levels = mesh
            .lods
            .iter()
            .map(|lod| Level { screen_coverage: lod.screen_coverage, most_copies: usize::MAX });
        Self { size: f64::from(diagonal) * scale, levels: levels.collect() }
    }

    /// The place in `levels` of the one to draw, or `None` if the part has vanished.
    pub fn level(&self, coverage: f64) -> Option<usize> {
        self.levels.iter().position(|level| level.screen_coverage <= coverage)
    }
}

/// The path of the prefab beside a built model, which is what a built world's assets name.
pub fn prefab_of(asset: &str) -> Option<String> {
    ProductKind::Model
        .source_of(asset)
        .filter(|it| is_model(it))
        .map(|source| ProductKind::Prefab.of(source))
}

/// Whether an asset names a model file, and is not just a name for the game.
pub fn is_model(asset: &str) -> bool {
    let extension = asset.rsplit_once('.').map_or("", |it| it.1);
    ["fbx", "gltf", "glb"].iter().any(|it| it.eq_ignore_ascii_case(extension))
}
