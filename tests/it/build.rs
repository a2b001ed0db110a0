//! `spinney build`, on the sample project's files.

use std::fs;

use serde_json::{Value, json};
use spinney_pipeline::prefab::{Component, Custom, Entity, Prefab};
use spinney_pipeline::{
    Build, BuilderError, Context, Manifest, Product, Project, SceneBuilder, Status, load_lod0,
};
use spinney_scene::{ColorUse, NodeId};

use crate::scratch::{Scratch, items};

const CAR: &str = "models/vehicles/car.fbx";
const GATE: &str = "models/props/gate_maya.fbx";

/// The sample with only its props, which build quickly, and no rules.
fn props() -> Scratch {
    let scratch = Scratch::sample();
    for folder in ["content/models/nature", "content/models/vehicles"] {
        fs::remove_dir_all(scratch.path(folder)).unwrap();
    }
    scratch.write("spinney.toml", "content = 'content'\ngame = 'game'\n");
    scratch
}

fn build(scratch: &Scratch, flags: &[&str]) -> Value {
    serde_json::from_str(&scratch.run(&[&["build", "--json"], flags].concat()).stdout).unwrap()
}

fn row<'a>(report: &'a Value, source: &str) -> &'a Value {
    items(&report["sources"]).find(|row| row["source"] == source).unwrap()
}

fn components<'a>(prefab: &'a Value, kind: &str) -> Vec<&'a Value> {
    let all = items(&prefab["entities"]).flat_map(|entity| items(&entity["components"]));
    all.filter(|component| component["type"] == kind).collect()
}

fn triangles(glb: &Value, node: &Value) -> u64 {
    let at = |list: &str, index: &Value| &glb[list][index.as_u64().unwrap() as usize];
    let primitives = items(&at("meshes", &at("nodes", node)["mesh"])["primitives"]);
    primitives.map(|it| at("accessors", &it["indices"])["count"].as_u64().unwrap() / 3).sum()
}

/// Builds, and checks both what was redone and that a clean build gives the same.
#[track_caller]
fn check_rebuild(scratch: &Scratch, expected: &[(&str, &str)]) {
    let report = build(scratch, &[]);
    let redone = items(&report["sources"]).filter(|row| row["status"] != "fresh");
    let redone: Vec<_> = redone
        .map(|row| (row["source"].as_str().unwrap(), row["reason"].as_str().unwrap()))
        .collect();
    assert_eq!(redone, expected);
    scratch.succeed(&["build", "-o", "clean", "--jobs", "1"]);
    assert!(scratch.products("out") == scratch.products("clean"));
    fs::remove_dir_all(scratch.path("clean")).unwrap();
}

#[test]
fn the_sample_builds_without_flags_or_warnings_and_only_once() {
    let scratch = Scratch::sample();
    assert!(scratch.succeed(&["build", "--strict"]).stderr.starts_with("16 built;"));
    let again = scratch.succeed(&["build"]);
    assert_eq!((again.stdout.as_str(), &again.stderr[..9]), ("", "16 fresh;"));

    let pine = scratch.json("out/models/nature/pine.fbx.glb");
    let attributes = &pine["meshes"][0]["primitives"][0]["attributes"];
    assert!(attributes.get("_COLOR_0").is_some() && attributes.get("COLOR_0").is_none());

    let prefab = scratch.json(&format!("out/{CAR}.prefab.json"));
    let (model, parts) = (scratch.json(&format!("out/{CAR}.glb")), components(&prefab, "mesh"));
    let level =
        |at: usize| parts.iter().map(|it| triangles(&model, &it["lods"][at]["node"])).sum::<u64>();
    assert_eq!([0, 1, 2].map(level), [2662, 634, 150]);
    assert_eq!(parts[0]["lods"][0]["materials"][0], "materials/vehicles/car_paint.vmat");
    assert_eq!(parts[0]["lods"][2]["materials"], json!(vec!["materials/vehicles/car_far.vmat"; 2]));
    assert_eq!(prefab["entities"][0]["properties"]["hit_points"], 250);

    let [hull] = components(&prefab, "collider")[..] else { panic!("{prefab}") };
    assert_eq!([&hull["shape"], &hull["name"], &hull["material"]], ["mesh", "chassis", "metal"]);
    assert_eq!(triangles(&scratch.json(&format!("out/{CAR}.physics.glb")), &hull["node"]), 20);
}

#[test]
fn materials_come_from_content_or_game_and_a_miss_is_a_warning() {
    let scratch = props();
    fs::remove_file(scratch.path("content/materials/wood/planks.vmat")).unwrap();
    let planks = json!({ "name": "lambert2", "path": "materials/wood/planks.vmat", "step": 4 });
    assert!(items(&row(&build(&scratch, &[]), GATE)["materials"]).any(|it| *it == planks));

    fs::remove_file(scratch.path("game/materials/wood/planks.vmat_c")).unwrap();
    scratch.write("content/old/planks.vmat", "");
    assert!(scratch.succeed(&["build"]).stderr.contains("did you mean `old/planks.vmat`?"));
    assert_eq!(scratch.run(&["build", "--strict"]).status, 1);
}

