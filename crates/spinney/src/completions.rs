//! `spinney completions`: the script with which a shell completes commands and flags.

use std::process::ExitCode;

use clap::CommandFactory;

use crate::{Cli, output};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The shell to write it for
    shell: clap_complete::Shell,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    // Through memory, as the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "spinney", &mut script);
    output::print(|stdout| stdout.write_all(&script))?;
    Ok(ExitCode::SUCCESS)
}
