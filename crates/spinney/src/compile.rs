//! `spinney compile`: one source to its products, for another build system.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use spinney_disk::Resolve;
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
    /// Whether the depfile names the folders in which a file was looked for and not found
    #[arg(long, value_name = "BOOL", default_value_t = true, default_missing_value = "true")]
    #[arg(num_args = 0..=1, require_equals = true, action = clap::ArgAction::Set)]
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
    output::discard_drafts_on_signal();
    // First, so that products never stand beside an older list.
    if let Some(depfile) = &args.depfile {
        compiled.present.retain(|path| args.depend_on_folders || !path.is_dir());
        compiled.present.extend(std::env::current_exe());
        let out = args.source.typed_out().map_or_else(|| from_here(&project.out), Path::to_owned);
        for warning in compiled.write_depfile(depfile, &out)? {
            output::diagnostic(Some(&compiled.report.source), &warning);
        }
    }
    compiled.write(&project.out)?;
    Ok(ExitCode::SUCCESS)
}

/// Make takes an absolute path for another file than the relative one in its Makefile.
fn from_here(path: &Path) -> PathBuf {
    let here = std::env::current_dir().and_then(|here| here.resolve());
    here.ok().and_then(|here| pathdiff::diff_paths(path, here)).unwrap_or_else(|| path.to_owned())
}
