//! Times `build --watch`, from a save to its products.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, ensure};

use crate::jobs::Job;
use crate::measure::{self, Cores, quantile};

/// Even, so that the source ends as it began.
const SAVES: usize = 10;
const SOURCE: &str = "models/25/2500.fbx";
const PATIENCE: Duration = Duration::from_secs(10);

/// The median seconds of saving one source as `other` or back, and of listing the project's files.
pub(crate) fn beside_listing(project: &Path, other: &Path) -> anyhow::Result<[f64; 2]> {
    let mut command = Command::new(env::current_exe()?);
    command
        .args(["--job", "watch", "--"])
        .arg(project)
        .stdout(Stdio::null())
        .stderr(Stdio::piped());
    let mut watcher = command.spawn()?;
    let said = BufReader::new(watcher.stderr.take().context("the watcher has no pipe")?);
    let seconds = save_in_turns(project, other, said.lines().map_while(Result::ok));
    watcher.kill()?;
    watcher.wait()?;
    seconds
}

fn save_in_turns(
    project: &Path,
    other: &Path,
    mut said: impl Iterator<Item = String>,
) -> anyhow::Result<[f64; 2]> {
    let mut wait_for = |words: &str| {
        said.find(|line| line.contains(words))
            .with_context(|| format!("the watcher never said {words:?}"))
    };
    let source = project.join("content").join(SOURCE);
    let products = ["glb", "prefab.json", "manifest.json"]
        .map(|end| project.join(format!("out/{SOURCE}.{end}")));
    let versions = [fs::read(other)?, fs::read(&source)?];
    let (mut saves, mut listings) = (Vec::new(), Vec::new());
    wait_for("watching")?;
    for version in versions.iter().cycle().take(SAVES) {
        listings.push(measure::run_child(Job::Find, &[project.to_owned()], Cores::All)?.seconds);
        let written = |product: &Path| fs::metadata(product)?.modified();
        let before = products.iter().map(|it| written(it)).collect::<Result<Vec<_>, _>>()?;
        let start = Instant::now();
        fs::write(&source, version)?;
        for (product, before) in products.iter().zip(before) {
            while written(product)? == before {
                ensure!(start.elapsed() < PATIENCE, "{} was not rebuilt", product.display());
                thread::sleep(Duration::from_micros(500));
            }
        }
        saves.push(start.elapsed().as_secs_f64());
        wait_for("built")?;
    }
    Ok([saves, listings].map(|seconds| quantile(seconds, 0.5)))
}
