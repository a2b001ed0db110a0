use std::num::NonZero;
use std::path::PathBuf;

use glam::DVec3;
use pyo3::prelude::*;
use spinney_pipeline::WorldHost;
use spinney_vegetation::{Aabb, Instance, System};

use crate::error;
use crate::interrupt::interruptible;

/// The area, the descriptor, the asset, the position, the rotation, the scale, the key and the grid.
type Row = (String, String, String, (f64, f64, f64), (f64, f64, f64, f64), f64, String, String);

/// Returns the plants and the world's warnings.
#[pyfunction]
pub(crate) fn scatter(
    py: Python<'_>,
    world: PathBuf,
    cameras: Vec<(f64, f64)>,
    removed: Vec<String>,
) -> PyResult<(Vec<Row>, Vec<String>)> {
    interruptible(py, move |_| {
        let mut file = WorldHost::default().load(&world).map_err(error)?;
        for key in &removed {
            file.world.removed.insert(key.parse().map_err(error)?);
        }
        file.world.discards_samples = true;
        let in_world =
            |cause: spinney_vegetation::Error| error(format!("{}: {cause}", world.display()));
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let system = System::start_with_workers(file.world, cores).map_err(in_world)?;
        let viewers = cameras.iter().map(|&(x, z)| system.add_viewer(DVec3::new(x, 0.0, z)));
        let _viewers = viewers.collect::<Result<Vec<_>, _>>().map_err(in_world)?;
        system.settle().map_err(in_world)?;
        let rows = system.instances_in_aabb(Aabb::EVERYWHERE).iter().map(row).collect();
        Ok((rows, file.warnings.iter().map(ToString::to_string).collect()))
    })
}

fn row(instance: &Instance) -> Row {
    let descriptor = instance.descriptor();
    (
        instance.area().to_owned(),
        descriptor.name.clone(),
        descriptor.asset.clone(),
        instance.position().into(),
        instance.orientation().into(),
        instance.scale(),
        instance.key().to_string(),
        instance.grid().to_owned(),
    )
}
