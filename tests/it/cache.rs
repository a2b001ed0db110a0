//! The shared cache: what it saves, and that nothing in it can make a product wrong.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use serde_json::Value;
use spinney_pipeline::{Build, BuilderError, Farm, Filled, Project};

use crate::incremental::{model, project};
use crate::scratch::{Scratch, files};

const SOURCES: [&str; 2] = ["a/one.gltf", "b/two.gltf"];

/// Gives the statuses, and the warnings that concern no source.
fn build(checkout: &Scratch, cache: &Path, flags: &[&str]) -> (String, String) {
    let command = [&["build", "--json", "--cache", cache.to_str().unwrap()], flags].concat();
    let (statuses, warnings) = verify(checkout, checkout.succeed(&command).stdout.as_bytes());
    (statuses, warnings.join(" "))
}

/// Holds the products to a clean build's. Gives the report's statuses, and its own warnings.
pub(crate) fn verify(checkout: &Scratch, report: &[u8]) -> (String, Vec<String>) {
    checkout.succeed(&["build", "--force", "--cache-mode", "off", "-o", "clean"]);
    assert_eq!(checkout.products("out"), checkout.products("clean"));
    let report: Value = serde_json::from_slice(report).unwrap();
    let column = |list: &str, key: &str| {
        let rows = report[list].as_array().unwrap().iter();
        Vec::from_iter(rows.map(|row| row[key].as_str().unwrap().to_owned()))
    };
    (column("sources", "status").join(" "), column("diagnostics", "message"))
}

#[track_caller]
fn check(checkout: &Scratch, cache: &Scratch, statuses: &str) {
    assert_eq!(build(checkout, &cache.path(""), &[]), (statuses.to_owned(), String::new()));
}

fn filled_cache() -> Scratch {
    let cache = Scratch::empty();
    check(&project(&SOURCES), &cache, "built built");
    cache
}

fn entries(cache: &Scratch) -> Vec<PathBuf> {
    files(&cache.path("")).into_keys().map(|path| cache.path(path)).collect()
}

#[test]
fn another_checkout_takes_what_was_built_and_then_has_it() {
    let (cache, checkout) = (filled_cache(), project(&SOURCES));
    check(&checkout, &cache, "cached cached");
    check(&checkout, &cache, "fresh fresh");
}

#[test]
fn whatever_would_rebuild_a_source_is_a_miss() {
    let cache = filled_cache();
    for (path, text, statuses) in [
        ("content/a/one.gltf", model("second").as_str(), "built cached"),
        ("content/b/two.gltf.toml", "", "cached built"),
        ("content/paint.vmat", "edited", "built built"),
        ("spinney.toml", "content = 'content'\nconventions.godot = true", "built built"),
    ] {
        for expected in [statuses, "cached cached"] {
            let checkout = project(&SOURCES);
            checkout.write(path, text);
            check(&checkout, &cache, expected);
        }
    }
    check(&project(&SOURCES), &cache, "cached cached");
}

#[test]
fn a_material_that_appears_is_a_miss() {
    let (cache, without) = (Scratch::empty(), project(&SOURCES));
    fs::remove_file(without.path("content/paint.vmat")).unwrap();
    check(&without, &cache, "built built");
    check(&project(&SOURCES), &cache, "built built");
}

#[test]
fn a_damaged_entry_costs_a_warning_and_is_mended() {
    let cache = filled_cache();
    let [entry, other] = &entries(&cache)[..] else { panic!("one entry for each source") };
    let whole = fs::read(entry).unwrap();
    let flipped = |at: usize| [&whole[..at], &[whole[at] ^ 1], &whole[at + 1..]].concat();
    let cut = |len: usize| whole[..len].to_vec();
    let last = whole.len() - 1;
    for damaged in
        [cut(0), cut(last), flipped(3), flipped(200), flipped(last), fs::read(other).unwrap()]
    {
        fs::write(entry, damaged).unwrap();
        let (statuses, warning) = build(&project(&SOURCES), &cache.path(""), &[]);
        assert!(statuses.contains("built") && statuses.contains("cached"), "{statuses}");
        assert!(warning.ends_with("is damaged; built without it"), "{warning}");
        assert_eq!(fs::read(entry).unwrap(), whole);
    }
}

