//! `spinney compile`: one source to its products, for another build system.

use std::path::PathBuf;
use std::process::ExitCode;

use spinney_pipeline::Status;

use crate::folders::OneSource;
use crate::scripts::Scripts;
use crate::{Host, output};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    source: OneSource,
    /// Write the files that the products depend on here, as Make and Ninja read them
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
    /// Also depend on the folders in which a file was looked for and not found
    #[arg(long, requires = "depfile")]
    depend_on_folders: bool,
    /// Print the source's row of a build report as JSON
    #[arg(long)]
    json: bool,
    /// Fail, and write nothing, if there is any warning
    #[arg(long)]
    strict: bool,
}

pub(crate) fn run(args: Args, host: Option<&dyn Host>) -> anyhow::Result<ExitCode> {
    let (project, file) = args.source.locate()?;
    let mut compiled = Scripts::load(&project, host)?.build(&project).compile(&file)?;
    let row = &compiled.report;
    row.diagnostics.iter().for_each(|it| output::diagnostic(Some(&row.source), it));
    if args.json {
        output::print_json(row)?;
    }
    // Make would take products that were written for a success.
    if row.status == Status::Failed || (args.strict && !row.diagnostics.is_empty()) {
        return Ok(ExitCode::FAILURE);
    }
    if args.depend_on_folders {
        compiled = compiled.with_folders_of_absent();
    }
    // First, so that products never stand beside an older list.
    if let Some(depfile) = &args.depfile {
        let text = compiled.depfile(&project.out);
        output::write_file(depfile, |file| file.write_all(text.as_bytes()))?;
    }
    compiled.write(&project.out)?;
    Ok(ExitCode::SUCCESS)
}
