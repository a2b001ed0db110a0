//! An upright capsule around a plant's stem, found by following its cross sections upward.

use std::collections::{BTreeMap, HashMap};

use glam::{Quat, Vec3};

use crate::error::check_solid;
use crate::fit::LEAST_METERS;
use crate::sets::Sets;
use crate::solid::{bounds, farthest};
use crate::{Error, Fit, FittedShape, Solid};

/// How many heights the plant is cut at.
const SLICES: usize = 48;

/// How many of the widest sections in each of the lowest slices are tried as the stem's foot.
const FEET: usize = 16;
const FOOT_SLICES: usize = 3;

/// A section this much wider than the one below it belongs to the crown.
const CROWN_WIDENING: f32 = 1.5;

/// One connected outline in a horizontal slice.
#[derive(Debug, Clone, Copy)]
struct Section {
    center: Vec3,
    radius: f32,
}

/// A capsule along +Y around the stem of a plant, without its crown, branches and flared roots.
///
/// It has its full radius at the plant's lowest point, and ends where the stem ends or leans out
/// of it, but not below a third of the plant's height. Of several stems it takes the stoutest.
/// Leave out foliage cards that hang to the ground.
///
/// # Errors
///
/// If a position is not finite or is beyond 10¹², an index is out of range, or the plant has no
/// height.
pub fn fit_trunk(plant: &Solid) -> Result<Fit, Error> {
    check_solid(&plant.positions, plant.triangles.as_flattened())?;
    let plant = Solid::weld(plant.corners());
    let (low, high) = bounds(plant.positions.iter().copied());
    let height = high.y - low.y;
    let level = |slice: usize| low.y + height * (slice as f32 + 0.5) / SLICES as f32;
    let slices: Vec<Vec<Section>> =
        (0..SLICES).map(|slice| sections(&plant, level(slice))).skip_while(Vec::is_empty).collect();

    let mut stems = Vec::new();
    for (number, slice) in slices.iter().enumerate().take(FOOT_SLICES) {
        // Higher feet only help where roots split the stem, so they must not start in a crown.
        let is_rooted = |foot: &&Section| {
            let (low, high) = bounds(
                slices[0].iter().flat_map(|it| [it.center - it.radius, it.center + it.radius]),
            );
            foot.radius <= CROWN_WIDENING * (high - low).max_element() / 2.0
        };
        let feet = slice.iter().take(FEET).filter(is_rooted);
        stems.extend(feet.map(|&foot| follow(foot, &slices[number + 1..])));
    }
    // Length counts for more than width, or a stone at the foot would win.
    let stoutness = |stem: &[Section]| typical(stem).radius * (stem.len() as f32).powi(2);
    let stem = stems.iter().max_by(|a, b| stoutness(a).total_cmp(&stoutness(b)));
    let stem = stem.ok_or(Error::Flat)?;

    let Section { center, radius } = typical(stem);
    let is_within = |section: &&Section| sideways(section.center, center) <= radius;
    let end = stem.iter().rfind(is_within).map_or(low.y, |section| section.center.y);
    let top = (end + height / SLICES as f32 / 2.0).max(low.y + height / 3.0);
    let length = (top - radius - low.y).max(0.0);
    Ok(Fit {
        shape: FittedShape::Capsule { radius, height: length },
        center: center.with_y(top - radius - length / 2.0),
        rotation: Quat::IDENTITY,
    })
}

/// The section of median width in the part of a stem that is walked into.
fn typical(stem: &[Section]) -> Section {
    let mut lower = stem[..stem.len().min(SLICES / 4)].to_vec();
    lower.sort_by(|a, b| a.radius.total_cmp(&b.radius));
    lower[lower.len() / 2]
}

fn follow(foot: Section, slices: &[Vec<Section>]) -> Vec<Section> {
    let mut stem = vec![foot];
    for slice in slices {
        let last = stem[stem.len() - 1];
        let shift = |section: &Section| sideways(section.center, last.center);
        let change = |section: &Section| shift(section) + (section.radius - last.radius).abs();
        let continues = |section: &&Section| {
            let widths = last.radius / (2.0 * CROWN_WIDENING)..=CROWN_WIDENING * last.radius;
            widths.contains(&section.radius) && shift(section) <= last.radius + section.radius
        };
        match slice.iter().filter(continues).min_by(|a, b| change(a).total_cmp(&change(b))) {
            Some(&next) => stem.push(next),
            None => break,
        }
    }
    stem
}

