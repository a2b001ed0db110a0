//! `spinney explain`: what a build makes of one source, and why.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use spinney_pipeline::Project;
use spinney_pipeline::explain::{Explanation, MaterialSearch, NodeReport, Place};

use crate::folders::Folders;
use crate::output;
use crate::scripts::{ScriptHost, Scripts};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The model: a file, or a path in the content folder
    source: PathBuf,
    /// The folder of source models [default: from spinney.toml, or else the model's]
    #[arg(long, value_name = "DIR")]
    content: Option<PathBuf>,
    #[command(flatten)]
    folders: Folders,
    /// Print the explanation as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args, host: Option<&ScriptHost>) -> anyhow::Result<ExitCode> {
    let project = args.folders.apply(find_project(&args)?, args.content.as_deref());
    let in_content = project.content.join(&args.source);
    let file = if !args.source.exists() && in_content.exists() { in_content } else { args.source };
    let explanation = Scripts::load(&project, host)?.build(&project).explain(&file)?;

    output::print(|stdout| {
        if args.json {
            serde_json::to_writer_pretty(&mut *stdout, &explanation)?;
            return writeln!(stdout);
        }
        write_text(stdout, &explanation, &project)
    })?;
    for diagnostic in &explanation.diagnostics {
        let line = format!("{}: {diagnostic}", explanation.source);
        if diagnostic.is_error() { output::error(line) } else { output::warning(line) }
    }
    let failed = explanation.diagnostics.iter().any(|it| it.is_error());
    Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// The project that `build` would use here, or else the one that the model lies in.
fn find_project(args: &Args) -> anyhow::Result<Project> {
    let here = Path::new(".");
    let folder = args.source.parent().filter(|it| it.is_dir()).unwrap_or(here);
    for start in [here, folder] {
        if let Some(project) = Project::find(start)? {
            return Ok(project);
        }
    }
    if args.content.is_none() {
        output::note(
            "with no spinney.toml or --content, materials are looked for beside the model",
        );
    }
    Ok(Project::new(folder, "out"))
}

fn write_text(out: &mut dyn Write, explanation: &Explanation, project: &Project) -> io::Result<()> {
    let Explanation { source, fresh, reason, nodes, roots, materials, hints, .. } = explanation;
    match (fresh, reason) {
        (true, Some(reason)) => writeln!(out, "{source} is up to date; last built: {reason}")?,
        (true, None) => writeln!(out, "{source} is up to date")?,
        (false, _) => {
            writeln!(out, "{source} is to be built: {}", reason.as_deref().unwrap_or(""))?
        }
    }
    if !nodes.is_empty() {
        writeln!(out, "\nNodes")?;
        write_nodes(out, nodes)?;
    }
    if !materials.is_empty() {
        writeln!(out, "\nMaterials, looked for in")?;
        for (number, root) in (1..).zip(roots) {
            let place = if root.place == Place::Content { "CONTENT" } else { "GAME" };
            let path =
                if number == 1 { project.content.display().to_string() } else { root.path.clone() };
            writeln!(out, "  [{number}] {place:7} {path}")?;
        }
        materials.iter().try_for_each(|search| write_search(out, search))?;
    }
    hints.iter().try_for_each(|hint| writeln!(out, "\nhint: {hint}"))
}

fn write_nodes(out: &mut dyn Write, nodes: &[NodeReport]) -> io::Result<()> {
    /// Beyond this, a long name or a deep node pushes only its own line to the right.
    const WIDEST: usize = 40;
    let label = |node: &NodeReport| "  ".repeat(node.depth.min(WIDEST)) + &node.name;
    let width = nodes.iter().map(|it| label(it).chars().count().min(WIDEST)).max().unwrap_or(0);
    for node in nodes {
        let mut label = label(node);
        for role in &node.roles {
            let causes: Vec<String> = role.causes.iter().map(ToString::to_string).collect();
            let by = if causes.is_empty() { "" } else { "  <- " };
            writeln!(out, "  {label:width$}  {}{by}{}", role.description, causes.join(", "))?;
            label.clear();
        }
    }
    Ok(())
}

fn write_search(out: &mut dyn Write, search: &MaterialSearch) -> io::Result<()> {
    let answer = search.path.as_deref().unwrap_or("no material file");
    match &search.node {
        Some(node) => writeln!(out, "\n  the override on {node:?} -> {answer}")?,
        None => writeln!(out, "\n  {:?} -> {answer}", search.name)?,
    }
    for candidate in &search.candidates {
        let misses = candidate.looked_in.iter().filter(|&&root| Some(root) != candidate.root);
        let misses: String = misses.map(|root| format!(" [{}]", root + 1)).collect();
        let place = match (&candidate.remapped_to, candidate.root) {
            (Some(target), _) => format!("remapped to {target}"),
            (None, None) => format!("not in{misses}"),
            (None, Some(root)) if misses.is_empty() => format!("found in [{}]", root + 1),
            (None, Some(root)) => format!("found in [{}], not in{misses}", root + 1),
        };
        writeln!(out, "    step {}  {}  {place}", candidate.step, candidate.path)?;
    }
    Ok(())
}
