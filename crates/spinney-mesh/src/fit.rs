//! Boxes, spheres and capsules that enclose some points.

use std::f32::consts::PI;

use glam::{Quat, Vec3};
use parry3d::shape::{Ball, Capsule, Cuboid};

use crate::error::check_solid;
use crate::hull::thick_hull;
use crate::solid::{bounds, farthest};
use crate::{Error, Solid};

/// A coarse hull is enough to choose directions by; the measures come from all the points.
const OUTLINE_VERTICES: usize = 48;

/// Physics engines refuse a shape with no thickness.
pub(crate) const LEAST_METERS: f32 = 1e-3;

/// A turned shape must be this much smaller to beat one along the artist's own axes.
const WORTH_TURNING: f32 = 0.99;

/// A simple shape, and where it is.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// What it is, about the origin.
    pub shape: FittedShape,
    /// Where its middle is.
    pub center: Vec3,
    /// Turns it about its middle.
    pub rotation: Quat,
}

/// The shape of a [`Fit`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum FittedShape {
    /// A box.
    Box {
        /// Its whole edges.
        size: Vec3,
    },
    /// A sphere.
    Sphere {
        /// Its radius.
        radius: f32,
    },
    /// A capsule along Y.
    Capsule {
        /// Its radius.
        radius: f32,
        /// The distance between the centers of its caps.
        height: f32,
    },
}

impl FittedShape {
    /// The shape as triangles, about the origin.
    pub fn to_solid(self) -> Solid {
        const AROUND: u32 = 16;
        let (positions, triangles) = match self {
            Self::Box { size } => Cuboid::new(size / 2.0).to_trimesh(),
            Self::Sphere { radius } => Ball::new(radius).to_trimesh(AROUND, AROUND / 2),
            Self::Capsule { radius, height } => {
                Capsule::new_y(height / 2.0, radius).to_trimesh(AROUND, AROUND / 2)
            }
        };
        Solid::weld(Solid { positions, triangles }.corners())
    }

    fn volume(self) -> f32 {
        match self {
            Self::Box { size } => size.element_product(),
            Self::Sphere { radius } => 4.0 / 3.0 * PI * radius.powi(3),
            Self::Capsule { radius, height } => {
                PI * radius * radius * height + Self::Sphere { radius }.volume()
            }
        }
    }
}

/// A tight box round the points. If they are a box's corners, it is that box, however it is turned.
///
/// # Errors
///
/// If a point is not finite or is beyond 10¹², or there are not two different ones. The other fits
/// fail alike.
pub fn fit_box(points: &[Vec3]) -> Result<Fit, Error> {
    let outline = outline(points)?;
    // The best box nearly always lies flat on a face, and along an edge, of the hull.
    let edges: Vec<Vec3> = outline.corners().flat_map(|[a, b, c]| [b - a, c - b]).collect();
    let normals = outline.corners().filter_map(|[a, b, c]| (b - a).cross(c - a).try_normalize());
    let frames = normals.flat_map(|up| {
        let sides = edges.iter().filter_map(move |edge| edge.cross(up).try_normalize());
        sides.map(move |side| Quat::from_rotation_axes(side, up, side.cross(up)).normalize())
    });
    let turned = smallest(frames.map(|rotation| box_along(&outline.positions, rotation)));
    Ok(prefer_plain(
        box_along(points, Quat::IDENTITY),
        turned.map(|best| box_along(points, best.rotation)),
    ))
}

/// A sphere round the points, within about 1% of the smallest.
pub fn fit_sphere(points: &[Vec3]) -> Result<Fit, Error> {
    let (center, radius) = enclose(points, &outline(points)?.positions);
    Ok(Fit { shape: FittedShape::Sphere { radius }, center, rotation: Quat::IDENTITY })
}

/// A tight capsule round the points.
pub fn fit_capsule(points: &[Vec3]) -> Result<Fit, Error> {
    let outline = outline(points)?.positions;
    let along = |axis: Vec3| capsule_along(points, &outline, axis);
    let (middle, _) = enclose(points, &outline);
    let (one_end, _) = farthest(points, |point| point.distance(middle));
    let (other_end, _) = farthest(points, |point| point.distance(one_end));
    let frame = fit_box(points)?.rotation;
    let turned = Vec3::AXES
        .map(|axis| frame * axis)
        .into_iter()
        .chain((other_end - one_end).try_normalize());
    let plain = smallest([Vec3::Y, Vec3::X, Vec3::Z].into_iter().map(along)).ok_or(Error::Flat)?;
    Ok(prefer_plain(plain, smallest(turned.map(along))))
}

fn outline(points: &[Vec3]) -> Result<Solid, Error> {
    check_solid(points, &[])?;
    thick_hull(points, OUTLINE_VERTICES)
}

fn smallest(fits: impl Iterator<Item = Fit>) -> Option<Fit> {
    fits.min_by(|a, b| a.shape.volume().total_cmp(&b.shape.volume()))
}

