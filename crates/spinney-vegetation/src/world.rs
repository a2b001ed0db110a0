use crate::plan::Registry;
use crate::{Area, Error, Settings, Surface, SurfaceModifier};

/// Everything that decides what grows where.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct World {
    /// Varies every random value and all noise.
    pub seed: u64,
    /// The view and its grid.
    pub settings: Settings,
    /// What there is to plant on. Where surfaces are stacked, each offers a point.
    pub surfaces: Vec<Surface>,
    /// What paints tags on them, in order.
    pub surface_modifiers: Vec<SurfaceModifier>,
    /// The areas, each with its own name, in any order.
    pub areas: Vec<Area>,
    /// The names of the areas that get no turn of their own.
    pub muted: Vec<String>,
    /// Forgets a sector's samples of the ground once it is filled. That saves 48 bytes a point,
    /// and makes every refill sample again. What grows is the same.
    pub discards_samples: bool,
}

impl World {
    /// Makes the checks that starting a system would.
    pub fn validate(&self) -> Result<(), Error> {
        Registry::new(self.clone())?.plan(None).map(drop)
    }

    /// The farthest that a modifier can move an instance from its grid point, in X or in Z.
    pub fn largest_offset_meters(&self) -> Result<f64, Error> {
        Ok(Registry::new(self.clone())?.plan(None)?.largest_offset())
    }
}
