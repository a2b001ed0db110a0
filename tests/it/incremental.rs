//! Whatever the edits, a build leaves what a clean one would, and redoes nothing else.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use proptest::prelude::*;
use serde_json::json;
use spinney_pipeline::{
    Build, BuilderError, Context, Manifest, Project, Report, SceneBuilder, Status,
};

use crate::scratch::{Scratch, tree};

/// One triangle, whose material is `paint`.
pub(crate) fn model(node: &str) -> String {
    let escaped: String = shape(0).iter().map(|byte| format!("%{byte:02X}")).collect();
    model_with_buffer(node, &format!("data:,{escaped}"))
}

pub(crate) fn model_with_buffer(node: &str, uri: &str) -> String {
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "name": node, "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
        "materials": [{ "name": "paint" }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
            "min": [0, 0, 0], "max": [9, 9, 0] }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "uri": uri, "byteLength": 36 }],
    })
    .to_string()
}

pub(crate) fn shape(width: u8) -> Vec<u8> {
    [0, 0, 0, width + 1, 0, 0, 0, 9, 0]
        .into_iter()
        .flat_map(|it| f32::from(it).to_le_bytes())
        .collect()
}

/// A project of these sources, whose corners are in a `shape.bin` beside them.
pub(crate) fn project_with_buffers(sources: &[&str]) -> Scratch {
    let scratch = project(&[]);
    for source in sources {
        let path = Path::new("content").join(source);
        scratch.write(path.with_file_name("shape.bin"), shape(0));
        scratch.write(path, model_with_buffer("first", "shape.bin"));
    }
    scratch
}

/// A project of these sources.
pub(crate) fn project(sources: &[&str]) -> Scratch {
    let scratch = Scratch::empty();
    scratch.write("spinney.toml", "content = 'content'");
    scratch.write("content/shape.bin", shape(0));
    scratch.write("content/paint.vmat", "");
    sources.iter().for_each(|it| scratch.write(format!("content/{it}"), model("first")));
    scratch
}

pub(crate) fn load(scratch: &Scratch) -> Project {
    Project::load(&scratch.path("spinney.toml")).unwrap()
}

fn build(scratch: &Scratch) -> Report {
    Build::new(&load(scratch)).run().unwrap()
}

#[track_caller]
pub(crate) fn assert_equals_a_clean_build(scratch: &Scratch) {
    let (mut project, clean) = (load(scratch), Scratch::empty());
    project.out = clean.path("out");
    Build::new(&project).run().unwrap();
    let (found, expected) = (tree(&scratch.path("out")), tree(&project.out));
    assert!(found.keys().eq(expected.keys()), "{:?}, not {:?}", found.keys(), expected.keys());
    assert!(found == expected);
}

fn set_modified(path: &Path, time: SystemTime) {
    fs::File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
}

const SOURCES: [&str; 3] = ["a/x.gltf", "a/y.gltf", "b/z.gltf"];
const OTHERS: [&str; 6] =
    ["a/shape.bin", "b/shape.bin", "paint.vmat", "a/x.gltf.toml", "b/z.gltf.toml", "notes.txt"];
const COLLIDE: &str = "set.o3de.default.physics.collision";

