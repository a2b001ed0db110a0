//! The forms in which dependencies are printed.

use std::collections::BTreeSet;
use std::io::{self, Write};

use spinney_pipeline::{Dependency, SourceDependencies};
use spinney_text::printable;

pub(super) fn dependencies(out: &mut dyn Write, rows: &[SourceDependencies]) -> io::Result<()> {
    for row in rows {
        writeln!(out, "{}", printable(&row.source))?;
        let mut sorted: Vec<_> = row.dependencies.iter().collect();
        sorted.sort_by_key(|it| (!it.exists, it.kind));
        for dependency in sorted {
            let absence = if dependency.exists { "" } else { " (not there)" };
            writeln!(out, "  {:10}{}{absence}", kind(dependency), printable(&dependency.path))?;
        }
        for texture in &row.textures {
            let pictures = texture.pictures.join(", ");
            let from = if pictures.is_empty() { &row.source } else { &pictures };
            writeln!(out, "  {:10}{} (from {})", "links", texture.path, printable(from))?;
        }
    }
    Ok(())
}

pub(super) fn sources(out: &mut dyn Write, rows: &[SourceDependencies]) -> io::Result<()> {
    rows.iter().try_for_each(|row| writeln!(out, "{}", printable(&row.source)))
}

pub(super) fn graphviz(out: &mut dyn Write, rows: &[SourceDependencies]) -> io::Result<()> {
    let quoted =
        |path: &str| format!("\"{}\"", printable(path).replace('\\', "\\\\").replace('"', "\\\""));
    writeln!(out, "digraph dependencies {{\n  rankdir=LR;")?;
    let all = rows.iter().flat_map(|row| &row.dependencies);
    for absent in all.filter(|it| !it.exists).map(|it| &it.path).collect::<BTreeSet<_>>() {
        writeln!(out, "  {} [style=dashed];", quoted(absent))?;
    }
    for row in rows {
        let source = quoted(&row.source);
        writeln!(out, "  {source} [shape=box];")?;
        for dependency in &row.dependencies {
            writeln!(
                out,
                "  {source} -> {} [label={}];",
                quoted(&dependency.path),
                kind(dependency)
            )?;
        }
    }
    writeln!(out, "}}")
}

fn kind(dependency: &Dependency) -> String {
    format!("{:?}", dependency.kind).to_lowercase()
}
