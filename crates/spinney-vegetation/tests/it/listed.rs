//! Paths, rows and placed plants.

use glam::{DVec2, DVec3};
use spinney_vegetation::*;

use crate::{count, flat, planting, settled, spawner};

fn line(points: &[[f64; 2]]) -> Polyline {
    Polyline::new(points.iter().map(|&it| DVec2::from(it)).collect()).unwrap()
}

#[test]
fn a_path_holds_what_is_near_its_line_at_any_height() {
    let path = Shape::path(vec![line(&[[0.0, 0.0], [10.0, 0.0], [10.0, 10.0]])], 4.0).unwrap();
    for (point, is_inside) in [
        ([5.0, 900.0, 1.9], true),
        ([5.0, 0.0, 2.1], false),
        ([11.9, -900.0, 5.0], true),
        ([-1.9, 0.0, 0.0], true),
        ([11.5, 0.0, -1.5], false),
    ] {
        assert_eq!(path.contains(point.into()), is_inside, "{point:?}");
    }
}

#[test]
fn a_smooth_line_goes_through_its_points_and_rounds_their_corners() {
    let corners = [[0.0, 0.0], [40.0, 0.0], [40.0, 40.0], [0.0, 40.0]];
    let curve = line(&corners).closed().smoothed();
    assert!(corners.iter().all(|&it| curve.points().contains(&it.into())));
    let turn = |it: &[DVec2]| (it[1] - it[0]).angle_to(it[2] - it[1]).abs().to_degrees();
    assert!(curve.points().windows(3).all(|it| turn(it) < 20.0));
}

#[test]
fn a_row_plants_beside_its_line_and_leaves_a_gap_for_a_blocker() {
    let row = Row::new(&[line(&[[-3.5, 0.5], [7.0, 0.5]])], 2.5, &[-1.0, 2.0]).unwrap();
    let mut avenue = Area::new("avenue", AreaKind::Row(row));
    avenue.descriptors.push(Descriptor::new("lime"));
    let mut lane = Area::new("lane", AreaKind::Blocker);
    lane.shape = Some(Shape::path(vec![line(&[[1.5, -9.0], [1.5, 9.0]])], 1.0).unwrap());
    let mut places: Vec<_> = planting(&settled(flat([avenue, lane]), DVec3::ZERO))
        .iter()
        .map(|it| [it.2.x, it.2.z])
        .collect();
    places.sort_by(|a, b| a.partial_cmp(b).unwrap());
    let expected: Vec<_> =
        [-3.5, -1.0, 4.0, 6.5].iter().flat_map(|&x| [[x, -0.5], [x, 2.5]]).collect();
    assert_eq!(places, expected);
}

#[test]
fn placed_plants_stand_where_they_are_put_and_others_keep_their_distance() {
    let mut placed = Placed::new(vec![Placement::new("yew", DVec3::new(2.0, 0.25, 2.0))]).unwrap();
    placed.radius = Radius::Meters(2.0);
    let mut yard = Area::new("yard", AreaKind::Placed(placed));
    yard.descriptors.push(Descriptor::new("yew"));
    let mut grass = spawner("grass");
    grass.filters.push(Filter::distance_between(Radius::Meters(0.1)).unwrap());
    let stepper = settled(flat([grass, yard]), DVec3::ZERO);
    assert_eq!(count(&stepper), 1 + 144 - 25);
    assert!(
        planting(&stepper).iter().any(|it| it.1 == "yew" && it.2 == DVec3::new(2.0, 0.25, 2.0))
    );
}
