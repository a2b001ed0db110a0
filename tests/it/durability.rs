//! Builds that are killed, crowded, starved or pointed at the wrong folder.

use std::fs;
use std::process::{Command, Stdio};
use std::sync::{Mutex, mpsc};

use spinney_pipeline::{Build, Progress, Status};

use crate::incremental::{Meanwhile, assert_equals_a_clean_build, load, model, project};
use crate::scratch::{Scratch, files, tree};
use crate::textures::{flat, showing};

#[test]
fn a_build_killed_at_any_point_is_finished_by_the_next() {
    let sources: Vec<String> = (0..12).map(|it| format!("{it:02}/x.gltf")).collect();
    let scratch = project(&sources.iter().map(String::as_str).collect::<Vec<_>>());
    scratch.write("spinney.toml", "content = 'content'\ntextures.format = 'bc'");
    let mut killed = 0;
    for round in 0..36 {
        // Every product changes, and the physics files come and go.
        let node = format!("round{round}{}", ["", "_phys"][round % 2]);
        for (number, source) in sources.iter().enumerate() {
            // Two models share each texture, but the first and the last have their own.
            let picture = number.div_ceil(2);
            scratch.write(format!("content/{picture}.png"), flat((7 * round + picture) as u8));
            let text = showing(&format!("../{picture}.png")).replace("thing", &node);
            scratch.write(format!("content/{source}"), text);
        }
        let ending = ["glb", "manifest.json", "prefab.json"][round / sources.len()];
        let watched = scratch.path(format!("out/{}.{ending}", sources[round % sources.len()]));
        // Some rounds end at their first texture, which no model links yet.
        let textures = || fs::read_dir(scratch.path("out/textures")).map_or(0, Iterator::count);
        let look = || (fs::read(&watched).ok(), (round % 5 == 0).then(textures));
        let before = look();

        let mut command = Command::new(env!("CARGO_BIN_EXE_spinney"));
        command.args(["build", "--jobs", "1"]).current_dir(scratch.path("."));
        let mut build = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while look() == before && build.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        build.kill().unwrap();
        killed += usize::from(!build.wait().unwrap().success());

        // What the killed build wrote for this source must be on record.
        fs::remove_file(scratch.path("content").join(&sources[round % sources.len()])).unwrap();
        scratch.succeed(&["build"]);
        assert_equals_a_clean_build(&scratch);
    }
    assert!(killed > 0);
}

#[test]
fn damaged_state_is_a_warning_and_a_deleted_sources_products_still_go() {
    let scratch = project(&["a/x.gltf", "b/y.gltf"]);
    scratch.write("content/b/y.gltf", model("wall_phys"));
    scratch.succeed(&["build"]);
    for path in files(&scratch.path("out/.spinney/jobs")).keys() {
        scratch.write(scratch.path("out/.spinney/jobs").join(path), [0xff; 9]);
    }
    ["stamps", "owner.json"].iter().for_each(|it| scratch.write(format!("out/.spinney/{it}"), "?"));
    fs::rename(scratch.path("content/b/y.gltf"), scratch.path("content/a/z.gltf")).unwrap();
    let own = ["out/a/x.gltf.physics.glb", "out/a/copy.gltf.prefab.json"];
    own.iter().for_each(|it| scratch.write(it, scratch.read("out/a/x.gltf.prefab.json")));

    assert!(scratch.succeed(&["build"]).stderr.contains("state was damaged"));
    own.iter().for_each(|it| fs::remove_file(scratch.path(it)).unwrap());
    assert_equals_a_clean_build(&scratch);
    assert!(!scratch.succeed(&["build"]).stderr.contains("damaged"));
}

#[track_caller]
fn check_refusal(scratch: &Scratch, arguments: &[&str], message: &str) {
    let before = tree(&scratch.path("."));
    let run = scratch.run(arguments);
    assert!(run.status == 1 && run.stderr.contains(message), "{run:?}");
    assert!(tree(&scratch.path(".")) == before);
}

