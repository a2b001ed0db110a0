//! The rows on products for shipping: GPU textures, compressed meshes and impostors.

mod encoder;
mod projects;

use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, ensure};

pub(crate) use self::encoder::encode_levels;
pub(crate) use self::projects::{edit_first_model, textured};
use crate::inputs::{INPUTS, Store};
use crate::jobs::{COLD_OUTPUTS, Job};
use crate::measure::Cores::All;
use crate::measure::{self, Cost, Side};
use crate::table::{Cell, Table, Target};

const MODELS: usize = 64;

pub(crate) fn rows(table: &mut Table, store: &Store, real: Option<&Path>) -> anyhow::Result<()> {
    texture_time_rows(table, store)?;
    texture_memory_row(table, store)?;
    mesh_row(table, store, real)?;
    impostor_row(table, store)
}

fn texture_time_rows(table: &mut Table, store: &Store) -> anyhow::Result<()> {
    const SIDE: usize = 1024;
    let input = format!("{MODELS} pictures of {SIDE}²");
    let work = "Shipping: cold `bc` build, beside the encoder";
    if table.wants(work, &input) {
        let project = [projects::textured(store, MODELS, SIDE)?];
        let levels = [encoder::levels(store, MODELS, SIDE)?];
        let sides =
            [Side::new(Job::ColdBuild, All, &project), Side::new(Job::Encode, All, &levels)];
        add_times(table, work, &input, measure::compare(sides)?, 1.5);
        fs::remove_dir_all(project[0].join(COLD_OUTPUTS))?;
    }
    let work = "Shipping: build after one edit, beside a cold one";
    if table.wants(work, &input) {
        let project = [projects::textured(store, MODELS, SIDE)?];
        // A build hashes a file that was written moments ago, as its time cannot yet be trusted.
        measure::run_child(Job::Build, &project, All)?;
        thread::sleep(Duration::from_secs(3));
        measure::run_child(Job::Build, &project, All)?;
        let sides = [Job::EditAndBuild, Job::ColdBuild].map(|job| Side::new(job, All, &project));
        add_times(table, work, &input, measure::compare(sides)?, 1.0 / 20.0);
        fs::remove_dir_all(project[0].join(COLD_OUTPUTS))?;
    }
    Ok(())
}

/// One run a side is enough, as a busy machine does not change the peak.
fn texture_memory_row(table: &mut Table, store: &Store) -> anyhow::Result<()> {
    const SIDE: usize = 4096;
    let work = "Shipping: memory of a `bc` build, beside an eighth";
    let input = format!("{MODELS} pictures of {SIDE}²");
    if table.wants(work, &input) {
        let run = |models: usize| -> anyhow::Result<Cell> {
            let project = [projects::textured(store, models, SIDE)?];
            let cost = measure::run_child(Job::ColdBuild, &project, All)?;
            fs::remove_dir_all(project[0].join(COLD_OUTPUTS))?;
            Ok(cost.into())
        };
        let target = Target { time: None, memory: Some(1.25) };
        table.add(work, &input, [run(MODELS)?, run(MODELS / 8)?], target);
    }
    Ok(())
}

