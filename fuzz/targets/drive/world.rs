//! Takes a world file through to planting. The quick mutation tests share this with the fuzzer.

use std::path::Path;

use spinney_vegetation::glam::DVec3;
use spinney_vegetation::{Aabb, Stepper, World};

/// Whether the bytes load. Any world that does must plant. `pictures` is the folder that it is in.
pub(crate) fn plant(bytes: &[u8], pictures: &Path) -> bool {
    let mut wedge = |_: &Path| Ok(vec![[DVec3::ZERO, DVec3::new(0.0, 1.0, 2.0), DVec3::X * 2.0]]);
    let text = String::from_utf8_lossy(bytes);
    match spinney_world::parse(&text, &pictures.join("world.toml"), &mut wedge) {
        Ok(file) => grow(file.world),
        Err(error) => {
            assert!(error.place.is_some() && error.to_string().lines().count() <= 3, "{error}");
            return false;
        }
    }
    true
}

pub(crate) fn grow(mut world: World) {
    for settings in world.grids.values_mut().chain([&mut world.settings]) {
        settings.view_area_grid_size = settings.view_area_grid_size.min(2);
        settings.sector_point_density = settings.sector_point_density.min(4);
    }
    let mut stepper = Stepper::new(world).unwrap();
    stepper.set_camera(DVec3::ZERO).unwrap();
    stepper.settle().unwrap();
    let instances = stepper.instances_in_aabb(Aabb::EVERYWHERE);
    assert!(instances.iter().all(|instance| instance.position().is_finite()));
}
