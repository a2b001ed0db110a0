//! Runs each job in a process of its own, so that its peak memory is its own too.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, bail, ensure};
use clap::ValueEnum;

use crate::jobs::Job;

const RUNS: usize = 5;
/// Enough for a job that takes many seconds, as noise is then a small part of it.
const SLOW_RUNS: usize = 3;
const SLOW_SECONDS: f64 = 3.0;

#[derive(Clone, Copy)]
pub(crate) enum Cores {
    All,
    One,
}

#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub(crate) seconds: f64,
    /// Only Linux tells, and not of another program.
    pub(crate) peak_megabytes: Option<f64>,
    /// Of all threads, to 10 ms. As for the peak, only Linux tells.
    pub(crate) processor_seconds: Option<f64>,
}

/// What one side of a row runs.
pub(crate) struct Side {
    job: Job,
    cores: Cores,
    files: Vec<PathBuf>,
}

impl Side {
    pub(crate) fn new(job: Job, cores: Cores, files: &[PathBuf]) -> Self {
        Self { job, cores, files: files.to_vec() }
    }
}

/// The median run of each side. They take turns, so that a busy moment slows both.
pub(crate) fn compare(sides: [Side; 2]) -> anyhow::Result<[Cost; 2]> {
    let mut costs: [Vec<Cost>; 2] = Default::default();
    for _ in 0..RUNS {
        for (side, costs) in sides.iter().zip(&mut costs) {
            if costs.len() < SLOW_RUNS || costs.iter().any(|it| it.seconds < SLOW_SECONDS) {
                costs.push(run_child(side.job, &side.files, side.cores)?);
            }
        }
    }
    Ok(costs.map(|mut costs| {
        costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        costs[costs.len() / 2]
    }))
}

/// Says which tool is missing, if one is.
pub(crate) fn has_tools_for(job: Job, cores: Cores) -> bool {
    let pinning = matches!(cores, Cores::One).then_some(("taskset", "--version"));
    job.tool().into_iter().chain(pinning).all(|(tool, argument)| works(tool, &[argument]))
}

/// Says so if it does not.
pub(crate) fn works(tool: &str, arguments: &[&str]) -> bool {
    let works = Command::new(tool).args(arguments).output().is_ok_and(|it| it.status.success());
    if !works {
        eprintln!("a row is left out, as `{tool} {}` fails", arguments.join(" "));
    }
    works
}

fn command_on(cores: Cores, program: impl AsRef<OsStr>) -> Command {
    match cores {
        Cores::All => Command::new(program),
        Cores::One => {
            let mut taskset = Command::new("taskset");
            taskset.args(["--cpu-list", "0"]).arg(program);
            taskset
        }
    }
}

pub(crate) fn run_child(job: Job, files: &[PathBuf], cores: Cores) -> anyhow::Result<Cost> {
    let mut command;
    if let Some((tool, _)) = job.tool() {
        let [path] = files else { bail!("{tool} takes one path") };
        command = command_on(cores, tool);
        job.instruct(&mut command, path);
    } else {
        let name = job.to_possible_value().context("a job has no name")?;
        command = command_on(cores, env::current_exe()?);
        command.args(["--job", name.get_name(), "--"]).args(files);
    }
    command.stdout(Stdio::null());
    let start = Instant::now();
    let output = command.output()?;
    let seconds = start.elapsed().as_secs_f64();
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{job:?} failed: {said}");
    files.iter().try_for_each(|file| job.check_result(file))?;
    let mut numbers = said.lines().rev().map(|line| line.parse::<f64>().ok());
    let peak_megabytes = numbers.next().flatten().map(|kilobytes| kilobytes * 1024.0 / 1e6);
    Ok(Cost { seconds, peak_megabytes, processor_seconds: numbers.next().flatten() })
}

/// The child's side: the last two lines on standard error are its processor time and peak memory.
pub(crate) fn be_child(job: Job, files: &[PathBuf]) -> anyhow::Result<()> {
    for file in files {
        job.run(file).with_context(|| file.display().to_string())?;
    }
    eprintln!("{}", processor_seconds().map(|it| it.to_string()).unwrap_or_default());
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    eprintln!("{}", peak.unwrap_or_default().trim());
    Ok(())
}

fn processor_seconds() -> Option<f64> {
    const TICKS_A_SECOND: f64 = 100.0;
    let stat = fs::read_to_string("/proc/self/stat").ok()?;
    // The user and system times are the 12th and 13th fields after the program's name.
    let times = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
    times.map(|ticks| Some(ticks.parse::<f64>().ok()? / TICKS_A_SECOND)).sum()
}

/// The value that `share` of the others do not exceed.
pub(crate) fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() as f64 * share) as usize]
}

/// The median of what each side gives. They take turns, so that a busy moment slows all.
pub(crate) fn in_turns<const SIDES: usize>(
    runs: usize,
    sides: [&dyn Fn() -> anyhow::Result<f64>; SIDES],
) -> anyhow::Result<[f64; SIDES]> {
    let mut seconds = [const { Vec::new() }; SIDES];
    for _ in 0..runs {
        for (side, seconds) in sides.iter().zip(&mut seconds) {
            seconds.push(side()?);
        }
    }
    Ok(seconds.map(|all| quantile(all, 0.5)))
}