#[test]
fn each_edit_rebuilds_just_what_it_affects() {
    let scratch = props();
    let authoring = json!({ "path": "source/props/gate.mb", "kind": "authoring", "exists": true });
    assert!(items(&row(&build(&scratch, &[]), GATE)["dependencies"]).any(|it| *it == authoring));

    scratch.write("content/source/props/gate.mb", "edited");
    check_rebuild(&scratch, &[(GATE, "source/props/gate.mb changed")]);
    scratch.write("content/Lambert2.vmat", "");
    check_rebuild(&scratch, &[(GATE, "lambert2.vmat appeared")]);
    let rule = "[[rule]]\npath = '**/gate*'\nset.o3de.default.physics.collision = false";
    scratch.write("spinney.toml", format!("content = 'content'\ngame = 'game'\n{rule}"));
    check_rebuild(&scratch, &[(GATE, "the settings changed")]);
    assert!(!scratch.path(format!("out/{GATE}.physics.glb")).exists());
    fs::remove_file(scratch.path(format!("content/{GATE}"))).unwrap();
    check_rebuild(&scratch, &[(GATE, "models/props/gate_maya.fbx disappeared")]);
}

#[test]
fn a_failed_source_keeps_its_products_and_stops_no_other() {
    let scratch = props();
    scratch.succeed(&["build"]);
    let before = scratch.products("out");
    scratch.write(format!("content/{GATE}"), &scratch.read(&format!("content/{GATE}"))[..9000]);
    scratch.write("content/models/props/crate.fbx.toml", "\n[[rule]]\nset.o3de.default.lod = 9");

    let run = scratch.run(&["build", "--force"]);
    assert_eq!(run.status, 1);
    assert!(run.stderr.contains(&format!("error: {GATE}: ")), "{}", run.stderr);
    assert!(run.stderr.contains("crate.fbx.toml: line 2: rule 1: `o3de.default.lod` is 9"));
    assert!(run.stderr.contains("6 built, 2 failed"));
    assert!(scratch.products("out") == before);
}

#[test]
fn a_rule_that_matches_nothing_is_a_warning_on_every_build() {
    let scratch = props();
    let rules = ["posts", "no such"]
        .map(|it| format!("[[rule]]\nnode = '{it}'\nset.o3de_default_lod = 0\n"));
    scratch.write("spinney.toml", format!("content = 'content'\n{}", rules.concat()));
    for _ in 0..2 {
        let report = build(&scratch, &[]);
        let [warning] = items(&report["diagnostics"]).collect::<Vec<_>>()[..] else { panic!() };
        assert!(
            warning["message"]
                .as_str()
                .unwrap()
                .starts_with("rule 2 of spinney.toml matches nothing")
        );
    }
}

#[test]
fn unusable_folders_are_refused_before_anything_is_written() {
    let scratch = Scratch::empty();
    assert_eq!(scratch.run(&["build"]).status, 2);
    let missing = scratch.run(&["build", "art"]);
    assert!(missing.status == 1 && missing.stderr.starts_with("error: art: cannot read"));
    assert!(scratch.run(&["build", ".", "-o", "."]).stderr.contains("is the content folder"));
    assert_eq!(fs::read_dir(scratch.path(".")).unwrap().count(), 0);
}

#[test]
fn an_output_folder_inside_the_content_is_not_content() {
    let scratch = props();
    scratch.succeed(&["build", "-o", "content/out"]);
    assert!(scratch.succeed(&["build", "-o", "content/out"]).stderr.starts_with("8 fresh;"));
    assert!(scratch.succeed(&["build"]).stderr.starts_with("8 built;"));
}

#[test]
fn the_finest_level_has_the_projects_rules_and_nothing_coarser() {
    let scratch = Scratch::sample();
    let finest =
        |source: &str| load_lod0(&scratch.path("content").join(source), None).unwrap().scene;
    assert_eq!(finest(CAR).world_triangles().len(), 2662);
    let grass = finest("models/nature/grass_tuft.fbx");
    let drawn = grass.nodes().find_map(|node| grass[node].mesh()).unwrap();
    assert_eq!(grass[drawn.mesh].color_use, ColorUse::Data);

    fs::remove_file(scratch.path("spinney.toml")).unwrap();
    assert!(finest(CAR).images().any(|(_, image)| image.data.is_some()));
}

struct Locks;

impl SceneBuilder for Locks {
    fn name(&self) -> &str {
        "locks"
    }

    fn version(&self) -> String {
        "1".into()
    }

    fn update_manifest(
        &self,
        _: &Context<'_>,
        manifest: &mut Manifest,
    ) -> Result<(), BuilderError> {
        manifest.colliders.clear();
        Ok(())
    }

    fn update_prefab_entity(
        &self,
        _: &Context<'_>,
        _: NodeId,
        entity: &mut Entity,
    ) -> Result<(), BuilderError> {
        if entity.properties.contains_key("locked") {
            entity.components.push(Component::Custom(Custom::new("Lock")));
        }
        Ok(())
    }

    fn prepare_for_export(
        &self,
        context: &Context<'_>,
        _: &Manifest,
        _: &Prefab,
        products: &mut Vec<Product>,
    ) -> Result<(), BuilderError> {
        products
            .push(Product::new(format!("{}.keys", context.source()), context.read("keys.txt")?));
        Ok(())
    }
}

#[test]
fn a_scene_builder_shapes_the_products_and_its_files_are_tracked() {
    let scratch = props();
    let project = Project::load(&scratch.path("spinney.toml")).unwrap();
    let first = || Build::new(&project).builder(&Locks).run().unwrap().sources.remove(0);
    assert_eq!(first().diagnostics[0].message, "scene builder locks: keys.txt: no such file");

    for keys in ["brass", "iron"] {
        scratch.write("content/keys.txt", keys);
        assert_eq!([first().status, first().status], [Status::Built, Status::Fresh]);
        assert_eq!(scratch.read(&format!("out/{GATE}.keys")), keys.as_bytes());
    }
    let prefab = scratch.json(&format!("out/{GATE}.prefab.json"));
    assert_eq!(prefab["physics"], Value::Null);
    assert_eq!(components(&prefab, "custom")[1]["name"], "Lock");
}
