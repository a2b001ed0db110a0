use crate::error::{Error, between};
use crate::math::Range;
use crate::world::{
    Descriptor, Filter, HostArea, Mesh, Modifier, Placed, Row, Selector, Shape, Stage,
};

const HIGHEST_PRIORITY: u32 = 10_000;
const DEFAULT_SPAWNER: Spawner = Spawner {
    filter_stage: Stage::Pre,
    allow_empty: true,
    allow_overrides: true,
    order: Order::Hashed,
};

/// A rule that claims points of the ground.
///
/// Areas take turns: higher layer first, then higher priority, then name. A point that one claims
/// is offered to no other.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Area {
    /// Its identity. It also seeds the area's random values, so renaming an area replants it.
    pub name: String,
    /// What it does with a point.
    pub kind: AreaKind,
    /// The name of its grid. Without one it is on its blender's or the default grid, and a blocker
    /// that no blender lists is on every grid.
    pub grid: Option<String>,
    /// 1 (the default) is the foreground and 0 the background.
    pub layer: u32,
    /// From 0 to 10000. Blockers start at 10000 and other areas at 0.
    pub priority: u32,
    /// Where it acts; without one, everywhere.
    pub shape: Option<Shape>,
    /// The tests that a point must pass.
    pub filters: Vec<Filter>,
    /// What a spawner plants, or a blender hands down.
    pub descriptors: Vec<Descriptor>,
    /// Picks among the descriptors by weight. Without one, that is done at random if any has a
    /// weight, and otherwise the first that passes wins.
    pub selector: Option<Selector>,
    /// Position modifiers run first, then the others as listed.
    pub modifiers: Vec<Modifier>,
    /// Whether it takes the shapes, filters, descriptors, selectors and modifiers of its blenders.
    pub inherit: bool,
}

/// What an area does with a point.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum AreaKind {
    /// Plants on it.
    Spawner(Spawner),
    /// Plants on points of its own, along lines. Blockers of an earlier turn keep those bare too.
    Row(Row),
    /// Plants exactly what it lists, before any other area of its grid. It has no rules.
    Placed(Placed),
    /// Keeps it bare.
    Blocker,
    /// Keeps it bare if a mesh covers it.
    MeshBlocker(MeshBlocker),
    /// Offers it to other areas.
    Blender(Blender),
    /// Asks the host's code, once the point has passed the filters that run before modifiers and
    /// allow no overrides.
    Host(HostArea),
}

/// The options of an area that plants.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Spawner {
    /// The stage of filters that name none.
    pub filter_stage: Stage,
    /// Whether a descriptor without an asset may claim a point (the default), or is skipped.
    pub allow_empty: bool,
    /// Whether descriptors' [`Overrides`](crate::Overrides) count (the default). A filter or a
    /// modifier may say otherwise for itself.
    pub allow_overrides: bool,
    /// The order in which it visits points, which matters under a `distance_between` filter.
    pub order: Order,
}

/// The order in which a spawner visits points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// At random, which leaves no trace of the grid or of sectors.
    #[default]
    Hashed,
    /// Row by row, which gives an orchard.
    Rows,
}

/// The options of an area that keeps plants out of a mesh.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MeshBlocker {
    /// The obstacle, in world space.
    pub mesh: Mesh,
    /// The part of its height that blocks, as fractions. A low band lets a tree block with its
    /// roots and not with its crown.
    pub height_range: Range,
}

/// The options of an area that runs others in its own turn.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Blender {
    /// The names of those areas, in order. They get no turn of their own.
    pub areas: Vec<String>,
    /// Whether it hands its rules down to them (the default).
    pub propagate: bool,
}

impl Area {
    /// An unbounded foreground area with no rules.
    pub fn new(name: impl Into<String>, kind: AreaKind) -> Self {
        let blocks = kind.is_blocker();
        Self {
            name: name.into(),
            kind,
            grid: None,
            layer: 1,
            priority: if blocks { HIGHEST_PRIORITY } else { 0 },
            shape: None,
            filters: Vec::new(),
            descriptors: Vec::new(),
            selector: None,
            modifiers: Vec::new(),
            inherit: true,
        }
    }

    /// A spawner with the default options.
    pub fn spawner(name: impl Into<String>) -> Self {
        Self::new(name, AreaKind::Spawner(Spawner::default()))
    }

    /// Checks the values that their types do not.
    pub fn validate(&self) -> Result<(), Error> {
        between("priority", self.priority, 0, HIGHEST_PRIORITY)?;
        if let AreaKind::MeshBlocker(blocker) = &self.kind {
            between("height_range", blocker.height_range.low, 0.0, 1.0)?;
            between("height_range", blocker.height_range.high, 0.0, 1.0)?;
        }
        if let AreaKind::Placed(placed) = &self.kind {
            placed.validate(self)?;
        }
        self.descriptors.iter().try_for_each(Descriptor::validate)
    }
}

impl AreaKind {
    pub(crate) fn is_blocker(&self) -> bool {
        matches!(self, Self::Blocker | Self::MeshBlocker(_))
    }

    /// How it plants, if it does so by rules.
    pub(crate) fn spawner(&self) -> Option<&Spawner> {
        match self {
            Self::Spawner(spawner) => Some(spawner),
            Self::Row(row) => Some(&row.spawner),
            Self::Host(_) => Some(&DEFAULT_SPAWNER),
            _ => None,
        }
    }
}

impl Default for Spawner {
    fn default() -> Self {
        DEFAULT_SPAWNER
    }
}

impl MeshBlocker {
    /// Blocks with the mesh's whole height.
    pub fn new(mesh: Mesh) -> Self {
        Self { mesh, height_range: Range::UNIT }
    }

    pub(crate) fn covers(&self, point: glam::DVec3) -> bool {
        const MARGIN_METERS: f64 = 0.1;
        let heights = self.mesh.bounds().heights();
        let band = Range {
            low: heights.at(self.height_range.low) - MARGIN_METERS,
            high: heights.at(self.height_range.high) + MARGIN_METERS,
        };
        band.holds(point.y) && self.mesh.upward_heights(point.x, point.z).any(|y| band.holds(y))
    }
}

impl Blender {
    /// Runs these areas, and hands its rules down to them.
    pub fn new(areas: Vec<String>) -> Self {
        Self { areas, propagate: true }
    }
}
