//! `spinney convert`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use spinney_gltf::{Export, Generator, Glb};
use spinney_import::{BesideModel, Options};
use spinney_scene::Warning;

use crate::freeing::free_aside;
use crate::output::Refusal;
use crate::{limits, output};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The model to read
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The GLB file to write [default: IN with the extension .glb]
    #[arg(short, long, value_name = "OUT.glb")]
    output: Option<PathBuf>,
    /// Fail, and write nothing, if there are warnings
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    limits: limits::Args,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let files = args.limits.files(&args.input)?;
    let options = args.limits.apply(Options::default())?;
    let conversion = Conversion::new(&args.input, args.output, files, &options)?;
    warn(&args.input, &conversion.warnings);
    if args.strict && !conversion.warnings.is_empty() {
        anyhow::bail!(
            "{}: not converted, because --strict allows no warnings",
            args.input.display()
        );
    }
    conversion.write()?;
    Ok(ExitCode::SUCCESS)
}

/// A converted model, and a place where it may be written.
pub struct Conversion {
    /// Those of reading and of writing.
    pub warnings: Vec<Warning>,
    glb: Glb,
    target: PathBuf,
}

impl Conversion {
    /// Converts `input` in memory. Without a `target`, it is to go beside the input.
    pub fn new(
        input: &Path,
        target: Option<PathBuf>,
        files: BesideModel,
        options: &Options,
    ) -> anyhow::Result<Self> {
        let is_named = target.is_some();
        let target = target.unwrap_or_else(|| input.with_extension("glb"));
        output::spare_inputs(&target, [input])?;
        let extension = target.extension().unwrap_or_default().to_ascii_lowercase();
        if ["gltf", "fbx", "toml"].iter().any(|it| extension == *it) {
            let mistake = "convert writes GLB, so the output's name should end in .glb";
            return Err(Refusal(format!("{}: {mistake}", target.display())).into());
        }
        if !is_named {
            output::spare_foreign_file(&target, |mut file| Generator::of_glb(&mut file).is_some())?;
        }
        let (imported, linked) = files.import_and_list(options)?;
        output::spare_inputs(&target, linked)?;

        // A product stays one, or it would get its rules again.
        let earlier = imported.scene.source.creator.as_deref().and_then(Generator::named);
        let is_product = earlier.is_some_and(Generator::has_applied_rules);
        let glb = Export::new(&imported.scene)
            .generator(if is_product { Generator::Build } else { Generator::Convert })
            .lod_groups()
            .to_glb()
            .with_context(|| input.display().to_string())?;
        let warnings = [&imported.warnings, glb.warnings()].concat();
        free_aside(imported.scene.node_count(), imported);
        Ok(Self { warnings, glb, target })
    }

    /// Writes the whole file or nothing.
    pub fn write(&self) -> anyhow::Result<()> {
        output::write_file(&self.target, |file| self.glb.write_to(file))
    }
}

pub(crate) fn warn(model: &Path, warnings: &[Warning]) {
    for warning in warnings {
        output::warning(format_args!("{}: {warning}", model.display()));
    }
}
