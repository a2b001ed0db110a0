use std::fmt;
use std::sync::{Arc, OnceLock};

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};

use crate::error::{Error, non_negative, require};
use crate::math::bvh;
use crate::math::segments::{Segments, distance_squared_to_segment};
use crate::math::{Aabb, EPSILON, Range, in_half_open, lerp, rotation_from_degrees};
use crate::world::Polyline;

/// A path reaches this far up and down, which is finite so that boxes can be turned.
const PATH_HEIGHT_METERS: f64 = 1e12;

/// A solid that bounds an area, a filter or a surface.
///
/// Flat tops and bottoms are inside. A box owns its low X and Z faces but not its high ones, so
/// boxes tile without gaps or doubles. Every other wall is outside.
#[derive(Clone)]
pub struct Shape {
    solid: Arc<Solid>,
    center: DVec3,
    local_from_world: Option<DQuat>,
    /// Those of a tube or a path, in world space. They are indexed when first needed.
    segments: Arc<OnceLock<Segments>>,
    bounds: Aabb,
}

#[derive(Debug)]
enum Solid {
    Box { half: DVec3 },
    Cylinder { radius: f64, half_height: f64 },
    Capsule { radius: f64, half_spine: f64 },
    Prism { outline: Vec<DVec2>, height: f64 },
    Tube { spine: Vec<DVec3>, radius: f64 },
    Path { lines: Vec<Polyline>, radius: f64 },
    Compound(Vec<Shape>),
}

impl Shape {
    /// A box around the origin.
    pub fn cuboid(size: DVec3) -> Result<Self, Error> {
        size.to_array().into_iter().try_for_each(|side| non_negative("size", side))?;
        Ok(Self::new(Solid::Box { half: size / 2.0 }))
    }

    /// A ball around the origin.
    pub fn sphere(radius: f64) -> Result<Self, Error> {
        Self::capsule(radius, 0.0)
    }

    /// An upright cylinder around the origin.
    pub fn cylinder(radius: f64, height: f64) -> Result<Self, Error> {
        non_negative("radius", radius)?;
        non_negative("height", height)?;
        Ok(Self::new(Solid::Cylinder { radius, half_height: height / 2.0 }))
    }

    /// An upright capsule around the origin. The height includes both caps.
    pub fn capsule(radius: f64, height: f64) -> Result<Self, Error> {
        non_negative("radius", radius)?;
        non_negative("height", height)?;
        Ok(Self::new(Solid::Capsule { radius, half_spine: (height / 2.0 - radius).max(0.0) }))
    }

    /// An outline of three or more (x, z) points, filled by the even-odd rule, raised from y = 0.
    pub fn polygon_prism(outline: Vec<DVec2>, height: f64) -> Result<Self, Error> {
        require(outline.len() >= 3, "points", "3 or more points", outline.len())?;
        outline
            .iter()
            .try_for_each(|point| require(point.is_finite(), "points", "finite", point))?;
        non_negative("height", height)?;
        Ok(Self::new(Solid::Prism { outline, height }))
    }

    /// Everything within `radius` of a line through two or more points.
    pub fn tube(spine: Vec<DVec3>, radius: f64) -> Result<Self, Error> {
        require(spine.len() >= 2, "points", "2 or more points", spine.len())?;
        spine.iter().try_for_each(|point| require(point.is_finite(), "points", "finite", point))?;
        non_negative("radius", radius)?;
        Ok(Self::new(Solid::Tube { spine, radius }))
    }

    /// Everything within half of `width` of one or more lines, as seen from above, at any height.
    pub fn path(lines: Vec<Polyline>, width: f64) -> Result<Self, Error> {
        require(!lines.is_empty(), "points", "1 or more lines", 0)?;
        non_negative("width", width)?;
        Ok(Self::new(Solid::Path { lines, radius: width / 2.0 }))
    }

    /// The union of one or more shapes.
    pub fn compound(parts: Vec<Shape>) -> Result<Self, Error> {
        require(!parts.is_empty(), "shapes", "1 or more shapes", 0)?;
        Ok(Self::new(Solid::Compound(parts)))
    }

    /// Sets where the shape's origin is and how it is turned, as in [`rotation_from_degrees`].
    pub fn placed(self, center: DVec3, degrees: DVec3) -> Result<Self, Error> {
        require(center.is_finite(), "center", "finite", center)?;
        require(degrees.is_finite(), "rotation", "finite", degrees)?;
        let is_path = matches!(*self.solid, Solid::Path { .. });
        require(
            !is_path || degrees.xz() == DVec2::ZERO,
            "rotation",
            "about Y only for a path",
            degrees,
        )?;
        let rotation = rotation_from_degrees(degrees);
        let corners = self.solid.bounds().corners();
        Ok(Self {
            bounds: Aabb::around(corners.map(|corner| rotation * corner + center)),
            local_from_world: (rotation != DQuat::IDENTITY).then(|| rotation.conjugate()),
            center,
            solid: self.solid,
            segments: Arc::default(),
        })
    }

