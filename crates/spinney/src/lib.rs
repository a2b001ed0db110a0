//! The `spinney` command line, as a function, so that Python can host it too.
//!
//! To call spinney from a program, use the crates below this one: this one prints.
//!
//! # Invariants
//!
//! - Results go to standard output; progress and diagnostics go to standard error.
//! - The exit status is 0 when done, 1 when an input failed, and 2 for wrong usage.
//! - A failed run leaves an existing output file as it was.
//! - No output replaces an input of the run, or, unless it was named, a file of another program.

mod build;
mod cache;
mod changes;
mod compile;
mod completions;
mod convert;
mod deps;
mod explain;
mod folders;
mod freeing;
mod ground;
mod host;
mod init;
mod inspect;
mod limits;
mod output;
mod scatter;
mod schemas;
mod scripts;
mod upgrade;
mod view;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

pub use crate::convert::Conversion;
pub use crate::host::Host;

macro_rules! examples {
    ($($line:literal),+) => { concat!("Examples:", $("\n  spinney ", $line),+) };
}

/// Takes a game's art from the modelling tool to a planted world.
#[derive(Parser)]
#[command(name = "spinney", bin_name = "spinney", version)]
#[command(after_help = examples!("convert car.fbx", "init", "build", "view world.toml"))]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Leave out progress and summaries
    #[arg(short, long, global = true, display_order = 100)]
    quiet: bool,
}

/// Each command is a module with its `Args` and a `run` that returns `anyhow::Result<ExitCode>`.
#[derive(Subcommand)]
enum Command {
    /// Convert one model to GLB, faithfully, with no rules applied
    #[command(after_help = examples!("convert car.fbx", "convert car.fbx -o web/car.glb --strict"))]
    Convert(convert::Args),
    /// Show a model's nodes, properties, materials and authoring files
    #[command(after_help = examples!("inspect car.fbx", "inspect car.glb --json"))]
    Inspect(inspect::Args),
    /// Write a commented spinney.toml
    #[command(after_help = examples!("init", "init games/racer"))]
    Init(init::Args),
    /// Build every model under a content folder into its products, skipping what is up to date
    #[command(after_help = examples!("build --watch", "build content --game game -o out"))]
    Build(build::Args),
    /// Build one model for another build system, with a depfile and no state
    #[command(after_help = examples!("compile content/car.fbx -o out --depfile car.d"))]
    Compile(compile::Args),
    /// Look after a shared cache
    #[command(after_help = examples!("cache prune --max-size 50GB"))]
    Cache(cache::Args),
    /// Show each node's role and each material's search in one source, and why it is rebuilt
    #[command(after_help = examples!("explain models/car.fbx"))]
    Explain(explain::Args),
    /// Show what a source depends on, or which sources depend on a file
    #[command(after_help = examples!("deps models/car.fbx", "deps --reverse materials/iron.vmat"))]
    Deps(deps::Args),
    /// Plant a world around a camera, and write it as a list, a map or a model
    #[command(after_help = examples!(
        "scatter world.toml --camera 0,0 -o plants.png -o plants.glb",
        "scatter world.toml --region -500,-500,500,500 -o plants.csv"
    ))]
    Scatter(scatter::Args),
    /// Rewrite a world file in the newest version, so that it grows the plants that it did
    #[command(after_help = examples!("upgrade world.toml"))]
    Upgrade(upgrade::Args),
    /// Show a model, a build folder or a world in the browser, and follow changes to it
    #[command(after_help = examples!("view car.fbx", "view out", "view world.toml --port 8080"))]
    View(view::Args),
    /// Write the JSON Schemas of the prefab, the manifest, spinney.toml, the sidecar and the world
    #[command(after_help = examples!("schemas -o schemas"))]
    Schemas(schemas::Args),
    /// Print a script with which a shell completes commands and flags
    #[command(after_help = examples!("completions bash", "completions powershell"))]
    Completions(completions::Args),
}

/// Runs a command line, whose first word is the program's name, and returns the exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>, host: Option<&dyn Host>) -> u8 {
    let status = match Cli::try_parse_from(arguments) {
        Ok(cli) => {
            output::set_quiet(cli.quiet);
            output::own_signals();
            dispatch(cli.command, host)
        }
        // Help and the version arrive here too.
        Err(message) => {
            let _ = message.print();
            return if message.use_stderr() { 2 } else { 0 };
        }
    };
    match status {
        ExitCode::SUCCESS => 0,
        ExitCode::FAILURE => 1,
        _ => 2,
    }
}

fn dispatch(command: Command, host: Option<&dyn Host>) -> ExitCode {
    let result = match command {
        Command::Convert(args) => convert::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::Init(args) => init::run(args),
        Command::Completions(args) => completions::run(args),
        Command::Build(args) => build::run(args, host),
        Command::Compile(args) => compile::run(args, host),
        Command::Cache(args) => cache::run(args),
        Command::Explain(args) => explain::run(args, host),
        Command::Deps(args) => deps::run(args, host),
        Command::Schemas(args) => schemas::run(args),
        Command::Scatter(args) => scatter::run(args),
        Command::Upgrade(args) => upgrade::run(args),
        Command::View(args) => view::run(args, host),
    };
    result.unwrap_or_else(|error| {
        if error.is::<output::Refusal>() {
            return output::wrong_usage(error);
        }
        output::error(format_args!("{error:#}"));
        ExitCode::FAILURE
    })
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_has_examples_that_parse() {
        let top = Cli::command();
        for command in top.get_subcommands().chain([&top]) {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert!(help.lines().count() > 1, "{}", command.get_name());
            for example in help.lines().skip(1) {
                assert!(Cli::try_parse_from(example.split_whitespace()).is_ok(), "{example}");
            }
        }
    }
}

/// Compiles the manual's Rust samples.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/engines.md")]
#[doc = include_str!("../../../docs/extending.md")]
#[doc = include_str!("../../../docs/teams.md")]
#[doc = include_str!("../../../docs/vegetation.md")]
struct Manual;
