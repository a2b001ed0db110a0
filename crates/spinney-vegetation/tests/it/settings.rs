use std::time::Duration;

use glam::DVec3;
use spinney_vegetation::*;

use crate::{count, flat, ids, settled, spawner};

/// View, density, size, interval in milliseconds and padding.
fn settings([view, density, size, interval, padding]: [u32; 5]) -> Settings {
    let mut settings = Settings::default();
    settings.view_area_grid_size = view;
    settings.sector_point_density = density;
    settings.sector_size_in_meters = size;
    settings.thread_processing_interval = Duration::from_millis(interval.into());
    settings.sector_search_padding = padding;
    settings
}

#[test]
fn defaults_are_those_of_o3de() {
    assert_eq!(Settings::default(), settings([13, 20, 16, 500, 0]));
    assert_eq!(Settings::default().sector_point_snap_mode, SnapMode::Corner);
}

#[test]
fn each_limit_is_allowed_and_one_past_it_is_refused_by_name() {
    let mut stepper = settled(flat([spawner("a")]), DVec3::ZERO);
    let before = ids(&stepper);
    for (key, at_limit, past) in [
        ("view_area_grid_size", [1, 1, 16, 0, 0], [0, 1, 16, 0, 0]),
        ("view_area_grid_size", [128, 1, 16, 0, 0], [129, 1, 16, 0, 0]),
        ("sector_point_density", [1, 1, 16, 0, 0], [1, 0, 16, 0, 0]),
        ("sector_point_density", [1, 64, 16, 0, 0], [1, 65, 16, 0, 0]),
        ("sector_size_in_meters", [1, 1, 1, 0, 0], [1, 1, 0, 0, 0]),
        ("sector_size_in_meters", [1, 1, 1024, 0, 0], [1, 1, 1025, 0, 0]),
        ("thread_processing_interval_ms", [1, 1, 1, 5000, 0], [1, 1, 1, 5001, 0]),
        ("sector_search_padding", [1, 1, 1, 0, 2], [1, 1, 1, 0, 3]),
        ("view_area_grid_size", [68, 21, 16, 0, 0], [69, 21, 16, 0, 0]),
        ("sector_point_density", [1, 16, 1, 0, 0], [1, 17, 1, 0, 0]),
    ] {
        assert_eq!(settings(at_limit).validate(), Ok(()));
        let error = stepper.set_settings(settings(past)).unwrap_err();
        assert!(error.to_string().starts_with(&format!("`{key}` must be")), "{error}");
        let mut world = flat([]);
        world.settings = settings(past);
        assert_eq!(System::start(world).unwrap_err(), error);
    }
    assert_eq!((stepper.settle(), ids(&stepper)), (Ok(()), before));
}

#[test]
fn only_settings_that_move_the_points_renew_the_ids() {
    let survivors = |new: Settings| {
        let mut stepper = settled(flat([spawner("a")]), DVec3::ZERO);
        let before = ids(&stepper);
        stepper.set_settings(new).unwrap();
        stepper.settle().unwrap();
        (ids(&stepper).iter().filter(|id| before.contains(id)).count(), count(&stepper))
    };
    let mut centered = settings([3, 4, 4, 500, 0]);
    centered.sector_point_snap_mode = SnapMode::Center;
    assert_eq!(survivors(settings([5, 4, 4, 0, 2])), (144, 400));
    assert_eq!(survivors(settings([3, 2, 4, 500, 0])), (0, 36));
    assert_eq!(survivors(settings([3, 4, 8, 500, 0])), (0, 144));
    assert_eq!(survivors(centered), (0, 144));
}