    /// The box around the shape's turned local box.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// The heights that [`Shape::bounds`] spans.
    pub fn heights(&self) -> Range {
        self.bounds.heights()
    }

    /// Whether the point is inside.
    pub fn contains(&self, point: DVec3) -> bool {
        if !self.outer_bounds().contains(point) {
            return false;
        }
        let local = self.to_local(point);
        match &*self.solid {
            Solid::Box { half } => {
                in_half_open(local.x, -half.x, half.x)
                    && in_half_open(local.z, -half.z, half.z)
                    && local.y.abs() <= half.y + EPSILON
            }
            Solid::Cylinder { radius, half_height } => {
                local.y.abs() <= half_height + EPSILON && local.xz().length() < radius - EPSILON
            }
            Solid::Capsule { radius, half_spine } => {
                distance_to_upright(local, *half_spine) < radius - EPSILON
            }
            Solid::Prism { outline, height } => {
                Range { low: 0.0, high: *height }.holds(local.y)
                    && signed_distance_to_outline(local.xz(), outline) < -EPSILON
            }
            Solid::Tube { radius, .. } => {
                self.segments().distance(point, *radius) < radius - EPSILON
            }
            Solid::Path { radius, .. } => {
                self.segments().distance_from_above(point.xz(), *radius) < radius - EPSILON
            }
            Solid::Compound(parts) => parts.iter().any(|part| part.contains(local)),
        }
    }

    /// The bounds with room for the slack of [`Shape::contains`], whichever way it is turned.
    pub(crate) fn outer_bounds(&self) -> Aabb {
        self.bounds.grown(4.0 * EPSILON)
    }

    /// The distance to the solid: 0 inside it. Beyond `limit`, it may be overstated.
    pub(crate) fn distance(&self, point: DVec3, limit: f64) -> f64 {
        let local = self.to_local(point);
        let gaps = match &*self.solid {
            Solid::Box { half } => local.abs() - *half,
            Solid::Cylinder { radius, half_height } => {
                DVec3::new(local.xz().length() - radius, local.y.abs() - half_height, 0.0)
            }
            Solid::Capsule { radius, half_spine } => {
                DVec3::X * (distance_to_upright(local, *half_spine) - radius)
            }
            Solid::Prism { outline, height } => {
                let sideways = signed_distance_to_outline(local.xz(), outline);
                DVec3::new(sideways, (-local.y).max(local.y - height), 0.0)
            }
            Solid::Tube { radius, .. } => {
                return (self.segments().distance(point, limit + radius) - radius).max(0.0);
            }
            Solid::Path { .. } => return self.distance_from_above(point.xz(), limit),
            Solid::Compound(parts) => {
                return parts
                    .iter()
                    .map(|part| part.distance(local, limit))
                    .fold(f64::INFINITY, f64::min);
            }
        };
        gaps.max(DVec3::ZERO).length()
    }

    /// The same for the nearest point of a vertical line.
    pub(crate) fn distance_from_above(&self, point: DVec2, limit: f64) -> f64 {
        let at = |height: f64| DVec3::new(point.x, height, point.y);
        let heights = self.heights();
        match &*self.solid {
            Solid::Tube { radius, .. } | Solid::Path { radius, .. } => {
                (self.segments().distance_from_above(point, limit + radius) - radius).max(0.0)
            }
            _ if bvh::distance_squared(bvh::footprint(self.bounds), point) > limit * limit => {
                f64::INFINITY
            }
            _ if !self.is_upright() => {
                least(heights, |height| self.distance(at(height), f64::INFINITY))
            }
            Solid::Compound(parts) => {
                let local = self.to_local(at(0.0)).xz();
                parts
                    .iter()
                    .map(|part| part.distance_from_above(local, limit))
                    .fold(f64::INFINITY, f64::min)
            }
            _ => self.distance(at((heights.low + heights.high) / 2.0), limit),
        }
    }

    pub(crate) fn check_has_top(&self) -> Result<(), Error> {
        require(self.is_upright(), "shape", "turned about Y only to be a surface", "tilted")?;
        let simple =
            !matches!(*self.solid, Solid::Tube { .. } | Solid::Path { .. } | Solid::Compound(_));
        let kinds = "a box, sphere, cylinder, capsule or polygon prism to be a surface";
        require(simple, "shape", kinds, "a tube, path or compound")
    }

