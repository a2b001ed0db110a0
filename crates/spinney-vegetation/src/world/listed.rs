//! Areas that bring their own points: rows, and plants that were placed by hand.

use std::fmt;
use std::sync::Arc;

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashSet;

use crate::error::{Error, between, positive, require};
use crate::math::bvh::{self, Bvh};
use crate::math::hash::Hash;
use crate::math::{Aabb, EPSILON};
use crate::sector::SectorId;
use crate::world::settings::check_place;
use crate::world::{Area, Polyline, Radius, Settings, Spawner};

const MOST_ROW_POINTS: f64 = 16_777_216.0;

/// The options of an area that plants along lines: [`AreaKind::Row`](crate::AreaKind::Row).
#[derive(Clone, Debug)]
pub struct Row {
    pub(crate) spots: Spots,
    /// How it plants. Its points are visited along the lines, whatever the `order`.
    pub spawner: Spawner,
}

/// The options of an area that lists its plants: [`AreaKind::Placed`](crate::AreaKind::Placed).
#[derive(Clone, Debug)]
pub struct Placed {
    pub(crate) spots: Spots,
    pub(crate) plants: Arc<[Placement]>,
    /// The room that others with a `distance_between` filter leave each, unless its descriptor has
    /// a radius. 0 by default.
    pub radius: Radius,
}

/// One plant of a [`Placed`] area.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// The name of one of the area's descriptors.
    pub descriptor: String,
    /// Where it stands, whatever the ground.
    pub position: DVec3,
    /// Of any length but 0.
    pub rotation: DQuat,
    /// More than 0.
    pub scale: f64,
}

/// Points that are indexed by place. Cloning is cheap.
#[derive(Clone)]
pub(crate) struct Spots(Arc<(Vec<DVec2>, Bvh)>);

impl Row {
    /// A point every `spacing` meters from the start of each line, for each of `offsets`: the meters
    /// to the right of the line.
    pub fn new(lines: &[Polyline], spacing: f64, offsets: &[f64]) -> Result<Self, Error> {
        positive("spacing", spacing)?;
        require(!offsets.is_empty(), "offsets", "1 or more numbers", "none")?;
        offsets.iter().try_for_each(|&offset| between("offsets", offset, -1e6, 1e6))?;
        let count = Self::most_points(lines, spacing, offsets);
        let limit = format!("wide enough to give at most {MOST_ROW_POINTS} points");
        require(count <= MOST_ROW_POINTS, "spacing", &limit, spacing)?;

        let mut points = Vec::new();
        for line in lines {
            walk(line, spacing, |point, heading| {
                points.extend(offsets.iter().map(|&offset| point + heading.perp() * offset));
            });
        }
        // Lines that meet have a point in common.
        let mut seen = FxHashSet::default();
        points.retain(|point| seen.insert(Hash(0).at(DVec3::new(point.x, 0.0, point.y)).0));
        Ok(Self { spots: Spots::new(points), spawner: Spawner::default() })
    }

    /// How many points [`Row::new`] would make, at most.
    pub fn most_points(lines: &[Polyline], spacing: f64, offsets: &[f64]) -> f64 {
        lines.iter().map(|line| line.length() / spacing + 1.0).sum::<f64>() * offsets.len() as f64
    }
}

/// Gives `visit` each point of the line, and the direction there.
fn walk(line: &Polyline, spacing: f64, mut visit: impl FnMut(DVec2, DVec2)) {
    // A closed line's last point must not crowd its first.
    let last =
        if line.is_closed() { (line.length() - spacing / 2.0).max(0.0) } else { f64::INFINITY };
    let (mut start, mut count) = (0.0, 0.0);
    for ends in line.points().windows(2) {
        let (length, heading) =
            (ends[0].distance(ends[1]), (ends[1] - ends[0]).normalize_or(DVec2::X));
        while count * spacing <= last.min(start + length + EPSILON) {
            visit(ends[0] + heading * (count * spacing - start), heading);
            count += 1.0;
        }
        start += length;
    }
}

impl Placed {
    /// Fails as [`Placement::validate`] does.
    pub fn new(plants: Vec<Placement>) -> Result<Self, Error> {
        plants.iter().try_for_each(Placement::validate)?;
        let spots = Spots::new(plants.iter().map(|plant| plant.position.xz()).collect());
        Ok(Self { spots, plants: plants.into(), radius: Radius::Meters(0.0) })
    }

    /// What it lists.
    pub fn plants(&self) -> &[Placement] {
        &self.plants
    }

    pub(crate) fn validate(&self, area: &Area) -> Result<(), Error> {
        self.radius.validate()?;
        let rules = [
            ("shape", area.shape.is_some()),
            ("filters", !area.filters.is_empty()),
            ("selector", area.selector.is_some()),
            ("modifiers", !area.modifiers.is_empty()),
        ];
        for (key, is_given) in rules {
            require(!is_given, key, "left out of an area of placed plants", "given")?;
        }
        let known: FxHashSet<&str> = area.descriptors.iter().map(|it| it.name.as_str()).collect();
        match self.plants.iter().find(|plant| !known.contains(plant.descriptor.as_str())) {
            Some(plant) => Err(Error::value(
                "descriptor",
                "one of the area's",
                format_args!("`{}`", plant.descriptor),
            )),
            None => Ok(()),
        }
    }
}

impl Placement {
    /// Upright, at scale 1.
    pub fn new(descriptor: impl Into<String>, position: DVec3) -> Self {
        Self { descriptor: descriptor.into(), position, rotation: DQuat::IDENTITY, scale: 1.0 }
    }

    /// Checks that its numbers are in range, and that it is within 1e9 m of the origin.
    pub fn validate(&self) -> Result<(), Error> {
        check_place("position", self.position)?;
        require(
            self.rotation.length().is_normal(),
            "rotation",
            "finite and not zero",
            self.rotation,
        )?;
        positive("scale", self.scale)
    }
}

impl Spots {
    fn new(points: Vec<DVec2>) -> Self {
        let index = Bvh::new(points.iter().map(|&point| [point; 2]));
        Self(Arc::new((points, index)))
    }

    pub(crate) fn bounds(&self) -> Aabb {
        Aabb::column(bvh::union(self.0.0.iter().map(|&point| [point; 2])))
    }

    /// Each point of the sector with its number, in order.
    pub(crate) fn in_sector(&self, settings: &Settings, sector: SectorId) -> Vec<(usize, DVec2)> {
        let (points, index) = &*self.0;
        let [min, max] = settings.sector_bounds(sector);
        let near = index
            .overlapping([min, max])
            .into_iter()
            .map(|number| (number as usize, points[number as usize]));
        near.filter(|(_, point)| point.cmplt(max).all()).collect()
    }
}

impl fmt::Debug for Spots {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Spots({})", self.0.0.len())
    }
}
