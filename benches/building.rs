//! The rows that build a project: with nothing to do, and from nothing.

use std::path::PathBuf;
use std::time::Duration;
use std::{fs, thread};

use crate::inputs::{PROP, Store};
use crate::jobs::{COLD_OUTPUTS, Job};
use crate::measure::Cores::{All, One};
use crate::measure::{self, Side};
use crate::reading::SCALING;
use crate::table::{Cell, Table, Target};
use crate::watching;

const IDLE_SOURCES: usize = 5000;
const COLD_SOURCES: usize = 1000;

pub(crate) fn rows(table: &mut Table, store: &Store, real: &[PathBuf]) -> anyhow::Result<()> {
    idle_rows(table, store)?;
    if real.is_empty() { Ok(()) } else { cold_rows(table, store, real) }
}

fn idle_rows(table: &mut Table, store: &Store) -> anyhow::Result<()> {
    let input = format!("{IDLE_SOURCES} sources");
    let work = "Idle `build`";
    if table.wants(work, &input) && measure::has_tools_for(Job::Find, All) {
        let project = [built_project(store, IDLE_SOURCES)?];
        let costs =
            measure::compare([Job::Build, Job::Find].map(|it| Side::new(it, All, &project)))?;
        table.add(work, &input, costs.map(Cell::from), Target::time(1.5));
    }
    let work = "One save under `--watch`";
    if table.wants(work, &input) && measure::has_tools_for(Job::Find, All) {
        let costs = watching::beside_listing(
            &built_project(store, IDLE_SOURCES)?,
            &store.file(&PROP.tenth())?,
        )?;
        table.add(work, &input, costs.map(Cell::time), Target::time(0.5));
    }
    let work = "Idle `build`, beside a tenth";
    if table.wants(work, &input) {
        let projects =
            [built_project(store, IDLE_SOURCES)?, built_project(store, IDLE_SOURCES / 10)?];
        let costs = measure::compare(projects.map(|it| Side::new(Job::Build, All, &[it])))?;
        table.add(work, &input, costs.map(Cell::from), SCALING);
    }
    Ok(())
}

fn built_project(store: &Store, sources: usize) -> anyhow::Result<PathBuf> {
    let project = [store.project(&vec![store.file(&PROP)?; sources])?];
    measure::run_child(Job::Build, &project, All)?;
    // A build hashes a file that was written moments ago, as its time cannot yet be trusted.
    thread::sleep(Duration::from_secs(3));
    measure::run_child(Job::Build, &project, All)?;
    let [project] = project;
    Ok(project)
}

fn cold_rows(table: &mut Table, store: &Store, real: &[PathBuf]) -> anyhow::Result<()> {
    let repeated = |files: &[PathBuf], count| files.iter().cycle().take(count).cloned().collect();
    let sources: Vec<PathBuf> = repeated(real, COLD_SOURCES);
    let (work, input) = ("Cold `build`", format!("{COLD_SOURCES} real files"));
    if table.wants(work, &input) && measure::has_tools_for(Job::ColdBuild, One) {
        let project = [store.project(&sources)?];
        let costs = measure::compare([All, One].map(|it| Side::new(Job::ColdBuild, it, &project)))?;
        table.add(work, &input, costs.map(Cell::from), Target::time(1.0 / 1.7));
        fs::remove_dir_all(project[0].join(COLD_OUTPUTS))?;
    }
    let work = "Cold `build`, beside a tenth";
    if table.wants(work, &input) {
        // Real files differ too much for a sample to be a tenth of the work, so it is repeated.
        let sample: Vec<PathBuf> = sources.into_iter().step_by(10).collect();
        let projects = [store.project(&repeated(&sample, COLD_SOURCES))?, store.project(&sample)?];
        let sides = projects.clone().map(|it| Side::new(Job::ColdBuild, All, &[it]));
        table.add(work, &input, measure::compare(sides)?.map(Cell::from), SCALING);
        projects.iter().try_for_each(|project| fs::remove_dir_all(project.join(COLD_OUTPUTS)))?;
    }
    Ok(())
}
