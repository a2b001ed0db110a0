//! `spinney convert`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use spinney_gltf::Export;
use spinney_import::Options;
use spinney_scene::Warning;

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
    let target = args.output.unwrap_or_else(|| args.input.with_extension("glb"));
    if let Some(mistake) = target_mistake(&args.input, &target) {
        return Ok(output::wrong_usage(format_args!("{}: {mistake}", target.display())));
    }
    let imported = args.limits.import(&args.input, Options::default())?;
    let glb = Export::new(&imported.scene)
        .lod_groups()
        .to_glb()
        .with_context(|| args.input.display().to_string())?;
    let warnings = [&imported.warnings, glb.warnings()].concat();
    warn(&args.input, &warnings);
    if args.strict && !warnings.is_empty() {
        anyhow::bail!(
            "{}: not converted, because --strict allows no warnings",
            args.input.display()
        );
    }
    output::write_file(&target, |file| glb.write_to(file))?;
    Ok(ExitCode::SUCCESS)
}

/// Why a model may not be converted to this path.
pub fn target_mistake(input: &Path, target: &Path) -> Option<&'static str> {
    let extension = target.extension().unwrap_or_default().to_ascii_lowercase();
    if input
        .canonicalize()
        .is_ok_and(|input| target.canonicalize().is_ok_and(|target| target == input))
    {
        Some("the output would replace the input; name another with -o")
    } else if extension == "gltf" || extension == "fbx" {
        Some("convert writes GLB, so the output's name should end in .glb")
    } else {
        None
    }
}

pub(crate) fn warn(model: &Path, warnings: &[Warning]) {
    for warning in warnings {
        output::warning(format_args!("{}: {warning}", model.display()));
    }
}
