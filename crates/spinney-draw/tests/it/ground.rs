use glam::{DVec2, DVec3};
use spinney_draw::{Ground, Lattice, Tile};
use spinney_vegetation::*;

fn island() -> World {
    let mut world = World::default();
    let mut trees = world.settings;
    (trees.sector_size_in_meters, trees.view_area_grid_size) = (128, 32);
    world.grids.insert("trees".into(), trees);
    world
        .surfaces
        .push(Surface::new(|x: f64, _| Some(SurfaceHit::new(9.0 + (x / 50.0).sin(), DVec3::Y))));
    world.surfaces.push(Surface::plane(0.0, DVec2::ZERO).unwrap().tagged([Tag::new("water")]));
    let mut road = Area::new("road", AreaKind::Blocker);
    let line = Polyline::new(vec![DVec2::new(1000.0, -50.0), DVec2::new(1000.0, 50.0)]).unwrap();
    road.shape = Some(Shape::path(vec![line], 6.0).unwrap());
    world.areas.push(road);
    world
}

#[test]
fn the_ground_is_fine_at_the_feet_reaches_the_horizon_and_shows_a_road() {
    let (world, camera) = (island(), DVec3::new(1000.0, 0.0, 0.0));
    let lattice = Lattice::to_horizon(camera, &world).unwrap();
    let [land, sea] =
        [0, 1].map(|it| Ground::new(&world).mesh(&world.surfaces[it], &lattice, camera).unwrap());
    let row: Vec<_> =
        land.positions.iter().zip(&land.colors).filter(|(at, _)| at.z == 0.0).collect();
    assert!(row[0].0.x < -6000.0 && row[row.len() - 1].0.x > 6000.0);
    assert!(row.windows(2).all(|it| it[1].0.x - it[0].0.x < 1.2 + 0.03 * it[0].0.x.abs()));
    assert!(
        row.iter().all(|(at, color)| (2.0..4.0).contains(&at.x.abs())
            || (color.x > color.y) == (at.x.abs() < 3.0))
    );
    assert_eq!(sea.indices.len(), 6);
}

#[test]
fn tiles_surround_viewers_and_hold_no_water() {
    let tiles = Tile::near(&[DVec3::new(-1.0, 50.0, 8.0), DVec3::new(-2.0, 0.0, 8.0)], 4.0);
    assert_eq!(Vec::from_iter(tiles.iter().map(|it| it.origin().x)), [-16.0, 0.0]);
    let world = island();
    let mesh = Ground::new(&world).tile(tiles[0], |_| true).unwrap();
    assert!(mesh.indices.len() == 16 * 16 * 6 && mesh.positions.iter().all(|it| it.y > 8.0));
    assert_eq!(Ground::new(&world).tile(tiles[0], |_| false), None);
}

#[test]
fn pieces_cover_their_lattice_once() {
    let (world, lattice) = (island(), Lattice::even([DVec2::ZERO, DVec2::splat(10.0)], 10));
    let cells = |it: &Lattice| {
        Ground::new(&world).mesh(&world.surfaces[0], it, DVec3::ZERO).unwrap().indices.len() / 6
    };
    assert_eq!(Vec::from_iter(lattice.pieces(7).iter().map(cells)), [49, 21, 21, 9]);
}
