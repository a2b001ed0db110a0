//! `spinney inspect`.

mod json;
mod text;

use std::path::PathBuf;
use std::process::ExitCode;

use spinney_import::{Imported, Options};
use spinney_scene::MeshId;

use crate::{convert, limits, output};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The model to read
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Look for flaws in the vertices of a large FBX file too, which takes longer
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    limits: limits::Args,
}

/// Below this size, reading every vertex takes too little time to notice.
const LARGE_FILE_BYTES: u64 = 16 << 20;

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut options = Options::default();
    options.skip_vertices =
        !args.check && args.input.metadata().is_ok_and(|file| file.len() > LARGE_FILE_BYTES);
    let imported = args.limits.files(&args.input)?.import(&args.limits.apply(options)?)?;
    convert::warn(&args.input, &imported.warnings);
    if args.json {
        output::print_escaped(&serde_json::to_string_pretty(&json::describe(&imported))?)?;
    } else {
        output::print(|out| text::describe(&imported, out))?;
    }
    if !imported.skipped_triangles.is_empty() {
        output::note("note: the vertices of so large a file are not checked; --check does that");
    }
    Ok(ExitCode::SUCCESS)
}

fn triangle_count(imported: &Imported, mesh: MeshId) -> usize {
    let skipped = imported.skipped_triangles.get(&mesh).copied();
    skipped.unwrap_or_else(|| imported.scene[mesh].triangle_count())
}
