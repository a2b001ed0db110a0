//! Worlds of many small surfaces and areas.

use glam::{DVec2, DVec3};
use spinney_vegetation::{Aabb, Mesh, Shape, Surface};

use crate::{count, flat, planting, settled, spawner};

/// Boxes of 2 m that tile the ground from -20 to 20.
fn tiles() -> impl Iterator<Item = Shape> {
    (0..400).map(|it| {
        let center = DVec3::new(f64::from(it % 20), 9.5, f64::from(it / 20)) * 2.0 - 19.0;
        Shape::cuboid(DVec3::splat(2.0)).unwrap().placed(center, DVec3::ZERO).unwrap()
    })
}

#[test]
fn bounded_surfaces_grow_what_they_grow_when_asked_about_every_point() {
    let mut world = flat([spawner("meadow")]);
    world.surfaces = tiles().map(|tile| Surface::shape(tile).unwrap()).collect();
    let roof = [DVec3::new(0.0, 3.0, 0.0), DVec3::new(4.0, 3.0, 0.0), DVec3::new(0.0, 5.0, 4.0)];
    world.surfaces.push(Surface::mesh(Mesh::new([roof]).unwrap()));
    let mut unbounded = world.clone();
    for surface in &mut unbounded.surfaces {
        let inner = surface.clone();
        *surface = Surface::new(move |x: f64, z: f64| inner.hit(x, z));
    }
    let plants = planting(&settled(world, DVec3::ZERO));
    assert_eq!(plants.len(), 144 + 15);
    assert_eq!(plants, planting(&settled(unbounded, DVec3::ZERO)));
}

#[test]
fn a_surface_that_is_cut_to_a_box_is_asked_about_nothing_outside() {
    let mut world = flat([spawner("meadow")]);
    let (plane, bounds) =
        (Surface::plane(0.0, DVec2::ZERO).unwrap(), Aabb::new(DVec3::ZERO, DVec3::splat(2.0)));
    let strict = Surface::new(move |x: f64, z: f64| {
        assert!(bounds.contains(DVec3::new(x, 0.0, z)));
        plane.hit(x, z)
    });
    world.surfaces = vec![strict.within(bounds)];
    assert_eq!(count(&settled(world, DVec3::ZERO)), 9);
}

#[test]
fn each_of_many_areas_plants_its_own_tile() {
    let areas = tiles().enumerate().map(|(number, tile)| {
        let mut area = spawner(&number.to_string());
        area.shape = Some(tile);
        area
    });
    let census = settled(flat(areas), DVec3::ZERO).census(Aabb::EVERYWHERE);
    let planted = census.areas.iter().map(|area| area.planted).filter(|&count| count > 0);
    assert_eq!(planted.collect::<Vec<_>>(), [4; 36]);
}

#[test]
fn a_seam_grows_one_row_and_surfaces_that_cross_grow_two() {
    let ramp = |from: f64, to: f64, slope: f64| {
        let corner = |x: f64, z: f64| DVec3::new(x, slope * x, z);
        let [a, b, c, d] = [corner(from, 0.0), corner(from, 2.0), corner(to, 2.0), corner(to, 0.0)];
        Surface::mesh(Mesh::new([[a, b, c], [a, c, d]]).unwrap())
    };
    let grown = |surfaces: [Surface; 2]| {
        let mut world = flat([spawner("meadow")]);
        world.surfaces = surfaces.into();
        count(&settled(world, DVec3::ZERO))
    };
    assert_eq!(grown([ramp(-2.0, 0.0, 0.5), ramp(0.0, 2.0, -0.5)]), 15);
    assert_eq!(grown([ramp(-2.0, 2.0, 0.5), ramp(-2.0, 2.0, -0.5)]), 30);
}
