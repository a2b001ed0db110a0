//! The rows on a team's builds: a bucket that is far away, and a farm.

mod farm;
mod latency;
#[path = "../tests/it/seaweed.rs"]
mod seaweed;

use std::env;
use std::net::SocketAddr;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::ensure;

use self::seaweed::Seaweed;
use crate::inputs::{PROP, Store};
use crate::jobs::COLD_OUTPUTS;
use crate::measure::{self, in_turns};
use crate::shipping;
use crate::table::{Cell, Table, Target};

const RUNS: usize = 3;
const SOURCES: usize = 1000;
const DELAY: Duration = Duration::from_millis(50);

pub(crate) fn rows(table: &mut Table, store: &Store) -> anyhow::Result<()> {
    let (work, input) =
        ("Bucket: what 50 ms a request add, beside one such wait", "1000 cached sources");
    if table.wants(work, input) && measure::works("weed", &["version"]) {
        let project = store.project(&vec![store.file(&PROP)?; SOURCES])?;
        let seaweed = Seaweed::start()?;
        build_with_bucket(&project, seaweed.address, "built")?;
        let far = latency::proxy(seaweed.address, DELAY)?;
        let near = latency::proxy(seaweed.address, Duration::ZERO)?;
        let build = |server: SocketAddr| build_with_bucket(&project, server, "cached");
        let [far, near] = in_turns(RUNS, [&|| build(far), &|| build(near)])?;
        eprintln!("{input}: {far:.2} s with the delay, and {near:.2} s without");
        table.add(
            work,
            input,
            [far - near, DELAY.as_secs_f64()].map(Cell::time),
            Target::time(100.0),
        );
    }

    let (work, input) = ("Farm: two workers, beside one", "64 pictures of 1024²");
    let has_tools = || {
        measure::works("python3", &["-c", "import spinney._dask"])
            && measure::works("taskset", &["--version"])
    };
    if table.wants(work, input) && has_tools() {
        let project = shipping::textured(store, 64, 1024)?;
        let seconds = in_turns(RUNS, [&|| farm::build(&project, 2), &|| farm::build(&project, 1)])?;
        table.add(work, input, seconds.map(Cell::time), Target::time(1.0 / 1.6));
    }
    Ok(())
}

fn build_with_bucket(project: &Path, server: SocketAddr, status: &str) -> anyhow::Result<f64> {
    let mut command = Command::new(env::current_exe()?);
    command.args(["--job", "cold-build", "--"]).arg(project).env("SPINNEY_CACHE", "s3://art");
    let seconds =
        time_build(seaweed::connect(&mut command, server), &format!("{SOURCES} {status};"))?;
    std::fs::remove_dir_all(project.join(COLD_OUTPUTS))?;
    Ok(seconds)
}

/// A build that fell back on this machine would be timed as well, so its `summary` is checked.
fn time_build(command: &mut Command, summary: &str) -> anyhow::Result<f64> {
    let start = Instant::now();
    let said = command.output()?.stderr;
    let (seconds, said) = (start.elapsed().as_secs_f64(), String::from_utf8_lossy(&said));
    let fell_back = ["warning: the", "warning: on the farm", "did not fit", "without the cache"]
        .iter()
        .any(|it| said.contains(it));
    ensure!(said.contains(summary) && !fell_back, "the build said: {said}");
    Ok(seconds)
}
