//! `spinney inspect`.

mod json;
mod text;

use std::path::PathBuf;
use std::process::ExitCode;

use crate::{convert, output};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The model to read
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let imported = spinney_import::import_file(&args.input)?;
    convert::warn(&args.input, &imported.warnings);
    output::print(|out| {
        if args.json {
            serde_json::to_writer_pretty(&mut *out, &json::describe(&imported))?;
            writeln!(out)
        } else {
            text::describe(&imported.scene, out)
        }
    })?;
    Ok(ExitCode::SUCCESS)
}
