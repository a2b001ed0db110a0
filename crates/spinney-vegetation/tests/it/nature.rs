//! Defaults that leave no trace of the grid.

use glam::DVec3;
use spinney_vegetation::*;

use crate::{flat, planting, settled, spawner};

/// Sectors of 16 m with a point on every meter.
fn wide(area: Area, view: u32) -> Vec<(String, DVec3)> {
    let mut world = flat([area]);
    world.settings.view_area_grid_size = view;
    (world.settings.sector_point_density, world.settings.sector_size_in_meters) = (16, 16);
    planting(&settled(world, DVec3::ZERO)).into_iter().map(|it| (it.1, it.2)).collect()
}

/// For each meter of two sectors, its plants as a share of the mean.
fn profile(order: Order) -> Vec<f64> {
    let mut forest = spawner("forest");
    forest.filters.push(Filter::distance_between(Radius::Meters(1.2)).unwrap());
    if let AreaKind::Spawner(spawner) = &mut forest.kind {
        spawner.order = order;
    }
    let plants = wide(forest, 48);
    let mut counts = [[0.0; 32]; 2];
    for (_, at) in &plants {
        counts[0][at.x.rem_euclid(32.0) as usize] += 1.0;
        counts[1][at.z.rem_euclid(32.0) as usize] += 1.0;
    }
    counts.as_flattened().iter().map(|it| it * 32.0 / plants.len() as f64).collect()
}

#[test]
fn a_spaced_forest_shows_neither_rows_nor_sector_borders() {
    let hashed = profile(Order::Hashed);
    assert!(hashed.iter().all(|share| (0.85..1.15).contains(share)), "{hashed:.2?}");
    assert!(profile(Order::Rows).iter().any(|&share| share < 0.2));
}

#[test]
fn chance_is_a_density() {
    let mut meadow = spawner("meadow");
    meadow.filters.push(Filter::chance(Gradient::constant(0.3)));
    let share = wide(meadow, 8).len() as f64 / (128.0 * 128.0);
    assert!((share - 0.3).abs() < 0.015, "{share}");
}

#[test]
fn weights_and_own_values_count_without_a_selector_or_a_filter() {
    let mut meadow = Area::spawner("meadow");
    meadow
        .descriptors
        .extend([Descriptor::new("daisy").with_weight(3.0), Descriptor::new("poppy")]);
    let daisies = |area: &Area| {
        wide(area.clone(), 8).iter().filter(|it| it.0 == "daisy").count() as f64 / 16384.0
    };
    assert!((daisies(&meadow) - 0.75).abs() < 0.015);
    meadow.descriptors[0].overrides.altitude = Some(Range::new(5.0, 9.0).unwrap());
    assert_eq!(daisies(&meadow), 0.0);
}

#[test]
fn cells_give_stands_of_one_species() {
    let mut forest = Area::spawner("forest");
    forest.descriptors.extend(["oak", "ash"].map(Descriptor::new));
    let mut selector = Selector::default();
    selector.gradient = Some(Gradient::cells(0, 20.0, CellValue::Random).unwrap());
    forest.selector = Some(selector);
    let plants = wide(forest, 12);
    let share = |count: usize| count as f64 / plants.len() as f64;
    assert!((0.3..0.7).contains(&share(plants.iter().filter(|it| it.0 == "oak").count())));
    assert!(share(plants.windows(2).filter(|it| it[0].0 == it[1].0).count()) > 0.9);
}