fn prefer_plain(plain: Fit, turned: Option<Fit>) -> Fit {
    turned
        .filter(|turned| turned.shape.volume() < WORTH_TURNING * plain.shape.volume())
        .unwrap_or(plain)
}

fn box_along(points: &[Vec3], rotation: Quat) -> Fit {
    let (low, high) = bounds(points.iter().map(|&point| rotation.conjugate() * point));
    let size = (high - low).max(Vec3::splat(LEAST_METERS));
    Fit { shape: FittedShape::Box { size }, center: rotation * low.midpoint(high), rotation }
}

/// The center and radius of a small ball. It walks toward the farthest point in shrinking steps
/// (Bădoiu and Clarkson, "Smaller core-sets for balls", 2003), unless the plain middle is better.
fn enclose(points: &[Vec3], outline: &[Vec3]) -> (Vec3, f32) {
    let (low, high) = bounds(points.iter().copied());
    let middle = low.midpoint(high);
    let walked = (2..2000_u16).fold(middle, |center, step| {
        center.lerp(
            farthest(outline, |point| point.distance_squared(center)).0,
            1.0 / f32::from(step),
        )
    });
    let [plain, walked] = [middle, walked].map(|center| {
        (center, farthest(points, |point| point.distance(center)).1.max(LEAST_METERS))
    });
    if walked.1 < plain.1 { walked } else { plain }
}

fn capsule_along(points: &[Vec3], outline: &[Vec3], axis: Vec3) -> Fit {
    let flatten = |points: &[Vec3]| {
        points.iter().map(|point| point.reject_from_normalized(axis)).collect::<Vec<_>>()
    };
    let flat = flatten(points);
    let (center, radius) = enclose(&flat, &flatten(outline));
    // A cap covers a point if its center is within this reach of it along the axis.
    let (mut bottom, mut top) = (f32::MAX, f32::MIN);
    for (point, flat) in points.iter().zip(flat) {
        let reach = (radius * radius - flat.distance_squared(center)).max(0.0).sqrt();
        (bottom, top) = (bottom.min(point.dot(axis) + reach), top.max(point.dot(axis) - reach));
    }
    Fit {
        shape: FittedShape::Capsule { radius, height: (top - bottom).max(0.0) },
        center: center + axis * bottom.midpoint(top),
        rotation: Quat::from_rotation_arc(Vec3::Y, axis),
    }
}

#[cfg(test)]
mod tests {
    use proptest::array::uniform3;
    use proptest::prelude::*;
    use spinney_strategies::seeded;

    use super::*;

    fn placed(shape: FittedShape, turn: [f32; 3]) -> Vec<Vec3> {
        let rotation = Quat::from_scaled_axis(turn.into());
        shape.to_solid().positions.into_iter().map(|point| rotation * point + Vec3::X).collect()
    }

    /// How far a point lies outside a fit.
    fn excess(fit: &Fit, point: Vec3) -> f32 {
        let local = fit.rotation.conjugate() * (point - fit.center);
        match fit.shape {
            FittedShape::Box { size } => (local.abs() - size / 2.0).max_element(),
            FittedShape::Sphere { radius } => local.length() - radius,
            FittedShape::Capsule { radius, height } => {
                local.distance(Vec3::Y * local.y.clamp(-height / 2.0, height / 2.0)) - radius
            }
        }
    }

    proptest! {
        #![proptest_config(seeded(12))]

        #[test]
        fn a_turned_shape_is_recovered(size in uniform3(0.2_f32..3.0), turn in uniform3(-2.0_f32..2.0)) {
            let shapes = [
                (FittedShape::Box { size: size.into() }, fit_box as fn(&[Vec3]) -> _),
                (FittedShape::Sphere { radius: size[0] }, fit_sphere),
                (FittedShape::Capsule { radius: size[0], height: size[1] }, fit_capsule),
            ];
            for (shape, fit) in shapes {
                let fit = fit(&placed(shape, turn)).unwrap();
                prop_assert!((fit.shape.volume() / shape.volume() - 1.0).abs() < 0.02, "{fit:?} for {shape:?}");
                prop_assert!(fit.center.abs_diff_eq(Vec3::X, 0.02));
                prop_assert!(shape.to_solid().volume() > 0.8 * shape.volume());
            }
        }

        #[test]
        fn every_fit_encloses_every_point(points in prop::collection::vec(uniform3(-3_i8..3), 2..20), is_flat: bool) {
            let flatten = Vec3::new(1.0, f32::from(!is_flat), 1.0);
            let mut points: Vec<Vec3> = points.iter().map(|point| Vec3::from(point.map(f32::from)) * flatten).collect();
            points.push(Vec3::X * 4.0);
            for fit in [fit_box, fit_sphere, fit_capsule].map(|fit| fit(&points).unwrap()) {
                prop_assert!(points.iter().all(|&point| excess(&fit, point) < 1e-4), "{fit:?}");
            }
        }
    }

    #[test]
    fn one_point_fits_nothing() {
        assert_eq!(fit_box(&[Vec3::ONE; 3]), Err(Error::Flat));
        assert_eq!(fit_sphere(&[]), Err(Error::Flat));
    }
}
