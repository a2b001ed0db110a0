//! `spinney deps`: what a source depends on, or which sources depend on a file.

mod show;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::Host;
use crate::folders::Folders;
use crate::output;
use crate::scripts::Scripts;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A file, or a path in the content folder [default: every source]
    path: Option<PathBuf>,
    /// Show the sources that depend on PATH, which need not exist
    #[arg(long, requires = "path")]
    reverse: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print a graph for Graphviz's dot
    #[arg(long, conflicts_with = "json")]
    graphviz: bool,
    /// The folder of source models [default: from spinney.toml]
    #[arg(long, value_name = "DIR")]
    content: Option<PathBuf>,
    #[command(flatten)]
    folders: Folders,
}

pub(crate) fn run(args: Args, host: Option<&dyn Host>) -> anyhow::Result<ExitCode> {
    let Some(project) = args.folders.project(args.content.as_deref())? else {
        return Ok(output::wrong_usage(
            "there is no spinney.toml here or above; name the folder with --content",
        ));
    };
    let scripts = Scripts::load(&project, host)?;
    let build = scripts.build(&project);
    let rows = match args.path.as_deref() {
        None => build.dependency_graph()?,
        Some(path) if args.reverse => build.dependents(path)?,
        Some(path) => vec![build.dependencies(path)?],
    };
    match (args.json, args.graphviz) {
        (true, _) => output::print_json(&serde_json::json!({ "sources": rows })),
        (_, true) => output::print(|stdout| show::graphviz(stdout, &rows)),
        _ if args.reverse => output::print(|stdout| show::sources(stdout, &rows)),
        _ => output::print(|stdout| show::dependencies(stdout, &rows)),
    }?;

    if let Some(path) = args.path.as_deref().filter(|_| rows.is_empty()).map(Path::display) {
        output::note(format_args!("no source depends on {path}"));
    }
    for row in rows.iter().filter(|row| !row.complete) {
        output::warning(format_args!(
            "{}: it has errors, so it may depend on more; see `spinney explain`",
            row.source
        ));
    }
    Ok(ExitCode::SUCCESS)
}
