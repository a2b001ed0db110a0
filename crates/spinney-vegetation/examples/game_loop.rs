//! A game loop: a moving camera, an area edited at run time, the create and destroy stream, and a
//! query from another thread.
//!
//! `cargo run -p spinney-vegetation --example game_loop`

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use spinney_vegetation::glam::{DVec2, DVec3};
use spinney_vegetation::{
    Aabb, Area, AreaKind, Descriptor, Error, Event, Filter, Gradient, Handle, Instance, InstanceId,
    Radius, Range, Selector, Shape, Stream, Surface, System, World,
};

const FRAME: Duration = Duration::from_millis(16);

/// Stands in for the engine's own objects.
#[derive(Default)]
struct Scene {
    objects: HashMap<InstanceId, Instance>,
    destroyed: usize,
}

impl Scene {
    fn apply(&mut self, event: Event) {
        match event {
            Event::Create(instance) => {
                self.objects.insert(instance.id(), instance);
            }
            Event::Destroy(id) => self.destroyed += usize::from(self.objects.remove(&id).is_some()),
            _ => {}
        }
    }
}

fn main() -> Result<(), Error> {
    let system = System::start(world()?)?;
    let (mut stream, mut scene) = (system.stream(), Scene::default());
    let (ask, questions) = mpsc::channel();
    let handle = Handle::clone(&system);
    let scout = thread::spawn(move || look_for_cover(&handle, questions));

    for frame in 1..=120 {
        let camera = DVec3::new(0.5 * f64::from(frame), 2.0, 0.0);
        system.set_camera(camera)?;
        match frame {
            40 => system.register_area(camp(8.0)?)?,
            80 => system.refresh_area(camp(20.0)?)?,
            _ => {}
        }
        stream.drain(Stream::DEFAULT_BUDGET, |event| scene.apply(event));
        if frame % 30 == 0 {
            println!("frame {frame}: {} trees, {} destroyed", scene.objects.len(), scene.destroyed);
            ask.send(camera).expect("the scout listens until the channel closes");
        }
        thread::sleep(FRAME);
    }
    drop(ask);
    scout.join().expect("queries do not panic");

    // A loading screen would do this too.
    system.settle()?;
    stream.drain(Duration::MAX, |event| scene.apply(event));
    assert_eq!(scene.objects.len(), system.instance_count_in_aabb(Aabb::EVERYWHERE));
    println!("settled: the scene and the queries both hold {} trees", scene.objects.len());
    Ok(())
}

/// Runs on its own thread, and never waits for the one that plants.
fn look_for_cover(handle: &Handle, positions: Receiver<DVec3>) {
    for position in positions {
        let trees = handle.instance_count_in_aabb(Aabb::new(position - 10.0, position + 10.0));
        println!("  scout: {trees} trees within 10 m of x = {}", position.x);
    }
}

fn world() -> Result<World, Error> {
    let mut forest = Area::spawner("forest");
    forest.descriptors = vec![Descriptor::new("oak"), Descriptor::new("birch")];
    forest.selector = Some(Selector::default());
    let groves = Gradient::perlin(0, 0.05, 2, 0.5)?;
    forest.filters.push(Filter::distribution(groves, Range::new(0.45, 1.0)?));
    forest.filters.push(Filter::distance_between(Radius::Meters(1.0))?);

    let mut world = World::default();
    world.settings.view_area_grid_size = 7;
    world.settings.thread_processing_interval = Duration::from_millis(100);
    world.surfaces.push(Surface::plane(0.0, DVec2::new(0.02, 0.0))?);
    world.areas.push(forest);
    Ok(world)
}

fn camp(radius_meters: f64) -> Result<Area, Error> {
    let mut camp = Area::new("camp", AreaKind::Blocker);
    camp.shape = Some(Shape::sphere(radius_meters)?.placed(DVec3::X * 60.0, DVec3::ZERO)?);
    Ok(camp)
}
