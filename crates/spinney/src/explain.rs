//! `spinney explain`: what a build makes of one source, and why.

use std::io::{self, Write};
use std::process::ExitCode;

use spinney_pipeline::Project;
use spinney_pipeline::explain::{Explanation, MaterialSearch, NodeReport, Place};

use crate::Host;
use crate::folders::OneSource;
use crate::output;
use crate::scripts::Scripts;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    source: OneSource,
    /// Print the explanation as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args, host: Option<&dyn Host>) -> anyhow::Result<ExitCode> {
    let (project, file) = args.source.locate()?;
    let explanation = Scripts::load(&project, host)?.build(&project).explain(&file)?;

    if args.json {
        output::print_json(&explanation)?;
    } else {
        output::print(|stdout| write_text(stdout, &explanation, &project))?;
    }
    explanation.diagnostics.iter().for_each(|it| output::diagnostic(Some(&explanation.source), it));
    let failed = explanation.diagnostics.iter().any(|it| it.is_error());
    Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// A line may hold any name from the model.
macro_rules! plain_line {
    ($out:expr, $($format:tt)*) => { writeln!($out, "{}", spinney_text::printable(&format!($($format)*))) };
}

fn write_text(out: &mut dyn Write, explanation: &Explanation, project: &Project) -> io::Result<()> {
    let Explanation { source, fresh, reason, nodes, roots, materials, hints, .. } = explanation;
    match (fresh, reason) {
        (true, Some(reason)) => plain_line!(out, "{source} is up to date; last built: {reason}")?,
        (true, None) => plain_line!(out, "{source} is up to date")?,
        (false, _) => {
            plain_line!(out, "{source} is to be built: {}", reason.as_deref().unwrap_or(""))?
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
            plain_line!(out, "  [{number}] {place:7} {path}")?;
        }
        materials.iter().try_for_each(|search| write_search(out, search))?;
    }
    for material in &explanation.repaired {
        writeln!(out)?;
        plain_line!(out, "Repairs of {:?}", material.name)?;
        for repair in &material.repairs {
            plain_line!(out, "  {} = {}  <- {}", repair.key, repair.value, repair.by)?;
        }
    }
    if !explanation.textures.is_empty() {
        writeln!(out, "\nShared textures")?;
    }
    for texture in &explanation.textures {
        let pictures = texture.pictures.join(", ");
        let from = if pictures.is_empty() { "the model itself" } else { &pictures };
        plain_line!(out, "  {}  <- {from}", texture.path)?;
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
            plain_line!(out, "  {label:width$}  {}{by}{}", role.description, causes.join(", "))?;
            label.clear();
        }
    }
    Ok(())
}

fn write_search(out: &mut dyn Write, search: &MaterialSearch) -> io::Result<()> {
    let answer = search.path.as_deref().unwrap_or("no material file");
    writeln!(out)?;
    match &search.node {
        Some(node) => plain_line!(out, "  the override on {node:?} -> {answer}")?,
        None => plain_line!(out, "  {:?} -> {answer}", search.name)?,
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
        plain_line!(out, "    step {}  {}  {place}", candidate.step, candidate.path)?;
    }
    Ok(())
}