fn mesh_row(table: &mut Table, store: &Store, real: Option<&Path>) -> anyhow::Result<()> {
    let (work, input) = ("Shipping: compressed meshes, beside gltfpack", "real files");
    if !table.wants(work, input) {
        return Ok(());
    }
    let Some(real) = real else {
        eprintln!("the row beside gltfpack is skipped, as it needs --real");
        return Ok(());
    };
    if !Command::new("gltfpack").arg("-v").output().is_ok_and(|it| it.status.success()) {
        eprintln!("the row beside gltfpack is skipped, as `gltfpack -v` fails");
        return Ok(());
    }
    let scratch = tempfile::tempdir_in(&store.folder)?;
    let plain = models_built_from(real, &scratch.path().join("plain"), false)?;
    let compressed = models_built_from(real, &scratch.path().join("compressed"), true)?;
    ensure!(!plain.is_empty(), "no model under {} can be built", real.display());
    ensure!(plain.len() == compressed.len(), "some models fail only when they are compressed");

    let total = |files: &[PathBuf]| -> std::io::Result<u64> {
        files.iter().map(|file| Ok(fs::metadata(file)?.len())).sum()
    };
    // gltfpack drops the UVs, tangents and colors that no material reads, unless it gets `-kv`.
    let peers = [
        (work.to_owned(), &["-cc", "-kn", "-km"][..], Some(1.05)),
        (format!("{work} `-kv`"), &["-cc", "-kn", "-km", "-kv"], None),
    ];
    eprintln!("{} plain models: {} bytes", plain.len(), total(&plain)?);
    for (work, flags, limit) in peers {
        let packed: Vec<PathBuf> =
            plain.iter().map(|file| gltfpack(file, flags)).collect::<Result<_, _>>()?;
        let sides = [total(&compressed)?, total(&packed)?].map(|bytes| Cell {
            text: format!("{bytes} B"),
            seconds: None,
            bytes: Some(bytes as f64),
        });
        table.add(&work, input, sides, Target { time: None, memory: limit });
    }
    Ok(())
}

/// The drawn products of a folder. A source that fails has none.
fn models_built_from(
    content: &Path,
    project: &Path,
    compress: bool,
) -> anyhow::Result<Vec<PathBuf>> {
    fs::create_dir(project)?;
    let content = serde_json::to_string(&std::path::absolute(content)?)?;
    let settings = format!("content = {content}\nmeshes.compress = {compress}\n");
    fs::write(project.join("spinney.toml"), settings)?;
    if measure::run_child(Job::Build, &[project.to_owned()], All).is_err() {
        eprintln!("some real files fail to build, and are left out");
    }
    let folder = glob::Pattern::escape(project.to_str().context("the path is not UTF-8")?);
    let mut files: Vec<PathBuf> =
        glob::glob(&format!("{folder}/out/**/*.glb"))?.collect::<Result<_, _>>()?;
    files.retain(|file| !file.to_string_lossy().ends_with(".physics.glb"));
    Ok(files)
}

fn gltfpack(file: &Path, flags: &[&str]) -> anyhow::Result<PathBuf> {
    let packed = file.with_extension("peer.glb");
    let process::Output { status, stderr, .. } =
        Command::new("gltfpack").args(flags).arg("-i").arg(file).arg("-o").arg(&packed).output()?;
    ensure!(status.success(), "gltfpack failed: {}", String::from_utf8_lossy(&stderr));
    Ok(packed)
}

fn impostor_row(table: &mut Table, store: &Store) -> anyhow::Result<()> {
    let (work, input) = ("Shipping: impostor, beside ufbx on dense", "the sample's pine");
    if table.wants(work, input) {
        let project = [projects::pine(store)?];
        measure::run_child(Job::Build, &project, All)?;
        let prefab = fs::read_to_string(project[0].join("out/models/nature/pine.fbx.prefab.json"))?;
        ensure!(prefab.contains("\"impostor\""), "the pine got no impostor");
        let [dense, ..] = &INPUTS;
        let ufbx = Side::new(Job::UfbxIndex, All, &[store.file(dense)?]);
        let costs = measure::compare([Side::new(Job::ColdBuild, All, &project), ufbx])?;
        add_times(table, work, input, costs, 0.2);
        fs::remove_dir_all(project[0].join(COLD_OUTPUTS))?;
    }
    Ok(())
}

/// Adds a second row of processor times, which other work on the machine changes less.
fn add_times(table: &mut Table, work: &str, input: &str, costs: [Cost; 2], limit: f64) {
    table.add(work, input, costs.map(Cell::from), Target::time(limit));
    if let [Some(ours), Some(peers)] = costs.map(|cost| cost.processor_seconds) {
        let sides = [ours, peers].map(Cell::time);
        table.add("The same in processor time", input, sides, Target { time: None, memory: None });
    }
}
