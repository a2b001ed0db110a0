//! Compares spinney's reading of every FBX file under a folder with that of the `ufbx` crate.
//!
//! Run it as `cargo xtask conformance DIR`. `docs/measurements.md` has the method.
//!
//! # Invariants
//!
//! - `ufbx` is used only through its public interface, and only in `oracle`.
//! - No measure depends on the order of vertices, on welding, or on the choice of diagonals.

mod compare;
mod measure;
mod oracle;
mod pose;
mod report;
#[cfg(test)]
mod tests;
mod view;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};

use anyhow::{Context, ensure};
use clap::Parser;

/// Compare spinney's scene with ufbx's for every FBX file under a folder
#[derive(Parser)]
#[command(bin_name = "cargo xtask conformance")]
struct Args {
    /// The folder to search, with all below it
    dir: PathBuf,
    /// Fail if a smaller share of the files is right in every aspect
    #[arg(long, value_name = "PERCENT", default_value_t = 99.0, value_parser = percent)]
    at_least: f64,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|share| (0.0..=100.0).contains(share))
        .ok_or("not a number from 0 to 100")
}

fn main() -> ExitCode {
    match run(&Args::parse(), &mut io::stdout().lock()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(args: &Args, out: &mut dyn io::Write) -> anyhow::Result<()> {
    let mut paths = Vec::new();
    find_files(&args.dir, &mut paths)?;
    ensure!(!paths.is_empty(), "{}: no FBX files", args.dir.display());
    paths.sort();
    let mut report = report::Report::default();
    for path in paths {
        let bytes = fs::read(&path).with_context(|| path.display().to_string())?;
        let name = path.strip_prefix(&args.dir)?.display().to_string();
        report.add(&name, compare::file(&bytes));
    }
    match write!(out, "{report}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => return Err(error.into()),
        _ => {}
    }
    let share = report.percent_right().context("ufbx refused every file")?;
    ensure!(share >= args.at_least, "{share:.2}% of the files are right, under {}%", args.at_least);
    Ok(())
}

/// Links to folders are not followed, as they may loop.
fn find_files(folder: &Path, paths: &mut Vec<PathBuf>) -> anyhow::Result<()> {
    for entry in fs::read_dir(folder).with_context(|| folder.display().to_string())? {
        let entry = entry?;
        let path = entry.path();
        if entry.file_type()?.is_dir() {
            find_files(&path, paths)?;
        } else if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("fbx")) {
            paths.push(path);
        }
    }
    Ok(())
}
