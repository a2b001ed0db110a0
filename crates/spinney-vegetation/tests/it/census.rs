use glam::DVec3;
use spinney_vegetation::*;

use crate::{flat, settled, spawner};

/// Each line is `name planted/claimed/offered`, then the refusals.
fn check(areas: impl IntoIterator<Item = Area>, expected: &[&str]) {
    let census = settled(flat(areas), DVec3::ZERO).census(Aabb::EVERYWHERE);
    let line = |area: &AreaCensus| {
        let head = format!("{} {}/{}/{}", area.name, area.planted, area.claimed, area.offered);
        area.refused.iter().fold(head, |line, (why, count)| format!("{line}, {count} {why}"))
    };
    assert_eq!(census.points, 144);
    assert_eq!(Vec::from_iter(census.areas.iter().map(line)), expected);
}

fn range(low: f64, high: f64) -> Range {
    Range::new(low, high).unwrap()
}

#[test]
fn areas_come_in_turn_order_even_when_no_point_is_left() {
    let mut pond = Area::new("pond", AreaKind::Blocker);
    pond.shape = Some(Shape::cuboid(DVec3::splat(2.0)).unwrap());
    check(
        [Area::spawner("a"), spawner("b"), spawner("c"), pond],
        &[
            "pond 0/4/64, 60 outside its shape",
            "a 0/0/140, 140 no descriptor",
            "b 140/140/140",
            "c 0/0/0",
        ],
    );
}

#[test]
fn a_filter_is_named_by_its_place_kind_and_blender() {
    let mut mix = Area::new("x", AreaKind::Blender(Blender::new(vec!["a".into()])));
    mix.filters.push(Filter::new("east", |at: &Point<'_>| at.position.x >= 0.0).unwrap());
    let mut area = spawner("a");
    area.filters =
        vec![Filter::altitude(Range::UNIT), Filter::slope(range(5.0, 9.0)).at_stage(Stage::Post)];
    check([mix, area], &["a 0/0/144, 96 filter 2 (slope), 48 filter 1 (east) of blender `x`"]);
}

#[test]
fn spacing_is_named_like_any_filter() {
    let mut area = spawner("a");
    let spacing = Filter::distance_between(Radius::Meters(0.6)).unwrap();
    area.filters = vec![Filter::altitude(Range::UNIT), spacing];
    let census = settled(flat([area]), DVec3::ZERO).census(Aabb::EVERYWHERE);
    let [(why, refused)] = &census.areas[0].refused[..] else { panic!("{census:?}") };
    assert_eq!(why.to_string(), "filter 2 (distance_between)");
    assert!((144 - 36..144).contains(refused));
}

#[test]
fn search_padding_and_bad_boxes_add_nothing() {
    let mut world = flat([spawner("a")]);
    world.settings.sector_search_padding = 2;
    let stepper = settled(world, DVec3::ZERO);
    assert_eq!(stepper.census(Aabb::new(DVec3::X, DVec3::X)).points, 16);
    assert_eq!(stepper.census(Aabb::new(DVec3::NAN, DVec3::X)), Census::default());
}

#[test]
fn a_mesh_blocker_names_its_mesh() {
    let roof = Mesh::new([[DVec3::ZERO, DVec3::Z, DVec3::X]]).unwrap();
    let hut = Area::new("hut", AreaKind::MeshBlocker(MeshBlocker::new(roof)));
    check([hut], &["hut 0/3/64, 61 not under its mesh"]);
}

#[test]
fn of_several_descriptors_the_first_one_names_the_refusal() {
    let mut area = spawner("a");
    area.descriptors.push(Descriptor::new("vine"));
    area.descriptors[0].overrides.slope = Some(range(5.0, 9.0));
    let slope = Filter::slope(Range::UNIT).allowing_overrides();
    area.filters = vec![slope, Filter::altitude(range(5.0, 9.0)).at_stage(Stage::Post)];
    check([area], &["a 0/0/144, 144 filter 1 (slope)"]);
}
