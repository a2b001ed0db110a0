//! Which files a build takes for sources, and when it takes one for deleted.

use std::fs;

use serde_json::{Value, json};

use crate::incremental::{assert_equals_a_clean_build, model, project};
use crate::scratch::{Scratch, items, tree};

fn report(scratch: &Scratch, arguments: &[&str]) -> Value {
    let arguments = [&["build", "--json"], arguments].concat();
    serde_json::from_str(&scratch.succeed(&arguments).stdout).unwrap()
}

fn sources(report: &Value) -> Vec<&str> {
    items(&report["sources"]).map(|row| row["source"].as_str().unwrap()).collect()
}

#[test]
fn what_spinney_made_is_no_source_unless_convert_made_it() {
    let scratch = project(&["a/x.gltf"]);
    scratch.write("world.toml", "[[surface]]\nkind = 'plane'");
    scratch.succeed(&["scatter", "world.toml", "-o", "content/world.glb"]);
    scratch.succeed(&["convert", "content/a/x.gltf", "-o", "content/converted.glb"]);
    scratch.succeed(&["compile", "a/x.gltf", "-o", "content/made"]);
    let report = report(&scratch, &[]);
    assert_eq!(sources(&report), ["a/x.gltf", "converted.glb"]);
    let skipped = json!([
        { "path": "made/a/x.gltf.glb", "reason": "product" },
        { "path": "world.glb", "reason": "planted_world" },
    ]);
    assert_eq!(report["skipped"], skipped);
}

#[test]
fn a_folder_that_was_once_an_output_still_gives_its_sources() {
    let scratch = project(&["a/x.gltf"]);
    scratch.succeed(&["build", "-o", "content/props"]);
    scratch.write("content/props/crate.gltf", model("crate"));
    let report = report(&scratch, &[]);
    assert_eq!(sources(&report), ["a/x.gltf", "props/crate.gltf"]);
    assert_eq!(report["skipped"], json!([]));
}

#[test]
fn models_that_are_skipped_for_their_folder_are_counted() {
    let scratch = project(&["a/x.gltf", ".old/y.gltf", ".old/deep/z.FBX", ".git/copy.fbx"]);
    scratch.succeed(&["build", "-o", "content/out"]);
    scratch.write("content/out/stray.fbx", "");
    let said = scratch.succeed(&["build", "-o", "content/out"]).stderr;
    assert!(said.contains("2 skipped in folders whose names start with a dot: .old/"), "{said}");
    assert!(said.contains("1 skipped in the output folder: out/stray.fbx"), "{said}");
}

#[test]
fn no_product_lands_among_the_sources_from_a_folder_above() {
    let scratch = project(&["content/x.gltf"]);
    let before = tree(&scratch.path("content"));
    for command in [&["build"][..], &["compile", "content/content/x.gltf"]] {
        let run = scratch.run(&[command, &["-o", "."]].concat());
        assert!(run.status == 1 && run.stderr.contains("products of content/x.gltf"), "{run:?}");
    }
    assert!(tree(&scratch.path("content")) == before);
}

#[test]
fn a_deleted_sources_products_go_even_after_the_state_did() {
    let scratch = project(&["a/x.gltf", "b/cut.gltf"]);
    scratch.succeed(&["build"]);
    fs::remove_dir_all(scratch.path("out/.spinney")).unwrap();
    fs::remove_file(scratch.path("content/b/cut.gltf")).unwrap();
    assert!(scratch.succeed(&["build"]).stderr.starts_with("1 built, 1 removed"));
    assert_equals_a_clean_build(&scratch);

    fs::remove_dir_all(scratch.path("out/.spinney")).unwrap();
    fs::rename(scratch.path("content/a"), scratch.path("content/other")).unwrap();
    assert!(scratch.succeed(&["build"]).stderr.contains("may be another project's"));
    assert!(scratch.path("out/a/x.gltf.glb").exists());
}

#[test]
fn the_attribute_file_of_a_record_is_no_damage() {
    let scratch = project(&["a/x.gltf"]);
    scratch.succeed(&["build"]);
    scratch.write("out/.spinney/jobs/._record.json", [0, 5, 22, 7]);
    scratch.succeed(&["build", "--strict"]);
}

#[cfg(unix)]
#[test]
fn products_stay_while_a_drive_is_not_mounted() {
    // A link to the drive, a mount point among the sources, and a library of materials.
    for (drive, leaves_mount_point) in
        [("drive", false), ("drive/props", true), ("content/b", true), ("library", false)]
    {
        let scratch = project(&["a/x.gltf", "b/y.gltf"]);
        scratch.write("spinney.toml", "content = ['content', 'drive', 'library']");
        scratch.write("drive/props/crate.gltf", model("crate"));
        scratch.write("library/paint.vmat", "");
        fs::remove_file(scratch.path("content/paint.vmat")).unwrap();
        std::os::unix::fs::symlink("../drive/props", scratch.path("content/props")).unwrap();
        scratch.succeed(&["build"]);
        let before = tree(&scratch.path("out"));

        fs::rename(scratch.path(drive), scratch.path("away")).unwrap();
        if leaves_mount_point {
            fs::create_dir(scratch.path(drive)).unwrap();
        }
        for _ in 0..2 {
            let run = scratch.run(&["build"]);
            assert!(run.status == 1 && run.stderr.contains("mount its drive"), "{drive}: {run:?}");
            assert!(tree(&scratch.path("out")) == before);
        }
        scratch.succeed(&["build", "--force"]);
        assert!(tree(&scratch.path("out")) != before);
    }
}
