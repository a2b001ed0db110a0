//! Runs each job in a process of its own, so that its peak memory is its own too.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, ensure};
use clap::ValueEnum;

use crate::jobs::Job;

const RUNS: usize = 5;

#[derive(Clone, Copy)]
pub(crate) enum Cores {
    All,
    One,
}

#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub(crate) seconds: f64,
    /// Only Linux tells.
    pub(crate) peak_megabytes: Option<f64>,
}

/// The median run of each job. They take turns, so that a busy moment slows both.
pub(crate) fn compare(sides: [(Job, Cores); 2], files: &[PathBuf]) -> anyhow::Result<[Cost; 2]> {
    let mut costs = [Vec::new(), Vec::new()];
    for _ in 0..RUNS {
        for ((job, cores), costs) in sides.into_iter().zip(&mut costs) {
            costs.push(run_child(job, files, cores)?);
        }
    }
    Ok(costs.map(|mut costs| {
        costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        costs[RUNS / 2]
    }))
}

pub(crate) fn can_pin_to_one_core() -> bool {
    pinned().arg("true").status().is_ok_and(|status| status.success())
}

/// `-printf` is GNU's.
pub(crate) fn has_gnu_find() -> bool {
    Command::new("find").arg("--version").output().is_ok_and(|output| output.status.success())
}

fn pinned() -> Command {
    let mut taskset = Command::new("taskset");
    taskset.args(["--cpu-list", "0"]);
    taskset
}

pub(crate) fn run_child(job: Job, files: &[PathBuf], cores: Cores) -> anyhow::Result<Cost> {
    let mut command = match cores {
        Cores::All => Command::new(env::current_exe()?),
        Cores::One => {
            let mut command = pinned();
            command.arg(env::current_exe()?);
            command
        }
    };
    let name = job.to_possible_value().context("a job has no name")?;
    command.args(["--job", name.get_name(), "--"]).args(files).stdout(Stdio::null());
    let start = Instant::now();
    let output = command.output()?;
    let seconds = start.elapsed().as_secs_f64();
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{job:?} failed: {said}");
    let kilobytes = said.lines().last().and_then(|line| line.parse::<f64>().ok());
    Ok(Cost { seconds, peak_megabytes: kilobytes.map(|it| it * 1024.0 / 1e6) })
}

/// The child's side: the last line on standard error is its peak memory.
pub(crate) fn be_child(job: Job, files: &[PathBuf]) -> anyhow::Result<()> {
    for file in files {
        job.run(file).with_context(|| file.display().to_string())?;
    }
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    // That of `find` is its own process's, which we cannot read once it has ended.
    let status = if matches!(job, Job::Find) { "" } else { &status };
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    eprintln!("{}", peak.unwrap_or_default().trim());
    Ok(())
}
