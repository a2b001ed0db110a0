//! Measures the add-on beside Godot itself. `docs/measurements.md` has the method.

#[path = "../tests/it/project.rs"]
mod project;

use std::fs;
use std::time::Instant;

use crate::project::{Project, assert_clean, own};

const MODELS: usize = 200;
const RUNS: usize = 7;

fn main() {
    imports();
    forest();
}

/// What a script printed after `result: `.
fn result(log: &str) -> &str {
    log.lines().find_map(|it| it.strip_prefix("result: ")).unwrap_or_else(|| panic!("{log}"))
}

/// Copies of one model, which all link the same pictures: as sources in a project without the
/// add-on, or as products in one with it.
fn pack(is_built: bool) -> Project {
    let (project, sample) = (Project::new(&[]), own("../../docs/sample/content"));
    let folder = if is_built { "content" } else { "game/out" };
    for number in 0..MODELS {
        project.copy(
            &sample.join("models/props/well_max.fbx"),
            format!("{folder}/models/props/well{number}.fbx"),
        );
    }
    if is_built {
        project.spinney(&["build"]);
    } else {
        for picture in ["brick/red_brick", "roof/slate_color", "roof/slate_normal"] {
            let path = format!("materials/{picture}.png");
            project.copy(&sample.join(&path), format!("{folder}/{path}"));
        }
        fs::remove_dir_all(project.path("game/addons")).unwrap();
        fs::remove_dir_all(project.path("game/.godot")).unwrap();
        project.write("game/project.godot", "config_version=5\n");
    }
    project
}

fn imports() {
    let (mut seconds, mut memory) = ([Vec::new(), Vec::new()], [String::new(), String::new()]);
    for run in 0..RUNS {
        for (side, is_built) in [true, false].into_iter().enumerate() {
            let (project, start) = (pack(is_built), Instant::now());
            project.import();
            seconds[side].push(start.elapsed().as_secs_f64());
            if run == 0 {
                result(&project.run("benches/textures.gd", &[])).clone_into(&mut memory[side]);
            }
        }
    }
    let [ours, theirs] = seconds.map(|mut all| {
        all.sort_by(f64::total_cmp);
        all[RUNS / 2]
    });
    println!(
        "{MODELS} models import in {ours:.1} s, and their sources in {theirs:.1} s: {:.2}",
        ours / theirs
    );
    println!("products: {}; sources: {}", memory[0], memory[1]);
}

fn forest() {
    let (project, sample) = (Project::new(&["nature"]), own("../../docs/sample"));
    for name in ["island", "world.toml", "spinney.toml"] {
        project.copy(&sample.join(name), name);
    }
    project.spinney(&["build", "-o", "game/out"]);
    project.import();
    for (script, arguments) in [
        ("benches/draw_calls.gd", &["--resolution", "320x180"][..]),
        ("benches/flight.gd", &["--headless", "--max-fps", "60"]),
    ] {
        let log = project.run(script, arguments);
        assert_clean(&log);
        println!("{}", result(&log));
    }
}
