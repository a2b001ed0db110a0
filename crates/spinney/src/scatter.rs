//! `spinney scatter`: the settled vegetation around a camera, as a list, a map or a model.

mod canvas;
mod glb;
mod json;
mod map;
mod models;
mod relief;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use clap::builder::{PathBufValueParser, TypedValueParser};
use glam::{DVec2, DVec3};
use spinney_vegetation::{Aabb, Instance, Settings, System};
use spinney_world::WorldFile;

use self::models::Models;
use crate::output;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The world file.
    world: PathBuf,
    /// The point on the ground that the view is centered on, in meters.
    #[arg(long, value_name = "X,Z", default_value = "0,0", allow_hyphen_values = true, value_parser = camera)]
    camera: DVec3,
    /// What to write: a .json list, a .png map or a .glb model. May be given more than once.
    #[arg(short, long, value_name = "OUT", required = true, value_parser = PathBufValueParser::new().try_map(target))]
    output: Vec<Target>,
    /// The side of the map, less its legend.
    #[arg(long, value_name = "PIXELS", default_value_t = 1440, value_parser = clap::value_parser!(u32).range(64..=8192))]
    map_size: u32,
}

#[derive(Clone)]
struct Target {
    path: PathBuf,
    format: Format,
}

#[derive(Clone, Copy)]
enum Format {
    Json,
    Png,
    Glb,
}

/// A settled view.
struct Planting {
    file: WorldFile,
    /// The view's lowest and highest (x, z).
    view: [DVec2; 2],
    instances: Vec<Instance>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut models = Models::default();
    let file =
        spinney_world::load(&args.world, &mut |path| Ok(models.get(path)?.world_triangles()))?;
    let in_world = || args.world.display().to_string();
    let planting = plant(file, args.camera).with_context(in_world)?;
    if planting.instances.is_empty() {
        output::warning(format_args!("{}: nothing grows: {}", in_world(), why_bare(&planting)));
    }
    for Target { path, format } in &args.output {
        match format {
            Format::Json => output::write_file(path, |out| json::write(&planting.instances, out))?,
            Format::Png => {
                let picture = map::draw(&planting, &mut models, args.map_size as usize);
                output::write_file(path, |out| picture.write_png(out))?;
            }
            Format::Glb => {
                let glb = glb::export(&planting, &mut models).with_context(in_world)?;
                glb.warnings().iter().for_each(output::warning);
                output::write_file(path, |out| glb.write_to(out))?;
            }
        }
        output::note(format_args!(
            "wrote {} instances to {}",
            planting.instances.len(),
            path.display()
        ));
    }
    Ok(ExitCode::SUCCESS)
}

fn plant(file: WorldFile, camera: DVec3) -> anyhow::Result<Planting> {
    let view = file.world.settings.view_bounds(camera)?;
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let system = System::start_with_workers(file.world.clone(), if cores > 1 { cores } else { 0 })?;
    system.set_camera(camera)?;
    system.settle()?;
    Ok(Planting { instances: system.instances_in_aabb(Aabb::EVERYWHERE), file, view })
}

fn why_bare(Planting { file, view: [min, max], .. }: &Planting) -> String {
    if file.world.surfaces.is_empty() {
        "the world has no surface".to_owned()
    } else if file.world.areas.iter().all(|area| area.descriptors.is_empty()) {
        "no area has a descriptor".to_owned()
    } else {
        format!("no spawner claims a point of ground between {min} and {max}")
    }
}

fn camera(text: &str) -> Result<DVec3, String> {
    let number = |part: &str| part.trim().parse::<f64>().ok();
    let position =
        text.split_once(',').and_then(|(x, z)| Some(DVec3::new(number(x)?, 0.0, number(z)?)));
    let position = position.ok_or("expected two numbers and a comma, such as -20,35.5")?;
    Settings::default().view_bounds(position).map_err(|error| error.to_string())?;
    Ok(position)
}

fn target(path: PathBuf) -> Result<Target, &'static str> {
    let format = match extension(&path).as_str() {
        "json" => Format::Json,
        "png" => Format::Png,
        "glb" => Format::Glb,
        _ => return Err("the name must end in .json, .png or .glb"),
    };
    Ok(Target { path, format })
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
