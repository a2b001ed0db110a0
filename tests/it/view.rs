//! The server of `spinney view`. The page has its own tests, which need a browser.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use spinney_disk::Resolve;

use crate::scratch::Scratch;

const CAR: &str = "content/models/vehicles/car.fbx";

struct Viewer {
    process: Child,
    address: String,
}

impl Viewer {
    fn start(scratch: &Scratch, arguments: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_spinney"));
        command.args(["view", "--no-open"]).args(arguments).env_remove("SPINNEY_THREE");
        std::fs::create_dir_all(scratch.path(".temp")).unwrap();
        command.env("TMPDIR", scratch.path(".temp"));
        command.current_dir(scratch.path("")).stdout(Stdio::piped()).stderr(Stdio::null());
        let (mut process, mut url) = (command.spawn().unwrap(), String::new());
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut url).unwrap();
        let address = url.trim().trim_start_matches("http://").trim_end_matches('/').to_owned();
        assert!(address.starts_with("127.0.0.1:"), "{url}");
        Self { process, address }
    }

    fn send(&self, path: &str, headers: &str) -> (u16, Vec<u8>) {
        let (mut stream, mut bytes) = (TcpStream::connect(&self.address).unwrap(), Vec::new());
        write!(stream, "GET {path} HTTP/1.1\r\n{headers}\r\nConnection: close\r\n\r\n").unwrap();
        stream.read_to_end(&mut bytes).unwrap();
        let body = bytes.windows(4).position(|it| it == b"\r\n\r\n").unwrap() + 4;
        (str::from_utf8(&bytes[9..12]).unwrap().parse().unwrap(), bytes[body..].to_vec())
    }

    fn get(&self, path: &str) -> (u16, Vec<u8>) {
        self.send(path, &format!("Host: {}", self.address))
    }

    fn state(&self) -> Value {
        serde_json::from_slice(&self.get("/api/state").1).unwrap()
    }

    fn state_when(&self, is_ready: impl Fn(&Value) -> bool) -> Value {
        let start = Instant::now();
        loop {
            let state = self.state();
            if is_ready(&state) {
                return state;
            }
            assert!(start.elapsed() < Duration::from_secs(60), "{state}");
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// The header, and the number of instances that follow it.
    fn sectors(&self, query: &str) -> (Value, usize) {
        let (_, body) = self.get(&format!("/api/sectors?{query}"));
        let (len, rest) = body.split_first_chunk().unwrap();
        let (header, data) = rest.split_at(u32::from_le_bytes(*len) as usize);
        (serde_json::from_slice(header).unwrap(), data.len() / 32)
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

fn car(state: &Value) -> &Value {
    let mut models = state["models"].as_array().unwrap().iter();
    models.find(|it| it["name"] == "models/vehicles/car.fbx").unwrap()
}

#[test]
fn a_model_is_served_as_a_build_makes_it_and_outlives_a_broken_save() {
    let scratch = Scratch::sample();
    let viewer = Viewer::start(&scratch, &[CAR]);
    let good = viewer.state();
    assert!(!scratch.path("out").exists());
    scratch.succeed(&["build"]);
    let url = car(&good)["model"].as_str().unwrap();
    assert!(viewer.get(url) == (200, scratch.read("out/models/vehicles/car.fbx.glb")));

    scratch.write(CAR, "no model");
    let broken = viewer.state_when(|it| car(it)["diagnostics"][0]["severity"] == "error");
    assert_eq!(car(&broken)["model"], url);
    assert_eq!(viewer.get(url).0, 200);
}

#[test]
fn a_build_folder_is_rebuilt_when_a_page_asks_and_keeps_its_other_models() {
    let scratch = Scratch::sample();
    scratch.succeed(&["build"]);
    let viewer = Viewer::start(&scratch, &["out"]);
    let before = viewer.state();
    let since = format!("/api/state?since={}", before["revision"].as_str().unwrap());
    assert_eq!(viewer.get(&since).0, 204);
    scratch.write("content/copy.fbx", scratch.read(CAR));
    let after = viewer.state_when(|it| it["models"][0]["name"] == "copy.fbx");
    assert!(scratch.path("out/copy.fbx.glb").exists());
    assert_eq!(car(&after), car(&before));
}

#[test]
fn a_deleted_output_folder_is_built_again() {
    let scratch = Scratch::sample();
    scratch.succeed(&["build"]);
    let viewer = Viewer::start(&scratch, &["out"]);
    let get_car = || viewer.get(car(&viewer.state())["model"].as_str().unwrap()).0;
    std::fs::remove_dir_all(scratch.path("out")).unwrap();
    assert_eq!([get_car(), get_car()], [404, 200]);
}

#[test]
fn a_part_of_a_project_is_shown_with_the_projects_settings() {
    let scratch = Scratch::sample();
    let state = Viewer::start(&scratch, &["content/models/vehicles"]).state();
    assert_eq!(state["models"].as_array().unwrap().len(), 1);
    assert!(car(&state)["materials"][0]["path"].is_string());
}

#[test]
#[cfg(unix)]
fn a_plain_folder_is_shown_without_engine_materials_and_leaves_no_files() {
    let scratch = Scratch::empty();
    scratch.write("pack/car.fbx", Scratch::sample().read(CAR));
    let mut viewer = Viewer::start(&scratch, &["pack"]);
    let model = &viewer.state()["models"][0];
    assert_eq!(viewer.get(model["model"].as_str().unwrap()).0, 200);
    assert_eq!(model["seeks_materials"], false);
    assert!(!model["diagnostics"].to_string().contains("matches no material file"));
    let entries = |folder| std::fs::read_dir(scratch.path(folder)).unwrap().count();
    assert_eq!([entries(""), entries("pack"), entries(".temp")], [2, 1, 1]);
    Command::new("sh").args(["-c", &format!("kill {}", viewer.process.id())]).status().unwrap();
    viewer.process.wait().unwrap();
    assert_eq!(entries(".temp"), 0);
}

#[test]
fn shared_textures_are_served_for_a_build_a_source_and_a_product() {
    let scratch = Scratch::sample();
    scratch.write("spinney.toml", "content = 'content'\ntextures.shared = true");
    scratch.succeed(&["build"]);
    let check = |path| {
        let viewer = Viewer::start(&scratch, &[path]);
        let state = viewer.state();
        let model = if path == "out" { car(&state) } else { &state["models"][0] };
        let textures = model["textures"].as_object().unwrap();
        assert!(!textures.is_empty(), "{path}");
        for (name, url) in textures {
            let file = scratch.read(&format!("out/textures/{name}"));
            assert!(viewer.get(url.as_str().unwrap()) == (200, file), "{path}");
        }
    };
    for path in ["out", CAR, "out/models/vehicles/car.fbx.glb"] {
        check(path);
    }
    scratch.write(CAR, "no model");
    check("out");
}

#[test]
fn the_current_folder_is_shown_under_its_name() {
    let scratch = Scratch::sample();
    let name = scratch.path("").resolve().unwrap().file_name().unwrap().to_owned();
    assert_eq!(Viewer::start(&scratch, &["."]).state()["title"], name.to_str().unwrap());
}

#[test]
fn a_build_folder_without_its_project_is_shown_as_it_is() {
    let scratch = Scratch::sample();
    scratch.succeed(&["build", "-o", "elsewhere"]);
    let state = Viewer::start(&scratch, &["elsewhere"]).state();
    assert!(car(&state)["prefab"].is_string() && car(&state)["materials"][0]["name"].is_string());
    assert!(state["diagnostics"][0]["message"].as_str().unwrap().contains("--content"));
}

#[test]
fn a_world_streams_the_sectors_that_the_page_lacks() {
    let scratch = Scratch::empty();
    let world = |density| {
        format!(
            "settings = {{ view_area_grid_size = 3, sector_point_density = {density} }}
            surface = [{{ kind = 'plane' }}]
            area = [{{ name = 'meadow', descriptors = [{{ name = 'daisy' }}] }}]"
        )
    };
    scratch.write("world.toml", world(2));
    let viewer = Viewer::start(&scratch, &["world.toml"]);
    let (first, count) = viewer.sectors("x=1&z=1");
    assert_eq!((&first["views"], count), (&json!([[-1, -1, 1, 1]]), 36));
    let held = format!("x=17&z=1&held=-1,-1,1,1&revision={}", first["revision"].as_str().unwrap());
    let (moved, count) = viewer.sectors(&held);
    assert_eq!((&moved["fill"]["sectors"], count), (&json!(3), 12));
    assert_eq!(moved["areas"], json!([{ "name": "meadow", "planted": 36 }]));
    assert!(viewer.get("/api/ground?x=0&z=0").1.starts_with(b"glTF"));
    assert_eq!(viewer.get("/api/sectors?x=NaN&z=0").0, 400);

    scratch.write("world.toml", "sede = 1");
    viewer.state_when(|it| it["error"].as_str().is_some_and(|it| it.contains("seed")));
    assert_eq!(viewer.sectors("x=1&z=1").1, 36);
    scratch.write("world.toml", world(3));
    viewer.state_when(|it| it["error"].is_null());
    assert_eq!(viewer.sectors(&held).1, 81);
}

#[test]
fn only_the_page_is_answered_and_only_with_what_is_shown() {
    let scratch = Scratch::sample();
    scratch.write("three/build/three.module.js", "export {}");
    scratch.write("secret.js", "");
    let viewer = Viewer::start(&scratch, &[CAR, "--three", "three"]);
    assert_eq!(viewer.get("/three/build/three.module.js"), (200, b"export {}".to_vec()));
    for path in [
        "/three/build/../../secret.js",
        "/three/build/..%2f..%2fsecret.js",
        "/spinney.toml",
        "/files/../spinney.toml",
        "/src/../package.json",
    ] {
        assert_eq!(viewer.get(path).0, 404, "{path}");
    }
    assert_eq!(viewer.send("/", "Host: localhost:1").0, 200);
    for headers in [
        "Host: example.test",
        "Host: localhost.example.test",
        "Host: localhost\r\nSec-Fetch-Site: cross-site",
    ] {
        assert_eq!(viewer.send("/api/state", headers).0, 403, "{headers}");
    }
}

#[test]
fn what_cannot_be_shown_is_refused_at_once() {
    let scratch = Scratch::sample();
    for (arguments, expected) in [
        (&["absent.fbx"][..], "absent.fbx: cannot read"),
        (&["game"], "game: holds no build"),
        (&[CAR, "--three", "game"], "game: is no copy of three.js"),
    ] {
        let run = scratch.run(&[&["view", "--no-open"], arguments].concat());
        assert!(run.status == 1 && run.stderr.contains(expected), "{run:?}");
    }
}

#[test]
fn the_cookies_of_other_local_servers_do_no_harm() {
    let scratch = crate::deps::two_props();
    let viewer = Viewer::start(&scratch, &["."]);
    let cookies = format!("login={}; ", "x".repeat(4000)).repeat(180);
    assert_eq!(viewer.send("/", &format!("Host: {}\r\nCookie: {cookies}", viewer.address)).0, 200);
}
