//! Compares the colliders that could stand for a cone.

use std::f32::consts::TAU;

use spinney_mesh::glam::Vec3;
use spinney_mesh::{Error, convex_hull, fit_box, fit_capsule, fit_sphere};

fn main() -> Result<(), Error> {
    for (name, volume) in volumes()? {
        println!("{name:8}{volume:.2} m³");
    }
    Ok(())
}

fn volumes() -> Result<[(&'static str, f32); 4], Error> {
    let angles = (0..32_u8).map(|step| TAU * f32::from(step) / 32.0);
    let rim = angles.map(|angle| Vec3::new(angle.cos(), 0.0, angle.sin()));
    let cone: Vec<Vec3> = rim.chain([3.0 * Vec3::Y]).collect();
    Ok([
        ("hull", convex_hull(&cone, 64)?.volume()),
        ("box", fit_box(&cone)?.shape.to_solid().volume()),
        ("capsule", fit_capsule(&cone)?.shape.to_solid().volume()),
        ("sphere", fit_sphere(&cone)?.shape.to_solid().volume()),
    ])
}

#[test]
fn the_hull_is_the_tightest() {
    let [(_, hull), others @ ..] = volumes().unwrap();
    assert!((hull - TAU / 2.0).abs() < 0.05 && others.iter().all(|(_, it)| *it > hull));
}
