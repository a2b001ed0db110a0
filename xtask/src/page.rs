//! The page of `spinney view`. Nothing else in the workspace needs Node.js.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use anyhow::ensure;
use serde_json::Value;

use crate::cargo;

const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };
const THREE_SETTING: &str = "SPINNEY_THREE";

/// The optimized `spinney` with these arguments, and with the pinned three.js unless they name one.
pub(crate) fn viewer(arguments: &[OsString]) -> anyhow::Result<Command> {
    let makes_it_needless = |word: &OsString| {
        matches!(word.to_string_lossy().split('=').next(), Some("--three" | "-h" | "--help"))
    };
    let is_needed =
        env::var_os(THREE_SETTING).is_none() && !arguments.iter().any(makes_it_needless);
    let three = is_needed.then(pinned_three).transpose()?;
    let mut command = Command::new(cargo::build_spinney()?);
    command.args(arguments).envs(three.map(|folder| (THREE_SETTING, folder)));
    Ok(command)
}

/// Lints and type-checks the page, and drives it in Chromium.
pub(crate) fn check() -> anyhow::Result<()> {
    for step in [&["ci"][..], &["run", "lint"], &["run", "types"]] {
        cargo::succeed(&mut npm(step)?)?;
    }
    cargo::succeed(npm(&["test"])?.env("SPINNEY_BINARY", cargo::build_debug_spinney()?))?;
    Ok(())
}

fn pinned_three() -> anyhow::Result<PathBuf> {
    let three = folder().join("node_modules").join("three");
    let installed = manifest(&three).map(|it| it["version"].clone());
    let pinned = manifest(&folder()).map(|it| it["dependencies"]["three"].clone());
    if installed.is_none() || installed != pinned {
        // The standard output is for the page's address.
        cargo::succeed(npm(&["ci", "--omit=dev"])?.stdout(io::stderr()))?;
    }
    Ok(three)
}

fn manifest(package: &Path) -> Option<Value> {
    serde_json::from_slice(&fs::read(package.join("package.json")).ok()?).ok()
}

fn npm(arguments: &[&str]) -> anyhow::Result<Command> {
    let folders = env::var_os("PATH").unwrap_or_default();
    ensure!(
        env::split_paths(&folders).any(|folder| folder.join(NPM).is_file()),
        "npm is not on the PATH, and the viewer's page gets three.js and its tools with it; \
         install Node.js, or view without it: `cargo run --release -- view PATH`"
    );
    eprintln!("== npm {}", arguments.join(" "));
    let mut command = Command::new(NPM);
    command.args(arguments).current_dir(folder()).stdout(Stdio::inherit());
    Ok(command)
}

fn folder() -> PathBuf {
    cargo::workspace_root().join("crates").join("spinney").join("page")
}
