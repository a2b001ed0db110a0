//! Times the planting of a view from nothing.

use std::hint::black_box;
use std::num::NonZero;
use std::path::Path;
use std::thread;
use std::time::Instant;

use anyhow::ensure;
use glam::DVec3;
use spinney_vegetation::{Aabb, Settings, Stepper, System, World};

use super::worlds;
use crate::measure::{in_turns, quantile};

pub(super) const RUNS: usize = 15;

pub(super) fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// Settles a world file's view on every core, and counts its instances.
pub(crate) fn settle(file: &Path) -> anyhow::Result<usize> {
    Ok(settled_system(worlds::load(file)?, cores())?.instance_count_in_aabb(Aabb::EVERYWHERE))
}

/// The same for 64 viewers, who stand within 8 m of each other.
pub(crate) fn settle_crowd(file: &Path) -> anyhow::Result<()> {
    let system = System::start_with_workers(worlds::load(file)?, cores())?;
    let place = |number: u32| DVec3::new((number % 8).into(), 0.0, (number / 8).into());
    let _viewers = (0..64).map(|it| system.add_viewer(place(it))).collect::<Result<Vec<_>, _>>()?;
    Ok(system.settle()?)
}

/// The median seconds from starting the threads to a settled view.
pub(super) fn settling(world: &World, workers: usize) -> anyhow::Result<f64> {
    Ok(in_turns(RUNS, [&|| time_settling(world, workers)])?[0])
}

pub(super) fn time_settling(world: &World, workers: usize) -> anyhow::Result<f64> {
    Ok(timed(|| settled_system(world.clone(), workers))?.0)
}

pub(super) fn time_stepping(world: &World) -> anyhow::Result<f64> {
    Ok(timed(|| settled_stepper(world.clone()))?.0)
}

pub(super) fn time_bare_loop(world: &World) -> anyhow::Result<f64> {
    Ok(timed(|| bare_loop(world))?.0)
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

/// Samples each surface at each point of each grid's view.
fn bare_loop(world: &World) -> anyhow::Result<Vec<DVec3>> {
    let side_of = |grid: &Settings| grid.view_area_grid_size * grid.sector_point_density;
    let grids = world.grids_in_order();
    let points: u32 = grids.iter().map(|(_, grid)| side_of(grid).pow(2)).sum();
    let mut positions = Vec::with_capacity(points as usize * world.surfaces.len());
    for (_, grid) in grids {
        let ([min, max], side) = (grid.view_bounds(DVec3::ZERO)?, side_of(&grid));
        let step = (max - min) / f64::from(side);
        for surface in &world.surfaces {
            for row in 0..side {
                for column in 0..side {
                    let (x, z) =
                        (min.x + f64::from(column) * step.x, min.y + f64::from(row) * step.y);
                    positions.extend(surface.hit(x, z).map(|hit| DVec3::new(x, hit.height, z)));
                }
            }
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
