use std::sync::Arc;

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};

use crate::error::{Error, non_negative, require};
use crate::math::{Aabb, EPSILON, Range, in_half_open, lerp, rotation_from_degrees};

/// A solid that bounds an area, a filter or a surface.
///
/// Flat tops and bottoms are inside. A box owns its low X and Z faces but not its high ones, so
/// boxes tile without gaps or doubles. Every other wall is outside.
#[derive(Clone, Debug)]
pub struct Shape {
    solid: Arc<Solid>,
    center: DVec3,
    local_from_world: Option<DQuat>,
    bounds: Aabb,
}

#[derive(Debug)]
enum Solid {
    Box { half: DVec3 },
    Cylinder { radius: f64, half_height: f64 },
    Capsule { radius: f64, half_spine: f64 },
    Prism { outline: Vec<DVec2>, height: f64 },
    Tube { spine: Vec<DVec3>, radius: f64 },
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

    /// The union of one or more shapes.
    pub fn compound(parts: Vec<Shape>) -> Result<Self, Error> {
        require(!parts.is_empty(), "shapes", "1 or more shapes", 0)?;
        Ok(Self::new(Solid::Compound(parts)))
    }

    /// Sets where the shape's origin is and how it is turned, as in [`rotation_from_degrees`].
    pub fn placed(self, center: DVec3, degrees: DVec3) -> Result<Self, Error> {
        require(center.is_finite(), "center", "finite", center)?;
        require(degrees.is_finite(), "rotation", "finite", degrees)?;
        let rotation = rotation_from_degrees(degrees);
        let corners = self.solid.bounds().corners();
        Ok(Self {
            bounds: Aabb::around(corners.map(|corner| rotation * corner + center)),
            local_from_world: (rotation != DQuat::IDENTITY).then(|| rotation.conjugate()),
            center,
            solid: self.solid,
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
            Solid::Tube { spine, radius } => distance_to_spine(local, spine) < radius - EPSILON,
            Solid::Compound(parts) => parts.iter().any(|part| part.contains(local)),
        }
    }

    /// The bounds with room for the slack of [`Shape::contains`], whichever way it is turned.
    pub(crate) fn outer_bounds(&self) -> Aabb {
        self.bounds.grown(4.0 * EPSILON)
    }

    /// The distance to the solid: 0 inside it.
    pub(crate) fn distance(&self, point: DVec3) -> f64 {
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
            Solid::Tube { spine, radius } => DVec3::X * (distance_to_spine(local, spine) - radius),
            Solid::Compound(parts) => {
                return parts.iter().map(|part| part.distance(local)).fold(f64::INFINITY, f64::min);
            }
        };
        gaps.max(DVec3::ZERO).length()
    }

    pub(crate) fn check_has_top(&self) -> Result<(), Error> {
        let upright = self.local_from_world.is_none_or(|turn| turn.x.abs() + turn.z.abs() < 1e-12);
        require(upright, "shape", "turned about Y only to be a surface", "tilted")?;
        let simple = !matches!(*self.solid, Solid::Tube { .. } | Solid::Compound(_));
        let kinds = "a box, sphere, cylinder, capsule or polygon prism to be a surface";
        require(simple, "shape", kinds, "a tube or compound")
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
            Solid::Tube { .. } | Solid::Compound(_) => return None,
        };
        let y = self.center.y + rise;
        self.contains(DVec3::new(x, y, z)).then_some(y)
    }

    fn new(solid: Solid) -> Self {
        let bounds = solid.bounds();
        Self { solid: Arc::new(solid), center: DVec3::ZERO, local_from_world: None, bounds }
    }

    fn to_local(&self, point: DVec3) -> DVec3 {
        let offset = point - self.center;
        self.local_from_world.map_or(offset, |rotation| rotation * offset)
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
            Self::Compound(parts) => {
                Aabb::around(parts.iter().flat_map(|part| [part.bounds.min, part.bounds.max]))
            }
        }
    }
}

fn distance_to_upright(point: DVec3, half_length: f64) -> f64 {
    point.with_y((point.y.abs() - half_length).max(0.0)).length()
}

fn distance_to_spine(point: DVec3, spine: &[DVec3]) -> f64 {
    let squares = spine.windows(2).map(|ends| distance_squared_to_segment(point, ends[0], ends[1]));
    squares.fold(f64::INFINITY, f64::min).sqrt()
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

fn distance_squared_to_segment(point: DVec3, from: DVec3, to: DVec3) -> f64 {
    let along = to - from;
    let t = if along == DVec3::ZERO { 0.0 } else { (point - from).dot(along) / along.dot(along) };
    point.distance_squared(from + along * t.clamp(0.0, 1.0))
}
