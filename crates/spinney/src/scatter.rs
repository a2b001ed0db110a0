//! `spinney scatter`: settled vegetation, as a list, a map or a model.

mod canvas;
mod capacity;
mod census;
mod extent;
mod glb;
mod list;
mod map;
mod parts;
mod relief;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use clap::builder::{PathBufValueParser, TypedValueParser};
use glam::{DVec2, DVec3};
use spinney_pipeline::WorldHost;
use spinney_vegetation::{Instance, World};
use spinney_world::WorldFile;

use self::extent::Extent;
use self::list::{List, Syntax};
use crate::limits::Confine;
use crate::output::{self, Draft};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The world file
    world: PathBuf,
    /// The point on the ground that a view is centered on, in meters; may be repeated
    #[arg(long, value_name = "X,Z", default_value = "0,0", allow_hyphen_values = true, value_parser = extent::camera)]
    camera: Vec<DVec3>,
    /// Plant this rectangle, of any size, instead of a view
    #[arg(long, value_name = "X0,Z0,X1,Z1", conflicts_with = "camera", allow_hyphen_values = true, value_parser = extent::region)]
    region: Option<[DVec2; 2]>,
    /// What to write: a .json or .csv list, a .png map or a .glb model; may be repeated
    #[arg(short, long, value_name = "OUT", value_parser = PathBufValueParser::new().try_map(target))]
    output: Vec<Target>,
    /// The longer side of the map, less its legend
    #[arg(long, value_name = "PIXELS", default_value_t = 1440, value_parser = clap::value_parser!(u32).range(64..=8192))]
    map_size: u32,
    /// Give each plant of a .glb a node, for engines without EXT_mesh_gpu_instancing
    #[arg(long)]
    plain_nodes: bool,
    #[command(flatten)]
    confine: Confine,
}

#[derive(Clone)]
struct Target {
    path: PathBuf,
    format: Format,
}

#[derive(Clone, Copy)]
enum Format {
    List(Syntax),
    Png,
    Glb,
}

/// What is being planted.
#[derive(Clone, Copy)]
struct Site<'a> {
    file: &'a WorldFile,
    extent: Extent<'a>,
    /// The lowest and the highest (x, z).
    bounds: [DVec2; 2],
}

/// An output, which takes the instances a batch at a time.
trait Sink {
    fn add(&mut self, instances: &[Instance], file: &mut Draft) -> anyhow::Result<()>;
    fn finish(self: Box<Self>, models: &mut WorldHost, file: &mut Draft) -> anyhow::Result<()>;
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut models = WorldHost::new(args.confine.folder.clone());
    let file = models.load(&args.world)?;
    file.warnings.iter().for_each(output::warning);
    let in_world = || args.world.display().to_string();
    let extent = args.region.map_or(Extent::Views(&args.camera), Extent::Region);
    let site =
        Site { file: &file, extent, bounds: extent.bounds(&file.world).with_context(in_world)? };

    spare_inputs(&args, &file, &models)?;
    if args.output.iter().any(|target| matches!(target.format, Format::Glb)) {
        capacity::check_region(&file.world, extent, args.plain_nodes).with_context(in_world)?;
    }

    let mut outputs: Vec<(Box<dyn Sink>, Draft)> = Vec::new();
    for Target { path, format } in &args.output {
        let mut draft = Draft::create(path)?;
        let sink: Box<dyn Sink> = match *format {
            Format::List(syntax) => Box::new(List::start(syntax, &mut draft)?),
            Format::Png => Box::new(map::Map::new(site, &mut models, args.map_size as usize)),
            Format::Glb => Box::new(glb::Model::new(site, args.plain_nodes)),
        };
        outputs.push((sink, draft));
    }
    let mut count = 0;
    let census = extent.plant(&file.world, &mut |instances| {
        count += instances.len();
        outputs.iter_mut().try_for_each(|(sink, draft)| sink.add(instances, draft))
    });
    let census = census.with_context(in_world)?;
    if count == 0 {
        output::warning(format_args!(
            "{}: nothing grows: {}",
            in_world(),
            why_bare(&file.world, census.points)
        ));
    }

    // No file is replaced until all are whole.
    let finish = |(sink, mut draft): (Box<dyn Sink>, Draft)| {
        sink.finish(&mut models, &mut draft).map(|()| draft)
    };
    let drafts: Vec<Draft> =
        outputs.into_iter().map(finish).collect::<Result<_, _>>().with_context(in_world)?;
    // Again, now that the assets have been read with their textures.
    spare_inputs(&args, &file, &models)?;
    output::summary(|stdout| census::write(&census, stdout))?;
    for (draft, target) in drafts.into_iter().zip(&args.output) {
        draft.publish()?;
        output::note(format_args!("wrote {count} instances to {}", target.path.display()));
    }
    Ok(ExitCode::SUCCESS)
}

fn spare_inputs(args: &Args, file: &WorldFile, models: &WorldHost) -> Result<(), output::Refusal> {
    let descriptors = file.world.areas.iter().flat_map(|area| &area.descriptors);
    let mut inputs: BTreeSet<PathBuf> = descriptors.map(|it| file.asset_path(&it.asset)).collect();
    inputs.extend(models.paths().cloned());
    args.output.iter().try_for_each(|target| output::spare_inputs(&target.path, &inputs))
}

fn why_bare(world: &World, points: u64) -> &'static str {
    if world.surfaces.is_empty() {
        "the world has no surface"
    } else if points == 0 {
        "no surface reaches this place"
    } else if world.areas.iter().all(|area| area.descriptors.is_empty()) {
        "no area has a descriptor"
    } else {
        "no spawner planted anything here"
    }
}

fn target(path: PathBuf) -> Result<Target, &'static str> {
    let format = match extension(&path).as_str() {
        "json" => Format::List(Syntax::Json),
        "csv" => Format::List(Syntax::Csv),
        "png" => Format::Png,
        "glb" => Format::Glb,
        _ => return Err("the name must end in .json, .csv, .png or .glb"),
    };
    Ok(Target { path, format })
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
