//! The `spinney` command line.
//!
//! # Invariants
//!
//! - Results go to standard output; progress and diagnostics go to standard error.
//! - The exit status is 0 when done, 1 when an input failed, and 2 for wrong usage.
//! - A failed run leaves an existing output file as it was.

mod output;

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
enum Command {}

fn main() -> ExitCode {
    let result: anyhow::Result<ExitCode> = match Cli::parse().command {};
    result.unwrap_or_else(|error| {
        output::error(format_args!("{error:#}"));
        ExitCode::FAILURE
    })
}
