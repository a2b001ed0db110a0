//! A Dask cluster on loopback, with each worker on a core of its own.

use std::fs;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::ensure;

/// Prints the scheduler's address once it has so many workers.
const WAIT: &str = "import distributed, sys
with distributed.Client(scheduler_file='scheduler.json') as client:
    client.wait_for_workers(int(sys.argv[1]), timeout=120)
    print(client.scheduler.address, end='')";

struct Cluster(Vec<Child>);

/// The seconds of a cold build with an empty cache. Starting the cluster does not count.
pub(super) fn build(project: &Path, workers: usize) -> anyhow::Result<f64> {
    let folder = tempfile::tempdir()?;
    let mut cluster = Cluster(Vec::new());
    let mut start = |command: &mut Command| {
        command.args([
            "--scheduler-file",
            "scheduler.json",
            "--host",
            "127.0.0.1",
            "--no-dashboard",
        ]);
        command
            .current_dir(&folder)
            .stderr(Stdio::null())
            .spawn()
            .map(|child| cluster.0.push(child))
    };
    let scheduler = [
        "-m",
        "distributed.cli.dask_scheduler",
        "--port",
        "0",
        "--dashboard-address",
        "127.0.0.1:0",
    ];
    start(Command::new("python3").args(scheduler))?;
    for core in 0..workers {
        let worker =
            ["python3", "-m", "distributed.cli.dask_worker", "--nthreads", "1", "--no-nanny"];
        start(Command::new("taskset").args(["--cpu-list", &core.to_string()]).args(worker))?;
    }
    let ready = Command::new("python3")
        .args(["-c", WAIT, &workers.to_string()])
        .current_dir(&folder)
        .output()?;
    ensure!(ready.status.success(), "the cluster did not start");

    let [cache, out] = ["cache", "out"].map(|name| folder.path().join(name));
    fs::create_dir(&cache)?;
    let mut build = Command::new("python3");
    build.args(["-m", "spinney", "build", "--dask", str::from_utf8(&ready.stdout)?]);
    super::time_build(
        build.arg("--cache").arg(cache).arg("-o").arg(out).current_dir(project),
        " built",
    )
}

impl Drop for Cluster {
    fn drop(&mut self) {
        for process in &mut self.0 {
            _ = process.kill();
            _ = process.wait();
        }
    }
}
