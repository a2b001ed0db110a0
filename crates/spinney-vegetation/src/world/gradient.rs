mod value;

use std::sync::Arc;

use glam::DVec2;

use crate::error::{Error, between, finite, non_negative, positive, require};
use crate::math::Range;
use crate::math::hash::Hash;
use crate::world::ground::Ground;
use crate::world::host::HostCallback;
use crate::world::{GradientSource, Raster, Sampling, Shape, Tag, Wrap};

/// Inputs are shared, so a few dozen mixers could otherwise ask for 2⁶⁴ evaluations a point.
const MOST_EVALUATIONS: usize = 1024;

/// A value from 0 to 1 at every position. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Gradient {
    kind: Arc<Kind>,
    evaluations: usize,
}

#[derive(Debug)]
enum Kind {
    Host(HostCallback<dyn GradientSource>),
    Constant(f64),
    Random { seed: u64 },
    Perlin { seed: u64, frequency: f64, amplitudes: Vec<f64>, total: f64, offset: DVec2 },
    Cells { seed: u64, size: f64, value: CellValue },
    Proximity { areas: Vec<String>, hashes: Vec<u64>, range: Range },
    Image(Raster, Wrap, Sampling),
    Altitude(Range),
    Slope(Range, Ramp),
    SurfaceMask(Vec<Tag>),
    Falloff { shape: Shape, width: f64, level: Level },
    Invert(Gradient),
    Threshold(Gradient, f64),
    Levels { input: Gradient, from: Range, mid: f64, to: Range },
    Smoothstep(Gradient, Band),
    Dither { input: Gradient, side: i64, points_per_meter: Option<f64>, offset: [i64; 2] },
    Mixer(Vec<(Gradient, MixOp, f64)>),
}

/// Where a falloff measures its distance from.
#[derive(Clone, Copy, Debug)]
enum Level {
    Above,
    Own,
    Fixed(f64),
}

/// What a gradient of cells gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum CellValue {
    /// One random value for each cell.
    #[default]
    Random,
    /// The distance to the cell's center, as a share of the size.
    Distance,
}

/// How a slope gradient runs from the low end of its range to the high end.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Ramp {
    /// From 1 to 0.
    #[default]
    Down,
    /// From 0 to 1.
    Up,
    /// Up and down again.
    Smoothstep(Band),
}

/// A band of input values with soft edges.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    low: f64,
    high: f64,
    strength: f64,
}

/// The Bayer matrix that a dither compares with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DitherPattern {
    /// 4 by 4 cells.
    #[default]
    Four,
    /// 8 by 8 cells.
    Eight,
}

/// How a mixer's layer `v` combines with the result so far, `r`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MixOp {
    /// `v` times the opacity, with nothing of `r`.
    Initialize,
    /// `v`.
    Normal,
    /// `r · v`.
    Multiply,
    /// `r + v`.
    Add,
    /// `r − v`.
    Subtract,
    /// The smaller.
    Min,
    /// The larger.
    Max,
    /// The mean.
    #[default]
    Average,
    /// `1 − (1 − r)(1 − v)`.
    Screen,
    /// `2rv` where `r` is under ½, else `1 − 2(1 − r)(1 − v)`.
    Overlay,
}

impl Gradient {
    /// The shift that keeps the lattice of [`Gradient::perlin`], on which it is constant, off every grid.
    pub const PERLIN_OFFSET: DVec2 = DVec2::new(0.37, 0.61);

    /// A host's own gradient. Fails if its reach is negative or not finite.
    pub fn new(source: impl GradientSource + 'static) -> Result<Self, Error> {
        let rule =
            HostCallback::<dyn GradientSource>::new(source.reach_meters(), Arc::new(source))?;
        Ok(Self::leaf(Kind::Host(rule)))
    }

    /// The same value everywhere, clamped to 0..1. NaN counts as 0.
    pub fn constant(value: f64) -> Self {
        Self::leaf(Kind::Constant(value))
    }

    /// White noise.
    pub fn random(seed: u64) -> Self {
        Self::leaf(Kind::Random { seed })
    }

