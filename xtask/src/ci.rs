//! Everything that a change must pass.

use std::process::Stdio;
use std::time::Instant;

use crate::{cargo, layers};

/// A workspace of its own, which the steps over this one do not reach.
const FUZZ: &str = "fuzz/Cargo.toml";

const STEPS: [&[&str]; 8] = [
    &["test", "--workspace", "--locked"],
    &["test", "--locked", "--package", "spinney-conformance", "--features", "ufbx"],
    &["fmt", "--all", "--check"],
    &[
        "clippy",
        "--workspace",
        "--all-targets",
        "--all-features",
        "--locked",
        "--",
        "--deny",
        "warnings",
    ],
    // Without threads, as on the web.
    &[
        "clippy",
        "--package",
        "spinney-fbx-import",
        "--no-default-features",
        "--",
        "--deny",
        "warnings",
    ],
    &["fmt", "--manifest-path", FUZZ, "--check"],
    &["clippy", "--manifest-path", FUZZ, "--target-dir", "target", "--locked", "--", "-Dwarnings"],
    &["doc", "--workspace", "--no-deps", "--locked"],
];

pub(crate) fn run() -> anyhow::Result<()> {
    for step in STEPS {
        eprintln!("== cargo {}", step.join(" "));
        let start = Instant::now();
        let mut command = cargo::command(step);
        cargo::succeed(command.env("RUSTDOCFLAGS", "--deny warnings").stdout(Stdio::inherit()))?;
        eprintln!("== that took {} s", start.elapsed().as_secs());
    }
    eprintln!("== layers");
    layers::check()
}
