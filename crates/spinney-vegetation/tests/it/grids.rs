//! Several grids in one world.

use glam::DVec3;
use spinney_vegetation::*;

use crate::{flat, settled, spawner};

/// Trees on every fourth meter from -16 to 28, over the default grid's grass.
fn wooded(mut tree: Area, others: impl IntoIterator<Item = Area>) -> World {
    tree.grid = Some("trees".into());
    let mut world = flat(others.into_iter().chain([tree]));
    let mut trees = world.settings;
    trees.sector_size_in_meters = 16;
    world.grids.insert("trees".into(), trees);
    world
}

fn of_area(handle: &Handle, name: &str) -> Vec<DVec3> {
    let all = handle.instances_in_aabb(Aabb::EVERYWHERE);
    all.iter().filter(|it| it.area() == name).map(Instance::position).collect()
}

fn spaced(name: &str, radius: f64) -> Area {
    let mut area = spawner(name);
    area.filters.push(Filter::distance_between(Radius::Meters(radius)).unwrap());
    area
}

#[test]
fn each_grid_has_its_own_points_and_view() {
    let stepper = settled(wooded(spawner("tree"), [spawner("grass")]), DVec3::ZERO);
    for (area, grid, [low, high]) in
        [("tree", "trees", [-16.0, 28.0]), ("grass", "default", [-4.0, 7.0])]
    {
        let bounds = Aabb::around(of_area(&stepper, area));
        assert_eq!((bounds.min.x, bounds.max.z), (low, high));
        assert_eq!(stepper.census_of_grid(grid, Aabb::EVERYWHERE).points, 144);
    }
    assert_eq!(stepper.census(Aabb::EVERYWHERE).points, 288);
}

#[test]
fn a_later_grid_keeps_clear_of_an_earlier_one_even_out_of_its_view() {
    let mut world = wooded(spaced("tree", 1.2), [spaced("grass", 0.1)]);
    let all_trees = of_area(&settled(world.clone(), DVec3::ZERO), "tree");
    world.grids.get_mut("trees").unwrap().view_area_grid_size = 1;
    let grass = of_area(&settled(world, DVec3::ZERO), "grass");
    // Each of the nine trees there takes three by three points, but for those beyond the view.
    assert_eq!((all_trees.len(), grass.len()), (144, 144 - 81));
    assert!(
        grass.iter().all(|it| all_trees.iter().all(|tree| (*it - *tree).abs().max_element() > 1.3))
    );
}

#[test]
fn proximity_finds_the_plants_of_an_earlier_grid_and_of_no_other() {
    let near = |area: &str| {
        let gradient =
            Gradient::proximity(vec![area.into()], Range::new(1.0, 1.1).unwrap()).unwrap();
        Filter::chance(gradient)
    };
    let (mut fern, mut tree) = (spawner("fern"), spawner("tree"));
    fern.filters.push(near("tree"));
    let ferns = of_area(&settled(wooded(tree.clone(), [fern]), DVec3::ZERO), "fern");
    assert_eq!(ferns.len(), 9 * 5);

    tree.filters.push(near("fern"));
    let error = Stepper::new(wooded(tree, [spawner("fern")])).unwrap_err().to_string();
    assert!(error.starts_with("area `tree`") && error.contains("earlier grid"), "{error}");
}

#[test]
fn a_blocker_blocks_on_every_grid_unless_it_names_one() {
    for (grid, counts) in [(None, [0, 0]), (Some("trees"), [0, 144]), (Some("default"), [144, 0])] {
        let mut blocker = Area::new("fire", AreaKind::Blocker);
        blocker.grid = grid.map(String::from);
        let stepper = settled(wooded(spawner("tree"), [spawner("grass"), blocker]), DVec3::ZERO);
        assert_eq!(["tree", "grass"].map(|it| of_area(&stepper, it).len()), counts);
    }
}