#[test]
fn a_cache_that_is_not_there_costs_one_warning() {
    let share = Scratch::empty();
    share.write("file", "");
    share.write("blocked/v1", "");
    for (cache, expected) in [
        ("new", "was missing, so an empty one was made"),
        ("unmounted/cache", "building without the cache"),
        ("file", "building without the cache"),
        ("blocked", "(and 1 more): cannot write"),
    ] {
        let (statuses, warning) = build(&project(&SOURCES), &share.path(cache), &[]);
        assert_eq!(statuses, "built built");
        assert_eq!(warning.matches(expected).count(), 1, "{warning}");
    }
    assert!(!share.path("unmounted").exists());
}

#[test]
fn a_read_only_cache_is_used_and_left_as_it_was() {
    let (cache, checkout) = (filled_cache(), project(&SOURCES));
    let before = files(&cache.path(""));
    checkout.write("content/a/one.gltf", model("second"));
    let settings = format!(
        "content = 'content'\ncache = '{}'\ncache_mode = 'read-only'",
        cache.path("").display()
    );
    checkout.write("spinney.toml", settings);
    assert!(checkout.succeed(&["build"]).stderr.starts_with("1 built, 1 cached;"));
    assert_eq!(files(&cache.path("")), before);
}

#[test]
fn writers_and_a_pruner_can_share_a_cache() {
    let cache = Scratch::empty();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| build(&project(&SOURCES), &cache.path(""), &[]));
            scope.spawn(|| cache.succeed(&["cache", "prune", "--cache", ".", "--max-size", "0"]));
        }
    });
    assert_eq!(build(&project(&SOURCES), &cache.path(""), &[]).1, "");
    assert_eq!(entries(&cache).len(), 2);
}

#[test]
fn pruning_keeps_what_was_used_last_and_what_is_not_ours() {
    let cache = filled_cache();
    for entry in entries(&cache) {
        let file = fs::File::options().write(true).open(entry).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();
    }
    check(&project(&SOURCES[1..]), &cache, "cached");
    let size = files(&cache.path("")).values().map(Vec::len).max().unwrap().to_string();
    cache.write("v1/notes.txt", "ours");

    let run = cache.succeed(&["cache", "prune", "--cache", ".", "--max-size", &size]);
    assert!(run.stdout.starts_with("entries removed: 1 ("), "{}", run.stdout);
    check(&project(&SOURCES), &cache, "built cached");
    assert_eq!(cache.read("v1/notes.txt"), b"ours");
}

/// A worker with a checkout of its own, which fails after one source.
struct Worker(Project, Mutex<Vec<String>>);

impl Farm for Worker {
    fn build(&self, sources: &[&str], done: &(dyn Fn(Filled) + Sync)) -> Result<(), BuilderError> {
        self.1.lock().unwrap().extend(sources.iter().map(ToString::to_string));
        done(Build::new(&self.0).fill_cache(&sources[..1])?);
        Err("the power went".into())
    }
}

#[test]
fn a_farm_that_fails_or_sees_other_content_costs_only_warnings() {
    let all = [SOURCES[0], SOURCES[1], "c/three.gltf"];
    let (cache, here, there) = (filled_cache(), project(&all), project(&all));
    here.write("content/b/two.gltf", model("second"));
    let load = |checkout: &Scratch| {
        let mut project = Project::load(&checkout.path("spinney.toml")).unwrap();
        project.cache = Some(cache.path(""));
        project
    };
    let worker = Worker(load(&there), Mutex::default());
    let report = Build::new(&load(&here)).farm(&worker).run().unwrap();

    assert_eq!(*worker.1.lock().unwrap(), all[1..]);
    let warnings: Vec<_> = report.diagnostics.iter().map(ToString::to_string).collect();
    assert_eq!(warnings[0], "the farm left work to this machine: the power went");
    assert!(warnings[1].starts_with("1 of the farm's results did not fit"), "{warnings:?}");
    check(&here, &cache, "fresh fresh fresh");
}

#[test]
fn the_plain_program_says_how_to_reach_a_farm() {
    let run = project(&SOURCES).run(&["build", "--dask", "tcp://127.0.0.1:8786"]);
    assert!(run.status == 1 && run.stderr.contains("`python -m spinney`"), "{run:?}");
}
