//! `spinney compile`, alone and under Ninja.

use std::fs;
use std::process::Command;
use std::time::{Duration, SystemTime};

use crate::incremental::{model, project};
use crate::scratch::Scratch;

const CRATE: &str = "models/props/crate.fbx";

#[test]
fn it_writes_what_a_build_does_and_no_state() {
    let scratch = project(&["a b/one.gltf"]);
    scratch.succeed(&["compile", "content/a b/one.gltf", "-o", "made", "--depfile", "one.d"]);
    scratch.succeed(&["build"]);
    assert_eq!(scratch.products("made"), scratch.products("out"));
    assert!(!scratch.path("made/.spinney").exists());
    let depfile = String::from_utf8(scratch.read("one.d")).unwrap();
    let names =
        [r"content/a\ b/one.gltf", "content/paint.vmat", "content/shape.bin", "spinney.toml"];
    let (list, rules) = (names.join(" \\\n  "), names.join(":\n"));
    assert_eq!(depfile, format!("made/a\\ b/one.gltf.glb: \\\n  {list}\n{rules}:\n"));
}

#[test]
fn a_failure_leaves_the_last_products_and_a_success_no_obsolete_one() {
    let scratch = project(&[]);
    let compile = |text: &str| {
        scratch.write("content/a/one.gltf", text);
        let status = scratch.run(&["compile", "a/one.gltf"]).status;
        (status, scratch.path("out/a/one.gltf.physics.glb").exists())
    };
    assert_eq!(compile(&model("wall_phys")), (0, true));
    assert_eq!(compile("broken"), (1, true));
    assert_eq!(compile(&model("wall")), (0, false));
}

#[test]
fn the_model_is_not_written_unless_all_else_is() {
    let scratch = project(&["a/one.gltf"]);
    scratch.write("out/a/one.gltf.prefab.json/obstacle", "");
    assert_eq!(scratch.run(&["compile", "a/one.gltf"]).status, 1);
    assert!(!scratch.path("out/a/one.gltf.glb").exists());
}

#[test]
fn the_folders_are_all_that_a_material_could_arrive_in() {
    let scratch = project(&[]);
    scratch.write("content/a/one.gltf", model("wall").replace("paint", "Looks/Old/rust"));
    scratch.write("content/looks/old/notes.txt", "");
    scratch.write("content/far/away/notes.txt", "");
    let named = |path: &str| {
        scratch.succeed(&["compile", "a/one.gltf", "--depfile", "d", "--depend-on-folders"]);
        String::from_utf8(scratch.read("d")).unwrap().to_lowercase().contains(&format!("\n{path}:"))
    };
    assert!(named("content/looks/old") && !named("content/far/away"));
    scratch.write("spinney.toml", "content = 'content'\nmaterials.match_file_name = true");
    assert!(named("content/far/away"));
    // While both are there, neither is chosen.
    ["far", "looks"].iter().for_each(|it| scratch.write(format!("content/{it}/rust.vmat"), ""));
    assert!(named("content/far/rust.vmat"));
}

/// Gives the sources that Ninja compiled.
fn ninja(scratch: &Scratch) -> String {
    let output = Command::new("ninja").current_dir(scratch.path("")).output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{stdout}");
    let mut sources: Vec<_> =
        stdout.lines().filter_map(|it| it.split("] COMPILE ").nth(1)).collect();
    sources.sort_unstable();
    sources.join(" ")
}

#[test]
#[ignore = "needs Ninja; `.ci/run` runs it"]
fn ninja_rebuilds_exactly_the_affected_model() {
    let (scratch, table) = (Scratch::sample(), "models/props/café terrasse/größe tisch 机.fbx");
    let edge =
        |source: &str| format!("build out/{0}.glb: model content/{0}\n", source.replace(' ', "$ "));
    let rules = |flags: &str| {
        let program = env!("CARGO_BIN_EXE_spinney");
        let rule = format!(
            "rule model\n  command = '{program}' compile $in -o out --depfile $out.d {flags}\n  \
             depfile = $out.d\n  deps = gcc\n  description = COMPILE $in\n"
        );
        scratch.write("build.ninja", rule + &edge(CRATE) + &edge(table));
    };
    let [of_crate, of_table] = [format!("content/{CRATE}"), format!("'content/{table}'")];
    // Times may be too coarse to tell an edit from the build just before it.
    let edit = |path: &str, bytes: &[u8]| {
        scratch.write(path, bytes);
        let file = fs::File::open(scratch.path(path)).unwrap();
        file.set_modified(SystemTime::now() + Duration::from_secs(5)).unwrap();
        let compiled = ninja(&scratch);
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1)).unwrap();
        compiled
    };
    rules("");
    assert_eq!(ninja(&scratch), format!("{of_table} {of_crate}"));
    assert_eq!(ninja(&scratch), "");
    let picture = scratch.read("content/materials/roof/slate_color.png");
    assert_eq!(edit("content/materials/café/toile rayée_color.png", &picture), of_table);
    assert_eq!(
        edit("content/materials/wood/planks_color.png", &picture).matches(&of_crate).count(),
        1
    );
    assert_eq!(edit("content/materials/nature/grass_color.png", &picture), "");

    rules("--depend-on-folders");
    ninja(&scratch);
    assert_eq!(ninja(&scratch), "");
    scratch.write(format!("content/{table}.toml"), "");
    assert_eq!(edit("content/models/props/café terrasse/.keep", b""), of_table);
}
