//! The Godot add-on: installing it, its game, and its checks.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, ensure};

use crate::{cargo, python, sample};

const PLUGIN: &str = "\"res://addons/spinney/plugin.cfg\"";
const EXTENSION: &str = "res://addons/spinney/spinney.gdextension";
/// Godot loads the line for its own platform.
const MANIFEST: &str = "\
[configuration]
entry_symbol = \"gdext_rust_init\"
compatibility_minimum = 4.6

[libraries]
linux = \"libspinney_godot.so\"
macos = \"libspinney_godot.dylib\"
windows = \"spinney_godot.dll\"
";

/// Builds the add-on, copies it into a project and enables it.
pub(crate) fn install(project: &Path) -> anyhow::Result<()> {
    let settings = project.join("project.godot");
    let text = fs::read_to_string(&settings).with_context(|| {
        format!("{}: cannot read; name a Godot project's folder", settings.display())
    })?;
    cargo::succeed(&mut command(&["build", "--release", "--locked"]))?;

    let addon = project.join("addons").join("spinney");
    copy_files(&folder().join("addon"), &addon)?;
    let library = format!("{DLL_PREFIX}spinney_godot{DLL_SUFFIX}");
    // A running editor has the old one mapped, so it must be replaced and not written over.
    let draft = addon.join(".library");
    fs::copy(sample::target("godot").join("release").join(&library), &draft)?;
    fs::rename(draft, addon.join(library))?;
    fs::write(addon.join("spinney.gdextension"), MANIFEST)?;

    // Godot would find the extension only in its first scan, after it has begun to import.
    let list = project.join(".godot").join("extension_list.cfg");
    let known = fs::read_to_string(&list).unwrap_or_default();
    if !known.contains(EXTENSION) {
        fs::create_dir_all(project.join(".godot"))?;
        fs::write(list, format!("{EXTENSION}\n{known}"))?;
    }
    if !text.contains(PLUGIN) {
        fs::write(&settings, with_plugin(&text))?;
    }
    eprintln!("the add-on is in {}, and enabled", addon.display());
    Ok(())
}

/// Godot on the sample's project: its editor, or the game for one frame.
pub(crate) fn sample(screenshot: Option<&Path>) -> anyhow::Result<Command> {
    let project = sample::target("godot").join("sample");
    copy_files(&folder().join("game"), &project)?;
    install(&project)?;
    sample::build(
        &cargo::build_spinney()?,
        &sample::target("godot").join("sources"),
        "",
        &project.join("out"),
    )?;
    cargo::succeed(
        Command::new(program()?).args(["--headless", "--import", "--path"]).arg(&project),
    )?;

    let has_screen = cfg!(not(target_os = "linux"))
        || ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|it| env::var_os(it).is_some());
    let mut godot = Command::new(if has_screen { program()? } else { "xvfb-run".into() });
    if !has_screen {
        ensure!(screenshot.is_some(), "there is no screen for the editor; try --screenshot FILE");
        godot.arg("--auto-servernum").arg(program()?);
    }
    godot.arg("--path").arg(project);
    match screenshot {
        Some(file) => godot
            .args(["--audio-driver", "Dummy", "--", "--screenshot"])
            .arg(std::path::absolute(file)?),
        None => godot.arg("--editor"),
    };
    Ok(godot)
}

pub(crate) fn check() -> anyhow::Result<()> {
    let python = python::environment(&folder().join("requirements-dev.txt"))?;
    for tool in [&["gdtoolkit.linter"][..], &["gdtoolkit.formatter", "--check"]] {
        cargo::succeed(
            Command::new(&python).arg("-m").args(tool).arg(folder()).stdout(Stdio::inherit()),
        )?;
    }
    cargo::succeed(&mut command(&["fmt", "--check"]))?;
    cargo::succeed(&mut command(&[
        "clippy",
        "--release",
        "--locked",
        "--all-targets",
        "--",
        "--deny",
        "warnings",
    ]))?;
    run_in_projects(
        &cargo::build_debug_spinney()?,
        &["test", "--release", "--locked", "--test", "it"],
    )
}

