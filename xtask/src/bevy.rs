//! The Bevy plugin: its game, its benchmark and its checks.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::{cargo, sample};

const CHECKS: [&[&str]; 5] = [
    &["fmt", "--check"],
    &[
        "clippy",
        "--profile=test",
        "--locked",
        "--all-features",
        "--all-targets",
        "--",
        "-Dwarnings",
    ],
    // As on a server.
    &["clippy", "--profile=test", "--locked", "--no-default-features", "--", "-Dwarnings"],
    &["test", "--locked", "--all-features"],
    &["doc", "--profile=test", "--locked", "--all-features", "--no-deps"],
];

/// One of the plugin's examples on the built sample. It runs in the user's folder.
pub(crate) fn example(name: &str, arguments: &[OsString]) -> anyhow::Result<Command> {
    let project = sample::target("bevy").join("sample");
    sample::build(&cargo::build_spinney()?, &project, "format = \"bc\"", &project.join("out"))?;
    let mut run =
        command(&["run", "--locked", "--all-features", "--example", name, "--manifest-path"]);
    run.arg(folder().join("Cargo.toml")).arg("--").arg(project.join("out")).args(arguments);
    run.current_dir(env::current_dir()?);
    Ok(run)
}

pub(crate) fn check() -> anyhow::Result<()> {
    let spinney = cargo::build_debug_spinney()?;
    for step in CHECKS {
        eprintln!("== cargo {}", step.join(" "));
        let mut step = command(step);
        cargo::succeed(
            step.env("SPINNEY_BINARY", &spinney)
                .env("RUSTDOCFLAGS", "--deny warnings")
                .stdout(Stdio::inherit()),
        )?;
    }
    Ok(())
}

fn command(arguments: &[&str]) -> Command {
    let mut command = cargo::command(arguments);
    command.current_dir(folder()).env("CARGO_TARGET_DIR", sample::target("bevy"));
    command
}

fn folder() -> PathBuf {
    cargo::workspace_root().join("crates").join("spinney-bevy")
}
