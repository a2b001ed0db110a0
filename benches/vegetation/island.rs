//! The rows on the sample's island: its first fill, what its roads cost, and a crowd of viewers.

use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::{filling, worlds};
use crate::jobs::Job;
use crate::measure::Cores::All;
use crate::measure::{self, Side};
use crate::table::{Cell, Table, Target};

const INPUT: &str = "the sample's island";
const ROAD_AREAS: [&str; 3] = ["road", "verge", "avenue"];
const MOST_MEGABYTES: f64 = 300.0;

pub(super) fn rows(table: &mut Table) -> anyhow::Result<()> {
    let file: [PathBuf; 1] =
        [Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/sample/world.toml")];
    for (work, workers) in [
        ("First fill, beside a bare loop", filling::cores()),
        ("First fill on one thread, beside a bare loop", 0),
    ] {
        if table.wants(work, INPUT) {
            let world = worlds::load(&file[0])?;
            let seconds = measure::in_turns(
                filling::RUNS,
                [&|| filling::time_settling(&world, workers), &|| filling::time_bare_loop(&world)],
            )?;
            table.add(work, INPUT, seconds.map(Cell::time), Target::time(8.0));
        }
    }
    let work = "First fill, beside one without roads";
    if table.wants(work, INPUT) {
        let world = worlds::load(&file[0])?;
        let mut roadless = world.clone();
        roadless.areas.retain(|area| !ROAD_AREAS.contains(&area.name.as_str()));
        ensure!(
            roadless.areas.len() + ROAD_AREAS.len() == world.areas.len(),
            "the sample's roads have other names"
        );
        let seconds = measure::in_turns(
            filling::RUNS,
            [&|| filling::time_settling(&world, filling::cores()), &|| {
                filling::time_settling(&roadless, filling::cores())
            }],
        )?;
        table.add(work, INPUT, seconds.map(Cell::time), Target::time(1.25));
    }
    let works = ["64 viewers in one place, beside one", "First fill, memory"];
    if works.iter().any(|work| table.wants(work, INPUT)) {
        let costs = measure::compare(
            [Job::SettleCrowd, Job::Settle].map(|job| Side::new(job, All, &file)),
        )?;
        let memory = |most: f64| Target { time: None, memory: Some(most) };
        table.add(works[0], INPUT, costs.map(Cell::from), memory(1.25));
        let limit = Cell {
            text: format!("{MOST_MEGABYTES} MB"),
            seconds: None,
            bytes: Some(MOST_MEGABYTES * 1e6),
        };
        table.add(works[1], INPUT, [costs[1].into(), limit], memory(1.0));
    }
    Ok(())
}