fn sideways(one: Vec3, other: Vec3) -> f32 {
    (one - other).with_y(0.0).length()
}

/// The outlines at one height, the widest first.
fn sections(plant: &Solid, y: f32) -> Vec<Section> {
    let (mut points, mut numbers, mut segments) = (Vec::new(), HashMap::new(), Vec::new());
    for &[a, b, c] in &plant.triangles {
        let mut ends = Vec::new();
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let (start, end) = (plant.positions[from as usize], plant.positions[to as usize]);
            if (start.y < y) != (end.y < y) {
                ends.push(*numbers.entry((from.min(to), from.max(to))).or_insert_with(|| {
                    points.push(start.lerp(end, (y - start.y) / (end.y - start.y)));
                    points.len() - 1
                }));
            }
        }
        if let [one, other] = ends[..] {
            segments.push([one, other]);
        }
    }
    let mut sets = Sets::new(points.len());
    for segment in segments {
        let [leader, follower] = segment.map(|end| sets.leader(end));
        sets.join(leader, follower);
    }
    let mut outlines = BTreeMap::<usize, Vec<Vec3>>::new();
    for (number, point) in points.into_iter().enumerate() {
        outlines.entry(sets.leader(number)).or_default().push(point);
    }
    let section = |outline: Vec<Vec3>| {
        let (low, high) = bounds(outline.iter().copied());
        let center = low.midpoint(high);
        let (_, radius) = farthest(&outline, |point| point.distance(center));
        Section { center, radius: radius.max(LEAST_METERS) }
    };
    let mut sections: Vec<Section> = outlines.into_values().map(section).collect();
    sections.sort_by(|a, b| b.radius.total_cmp(&a.radius));
    sections
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An eight-sided tube around `x`, through rings of a radius and a height.
    fn tube(x: f32, rings: &[(f32, f32)]) -> Vec<[Vec3; 3]> {
        let corner = |(radius, y): (f32, f32), side: u8| {
            let (sin, cos) = (f32::from(side % 8) * std::f32::consts::FRAC_PI_4).sin_cos();
            Vec3::new(x + radius * cos, y, radius * sin)
        };
        let mut triangles = Vec::new();
        for pair in rings.windows(2) {
            for side in 0..8 {
                let [a, b] = [side, side + 1].map(|side| corner(pair[0], side));
                let [d, c] = [side, side + 1].map(|side| corner(pair[1], side));
                triangles.extend([[a, c, b], [a, d, c]]);
            }
        }
        triangles
    }

    /// The stem is 0.25 m in radius, around x = 1.
    fn check(parts: &[Vec<[Vec3; 3]>], top: f32) {
        let fit = fit_trunk(&Solid::weld(parts.concat())).unwrap();
        let FittedShape::Capsule { radius, height } = fit.shape else { panic!("{fit:?}") };
        assert!((radius - 0.25).abs() < 0.01, "{fit:?}");
        assert!(fit.center.abs_diff_eq(Vec3::new(1.0, height / 2.0, 0.0), 0.01), "{fit:?}");
        assert!((height + radius - top).abs() < 0.13, "{fit:?}");
    }

    #[test]
    fn a_crown_to_one_side_is_left_out() {
        check(&[tube(1.0, &[(0.25, 0.0), (0.25, 3.0)]), tube(2.0, &[(2.0, 3.0), (2.0, 6.0)])], 3.0);
    }

    #[test]
    fn flared_roots_and_a_stone_do_not_widen_the_stem() {
        let stem = tube(1.0, &[(0.6, 0.0), (0.25, 0.4), (0.25, 5.0)]);
        check(&[stem, tube(3.0, &[(0.9, 0.0), (0.7, 0.5)])], 5.0);
    }

    #[test]
    fn a_fir_with_a_short_stem_blocks_a_third_of_its_height() {
        check(&[tube(1.0, &[(0.25, 0.0), (0.25, 0.2), (2.0, 0.2), (0.0, 6.0)])], 2.0);
    }

    #[test]
    fn what_has_no_height_has_no_stem() {
        assert_eq!(fit_trunk(&Solid::weld([[Vec3::ZERO, Vec3::X, Vec3::Z]])), Err(Error::Flat));
        assert_eq!(fit_trunk(&Solid::default()), Err(Error::Flat));
    }
}
