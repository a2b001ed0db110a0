//! `spinney compile`, alone and under Ninja.

use std::fs;
use std::process::Command;
use std::time::{Duration, SystemTime};

use spinney_disk::Resolve;

use crate::incremental::{model, project};
use crate::scratch::Scratch;

const CRATE: &str = "models/props/crate.fbx";

#[test]
fn it_writes_what_a_build_does_and_no_state() {
    let scratch = crate::incremental::project_with_buffers(&["a b/one.gltf"]);
    scratch.succeed(&["compile", "content/a b/one.gltf", "-o", "made", "--depfile", "one.d"]);
    scratch.succeed(&["build"]);
    assert_eq!(scratch.products("made"), scratch.products("out"));
    assert!(!scratch.path("made/.spinney").exists());
    let depfile = String::from_utf8(scratch.read("one.d")).unwrap();
    let names =
        [r"content/a\ b/one.gltf", "content/paint.vmat", r"content/a\ b/shape.bin", "spinney.toml"];
    assert!(depfile.starts_with("made/a\\ b/one.gltf.glb: \\\n"), "{depfile}");
    // A depfile has forward slashes on every system.
    let program = std::path::Path::new(env!("CARGO_BIN_EXE_spinney")).resolve().unwrap();
    let program = program.to_str().unwrap().replace('\\', "/");
    for name in names.into_iter().chain([program.as_str()]) {
        assert!(
            depfile.contains(&format!("\n  {name}")) && depfile.contains(&format!("\n{name}:"))
        );
    }
}

#[test]
fn the_depfiles_target_is_relative_and_its_place_is_no_input() {
    let scratch = project(&["a/one.gltf"]);
    scratch.succeed(&["compile", "a/one.gltf", "--depfile", "d"]);
    assert!(scratch.read("d").starts_with(b"out/a/one.gltf.glb:"));
    for path in ["content/a/one.gltf", "content/a/../paint.vmat", "out/a/one.gltf.glb"] {
        let before = scratch.read(path);
        assert_eq!(scratch.run(&["compile", "a/one.gltf", "--depfile", path]).status, 1);
        assert!(scratch.read(path) == before);
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_all_the_old_products() {
    let scratch = project(&["a/one.gltf"]);
    scratch.succeed(&["compile", "a/one.gltf"]);
    let before = scratch.products("out");
    // Of the products, only the model grows past the limit.
    let long = format!(r#""meshes":[{{"name":"{}","#, "long".repeat(2000));
    scratch.write("content/a/one.gltf", model("other").replace(r#""meshes":[{"#, &long));
    let script = "trap '' XFSZ; ulimit -f 8; exec \"$0\" compile a/one.gltf";
    let mut command = Command::new("sh");
    command.args(["-c", script, env!("CARGO_BIN_EXE_spinney")]).current_dir(scratch.path("."));
    assert_eq!(command.output().unwrap().status.code(), Some(1));
    assert!(scratch.products("out") == before);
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
        scratch.succeed(&["compile", "a/one.gltf", "--depfile", "d"]);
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
    rules("--depend-on-folders=false");
    assert_eq!(ninja(&scratch), format!("{of_table} {of_crate}"));
    assert_eq!(ninja(&scratch), "");
    let picture = scratch.read("content/materials/roof/slate_color.png");
    assert_eq!(edit("content/materials/café/toile rayée_color.png", &picture), of_table);
    assert_eq!(
        edit("content/materials/wood/planks_color.png", &picture).matches(&of_crate).count(),
        1
    );
    assert_eq!(edit("content/materials/nature/grass_color.png", &picture), "");

    rules("");
    ninja(&scratch);
    assert_eq!(ninja(&scratch), "");
    scratch.write(format!("content/{table}.toml"), "");
    assert_eq!(edit("content/models/props/café terrasse/.keep", b""), of_table);
}

#[cfg(unix)]
#[test]
#[ignore = "needs Make and Ninja; `.ci/run` runs it"]
fn make_and_ninja_notice_each_change_to_a_file_of_any_name_and_no_other() {
    let command =
        format!("'{}' compile content/a/one.gltf --depfile d", env!("CARGO_BIN_EXE_spinney"));
    let makefile = format!("out/a/one.gltf.glb:\n\t{command}\n-include d\n");
    let ninja =
        format!("rule r\n  command = {command}\n  depfile = d\nbuild out/a/one.gltf.glb: r\n");
    for (tool, file, text) in [("make", "Makefile", makefile), ("ninja", "build.ninja", ninja)] {
        for name in ["wood[1]", "gray50%", "a^2", "Bob's; a=b"] {
            let scratch = project(&[]);
            scratch.write(file, &text);
            scratch.write("content/a/one.gltf", model("wall").replace("paint", name));
            scratch.write("content/wood1.vmat", "");
            let compiles = || {
                let output = Command::new(tool).current_dir(scratch.path("")).output().unwrap();
                assert!(output.status.success(), "{output:?}");
                // File times advance in ticks, and the next change must fall in a later one.
                std::thread::sleep(Duration::from_millis(20));
                String::from_utf8(output.stdout).unwrap().contains("--depfile")
            };
            let material = scratch.path(format!("content/{name}.vmat"));
            let changes: [&dyn Fn(); 4] = [
                &|| {},
                &|| scratch.write(&material, ""),
                &|| scratch.write(&material, "// edited"),
                &|| fs::remove_file(&material).unwrap(),
            ];
            for (step, change) in changes.iter().enumerate() {
                change();
                assert_eq!([compiles(), compiles()], [true, false], "{tool}, {name}, {step}");
            }
        }
    }
}
