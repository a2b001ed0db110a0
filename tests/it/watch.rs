//! `spinney build --watch`. Each step waits for the program's own output, never for the clock.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use spinney_disk::Resolve;

use crate::deps::two_props;
use crate::scratch::Scratch;

/// Only a failing test ever waits this long.
const PATIENCE: Duration = Duration::from_secs(30);

struct Watch {
    child: Child,
    lines: Receiver<String>,
}

fn forward(pipe: impl Read + Send + 'static, lines: Sender<String>) {
    std::thread::spawn(move || {
        BufReader::new(pipe).lines().map_while(Result::ok).try_for_each(|line| lines.send(line))
    });
}

impl Watch {
    fn start(scratch: &Scratch, flags: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_spinney"));
        command.args(["build", "--watch"]).args(flags).current_dir(scratch.path(""));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (sender, lines) = channel();
        forward(child.stdout.take().unwrap(), sender.clone());
        forward(child.stderr.take().unwrap(), sender);
        let watch = Self { child, lines };
        watch.expect("watching for changes");
        watch
    }

    #[track_caller]
    fn expect(&self, wanted: &str) {
        let mut seen = Vec::new();
        while let Ok(line) = self.lines.recv_timeout(PATIENCE) {
            if line.contains(wanted) {
                return;
            }
            seen.push(line);
        }
        panic!("{wanted:?} never came, only {seen:#?}");
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn save_by_rename(scratch: &Scratch, path: &str, text: &str) {
    scratch.write(format!("{path}.tmp"), text);
    fs::rename(scratch.path(format!("{path}.tmp")), scratch.path(path)).unwrap();
}

#[test]
fn each_save_by_rename_rebuilds_just_what_it_affects() {
    let scratch = two_props();
    let watch = Watch::start(&scratch, &["-o", "content/out"]);
    for text in ["first", "second"] {
        save_by_rename(&scratch, "content/source/props/well.max", text);
        watch.expect("1 built, 1 fresh");
    }
    scratch.write("content/new/deep/gate.fbx", scratch.read("content/models/props/gate_maya.fbx"));
    watch.expect("built   new/deep/gate.fbx");
    fs::remove_dir_all(scratch.path("content/new")).unwrap();
    watch.expect("removed new/deep/gate.fbx");
}

#[test]
fn a_source_that_is_built_ahead_is_reported_with_its_reason_and_the_rest_is_checked() {
    let scratch = two_props();
    let watch = Watch::start(&scratch, &[]);
    fs::remove_file(scratch.path("out/models/props/well_max.fbx.glb")).unwrap();
    scratch.write(
        "content/models/props/gate_maya.fbx",
        scratch.read("content/models/props/well_max.fbx"),
    );
    watch.expect("built   models/props/gate_maya.fbx (models/props/gate_maya.fbx changed)");
    watch.expect("well_max.fbx.glb was missing");
}

#[test]
fn a_cache_that_fails_a_source_that_is_built_ahead_costs_a_warning() {
    let (scratch, cache) = (two_props(), Scratch::empty());
    let watch = Watch::start(&scratch, &["--cache", cache.path("").to_str().unwrap()]);
    fs::remove_dir_all(cache.path("v1")).unwrap();
    cache.write("v1", "no folder");
    save_by_rename(&scratch, "content/source/props/well.max", "saved");
    watch.expect("built without it");
}

#[test]
fn building_ahead_writes_only_what_uses_the_saved_file() {
    use spinney_pipeline::{Build, Project, Status};

    let scratch = two_props();
    let project = Project::load(&scratch.path("spinney.toml")).unwrap();
    let build = Build::new(&project);
    assert_eq!(build.run_ahead(&["models/props/well_max.fbx"]).unwrap().sources, []);
    let report = build.run().unwrap();
    scratch.write("content/source/props/well.max", "saved");
    scratch.write("content/models/props/gate_maya.fbx", "half an export");

    let saved = scratch.path("content/source/props/well.max").resolve().unwrap();
    let sources = report.sources_using(&project.content, &saved);
    assert_eq!(sources, ["models/props/well_max.fbx"]);
    let early = build.run_ahead(&[sources[0], "models/props/gate_maya.fbx", "gone.fbx"]).unwrap();
    assert_eq!(Vec::from_iter(early.sources.iter().map(|it| &it.source)), sources);
    let statuses = Vec::from_iter(build.run().unwrap().sources.iter().map(|it| it.status));
    assert_eq!(statuses, [Status::Failed, Status::Fresh]);
}

#[test]
fn broken_settings_are_reported_and_mended_ones_take_effect() {
    let scratch = two_props();
    let watch = Watch::start(&scratch, &[]);
    save_by_rename(&scratch, "spinney.toml", "contnet = 1");
    watch.expect("unknown field `contnet`");
    save_by_rename(
        &scratch,
        "spinney.toml",
        "content = 'content'\ngame = ['later/mod', 'game']\nout = 'other'\n",
    );
    watch.expect("2 built");
    scratch.write("later/mod/Material #27.vmat_c", "");
    watch.expect("well_max.fbx (Material #27.vmat_c appeared)");
}

#[test]
fn polling_sees_a_change_too() {
    let scratch = two_props();
    let watch = Watch::start(&scratch, &["--poll", "--json"]);
    fs::remove_file(scratch.path("content/source/props/well.max")).unwrap();
    watch.expect(r#""reason":"source/props/well.max disappeared""#);
}

#[test]
fn a_folder_that_is_deleted_and_comes_back_is_watched_again() {
    let scratch = two_props();
    let watch = Watch::start(&scratch, &[]);
    let gate = scratch.read("content/models/props/gate_maya.fbx");
    fs::remove_dir_all(scratch.path("content")).unwrap();
    watch.expect("error");
    scratch.write("content/models/props/gate_maya.fbx", &gate);
    watch.expect("removed models/props/well_max.fbx");
    scratch.write("content/models/props/other.fbx", &gate);
    watch.expect("built   models/props/other.fbx");
}

#[test]
fn a_texture_in_a_hidden_folder_is_followed() {
    let scratch = two_props();
    let text = String::from_utf8(scratch.read("content/materials/brick/red_brick.vmat")).unwrap();
    scratch.write("content/materials/brick/red_brick.vmat", text.replace("materials/", ".maps/"));
    let watch = Watch::start(&scratch, &[]);
    scratch.write("content/.maps/brick/red_brick.png", "first");
    watch.expect(".maps/brick/red_brick.png appeared");
    scratch.write("content/.maps/brick/red_brick.png", "second");
    watch.expect(".maps/brick/red_brick.png changed");
}

#[test]
fn a_split_archive_that_arrives_is_read() {
    let scratch = two_props();
    let paths = "GameInfo { FileSystem { SearchPaths { Game packed/props.vpk } } }";
    scratch.write("game/gameinfo.gi", paths);
    let watch = Watch::start(&scratch, &[]);
    let index = [&b"vmat_c\0 \0Material #27\0"[..], &[0; 16], &[0xFF; 2], &[0; 3]].concat();
    let header = [0x55AA_1234, 1, index.len() as u32].map(u32::to_le_bytes).concat();
    scratch.write("packed/props_dir.vpk", [header, index].concat());
    watch.expect("Material #27.vmat_c appeared");
}

#[cfg(unix)]
#[test]
fn links_are_followed_to_their_files_and_when_pointed_elsewhere() {
    use std::os::unix::fs::symlink;
    let scratch = two_props();
    let gate = scratch.read("content/models/props/gate_maya.fbx");
    scratch.write("content/.store/1", &gate);
    symlink(".store/1", scratch.path("content/linked.fbx")).unwrap();
    fs::rename(scratch.path("content"), scratch.path("monday")).unwrap();
    symlink("monday", scratch.path("content")).unwrap();
    let watch = Watch::start(&scratch, &[]);
    scratch.write("monday/.store/1", scratch.read("content/models/props/well_max.fbx"));
    watch.expect("linked.fbx changed");
    for name in ["models/props/gate_maya.fbx", "models/props/well_max.fbx", "linked.fbx", "new.fbx"]
    {
        scratch.write(format!("friday/{name}"), &gate);
    }
    symlink("friday", scratch.path("next")).unwrap();
    fs::rename(scratch.path("next"), scratch.path("content")).unwrap();
    watch.expect("built   new.fbx");
}