#[test]
fn the_wrong_folder_removes_nothing() {
    let scratch = project(&["a/x.gltf", "b/y.gltf"]);
    scratch.succeed(&["build"]);
    scratch.write("other/a/x.gltf", model("first"));
    scratch.write("other/shape.bin", scratch.read("content/shape.bin"));
    check_refusal(&scratch, &["build", "other"], "products of another content folder");
    check_refusal(&scratch, &["build", "content/a"], "products of another content folder");
    check_refusal(&scratch, &["build", "-o", "content/a"], "holds the source x.gltf");

    // As when a drive is not mounted: the same path, but another folder.
    fs::rename(scratch.path("content"), scratch.path("away")).unwrap();
    fs::create_dir(scratch.path("content")).unwrap();
    check_refusal(&scratch, &["build"], "has no models, where the last build had 2");
    scratch.succeed(&["build", "other", "--force"]);
    assert!(!scratch.path("out/b").exists());
}

#[cfg(unix)]
#[test]
fn deleting_the_last_source_removes_its_products() {
    let scratch = project(&["a/x.gltf"]);
    scratch.succeed(&["build"]);
    fs::remove_dir_all(scratch.path("content/a")).unwrap();
    assert!(scratch.succeed(&["build"]).stderr.starts_with("1 removed"));
}

#[test]
fn an_output_folder_in_the_content_survives_the_loss_of_its_state() {
    let scratch = project(&["a/x.gltf"]);
    scratch.succeed(&["build", "-o", "content/out"]);
    fs::remove_dir_all(scratch.path("content/out/.spinney")).unwrap();
    assert!(scratch.succeed(&["build", "-o", "content/out"]).stderr.contains("1 built;"));
}

#[test]
fn a_second_build_says_that_it_waits_and_explain_does_not_wait() {
    let scratch = project(&["a/x.gltf"]);
    let project = load(&scratch);
    let ((started, has_started), (waits, is_waiting)) = (mpsc::channel(), mpsc::channel());
    let is_waiting = Mutex::new(is_waiting);
    let hold = Meanwhile(|_: &str| {
        started.send(()).unwrap();
        is_waiting.lock().unwrap().recv_timeout(std::time::Duration::from_secs(60)).unwrap();
    });
    let announce = |event: Progress<'_>| {
        if event == Progress::Waiting {
            waits.send(()).unwrap();
        }
    };
    std::thread::scope(|scope| {
        let first = scope.spawn(|| Build::new(&project).builder(&hold).run().unwrap());
        has_started.recv().unwrap();
        scratch.succeed(&["explain", "a/x.gltf"]);
        let second = Build::new(&project).builder(&hold).progress(&announce).run().unwrap();
        assert_eq!(first.join().unwrap().sources[0].status, Status::Built);
        assert_eq!(second.sources[0].status, Status::Fresh);
    });
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_is_an_error_and_the_last_products_stay() {
    let scratch = project(&["a/x.gltf"]);
    scratch.succeed(&["build"]);
    let before = tree(&scratch.path("out"));
    scratch.write("content/a/x.gltf", model(&"long".repeat(2000)));

    // A limit on file sizes fails writes as a full disk does, and binds root too.
    let mut command = Command::new("sh");
    command.args([
        "-c",
        "trap '' XFSZ; ulimit -f 4; exec \"$0\" build",
        env!("CARGO_BIN_EXE_spinney"),
    ]);
    let output = command.current_dir(scratch.path(".")).output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(
        output.status.code() == Some(1) && stderr.contains("x.gltf.glb: cannot write"),
        "{stderr}"
    );
    assert!(tree(&scratch.path("out")) == before);
    assert_eq!(fs::read_dir(scratch.path("out/.spinney/staging")).unwrap().count(), 0);
    scratch.succeed(&["build"]);
    assert_equals_a_clean_build(&scratch);
}

#[test]
fn a_panic_fails_only_its_source() {
    let scratch = project(&["a/x.gltf", "b/y.gltf"]);
    let faulty = Meanwhile(|source: &str| assert!(source != "a/x.gltf", "no {source}"));
    let sources = Build::new(&load(&scratch)).builder(&faulty).run().unwrap().sources;
    assert_eq!([sources[0].status, sources[1].status], [Status::Failed, Status::Built]);
    assert_eq!(sources[0].diagnostics[0].message, "scene builder meanwhile: panicked: no a/x.gltf");
}
