//! Measures spinney beside its peers, and prints a table. `docs/speed.md` has the method.

mod inputs;
mod jobs;
mod measure;

use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use anyhow::{Context, ensure};
use clap::Parser;
use spinney_fbx::Encoding;

use crate::inputs::{INPUTS, PROP, write_project};
use crate::jobs::Job;
use crate::measure::Cores::{self, All, One};
use crate::measure::Cost;

/// Measures spinney beside its peers.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Arguments {
    /// A folder of real FBX files, to parse and build besides the generated ones.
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
    println!("| Work | Input | spinney | Peer | Time ratio | Memory ratio |");
    println!("|---|---|---:|---:|---:|---:|");
    for input in INPUTS {
        let files = [input.write_in(scratch.path())?];
        let megabytes = files[0].metadata()?.len() / 1_000_000;
        eprintln!("{}: {} triangles, {megabytes} MB", input.name, input.triangles());
        parsing_rows(input.name, &files)?;
        if input.encoding != Encoding::Ascii {
            row("`inspect`", input.name, [(Job::Inspect, All), (Job::UfbxLoad, All)], &files)?;
        }
        row("`convert`", input.name, [(Job::Convert, All), (Job::UfbxIndex, All)], &files)?;
    }
    if measure::has_gnu_find() {
        idle_build_row(scratch.path())?;
    }
    if let Some(files) = real {
        let input = format!("{} real files", files.len());
        parsing_rows(&input, &files)?;
        if measure::can_pin_to_one_core() {
            let project = scratch.path().join("real");
            write_project(&project, &files)?;
            row(
                "Cold `build`",
                &input,
                [(Job::ColdBuild, All), (Job::ColdBuild, One)],
                &[project],
            )?;
        }
    }
    Ok(())
}

fn parsing_rows(input: &str, files: &[PathBuf]) -> anyhow::Result<()> {
    row("Parse", input, [(Job::Parse, All), (Job::UfbxLoad, All)], files)?;
    if measure::can_pin_to_one_core() {
        row("Parse, one core", input, [(Job::Parse, One), (Job::UfbxLoad, One)], files)?;
    }
    Ok(())
}

fn idle_build_row(scratch: &Path) -> anyhow::Result<()> {
    const SOURCES: usize = 5000;
    let project = [scratch.join("idle")];
    write_project(&project[0], &vec![PROP.write_in(scratch)?; SOURCES])?;
    measure::run_child(Job::Build, &project, All)?;
    // A build hashes a file that was written moments ago, as its time cannot yet be trusted.
    thread::sleep(Duration::from_secs(3));
    measure::run_child(Job::Build, &project, All)?;
    let input = format!("{SOURCES} sources");
    row("Idle `build`", &input, [(Job::Build, All), (Job::Find, All)], &project)
}

fn row(work: &str, input: &str, sides: [(Job, Cores); 2], files: &[PathBuf]) -> anyhow::Result<()> {
    let [ours, peers] = measure::compare(sides, files)?;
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