    /// Perlin noise. Each of 1 to 16 octaves has twice the frequency of the one before, and
    /// `persistence` times its weight.
    pub fn perlin(
        seed: u64,
        frequency: f64,
        octaves: u32,
        persistence: f64,
    ) -> Result<Self, Error> {
        Self::perlin_shifted(seed, frequency, octaves, persistence, Self::PERLIN_OFFSET)
    }

    /// As [`Gradient::perlin`], with each octave's lattice shifted by this many of its cells.
    pub fn perlin_shifted(
        seed: u64,
        frequency: f64,
        octaves: u32,
        persistence: f64,
        offset: DVec2,
    ) -> Result<Self, Error> {
        require(offset.is_finite(), "offset", "finite", offset)?;
        non_negative("frequency", frequency)?;
        between("octaves", octaves, 1, 16)?;
        non_negative("persistence", persistence)?;
        let weights = std::iter::successors(Some(1.0), |weight| Some(weight * persistence));
        let amplitudes: Vec<f64> = weights.take(octaves as usize).collect();
        Ok(Self::leaf(Kind::Perlin {
            seed,
            frequency,
            total: amplitudes.iter().sum(),
            amplitudes,
            offset,
        }))
    }

    /// Voronoi cells that are about `size` meters wide.
    pub fn cells(seed: u64, size: f64, value: CellValue) -> Result<Self, Error> {
        positive("size", size)?;
        Ok(Self::leaf(Kind::Cells { seed, size, value }))
    }

    /// 1 within the low end of `range` of the nearest plant of these areas or blenders, in X and Z,
    /// falling to 0 at its high end. They must be on an earlier grid than the area that asks.
    pub fn proximity(areas: Vec<String>, range: Range) -> Result<Self, Error> {
        require(!areas.is_empty(), "areas", "1 or more names", "none")?;
        non_negative("range", range.low)?;
        let hashes = areas.iter().map(|name| Hash::of_name(name).0).collect();
        Ok(Self::leaf(Kind::Proximity { areas, hashes, range }))
    }

    /// A picture whose pixels tile the raster's rectangle.
    pub fn image(raster: Raster, wrap: Wrap, sampling: Sampling) -> Self {
        Self::leaf(Kind::Image(raster, wrap, sampling))
    }

    /// Where the highest ground lies in `heights`; 0 where there is none.
    pub fn altitude(heights: Range) -> Self {
        Self::leaf(Kind::Altitude(heights))
    }

    /// Where the slope of the highest ground lies in `degrees`; 0 where there is none.
    pub fn slope(degrees: Range, ramp: Ramp) -> Self {
        Self::leaf(Kind::Slope(degrees, ramp))
    }

    /// The largest weight of any of the tags, on any surface.
    pub fn surface_mask(tags: Vec<Tag>) -> Self {
        Self::leaf(Kind::SurfaceMask(tags))
    }

    /// 1 over and under the shape, falling to 0 at `width` from it, as seen from above.
    pub fn shape_falloff(shape: Shape, width: f64) -> Result<Self, Error> {
        Self::falloff(shape, width, Level::Above)
    }

    /// As [`Gradient::shape_falloff`], but measured from the point's own height.
    pub fn shape_falloff_3d(shape: Shape, width: f64) -> Result<Self, Error> {
        Self::falloff(shape, width, Level::Own)
    }

    /// As [`Gradient::shape_falloff`], but measured at this height.
    pub fn shape_falloff_at(shape: Shape, width: f64, height: f64) -> Result<Self, Error> {
        finite("at_height", height)?;
        Self::falloff(shape, width, Level::Fixed(height))
    }

    /// One minus this gradient.
    pub fn invert(self) -> Result<Self, Error> {
        Self::branch(Kind::Invert(self))
    }

    /// 1 where this gradient is above `threshold`, else 0.
    pub fn threshold(self, threshold: f64) -> Result<Self, Error> {
        finite("threshold", threshold)?;
        Self::branch(Kind::Threshold(self, threshold))
    }

    /// Maps `from` onto `to`, through the power 1 / `mid` (0.01 to 10).
    pub fn levels(self, from: Range, mid: f64, to: Range) -> Result<Self, Error> {
        between("mid", mid, 0.01, 10.0)?;
        Self::branch(Kind::Levels { input: self, from, mid, to })
    }

