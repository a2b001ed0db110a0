//! Checks the Python package, as its wheel installs in a virtual environment of its own.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::cargo;

/// Pinned, so that a new release's stricter rules do not fail an unchanged project.
const TOOLS: &str = "requirements-dev.txt";
const SAMPLE: &str = "../../docs/sample";

pub(crate) fn check() -> anyhow::Result<()> {
    let package = cargo::workspace_root().join("crates").join("spinney-py");
    let target = cargo::workspace_root().join("target");
    let environment = target.join("python");
    let python = environment.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    let run = |program: &Path, arguments: &[&str]| {
        eprintln!(
            "== {} {}",
            program.file_stem().unwrap_or_default().display(),
            arguments.join(" ")
        );
        let mut command = Command::new(program);
        // The tests need no speed, and an optimized build takes minutes.
        command.env("MATURIN_PEP517_ARGS", "--profile dev --locked").env("PYO3_PYTHON", &python);
        command.env("CARGO_TARGET_DIR", &target);
        cargo::succeed(command.args(arguments).current_dir(&package).stdout(Stdio::inherit()))
    };
    if !python.exists() {
        let system = Path::new(if cfg!(windows) { "python" } else { "python3" });
        run(system, &["-m", "venv", &environment.to_string_lossy()])?;
    }
    let steps: [&[&str]; 6] = [
        &["pip", "install", "--quiet", "--requirement", TOOLS],
        &["pip", "install", "--quiet", "--force-reinstall", "--no-deps", "."],
        &["pytest", "--quiet"],
        &["ruff", "check", ".", SAMPLE],
        &["ruff", "format", "--check", ".", SAMPLE],
        &["mypy", "python", SAMPLE],
    ];
    for step in steps {
        run(&python, &[&["-m"], step].concat())?;
    }
    run(Path::new("cargo"), &["fmt", "--check"])?;
    run(Path::new("cargo"), &["clippy", "--locked", "--", "--deny", "warnings"])?;
    Ok(())
}
