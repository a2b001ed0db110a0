//! The `spinney` command line.
//!
//! # Invariants
//!
//! - Results go to standard output; progress and diagnostics go to standard error.
//! - The exit status is 0 when done, 1 when an input failed, and 2 for wrong usage.
//! - A failed run leaves an existing output file as it was.

mod build;
mod convert;
mod deps;
mod explain;
mod folders;
mod inspect;
mod output;
mod scatter;
mod schemas;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Takes a game's art from the modelling tool to a planted world.
#[derive(Parser)]
#[command(name = "spinney", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

/// Each command is a module with its `Args` and a `run` that returns `anyhow::Result<ExitCode>`.
#[derive(Subcommand)]
enum Command {
    /// Convert one model to GLB, faithfully, with no rules applied
    Convert(convert::Args),
    /// Show a model's nodes, properties, materials and authoring files
    Inspect(inspect::Args),
    /// Build every model under a content folder into its products, skipping what is up to date
    Build(build::Args),
    /// Show each node's role and each material's search in one source, and why it is rebuilt
    Explain(explain::Args),
    /// Show what a source depends on, or which sources depend on a file
    Deps(deps::Args),
    /// Write the JSON Schemas of the prefab, the manifest, spinney.toml, the sidecar and the world
    Schemas(schemas::Args),
    /// Plant a world around a camera, and write it as a list, a map or a model
    Scatter(scatter::Args),
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Convert(args) => convert::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::Build(args) => build::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Deps(args) => deps::run(args),
        Command::Schemas(args) => schemas::run(args),
        Command::Scatter(args) => scatter::run(args),
    };
    result.unwrap_or_else(|error| {
        output::error(format_args!("{error:#}"));
        ExitCode::FAILURE
    })
}
