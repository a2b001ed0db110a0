//! Checks what users get: each crate alone, and the program installed outside the checkout.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::Context;

use crate::cargo;

pub(crate) fn check() -> anyhow::Result<()> {
    let members = cargo::members()?;
    let published = members.iter().filter(|it| it["publish"].is_null());
    let crates: Vec<(&str, &str)> =
        published.filter_map(|it| it["name"].as_str().zip(it["version"].as_str())).collect();
    for (name, _) in &crates {
        eprintln!("== {name} alone");
        for features in [&[][..], &["--no-default-features"], &["--all-features"]] {
            let mut check = cargo::command(&["check", "--quiet", "--locked", "--package", name]);
            cargo::succeed(check.args(features))?;
        }
    }

    let outside = env::temp_dir().join(format!("spinney-packages-{}", std::process::id()));
    fs::create_dir(&outside).with_context(|| outside.display().to_string())?;
    let result = from_packages(&crates, &outside).and_then(|()| from_git(&outside));
    fs::remove_dir_all(&outside)?;
    result
}

fn from_packages(crates: &[(&str, &str)], outside: &Path) -> anyhow::Result<()> {
    eprintln!("== installed from `cargo package`");
    let mut package = cargo::command(&["package", "--workspace", "--exclude", "xtask"]);
    package.args(["--exclude", "spinney-benches", "--exclude", "spinney-conformance"]);
    cargo::succeed(package.args(["--no-verify", "--allow-dirty", "--target-dir"]).arg(outside))?;
    let mut install = installer(outside);
    for (name, version) in crates {
        let (folder, archive) = (format!("{name}-{version}"), format!("{name}-{version}.crate"));
        let mut unpack = Command::new("tar");
        cargo::succeed(
            unpack.arg("xf").arg(Path::new("package").join(archive)).current_dir(outside),
        )?;
        if *name == "spinney" {
            install.args(["--path", &folder]);
        } else {
            // In place of the registry, which does not have this version yet.
            let path = outside.join(folder);
            install
                .args(["--config", &format!("patch.crates-io.{name}.path='{}'", path.display())]);
        }
    }
    cargo::succeed(&mut install)?;
    build_sample(outside, "packaged")
}

fn from_git(outside: &Path) -> anyhow::Result<()> {
    eprintln!("== installed from the last commit");
    let url = format!("file://{}", cargo::workspace_root().display());
    cargo::succeed(installer(outside).args(["--locked", "--git", &url, "spinney"]))?;
    build_sample(outside, "cloned")
}

/// The check needs no speed, and an optimized build takes minutes.
fn installer(outside: &Path) -> Command {
    let mut install = cargo::command(&["install", "--quiet", "--debug", "--force", "--root", "."]);
    install.arg("--target-dir").arg(cargo::workspace_root().join("target/packages"));
    install.current_dir(outside);
    install
}

fn build_sample(outside: &Path, out: &str) -> anyhow::Result<()> {
    let (sample, out) = (cargo::workspace_root().join("docs/sample"), outside.join(out));
    let run = |arguments: &[&str], output: &Path| {
        let mut spinney = Command::new(outside.join("bin/spinney"));
        spinney.args(arguments).arg("-o").arg(output).current_dir(&sample);
        cargo::succeed(spinney.stdout(Stdio::null())).map(drop)
    };
    run(&["build"], &out)?;
    run(&["scatter", "world.toml"], &out.join("plants.json"))
}