#[derive(Debug, Clone)]
enum Edit {
    /// Keeps the file's modification time, and mostly its size.
    Write(&'static str, u8),
    Touch(&'static str),
    Rename(&'static str, &'static str),
    Delete(&'static str),
    /// Whether a project rule makes colliders of the sources in `a`.
    Setting(bool),
}

fn edit() -> impl Strategy<Value = Edit> {
    let file = || prop::sample::select([&SOURCES[..], &OTHERS].concat());
    let source = || prop::sample::select(&SOURCES[..]);
    prop_oneof![
        4 => (file(), 0..2u8).prop_map(|(path, variant)| Edit::Write(path, variant)),
        1 => file().prop_map(Edit::Touch),
        1 => (source(), source()).prop_map(|(from, to)| Edit::Rename(from, to)),
        // Without the buffer every source would fail, and a clean build have nothing to compare.
        2 => file().prop_filter("needed", |it| !it.ends_with(".bin")).prop_map(Edit::Delete),
        1 => any::<bool>().prop_map(Edit::Setting),
    ]
}

fn apply(scratch: &Scratch, edit: &Edit) {
    let at = |path: &str| scratch.path("content").join(path);
    match *edit {
        Edit::Write(path, variant) => {
            let before = fs::metadata(at(path)).and_then(|it| it.modified());
            let bytes = match path.rsplit('.').next().unwrap() {
                "gltf" => model_with_buffer(["first", "other"][usize::from(variant)], "shape.bin")
                    .into_bytes(),
                "bin" => shape(variant),
                "toml" => format!("[[rule]]\n{COLLIDE} = {variant}").into_bytes(),
                _ => format!("// {variant}").into_bytes(),
            };
            scratch.write(at(path), bytes);
            before.into_iter().for_each(|time| set_modified(&at(path), time));
        }
        Edit::Touch(path) if at(path).exists() => set_modified(&at(path), SystemTime::now()),
        Edit::Rename(from, to) if at(from).exists() => fs::rename(at(from), at(to)).unwrap(),
        Edit::Delete(path) if at(path).exists() => fs::remove_file(at(path)).unwrap(),
        Edit::Setting(collide) => {
            let rule = format!("[[rule]]\npath = 'a/**'\n{COLLIDE} = true");
            let rule = if collide { rule.as_str() } else { "" };
            scratch.write("spinney.toml", format!("content = 'content'\n{rule}"));
        }
        _ => {}
    }
}

/// All that each source depends on, worked out without the build's help.
fn dependencies(scratch: &Scratch) -> BTreeMap<&'static str, impl PartialEq + use<>> {
    let read = |path: &str| fs::read(scratch.path("content").join(path)).ok();
    let has_rule = String::from_utf8(scratch.read("spinney.toml")).unwrap().contains("rule");
    let of = |source: &'static str| {
        let buffer = format!("{}/shape.bin", &source[..1]);
        let files = [source, &format!("{source}.toml"), &buffer, "paint.vmat"].map(read);
        files[0].is_some().then_some((source, (files, has_rule && source.starts_with("a/"))))
    };
    SOURCES.into_iter().filter_map(of).collect()
}

proptest! {
    #![proptest_config(spinney_strategies::seeded(24))]
    #[test]
    fn any_edits_give_a_clean_builds_products_and_no_needless_work(
        rounds in prop::collection::vec(prop::collection::vec(edit(), 0..4), 1..8),
    ) {
        let scratch = project_with_buffers(&SOURCES);
        // Keeps the content folder from ever being without models.
        scratch.write("content/c/lasting.gltf", model("first"));
        build(&scratch);
        for edits in rounds {
            let before = dependencies(&scratch);
            edits.iter().for_each(|edit| apply(&scratch, edit));
            let after = dependencies(&scratch);
            let expected: BTreeSet<_> = (SOURCES.into_iter())
                .filter(|it| before.get(it) != after.get(it))
                .map(|it| format!("{it} {}", if after.contains_key(it) { "Built" } else { "Removed" }))
                .collect();
            let redone: BTreeSet<_> = (build(&scratch).sources.iter())
                .filter(|row| row.status != Status::Fresh && SOURCES.contains(&row.source.as_str()))
                .map(|row| format!("{} {:?}", row.source, row.status))
                .collect();
            prop_assert_eq!(redone, expected);
            assert_equals_a_clean_build(&scratch);
        }
    }
}

/// Runs a closure in the middle of each source's build.
pub(crate) struct Meanwhile<F>(pub(crate) F);

impl<F: Fn(&str) + Sync> SceneBuilder for Meanwhile<F> {
    fn name(&self) -> &str {
        "meanwhile"
    }

    fn version(&self) -> String {
        "1".into()
    }

