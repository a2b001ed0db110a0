use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use glam::DVec3;
use spinney_vegetation::*;

use crate::{count, flat, planting, settled, spawner};

fn visited_by_sector(handle: &Handle, bounds: Aabb) -> usize {
    let mut visited = 0;
    handle.enumerate_instances_in_overlapping_sectors(bounds, |_| {
        visited += 1;
        ControlFlow::Continue(())
    });
    visited
}

#[test]
fn view_is_floored_and_an_even_one_leans_negative() {
    let mut world = flat([spawner("a")]);
    world.settings.view_area_grid_size = 2;
    let all = planting(&settled(world, DVec3::new(-0.5, 99.0, 0.5)));
    assert_eq!((all[0].2, all[63].2), (DVec3::new(-8.0, 0.0, -4.0), DVec3::new(-1.0, 0.0, 3.0)));
}

#[test]
fn padding_widens_only_the_query_by_sector() {
    let point = Aabb::new(DVec3::X, DVec3::X);
    for (padding, expected) in [(0, 16), (1, 144)] {
        let mut world = flat([spawner("a")]);
        world.settings.sector_search_padding = padding;
        let stepper = settled(world, DVec3::ZERO);
        assert_eq!(visited_by_sector(&stepper, point), expected);
        assert_eq!(stepper.instance_count_in_aabb(point), 1);
    }
}

#[test]
fn box_query_finds_instances_that_left_their_sector() {
    let mut area = spawner("a");
    area.modifiers.push(Modifier::position([Range::new(100.0, 100.0).unwrap(); 3], Snap::Off));
    let far = Aabb::new(DVec3::splat(100.0), DVec3::splat(101.0));
    assert_eq!(settled(flat([area]), DVec3::ZERO).instance_count_in_aabb(far), 4);
}

#[test]
fn inverted_and_nan_boxes_visit_nothing() {
    let stepper = settled(flat([spawner("a")]), DVec3::ZERO);
    for bounds in [Aabb::new(DVec3::X, DVec3::ZERO), Aabb::new(DVec3::NAN, DVec3::INFINITY)] {
        assert_eq!(visited_by_sector(&stepper, bounds), 0);
        assert_eq!(stepper.instance_count_in_aabb(bounds), 0);
        assert!(stepper.instances_in_aabb(bounds).is_empty());
    }
}

#[test]
fn callback_may_send_requests_and_stop_the_query() {
    let mut stepper = settled(flat([spawner("a")]), DVec3::ZERO);
    let mut visited = 0;
    stepper.enumerate_instances_in_aabb(Aabb::EVERYWHERE, |instance| {
        visited += 1;
        stepper.unregister_area(instance.area());
        ControlFlow::Break(())
    });
    stepper.settle().unwrap();
    assert_eq!((visited, count(&stepper)), (1, 0));
}

#[test]
fn instances_carry_the_tags_of_their_ground() {
    let mut world = flat([spawner("a")]);
    let wet = SurfaceModifier::new(vec![Tag::new("wet")], Gradient::constant(0.5), Range::UNIT);
    world.surface_modifiers.push(wet.unwrap());
    let all = settled(world, DVec3::ZERO).instances_in_aabb(Aabb::EVERYWHERE);
    assert_eq!(all[77].tags(), [(Tag::new("wet"), 0.5)]);
}

#[test]
fn a_panic_in_a_query_callback_harms_nothing() {
    let mut stepper = settled(flat([spawner("a")]), DVec3::ZERO);
    let query = || stepper.enumerate_instances_in_aabb(Aabb::EVERYWHERE, |_| panic!("host bug"));
    assert!(catch_unwind(AssertUnwindSafe(query)).is_err());
    assert_eq!(count(&stepper), 144);
    stepper.mute_area("a");
    assert_eq!((stepper.settle(), count(&stepper)), (Ok(()), 0));
}

#[test]
fn queries_visit_by_sector_row_then_column_then_point() {
    let all = settled(flat([spawner("a")]), DVec3::ZERO).instances_in_aabb(Aabb::EVERYWHERE);
    let place = |i: &Instance| (i.sector().z, i.sector().x, i.position().z, i.position().x);
    assert!(all.len() == 144 && all.iter().map(place).is_sorted());
}
