//! `spinney schemas`: the JSON Schemas of the formats.

use std::path::PathBuf;
use std::process::ExitCode;

use crate::output;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder to write them to
    #[arg(short, long, default_value = "schemas")]
    out: PathBuf,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    for (name, schema) in spinney_pipeline::schemas().chain([("world", spinney_world::schema())]) {
        let path = args.out.join(format!("{name}.schema.json"));
        output::write_file(&path, |file| writeln!(file, "{schema:#}"))?;
        output::note(format_args!("wrote {}", path.display()));
    }
    Ok(ExitCode::SUCCESS)
}
