//! The vegetation system through its public interface.

mod census;
mod grids;
mod host;
mod listed;
mod nature;
mod open_worlds;
mod properties;
mod queries;
mod requests;
mod settings;
mod stream;
mod threads;
mod tiles;

use glam::{DQuat, DVec2, DVec3};
use spinney_vegetation::{Aabb, Area, Descriptor, Handle, InstanceId, Stepper, Surface, World};

/// A plane under 3 by 3 sectors of 4 m, with a point on every whole meter from -4 to 7.
fn flat(areas: impl IntoIterator<Item = Area>) -> World {
    let mut world = World::default();
    world.settings.view_area_grid_size = 3;
    world.settings.sector_point_density = 4;
    world.settings.sector_size_in_meters = 4;
    world.surfaces.push(Surface::plane(0.0, DVec2::ZERO).unwrap());
    world.areas.extend(areas);
    world
}

fn spawner(name: &str) -> Area {
    let mut area = Area::spawner(name);
    area.descriptors.push(Descriptor::new("plant"));
    area
}

fn settled(world: World, camera: DVec3) -> Stepper {
    let mut stepper = Stepper::new(world).unwrap();
    stepper.set_camera(camera).unwrap();
    stepper.settle().unwrap();
    stepper
}

/// Everything about the instances but their ids.
fn planting(handle: &Handle) -> Vec<(String, String, DVec3, DQuat, f64)> {
    let all = handle.instances_in_aabb(Aabb::EVERYWHERE).into_iter();
    all.map(|i| {
        (i.area().into(), i.descriptor().name.clone(), i.position(), i.orientation(), i.scale())
    })
    .collect()
}

fn ids(handle: &Handle) -> Vec<InstanceId> {
    handle.instances_in_aabb(Aabb::EVERYWHERE).iter().map(|instance| instance.id()).collect()
}

fn count(handle: &Handle) -> usize {
    handle.instance_count_in_aabb(Aabb::EVERYWHERE)
}
