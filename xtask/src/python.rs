//! Checks the Python package, as its wheel installs in a virtual environment of its own.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::{cargo, sample};

const SAMPLE: &str = "../../docs/sample";

pub(crate) fn check() -> anyhow::Result<()> {
    let package = cargo::workspace_root().join("crates").join("spinney-py");
    let python = environment(&package.join("requirements-dev.txt"))?;
    let run = |program: &Path, arguments: &[&str]| {
        eprintln!(
            "== {} {}",
            program.file_stem().unwrap_or_default().display(),
            arguments.join(" ")
        );
        let mut command = Command::new(program);
        // The tests need no speed, and an optimized build takes minutes.
        command.env("MATURIN_PEP517_ARGS", "--profile dev --locked").env("PYO3_PYTHON", &python);
        command.env("CARGO_TARGET_DIR", cargo::workspace_root().join("target"));
        cargo::succeed(command.args(arguments).current_dir(&package).stdout(Stdio::inherit()))
    };
    let steps: [&[&str]; 5] = [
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

/// The Python of a virtual environment that has these tools. They are pinned, so that a new
/// release's stricter rules do not fail an unchanged project.
pub(crate) fn environment(tools: &Path) -> anyhow::Result<PathBuf> {
    let folder = sample::target("python");
    let python = folder.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    if !python.exists() {
        let system = if cfg!(windows) { "python" } else { "python3" };
        cargo::succeed(Command::new(system).args(["-m", "venv"]).arg(&folder))?;
    }
    cargo::succeed(
        Command::new(&python).args(["-m", "pip", "install", "--quiet", "--requirement"]).arg(tools),
    )?;
    Ok(python)
}
