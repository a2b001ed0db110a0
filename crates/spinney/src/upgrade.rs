//! `spinney upgrade`: a world file in the newest version of its format.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

use crate::output;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The world file; one with no `version` is taken for version 1
    world: PathBuf,
    /// Write here, and leave the world file as it is
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let name = args.world.display();
    let old = std::fs::read(&args.world).with_context(|| format!("{name}: cannot read"))?;
    let new = spinney_world::upgrade(&old, &args.world)?;
    if args.output.is_none() && new == spinney_text::decode(&old) {
        output::note(format_args!("{name} is up to date"));
        return Ok(ExitCode::SUCCESS);
    }
    let target = args.output.as_ref().unwrap_or(&args.world);
    output::write_file(target, |out| out.write_all(new.as_bytes()))?;
    output::note(format_args!(
        "wrote version {} to {}",
        spinney_world::FORMAT_VERSION,
        target.display()
    ));
    Ok(ExitCode::SUCCESS)
}