    /// The height of the top at (x, z), for a shape that passed [`Shape::check_has_top`].
    pub(crate) fn top(&self, x: f64, z: f64) -> Option<f64> {
        let rise = match *self.solid {
            Solid::Capsule { radius, half_spine } => {
                let off_axis = DVec2::new(x, z).distance(self.center.xz());
                let cap = (radius * radius - off_axis * off_axis).sqrt();
                return (off_axis < radius - EPSILON).then_some(self.center.y + half_spine + cap);
            }
            Solid::Box { half } => half.y,
            Solid::Cylinder { half_height, .. } => half_height,
            Solid::Prism { height, .. } => height,
            Solid::Tube { .. } | Solid::Path { .. } | Solid::Compound(_) => return None,
        };
        let y = self.center.y + rise;
        self.contains(DVec3::new(x, y, z)).then_some(y)
    }

    fn new(solid: Solid) -> Self {
        let bounds = solid.bounds();
        Self {
            solid: Arc::new(solid),
            center: DVec3::ZERO,
            local_from_world: None,
            segments: Arc::default(),
            bounds,
        }
    }

    fn is_upright(&self) -> bool {
        self.local_from_world.is_none_or(|turn| turn.x.abs() + turn.z.abs() < 1e-12)
    }

    fn segments(&self) -> &Segments {
        self.segments.get_or_init(|| {
            let place = |point: DVec3| {
                self.center + self.local_from_world.map_or(point, |turn| turn.conjugate() * point)
            };
            let lift = |point: DVec2| place(DVec3::new(point.x, 0.0, point.y));
            Segments::new(match &*self.solid {
                Solid::Tube { spine, .. } => {
                    spine.windows(2).map(|ends| [place(ends[0]), place(ends[1])]).collect()
                }
                Solid::Path { lines, .. } => {
                    let pairs = lines.iter().flat_map(|line| line.points().windows(2));
                    pairs.map(|ends| [lift(ends[0]), lift(ends[1])]).collect()
                }
                _ => Vec::new(),
            })
        })
    }

    fn to_local(&self, point: DVec3) -> DVec3 {
        let offset = point - self.center;
        self.local_from_world.map_or(offset, |rotation| rotation * offset)
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shape")
            .field("solid", &self.solid)
            .field("bounds", &self.bounds)
            .finish_non_exhaustive()
    }
}

impl Solid {
    fn bounds(&self) -> Aabb {
        let centered = |half: DVec3| Aabb::new(-half, half);
        match self {
            Self::Box { half } => centered(*half),
            Self::Cylinder { radius, half_height } => {
                centered(DVec3::new(*radius, *half_height, *radius))
            }
            Self::Capsule { radius, half_spine } => centered(DVec3::Y * *half_spine).grown(*radius),
            Self::Prism { outline, height } => Aabb::around(
                outline.iter().flat_map(|at| [0.0, *height].map(|y| DVec3::new(at.x, y, at.y))),
            ),
            Self::Tube { spine, radius } => Aabb::around(spine.iter().copied()).grown(*radius),
            Self::Path { lines, radius } => {
                let points = lines.iter().flat_map(Polyline::points);
                let column = |at: &DVec2| {
                    [-1.0, 1.0].map(|sign| DVec3::new(at.x, sign * PATH_HEIGHT_METERS, at.y))
                };
                Aabb::around(points.flat_map(column)).grown(*radius)
            }
            Self::Compound(parts) => {
                Aabb::around(parts.iter().flat_map(|part| [part.bounds.min, part.bounds.max]))
            }
        }
    }
}

fn distance_to_upright(point: DVec3, half_length: f64) -> f64 {
    point.with_y((point.y.abs() - half_length).max(0.0)).length()
}

/// The least value of a convex function, by ternary search.
fn least(Range { mut low, mut high }: Range, function: impl Fn(f64) -> f64) -> f64 {
    for _ in 0..48 {
        let [left, right] = [1.0, 2.0].map(|thirds| lerp(low, high, thirds / 3.0));
        if function(left) < function(right) { high = right } else { low = left }
    }
    function(low.midpoint(high))
}

/// Negative inside.
fn signed_distance_to_outline(point: DVec2, outline: &[DVec2]) -> f64 {
    let (mut nearest, mut inside) = (f64::INFINITY, false);
    for (&a, &b) in outline.iter().zip(outline.iter().cycle().skip(1)) {
        inside ^= (a.y > point.y) != (b.y > point.y)
            && point.x < lerp(a.x, b.x, (point.y - a.y) / (b.y - a.y));
        let [point, a, b] = [point, a, b].map(|flat| flat.extend(0.0));
        nearest = nearest.min(distance_squared_to_segment(point, a, b));
    }
    if inside { -nearest.sqrt() } else { nearest.sqrt() }
}
