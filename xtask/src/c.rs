//! The C library: its checks, and its example under AddressSanitizer.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::{cargo, sample};

const WARNINGS: [&str; 6] =
    ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror"];
const SANITIZERS: [&str; 3] = ["-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"];

pub(crate) fn write_header() -> anyhow::Result<()> {
    cargo::succeed(command(&["test", "--test", "header"]).env("SPINNEY_WRITE_HEADER", "1"))
        .map(drop)
}

pub(crate) fn check() -> anyhow::Result<()> {
    for step in [
        &["fmt", "--check"][..],
        &["clippy", "--locked", "--all-targets", "--", "--deny", "warnings"],
        &["test", "--locked"],
        &["build", "--locked"],
    ] {
        eprintln!("== cargo {}", step.join(" "));
        cargo::succeed(&mut command(step))?;
    }
    let (libraries, work) = (sample::target("debug"), sample::target("c"));
    let out = work.join("out");
    sample::build(&cargo::build_debug_spinney()?, &work, "", &out)?;

    eprintln!("== the contract, as C++ on the shared library");
    let contract = work.join("contract");
    let mut compile = compiler("CXX", "c++", &contract);
    compile
        .args(["-std=c++17", "-x", "c++", "tests/contract.c", "-lspinney_c", "-L"])
        .arg(&libraries);
    cargo::succeed(compile.arg(format!("-Wl,-rpath,{}", libraries.display())))?;
    cargo::succeed(&mut Command::new(&contract))?;

    eprintln!("== the example, as C on the static library");
    let example = work.join("plant");
    let mut compile = compiler("CC", "cc", &example);
    compile.args(["-std=c99", "examples/plant.c"]).arg(libraries.join("libspinney_c.a"));
    cargo::succeed(compile.args(["-lpthread", "-ldl", "-lm"]))?;
    cargo::succeed(Command::new(&example).arg(&out).stdout(Stdio::inherit())).map(drop)
}

fn compiler(setting: &str, default: &str, program: &Path) -> Command {
    let mut compiler = Command::new(env::var_os(setting).unwrap_or_else(|| default.into()));
    compiler
        .current_dir(folder())
        .args(WARNINGS)
        .args(SANITIZERS)
        .args(["-Iinclude", "-o"])
        .arg(program);
    compiler
}

fn command(arguments: &[&str]) -> Command {
    let mut command = cargo::command(arguments);
    command
        .current_dir(folder())
        .env("CARGO_TARGET_DIR", cargo::workspace_root().join("target"))
        .stdout(Stdio::inherit());
    command
}

fn folder() -> PathBuf {
    cargo::workspace_root().join("crates").join("spinney-c")
}