    fn update_manifest(&self, context: &Context<'_>, _: &mut Manifest) -> Result<(), BuilderError> {
        self.0(context.source());
        Ok(())
    }
}

const GATE: &str = "content/models/props/gate_maya.fbx";
const GATE_SCENE: &str = "content/source/props/gate.mb";

/// The sample, with the gate as its only model.
fn gate() -> Scratch {
    let scratch = Scratch::sample();
    let bytes = scratch.read(GATE);
    for folder in ["nature", "props", "vehicles", "vehicles_gltf"] {
        fs::remove_dir_all(scratch.path("content/models").join(folder)).unwrap();
    }
    scratch.write(GATE, bytes);
    scratch.write("spinney.toml", "content = 'content'\ngame = 'game'");
    scratch
}

#[test]
fn a_file_saved_during_the_build_is_built_in_the_same_run() {
    let small = || project_with_buffers(&["a/x.gltf"]);
    for (scratch, path, bytes, reason) in [
        (small(), "content/a/x.gltf", model("other").into_bytes(), "a/x.gltf changed"),
        (small(), "content/a/shape.bin", shape(1), "a/shape.bin changed"),
        (small(), "content/a/x.gltf.toml", Vec::new(), "a/x.gltf.toml appeared"),
        (gate(), GATE_SCENE, b"edited".to_vec(), "source/props/gate.mb changed"),
    ] {
        let (project, saved) = (load(&scratch), AtomicBool::new(false));
        let artist = Meanwhile(|_: &str| {
            if !saved.swap(true, Ordering::Relaxed) {
                scratch.write(path, &bytes);
            }
        });
        let run = || Build::new(&project).builder(&artist).run().unwrap().sources.remove(0);
        assert_eq!(run().reason.as_deref(), Some(reason));
        assert_eq!(run().status, Status::Fresh);
        assert_equals_a_clean_build(&scratch);
    }
}

#[test]
fn a_source_caught_half_saved_is_tried_again() {
    let scratch = project(&["a/x.gltf"]);
    scratch.write("content/a/x.gltf.toml", "[[ru");
    let artist = Meanwhile(|_: &str| scratch.write("content/a/x.gltf.toml", ""));
    let report = Build::new(&load(&scratch)).builder(&artist).run().unwrap();
    assert_eq!(report.sources[0].status, Status::Built);
}

#[test]
fn an_export_older_than_its_authoring_file_is_a_warning_while_that_holds() {
    let scratch = gate();
    let (exported, second) =
        (SystemTime::now() - Duration::from_secs(9000), Duration::from_secs(1));
    let check = |scene_saved: SystemTime| {
        set_modified(&scratch.path(GATE_SCENE), scene_saved);
        let row = build(&scratch).sources.remove(0);
        (
            row.status,
            row.diagnostics.iter().any(|it| it.message.contains("older than source/props")),
        )
    };
    set_modified(&scratch.path(GATE), exported);
    assert_eq!(check(exported + second), (Status::Built, false));
    assert_eq!(check(exported + 3600 * second), (Status::Fresh, true));
    scratch.write(GATE_SCENE, "edited");
    assert_eq!(check(exported + second), (Status::Built, true));
    assert_eq!(check(exported + second), (Status::Fresh, true));
    assert_eq!(check(exported - second), (Status::Fresh, false));
}

#[test]
fn a_project_stays_fresh_when_it_is_moved() {
    let scratch = project_with_buffers(&SOURCES);
    scratch.succeed(&["build"]);
    fs::create_dir(scratch.path("moved")).unwrap();
    for folder in ["content", "out"] {
        fs::rename(scratch.path(folder), scratch.path("moved").join(folder)).unwrap();
    }
    let run = scratch.succeed(&["build", "moved/content", "-o", "moved/out"]);
    assert!(run.stderr.starts_with("3 fresh"), "{}", run.stderr);
}

#[test]
fn a_limit_in_the_settings_refuses_a_source_that_was_fresh() {
    let scratch = project(&["a/one.gltf"]);
    scratch.succeed(&["build"]);
    scratch.write("spinney.toml", "content = 'content'\nlimits.nodes = 0");
    let run = scratch.run(&["build"]);
    assert!(run.status == 1 && run.stderr.contains("raise the limit `nodes` from 0"), "{run:?}");
}

#[test]
fn a_builder_that_gains_a_script_rebuilds() {
    struct Scripted(Vec<spinney_pipeline::Script>);
    impl SceneBuilder for Scripted {
        fn name(&self) -> &str {
            "scripted"
        }
        fn version(&self) -> String {
            "1".into()
        }
        fn scripts(&self) -> &[spinney_pipeline::Script] {
            &self.0
        }
    }
    let scratch = project(&["a/one.gltf"]);
    let status = |names: &[&str]| {
        let builder =
            Scripted(names.iter().map(|it| spinney_pipeline::Script::new(*it, b"")).collect());
        Build::new(&load(&scratch)).builder(&builder).run().unwrap().sources[0].status
    };
    let statuses = [status(&["a"]), status(&["a"]), status(&["a", "b"])];
    assert_eq!(statuses, [Status::Built, Status::Fresh, Status::Built]);
}