    /// 1 where this gradient is well inside the band, and 0 outside it.
    pub fn smoothstep(self, band: Band) -> Result<Self, Error> {
        Self::branch(Kind::Smoothstep(self, band))
    }

    /// Turns this gradient into an ordered pattern of 0 and 1, shifted by `offset` cells. Without
    /// `points_per_meter`, the cells are those of the planting grid.
    pub fn dither(
        self,
        pattern: DitherPattern,
        points_per_meter: Option<f64>,
        offset: [i64; 2],
    ) -> Result<Self, Error> {
        points_per_meter.map_or(Ok(()), |count| positive("points_per_meter", count))?;
        let side = if pattern == DitherPattern::Four { 4 } else { 8 };
        Self::branch(Kind::Dither { input: self, side, points_per_meter, offset })
    }

    /// Starts from 0 and applies each layer: a gradient, an operation and an opacity from 0 to 1.
    pub fn mixer(mut layers: Vec<(Gradient, MixOp, f64)>) -> Result<Self, Error> {
        layers.iter().try_for_each(|layer| between("opacity", layer.2, 0.0, 1.0))?;
        layers.retain(|layer| layer.2 > 0.0);
        Self::branch(Kind::Mixer(layers))
    }

    pub(crate) fn reads_tags(&self) -> bool {
        matches!(*self.kind, Kind::SurfaceMask(_)) || self.kind.inputs().any(Self::reads_tags)
    }

    /// Gives `visit` each area whose plants it looks for.
    pub(crate) fn visit_watched_areas<'a>(&'a self, visit: &mut impl FnMut(&'a str)) {
        if let Kind::Proximity { areas, .. } = &*self.kind {
            areas.iter().for_each(|area| visit(area));
        }
        self.kind.inputs().for_each(|input| input.visit_watched_areas(visit));
    }

    pub(crate) fn reads_host(&self) -> bool {
        matches!(*self.kind, Kind::Host(_)) || self.kind.inputs().any(Self::reads_host)
    }

    /// How far from a point, in X or Z, the gradient may look at the ground or at plants.
    pub(crate) fn reach(&self, ground: &Ground) -> f64 {
        let own = match *self.kind {
            Kind::Dither { points_per_meter, .. } => {
                1.0 / points_per_meter.unwrap_or(ground.points_per_meter)
            }
            Kind::Host(ref rule) => rule.reach,
            Kind::Proximity { range, .. } => range.high,
            _ => 0.0,
        };
        own + self.kind.inputs().map(|input| input.reach(ground)).fold(0.0, f64::max)
    }

    fn falloff(shape: Shape, width: f64, level: Level) -> Result<Self, Error> {
        non_negative("width", width)?;
        Ok(Self::leaf(Kind::Falloff { shape, width, level }))
    }

    fn leaf(kind: Kind) -> Self {
        Self { kind: Arc::new(kind), evaluations: 1 }
    }

    fn branch(kind: Kind) -> Result<Self, Error> {
        let evaluations = 1 + kind.inputs().map(|input| input.evaluations).sum::<usize>();
        let limit = format!("made of at most {MOST_EVALUATIONS} gradients");
        require(evaluations <= MOST_EVALUATIONS, "input", &limit, evaluations)?;
        Ok(Self { kind: Arc::new(kind), evaluations })
    }
}

impl Kind {
    fn inputs(&self) -> impl Iterator<Item = &Gradient> {
        let (single, layers) = match self {
            Self::Invert(input)
            | Self::Threshold(input, _)
            | Self::Levels { input, .. }
            | Self::Smoothstep(input, _)
            | Self::Dither { input, .. } => (Some(input), &[][..]),
            Self::Mixer(layers) => (None, &layers[..]),
            _ => (None, &[][..]),
        };
        single.into_iter().chain(layers.iter().map(|layer| &layer.0))
    }
}

impl Band {
    /// The values within `width / 2` of `midpoint`. Each edge fades over `strength`, inward.
    pub fn new(midpoint: f64, width: f64, strength: f64) -> Result<Self, Error> {
        finite("midpoint", midpoint)?;
        non_negative("width", width)?;
        non_negative("strength", strength)?;
        Ok(Self { low: midpoint - width / 2.0, high: midpoint + width / 2.0, strength })
    }
}
