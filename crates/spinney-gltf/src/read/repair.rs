//! Brings vertex attributes up to what the scene promises. Each function tells whether the input
//! was further off than rounding explains.

use glam::Vec3;
use spinney_scene::{Influences, Vertices};

/// Eight-bit values are off by up to this much.
const ROUNDING: f32 = 0.02;

/// A normal with no direction takes that of the `triangles` around it.
pub(super) fn directions(vertices: &mut Vertices, triangles: &[[u32; 3]]) -> bool {
    let Vertices { positions, normals, tangents, .. } = vertices;
    let mut flawed = false;
    let mut unit = |direction: Vec3| {
        flawed |= (direction.length() - 1.0).abs() > ROUNDING;
        let is_unit = (direction.length_squared() - 1.0).abs() < 1e-5;
        if is_unit { direction } else { direction.normalize_or_zero() }
    };
    normals.iter_mut().for_each(|normal| *normal = unit(*normal));
    if normals.contains(&Vec3::ZERO) {
        let mut sums = vec![Vec3::ZERO; positions.len()];
        for corners in triangles {
            let [a, b, c] = corners.map(|corner| positions[corner as usize]);
            corners.iter().for_each(|&corner| sums[corner as usize] += (b - a).cross(c - a));
        }
        for (normal, sum) in normals.iter_mut().zip(sums).filter(|it| *it.0 == Vec3::ZERO) {
            *normal = sum.normalize_or(Vec3::Y);
        }
    }
    for (tangent, normal) in tangents.iter_mut().zip(normals) {
        let along = Some(unit(tangent.truncate())).filter(|&along| along != Vec3::ZERO);
        let along = along.unwrap_or_else(|| normal.any_orthonormal_vector());
        *tangent = along.extend(if tangent.w < 0.0 { -1.0 } else { 1.0 });
    }
    flawed
}

/// Leaves each joint once, the heaviest first, with weights that add up to 1. A vertex with no
/// weight follows the first joint.
pub(super) fn influences(sets: &mut [Vec<Influences>]) -> bool {
    let mut flawed = false;
    let mut shares: Vec<(u16, f64)> = Vec::new();
    for vertex in 0..sets.first().map_or(0, Vec::len) {
        shares.clear();
        for Influences { joints, weights } in sets.iter().map(|set| set[vertex]) {
            flawed |= weights.iter().any(|&weight| weight < 0.0);
            shares.extend(joints.into_iter().zip(weights.map(f64::from)).filter(|it| it.1 > 0.0));
        }
        shares.sort_by_key(|&(joint, _)| joint);
        shares.dedup_by(|later, kept| {
            let repeats = later.0 == kept.0;
            kept.1 += if repeats { later.1 } else { 0.0 };
            flawed |= repeats;
            repeats
        });
        let total: f64 = shares.iter().map(|&(_, weight)| weight).sum();
        flawed |= (total - 1.0).abs() > ROUNDING.into();
        shares.iter_mut().for_each(|share| share.1 /= total);
        shares.retain(|&(_, weight)| weight as f32 > 0.0);
        shares.extend(shares.is_empty().then_some((0, 1.0)));
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));

        let mut next = shares.iter().copied();
        for set in sets.iter_mut() {
            let four = [(); 4].map(|()| next.next().unwrap_or_default());
            set[vertex] =
                Influences { joints: four.map(|it| it.0), weights: four.map(|it| it.1 as f32) };
        }
    }
    flawed
}
