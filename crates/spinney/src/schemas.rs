//! `spinney schemas`: the JSON Schemas of the formats.

use std::fs::File;
use std::io::BufReader;
use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::Value;

use crate::output;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder to write them to [default: schemas]
    #[arg(short, long)]
    out: Option<PathBuf>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let folder = args.out.clone().unwrap_or_else(|| "schemas".into());
    let schemas = spinney_pipeline::schemas().chain([("world", spinney_world::schema())]);
    let files: Vec<_> = schemas
        .map(|(name, schema)| (folder.join(format!("{name}.schema.json")), schema))
        .collect();
    if args.out.is_none() {
        for (path, schema) in &files {
            output::spare_foreign_file(path, |file| is_version_of(schema, file))?;
        }
    }
    for (path, schema) in files {
        output::write_file(&path, |file| writeln!(file, "{schema:#}"))?;
        output::note(format_args!("wrote {}", path.display()));
    }
    Ok(ExitCode::SUCCESS)
}

fn is_version_of(schema: &Value, file: File) -> bool {
    let found = serde_json::from_reader::<_, Value>(BufReader::new(file));
    found.is_ok_and(|found| found["title"] == schema["title"])
}
