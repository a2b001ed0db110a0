//! Runs Cargo on this workspace, from whichever folder the user is in.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use serde_json::Value;

pub(crate) fn workspace_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies inside the workspace")
}

pub(crate) fn command(arguments: &[&str]) -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(workspace_root()).args(arguments);
    cargo
}

/// Runs a program that must succeed, and returns its standard output unless that was redirected.
pub(crate) fn succeed(command: &mut Command) -> anyhow::Result<String> {
    let name = Path::new(command.get_program()).file_stem().unwrap_or_default();
    let words: Vec<_> =
        [name].into_iter().chain(command.get_args()).map(|word| word.to_string_lossy()).collect();
    let line = words.join(" ");
    let output = command
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| format!("cannot run `{line}`"))?;
    ensure!(output.status.success(), "`{line}` failed");
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The workspace's packages, as `cargo metadata` describes them.
pub(crate) fn members() -> anyhow::Result<Vec<Value>> {
    let metadata = succeed(&mut command(&["metadata", "--format-version=1", "--no-deps"]))?;
    let metadata: Value =
        serde_json::from_str(&metadata).context("Cargo's metadata is not JSON")?;
    metadata["packages"].as_array().cloned().context("Cargo's metadata has no packages")
}

/// Brings the optimized `spinney` up to date, and returns its path.
pub(crate) fn build_spinney() -> anyhow::Result<PathBuf> {
    build_release("spinney", &["--package", "spinney", "--features", "s3"])
}

/// The one that the workspace's tests use. Checks need no speed, and an optimized build takes minutes.
pub(crate) fn build_debug_spinney() -> anyhow::Result<PathBuf> {
    succeed(&mut command(&["build", "--workspace", "--locked", "--bin", "spinney"]))?;
    Ok(env::current_exe()?.with_file_name(format!("spinney{}", env::consts::EXE_SUFFIX)))
}

/// Brings up to date the optimized program `name` of the package that `options` select.
pub(crate) fn build_release(name: &str, options: &[&str]) -> anyhow::Result<PathBuf> {
    let mut build = command(&["build", "--release", "--bin", name]);
    let messages = succeed(build.args(options).arg("--message-format=json-render-diagnostics"))?;
    (messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()))
        .filter(|message| message["target"]["name"] == name)
        .find_map(|message| message["executable"].as_str().map(PathBuf::from))
        .with_context(|| format!("Cargo built no {name} binary"))
}
