use std::num::NonZero;
use std::path::PathBuf;

use glam::DVec3;
use pyo3::prelude::*;
use spinney_vegetation::{Aabb, Instance, System};

use crate::error;
use crate::interrupt::interruptible;

/// The area, the descriptor, the asset, the position, the rotation and the scale.
type Row = (String, String, String, (f64, f64, f64), (f64, f64, f64, f64), f64);

#[pyfunction]
pub(crate) fn scatter(py: Python<'_>, world: PathBuf, x: f64, z: f64) -> PyResult<Vec<Row>> {
    interruptible(py, move |_| {
        let file = spinney_world::load(&world, &mut |model| {
            Ok(spinney_pipeline::load_lod0(model, None)?.scene.world_triangles())
        })
        .map_err(error)?;
        let in_world =
            |cause: spinney_vegetation::Error| error(format!("{}: {cause}", world.display()));
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let system = System::start_with_workers(file.world, cores).map_err(in_world)?;
        system.set_camera(DVec3::new(x, 0.0, z)).map_err(in_world)?;
        system.settle().map_err(in_world)?;
        Ok(system.instances_in_aabb(Aabb::EVERYWHERE).iter().map(row).collect())
    })
}

fn row(instance: &Instance) -> Row {
    let descriptor = instance.descriptor();
    let (position, rotation) = (instance.position().into(), instance.orientation().into());
    (
        instance.area().to_owned(),
        descriptor.name.clone(),
        descriptor.asset.clone(),
        position,
        rotation,
        instance.scale(),
    )
}
