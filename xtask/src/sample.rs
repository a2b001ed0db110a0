//! Builds the sample for an engine, and leaves the checkout as it is.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::ensure;

use crate::cargo;

/// Writes a project into `folder` that has the sample's sources, with more keys for `[textures]`,
/// and builds it into `out`.
pub(crate) fn build(
    spinney: &Path,
    folder: &Path,
    textures: &str,
    out: &Path,
) -> anyhow::Result<()> {
    let sample = cargo::workspace_root().join("docs").join("sample");
    let mut settings = fs::read_to_string(sample.join("spinney.toml"))?;
    let whole = |name: &str| serde_json::to_string(&sample.join(name));
    for (old, new) in [
        ("\"content\"", whole("content")?),
        ("\"game\"", whole("game")?),
        ("\"world.toml\"", whole("world.toml")?),
        ("[textures]", format!("[textures]\n{textures}")),
    ] {
        ensure!(
            settings.matches(old).count() == 1,
            "the sample's spinney.toml must have {old} once"
        );
        settings = settings.replace(old, &new);
    }
    fs::create_dir_all(folder)?;
    fs::write(folder.join("spinney.toml"), settings)?;
    cargo::succeed(Command::new(spinney).args(["build", "-o"]).arg(out).current_dir(folder))?;
    Ok(())
}

/// A folder of its own below `target`, for what is no part of the workspace.
pub(crate) fn target(name: &str) -> PathBuf {
    cargo::workspace_root().join("target").join(name)
}
