//! Measures spinney beside its peers, and prints a table. `docs/measurements.md` has the method.

mod building;
mod inputs;
mod jobs;
mod measure;
mod reading;
mod shipping;
mod table;
mod teams;
mod vegetation;
mod watching;

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::Parser;

use crate::inputs::Store;
use crate::jobs::Job;
use crate::table::Table;

/// Measures spinney beside its peers.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Arguments {
    /// A folder of real FBX files, to parse, build and compress besides the generated ones.
    #[arg(long, value_name = "DIR")]
    real: Option<PathBuf>,
    /// Only the rows whose work and input hold every word of TEXT, in any case. May be repeated.
    #[arg(long, value_name = "TEXT")]
    only: Vec<String>,
    /// Keep the generated inputs in DIR, and reuse those that are there.
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    #[arg(long, hide = true)]
    job: Option<Job>,
    #[arg(hide = true, requires = "job")]
    files: Vec<PathBuf>,
}

fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    if let Some(job) = arguments.job {
        return measure::be_child(job, &arguments.files);
    }
    let real = arguments.real.as_deref().map(files_that_both_read).transpose()?.unwrap_or_default();
    let scratch = tempfile::tempdir()?;
    let store = Store::new(arguments.keep.as_deref().unwrap_or(scratch.path()))?;
    let mut table = Table::new(&arguments.only);
    reading::rows(&mut table, &store, &real)?;
    building::rows(&mut table, &store, &real)?;
    shipping::rows(&mut table, &store, arguments.real.as_deref())?;
    teams::rows(&mut table, &store)?;
    vegetation::rows(&mut table, &store)?;
    ensure!(!table.is_empty(), "--only matches no row that can run; some need --real or a tool");
    Ok(())
}

fn files_that_both_read(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let name = folder.to_str().context("the folder's path is not UTF-8")?;
    let pattern = format!("{}/**/*.[fF][bB][xX]", glob::Pattern::escape(name));
    let mut files: Vec<PathBuf> = glob::glob(&pattern)?.collect::<Result<_, _>>()?;
    let found = files.len();
    files.retain(|file| Job::Parse.run(file).and_then(|()| Job::UfbxLoad.run(file)).is_ok());
    ensure!(!files.is_empty(), "{name} has no FBX file that both spinney and ufbx read");
    eprintln!(
        "{name}: {} of {found} files are left out, as a side refuses them",
        found - files.len()
    );
    Ok(files)
}
