//! The rows that plant: filling sectors, settling a view, `scatter` and queries.

mod filling;
mod island;
mod queries;
mod worlds;

use std::path::PathBuf;

pub(crate) use self::filling::{settle, settle_crowd};
use self::worlds::{DEFAULT_VIEW, LARGEST_VIEW, ONE_SECTOR, Planting, TENTH_VIEW};
use crate::inputs::{INPUTS, Store};
use crate::jobs::Job;
use crate::measure::Cores::All;
use crate::measure::{self, Side, quantile};
use crate::reading::SCALING;
use crate::table::{Cell, Table, Target};

const FRAME_SECONDS: f64 = 1.0 / 60.0;
const MOST_BYTES_AN_INSTANCE: f64 = 200.0;

pub(crate) fn rows(table: &mut Table, store: &Store) -> anyhow::Result<()> {
    let load = |planting: Planting, view| worlds::load(&planting.file(store, view)?);
    for (input, view) in
        [("meadow, default view", DEFAULT_VIEW), ("meadow, largest view", LARGEST_VIEW)]
    {
        let work = "Fill, beside a bare loop";
        if table.wants(work, input) {
            let seconds = filling::beside_bare_loop(&load(Planting::Meadow, view)?)?;
            table.add(work, input, seconds.map(Cell::time), Target::time(3.0));
        }
    }

    let (work, input) = ("Fill, beside a bare loop", "forest, default view");
    if table.wants(work, input) {
        let forest = load(Planting::Forest, DEFAULT_VIEW)?;
        let seconds = measure::in_turns(
            filling::RUNS,
            [&|| filling::time_stepping(&forest), &|| filling::time_bare_loop(&forest)],
        )?;
        table.add(work, input, seconds.map(Cell::time), Target::time(3.5));
    }
    for (work, workers) in
        [("Settle, beside a frame", filling::cores()), ("Settle on one thread, beside a frame", 0)]
    {
        if table.wants(work, input) {
            let seconds = filling::settling(&load(Planting::Forest, DEFAULT_VIEW)?, workers)?;
            table.add(work, input, [seconds, FRAME_SECONDS].map(Cell::time), Target::time(1.0));
        }
    }

    let works = ["Query while refilling, beside idle", "Query while refilling, beside one mutex"];
    if works.iter().any(|work| table.wants(work, input)) {
        let tails = queries::measure(&load(Planting::Forest, DEFAULT_VIEW)?)?;
        let no_target = Target { time: None, memory: None };
        table.add(
            works[0],
            input,
            [tails.refilling, tails.idle].map(Cell::time),
            Target::time(2.0),
        );
        table.add(works[1], input, [tails.refilling, tails.locked].map(Cell::time), no_target);
    }

    scatter_rows(table, store)?;
    island::rows(table)?;
    for (work, job, input, planting) in [
        ("`scatter`, beside a tenth", Job::Scatter, "forest, largest view", Planting::Forest),
        ("Settle, beside a tenth", Job::Settle, "forest, largest view", Planting::Forest),
        ("Settle, beside a tenth", Job::Settle, "meadow, largest view", Planting::Meadow),
    ] {
        if table.wants(work, input) {
            let files = [planting.file(store, LARGEST_VIEW)?, planting.file(store, TENTH_VIEW)?];
            let costs = measure::compare(files.map(|file| Side::new(job, All, &[file])))?;
            table.add(work, input, costs.map(Cell::from), SCALING);
        }
    }
    Ok(())
}

fn scatter_rows(table: &mut Table, store: &Store) -> anyhow::Result<()> {
    let input = "forest, largest view";
    let forest = |view| Planting::Forest.file(store, view);
    let scatter = |file: PathBuf| Side::new(Job::Scatter, All, &[file]);

    for (work, job, target) in [
        ("Settle, beside ufbx on dense", Job::Settle, 0.16),
        ("`scatter`, beside ufbx on dense", Job::Scatter, 0.3),
    ] {
        for (input, planting) in
            [(input, Planting::Forest), ("woodland, largest view", Planting::Woodland)]
        {
            if table.wants(work, input) {
                let [dense, ..] = &INPUTS;
                let ours = Side::new(job, All, &[planting.file(store, LARGEST_VIEW)?]);
                let costs = measure::compare([
                    ours,
                    Side::new(Job::UfbxIndex, All, &[store.file(dense)?]),
                ])?;
                table.add(work, input, costs.map(Cell::from), Target::time(target));
            }
        }
    }
    let works =
        ["`scatter`, memory an instance", "`scatter`, memory an instance, less fixed costs"];
    if works.iter().any(|work| table.wants(work, input)) {
        let files = [forest(LARGEST_VIEW)?, forest(ONE_SECTOR)?];
        let instances = settle(&files[0])?;
        let costs = measure::compare(files.map(scatter))?;
        let [Some(peak), Some(fixed)] = costs.map(|cost| cost.peak_megabytes) else {
            return Ok(());
        };
        eprintln!("{input}: {instances} instances, {peak:.1} MB; one sector: {fixed:.1} MB");
        for (work, megabytes) in works.into_iter().zip([peak, peak - fixed]) {
            let sides = [megabytes * 1e6 / instances as f64, MOST_BYTES_AN_INSTANCE].map(|bytes| {
                Cell { text: format!("{bytes:.0} B"), seconds: None, bytes: Some(bytes) }
            });
            table.add(work, input, sides, Target { time: None, memory: Some(1.0) });
        }
    }
    Ok(())
}
