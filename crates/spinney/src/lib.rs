//! The `spinney` command line, as a function, so that Python can host it too.
//!
//! To call spinney from a program, use the crates below this one: this one prints.
//!
//! # Invariants
//!
//! - Results go to standard output; progress and diagnostics go to standard error.
//! - The exit status is 0 when done, 1 when an input failed, and 2 for wrong usage.
//! - A failed run leaves an existing output file as it was.

mod build;
mod cache;
mod changes;
mod compile;
mod convert;
mod deps;
mod explain;
mod folders;
mod ground;
mod host;
mod inspect;
mod models;
mod output;
mod scatter;
mod schemas;
mod scripts;
mod view;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

pub use crate::host::Host;

/// Takes a game's art from the modelling tool to a planted world.
#[derive(Parser)]
#[command(name = "spinney", bin_name = "spinney", version)]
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
    /// Build one model for another build system, with a depfile and no state
    Compile(compile::Args),
    /// Look after a shared cache
    Cache(cache::Args),
    /// Show each node's role and each material's search in one source, and why it is rebuilt
    Explain(explain::Args),
    /// Show what a source depends on, or which sources depend on a file
    Deps(deps::Args),
    /// Write the JSON Schemas of the prefab, the manifest, spinney.toml, the sidecar and the world
    Schemas(schemas::Args),
    /// Plant a world around a camera, and write it as a list, a map or a model
    Scatter(scatter::Args),
    /// Show a model, a build folder or a world in the browser, and follow changes to it
    View(view::Args),
}

// For the Python package, whose `convert` must write as the command does.
#[doc(hidden)]
pub use crate::{convert::target_mistake, output::write_file};

/// Runs a command line, whose first word is the program's name, and returns the exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>, host: Option<&dyn Host>) -> u8 {
    let status = match Cli::try_parse_from(arguments) {
        Ok(cli) => dispatch(cli.command, host),
        // Help and the version arrive here too.
        Err(message) => {
            let _ = message.print();
            return if message.use_stderr() { 2 } else { 0 };
        }
    };
    [0, 2].into_iter().find(|&code| status == ExitCode::from(code)).unwrap_or(1)
}

fn dispatch(command: Command, host: Option<&dyn Host>) -> ExitCode {
    let result = match command {
        Command::Convert(args) => convert::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::Build(args) => build::run(args, host),
        Command::Compile(args) => compile::run(args, host),
        Command::Cache(args) => cache::run(args),
        Command::Explain(args) => explain::run(args, host),
        Command::Deps(args) => deps::run(args, host),
        Command::Schemas(args) => schemas::run(args),
        Command::Scatter(args) => scatter::run(args),
        Command::View(args) => view::run(args, host),
    };
    result.unwrap_or_else(|error| {
        output::error(format_args!("{error:#}"));
        ExitCode::FAILURE
    })
}
