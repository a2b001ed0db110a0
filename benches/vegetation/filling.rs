//! Times the planting of a view from nothing.

use std::hint::black_box;
use std::num::NonZero;
use std::path::Path;
use std::thread;
use std::time::Instant;

use anyhow::ensure;
use glam::DVec3;
use spinney_vegetation::{Aabb, Stepper, System, World};

use super::{quantile, worlds};

const RUNS: usize = 15;

pub(super) fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// Settles a world file's view on every core, and counts its instances.
pub(crate) fn settle(file: &Path) -> anyhow::Result<usize> {
    Ok(settled_system(worlds::load(file)?, cores())?.instance_count_in_aabb(Aabb::EVERYWHERE))
}

/// The median seconds from starting the threads to a settled view.
pub(super) fn settling(world: &World, workers: usize) -> anyhow::Result<f64> {
    let run = |_| Ok(timed(|| settled_system(world.clone(), workers))?.0);
    Ok(quantile((0..RUNS).map(run).collect::<anyhow::Result<_>>()?, 0.5))
}

/// The median seconds of a stepper and of a bare loop, both on this thread.
pub(super) fn beside_bare_loop(world: &World) -> anyhow::Result<[f64; 2]> {
    let (mut ours, mut bare) = (Vec::new(), Vec::new());
    for _ in 0..RUNS {
        let (seconds, stepper) = timed(|| settled_stepper(world.clone()))?;
        ours.push(seconds);
        let planted = stepper.instance_count_in_aabb(Aabb::EVERYWHERE);
        drop(stepper);
        let (seconds, positions) = timed(|| bare_loop(world))?;
        bare.push(seconds);
        ensure!(planted == positions.len(), "planted {planted} of {} points", positions.len());
    }
    Ok([ours, bare].map(|seconds| quantile(seconds, 0.5)))
}

pub(super) fn settled_stepper(world: World) -> anyhow::Result<Stepper> {
    let mut stepper = Stepper::new(world)?;
    stepper.set_camera(DVec3::ZERO)?;
    stepper.settle()?;
    Ok(stepper)
}

fn settled_system(world: World, workers: usize) -> anyhow::Result<System> {
    let system = System::start_with_workers(world, workers)?;
    system.set_camera(DVec3::ZERO)?;
    system.settle()?;
    Ok(system)
}

fn bare_loop(world: &World) -> anyhow::Result<Vec<DVec3>> {
    let (settings, surface) = (world.settings, &world.surfaces[0]);
    let [min, max] = settings.view_bounds(DVec3::ZERO)?;
    let side = settings.view_area_grid_size * settings.sector_point_density;
    let step = (max - min) / f64::from(side);
    let mut positions = Vec::with_capacity(side.pow(2) as usize);
    for row in 0..side {
        for column in 0..side {
            let (x, z) = (min.x + f64::from(column) * step.x, min.y + f64::from(row) * step.y);
            positions.extend(surface.hit(x, z).map(|hit| DVec3::new(x, hit.height, z)));
        }
    }
    Ok(positions)
}

/// Hands the result on, so that dropping it is not timed.
fn timed<T>(work: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<(f64, T)> {
    let start = Instant::now();
    let result = black_box(work()?);
    Ok((start.elapsed().as_secs_f64(), result))
}
