//! World files, from their text to what grows.

mod data;
mod errors;
mod gradients;
mod host;
mod limits;
mod planting;
mod saved;
#[cfg(feature = "schema")]
mod schema;
#[cfg(feature = "rewrite")]
mod versions;

use std::path::Path;

use glam::DVec3;
use spinney_vegetation::{Aabb, Instance, Stepper};
use spinney_world::{Error, WorldFile};

/// One sector, with a point on every whole meter from 0 to 7.
const GRID: &str =
    "settings = { view_area_grid_size = 1, sector_point_density = 8, sector_size_in_meters = 8 }";
const PLANE: &str = r#"surface = [{ kind = "plane" }]"#;

/// The host knows one model: a triangle whose box has a diagonal of 3.
fn parse(folder: &Path, text: &str) -> Result<WorldFile, Error> {
    let mut read_model = |path: &Path| match path.ends_with("models/wedge.fbx") {
        true => Ok(vec![[DVec3::ZERO, DVec3::new(0.0, 1.0, 2.0), DVec3::X * 2.0]]),
        false => Err(format!("{}: no such model", path.display()).into()),
    };
    spinney_world::parse(text, &folder.join("world.toml"), &mut read_model)
}

fn plant_in(folder: &Path, text: &str) -> Vec<Instance> {
    let file = parse(folder, &format!("{GRID}\n{text}")).unwrap_or_else(|error| panic!("{error}"));
    let mut stepper = Stepper::new(file.world).unwrap();
    stepper.set_camera(DVec3::ZERO).unwrap();
    stepper.settle().unwrap();
    stepper.instances_in_aabb(Aabb::EVERYWHERE)
}

fn plant(text: &str) -> Vec<Instance> {
    plant_in(Path::new(""), text)
}

fn spawner(keys: &str) -> String {
    format!("[[area]]\nname = 'a'\ndescriptors = [{{ name = 'x' }}]\n{keys}\n")
}

/// Writes a gray picture of 2 by 2 pixels.
fn write_png(path: &Path, depth: png::BitDepth, bytes: &[u8]) {
    let mut encoder = png::Encoder::new(std::fs::File::create(path).unwrap(), 2, 2);
    encoder.set_depth(depth);
    encoder.write_header().unwrap().write_image_data(bytes).unwrap();
}