pub(crate) fn bench() -> anyhow::Result<()> {
    run_in_projects(&cargo::build_spinney()?, &["bench", "--locked", "--bench", "beside_godot"])
}

/// The tests and the benchmark copy their projects from one that has the add-on.
fn run_in_projects(spinney: &Path, arguments: &[&str]) -> anyhow::Result<()> {
    let template = sample::target("godot").join("template");
    if template.exists() {
        fs::remove_dir_all(&template)?;
    }
    fs::create_dir_all(&template)?;
    fs::write(template.join("project.godot"), "config_version=5\n")?;
    install(&template)?;
    let mut run = command(arguments);
    run.env("SPINNEY_BINARY", spinney)
        .env("GODOT", program()?)
        .env("SPINNEY_GODOT_TEMPLATE", template);
    cargo::succeed(&mut run).map(drop)
}

fn with_plugin(settings: &str) -> String {
    const LIST: &str = "enabled=PackedStringArray(";
    let Some(section) = settings.find("[editor_plugins]") else {
        return format!("{settings}\n[editor_plugins]\n\n{LIST}{PLUGIN})\n");
    };
    let (before, rest) = settings.split_at(section + "[editor_plugins]".len());
    let own = rest.split("\n[").next().unwrap_or(rest);
    match own.find(LIST).map(|at| rest.split_at(at + LIST.len())) {
        Some((head, others)) if others.starts_with(')') => {
            format!("{before}{head}{PLUGIN}{others}")
        }
        Some((head, others)) => format!("{before}{head}{PLUGIN}, {others}"),
        None => format!("{before}\n\n{LIST}{PLUGIN}){rest}"),
    }
}

fn program() -> anyhow::Result<PathBuf> {
    let folders: Vec<PathBuf> = env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .chain([sample::target("godot-engine")])
        .collect();
    let found = || {
        folders
            .iter()
            .flat_map(|it| ["godot", "godot4", "godot.exe"].map(|name| it.join(name)))
            .find(|it| it.is_file())
    };
    env::var_os("GODOT")
        .map(PathBuf::from)
        .or_else(found)
        .context("Godot 4.6 is not on the PATH; set GODOT to it, or on Debian run .ci/get-godot")
}

fn copy_files(from: &Path, to: &Path) -> anyhow::Result<()> {
    fs::create_dir_all(to)?;
    for file in fs::read_dir(from)? {
        let file = file?;
        fs::copy(file.path(), to.join(file.file_name()))?;
    }
    Ok(())
}

fn command(arguments: &[&str]) -> Command {
    eprintln!("== cargo {}", arguments.join(" "));
    let mut command = cargo::command(arguments);
    command
        .current_dir(folder())
        .env("CARGO_TARGET_DIR", sample::target("godot"))
        .stdout(Stdio::inherit());
    command
}

fn folder() -> PathBuf {
    cargo::workspace_root().join("crates").join("spinney-godot")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_plugin_is_enabled_beside_the_projects_own() {
        for (old, new) in [
            ("a=1\n", "a=1\n\n[editor_plugins]\n\nenabled=PackedStringArray(P)\n"),
            (
                "[editor_plugins]\r\nenabled=PackedStringArray()\r\n",
                "[editor_plugins]\r\nenabled=PackedStringArray(P)\r\n",
            ),
            (
                "[editor_plugins]\nenabled=PackedStringArray(\"x\")",
                "[editor_plugins]\nenabled=PackedStringArray(P, \"x\")",
            ),
            (
                "[editor_plugins]\n[b]\nenabled=PackedStringArray()",
                "[editor_plugins]\n\nenabled=PackedStringArray(P)\n[b]\nenabled=PackedStringArray()",
            ),
        ] {
            assert_eq!(with_plugin(old).replace(PLUGIN, "P"), new);
        }
    }
}
