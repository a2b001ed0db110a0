//! Measures spinney beside ufbx, and prints a table. `docs/speed.md` has the method.

mod inputs;
mod jobs;
mod measure;

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::Parser;
use spinney_fbx::Encoding;

use crate::inputs::INPUTS;
use crate::jobs::Job;
use crate::measure::{Cores, Cost};

/// Measures spinney beside ufbx.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Arguments {
    /// A folder of real FBX files, to parse besides the generated ones.
    #[arg(long, value_name = "DIR")]
    real: Option<PathBuf>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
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
    // `cargo test --all-targets` runs this program too, unoptimized.
    if !arguments.bench {
        return Ok(());
    }
    let real = arguments.real.as_deref().map(files_that_both_read).transpose()?;
    let scratch = tempfile::tempdir()?;
    println!("| Work | Input | spinney | ufbx | Time ratio | Memory ratio |");
    println!("|---|---|---:|---:|---:|---:|");
    for input in INPUTS {
        let files = [input.write_in(scratch.path())?];
        let megabytes = files[0].metadata()?.len() / 1_000_000;
        eprintln!("{}: {} triangles, {megabytes} MB", input.name, input.triangles());
        parsing_rows(input.name, &files)?;
        if input.encoding != Encoding::Ascii {
            row("`inspect`", input.name, [Job::Inspect, Job::UfbxLoad], &files, Cores::All)?;
        }
        row("`convert`", input.name, [Job::Convert, Job::UfbxIndex], &files, Cores::All)?;
    }
    if let Some(files) = real {
        parsing_rows(&format!("{} real files", files.len()), &files)?;
    }
    Ok(())
}

fn parsing_rows(input: &str, files: &[PathBuf]) -> anyhow::Result<()> {
    let jobs = [Job::Parse, Job::UfbxLoad];
    row("Parse", input, jobs, files, Cores::All)?;
    if measure::can_pin_to_one_core() {
        row("Parse, one core", input, jobs, files, Cores::One)?;
    }
    Ok(())
}

fn row(
    work: &str,
    input: &str,
    jobs: [Job; 2],
    files: &[PathBuf],
    cores: Cores,
) -> anyhow::Result<()> {
    let [ours, peers] = measure::compare(jobs, files, cores)?;
    let cell = |cost: Cost| match cost.peak_megabytes {
        Some(peak) => format!("{:.3} s, {peak:.0} MB", cost.seconds),
        None => format!("{:.3} s", cost.seconds),
    };
    let time = ours.seconds / peers.seconds;
    let memory = ours.peak_megabytes.zip(peers.peak_megabytes);
    let memory = memory.map(|(ours, peers)| format!("{:.2}", ours / peers)).unwrap_or_default();
    println!("| {work} | {input} | {} | {} | {time:.2} | {memory} |", cell(ours), cell(peers));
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
