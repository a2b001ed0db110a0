//! A project's texture formats and sizes, and what a build says of them.

use std::sync::Mutex;

use serde_json::{Value, json};
use spinney_pipeline::{Build, BuilderError, Farm, Filled, Progress, Project};

use crate::incremental::{load, project};
use crate::scratch::{Scratch, items};
use crate::textures::{png, showing};

/// `a.gltf` and `b.gltf` show one picture of 16 by 16 pixels, and `hero.gltf` another.
fn three_models(settings: &str) -> Scratch {
    let scratch = project(&[]);
    scratch.write("spinney.toml", format!("content = 'content'\n{settings}"));
    scratch.write("content/atlas.png", png(16, |_, _| [200, 30, 30, 255]));
    scratch.write("content/hero.png", png(16, |_, _| [30, 200, 30, 255]));
    for (model, picture) in [("a", "atlas"), ("b", "atlas"), ("hero", "hero")] {
        scratch.write(format!("content/{model}.gltf"), showing(&format!("{picture}.png")));
    }
    scratch
}

fn report(scratch: &Scratch) -> Value {
    serde_json::from_str(&scratch.succeed(&["build", "--json"]).stdout).unwrap()
}

/// The extension and the side of a model's texture.
fn stored(scratch: &Scratch, model: &str) -> (String, u32) {
    let document = scratch.json(&format!("out/{model}.gltf.glb"));
    let uri = document["images"][0]["uri"].as_str().unwrap();
    let budget = spinney_scene::Budget::new(&Default::default(), 0);
    let pixels = spinney_texture::decode(scratch.read(&format!("out/{uri}")).into(), &budget);
    (uri.split_once('.').unwrap().1.to_owned(), pixels.unwrap().width())
}

#[test]
fn bc_is_a_plain_source_and_basis_a_required_extension() {
    let written = |format: &str| {
        let scratch = three_models(&format!("textures.format = '{format}'"));
        scratch.succeed(&["build", "--strict"]);
        assert_eq!(stored(&scratch, "a"), ("ktx2".into(), 16));
        scratch.json("out/a.gltf.glb")
    };
    let (bc, basis) = (written("bc"), written("basis"));
    assert_eq!(bc["textures"][0], json!({ "sampler": 0, "source": 0 }));
    assert!(bc["images"][0]["mimeType"].is_null() && bc["extensionsRequired"].is_null());
    let extensions = json!({ "KHR_texture_basisu": { "source": 0 } });
    assert_eq!(basis["textures"][0], json!({ "sampler": 0, "extensions": extensions }));
    assert_eq!(basis["extensionsRequired"], json!(["KHR_texture_basisu"]));
    assert_eq!(basis["images"][0]["mimeType"], "image/ktx2");
}

#[test]
fn texture_rules_win_key_by_key_and_an_idle_one_is_named() {
    let scratch = three_models(
        "textures = { format = 'bc', max_side = 4 }
         texture = [
           { path = 'hero.png', format = 'source', max_side = 16 },
           { path = 'h*', max_side = 8 },
           { path = 'ui/**', format = 'source' },
         ]",
    );
    // A fresh source still counts for its rules.
    for _ in 0..2 {
        let stderr = scratch.succeed(&["build"]).stderr;
        assert!(stderr.contains("texture rule 3 (`ui/**`) matches no picture"), "{stderr}");
        assert!(stderr.contains("1 warning;"), "{stderr}");
    }
    assert_eq!(stored(&scratch, "a"), ("ktx2".into(), 4));
    assert_eq!(stored(&scratch, "hero"), ("png".into(), 8));
}

#[test]
fn a_setting_that_cannot_be_met_is_refused_with_its_place() {
    for (settings, message) in [("max_side = 0", "is at least 4"), ("format = 'bc7'", "`bc`")] {
        let run = three_models(&format!("[textures]\n{settings}")).run(&["build"]);
        let is_clear = run.stderr.contains(message) && run.stderr.contains("spinney.toml: line 3");
        assert!(run.status != 0 && is_clear, "{run:?}");
    }
}

#[test]
fn a_damaged_or_oversized_picture_is_one_message_and_fails_nothing_else() {
    let whole = png(16, |x, y| [(x * y) as u8, 0, 0, 255]);
    // Its header is sound, so only the making of its texture finds the damage.
    let mut tga = vec![0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 16, 0, 16, 0, 24, 0];
    tga.extend([9; 100]);
    for (picture, cause) in [
        (whole[..whole.len() / 2].to_vec(), "damaged or cut short"),
        (tga, "damaged or cut short"),
        (png(33, |_, _| [0; 4]), "raise the limit `image_side` from 32"),
    ] {
        let scratch = three_models("textures.format = 'bc'\nlimits.image_side = 32");
        scratch.write("content/atlas.png", picture);
        let stderr = scratch.succeed(&["build"]).stderr;
        let lines: Vec<&str> = stderr.lines().filter(|it| it.starts_with("warning")).collect();
        assert!(
            lines.len() == 1 && lines[0].contains("atlas.png") && lines[0].contains(cause),
            "{stderr}"
        );
        assert!(scratch.json("out/b.gltf.glb")["images"].is_null());
        assert_eq!(stored(&scratch, "hero"), ("ktx2".into(), 16));
        assert!(scratch.succeed(&["build"]).stderr.contains("3 fresh"));
    }
}

#[test]
fn the_report_counts_a_shared_texture_once_and_an_embedded_one_for_each_model() {
    let (rgba, blocks) = (4 * (256 + 64 + 16 + 4 + 1), 256 + 64 + 3 * 16);
    for (settings, each, count) in
        [("", rgba, 3), ("textures.shared = true", rgba, 2), ("textures.format = 'bc'", blocks, 2)]
    {
        let scratch = three_models(settings);
        for report in [report(&scratch), report(&scratch)] {
            let on_disk: usize = scratch.products("out").values().map(Vec::len).sum();
            assert_eq!([&report["disk_bytes"], &report["gpu_bytes"]], [on_disk, each * count]);
            assert!(items(&report["sources"]).all(|row| row["gpu_bytes"] == each));
        }
    }
    let summary = three_models("textures.format = 'bc'").succeed(&["build"]).stderr;
    assert!(summary.ends_with(" KiB; textures take 736 B on the GPU)\n"), "{summary}");
}

#[test]
fn a_source_that_is_compiled_in_memory_counts_its_textures() {
    let scratch = three_models("textures.format = 'bc'");
    let compiled = Build::new(&load(&scratch)).compile(&scratch.path("content/a.gltf")).unwrap();
    let bytes: usize = compiled.products.iter().map(|it| it.bytes.len()).sum();
    assert_eq!(compiled.report.disk_bytes, bytes as u64);
}

#[test]
fn progress_names_each_picture_once_as_it_is_compressed() {
    let scratch = three_models("textures.format = 'bc'");
    let pictures = Mutex::new(Vec::new());
    let note = |progress: Progress<'_>| {
        if let Progress::Texture(picture) = progress {
            pictures.lock().unwrap().push(picture.to_owned());
        }
    };
    Build::new(&load(&scratch)).progress(&note).run().unwrap();
    let mut pictures = pictures.into_inner().unwrap();
    pictures.sort();
    assert_eq!(pictures, ["atlas.png", "hero.png"]);
}

#[test]
fn init_shares_textures_in_the_format_that_the_engine_reads() {
    let built = |flags: &[&str]| {
        let scratch = three_models("");
        std::fs::remove_file(scratch.path("spinney.toml")).unwrap();
        scratch.succeed(&[&["init"], flags].concat());
        scratch.succeed(&["build", "--strict"]);
        let settings = String::from_utf8(scratch.read("spinney.toml")).unwrap();
        let required = scratch.json("out/a.gltf.glb")["extensionsRequired"].to_string();
        let holds = ["basisu", "meshopt"].map(|name| required.contains(name));
        (stored(&scratch, "a").0, holds, settings.contains("\nmax_influences = 4"))
    };
    assert_eq!(built(&[]), ("png".into(), [false; 2], false));
    assert_eq!(built(&["--engine", "godot"]), ("png".into(), [false; 2], false));
    assert_eq!(built(&["--engine", "bevy"]), ("ktx2".into(), [false; 2], true));
    assert_eq!(built(&["--engine", "web"]), ("ktx2".into(), [true; 2], true));
}

/// Does each job by itself, as separate workers would, and notes them.
struct Workers(Project, Mutex<Vec<Vec<String>>>);

impl Farm for Workers {
    fn build(&self, jobs: &[&str], done: &(dyn Fn(Filled) + Sync)) -> Result<(), BuilderError> {
        self.1.lock().unwrap().push(jobs.iter().map(ToString::to_string).collect());
        for job in jobs {
            let filled = serde_json::to_string(&Build::new(&self.0).fill_cache(&[job])?)?;
            done(serde_json::from_str(&filled)?);
        }
        Ok(())
    }
}

/// How many jobs each round of the farm had, and how many models and textures were made here.
fn farm_out(scratch: &Scratch, force: bool) -> (Vec<usize>, usize) {
    let (workers, made_here) = (Workers(load(scratch), Mutex::default()), Mutex::new(0));
    let count = |step: Progress<'_>| {
        *made_here.lock().unwrap() +=
            usize::from(matches!(step, Progress::Building(_) | Progress::Texture(_)));
    };
    let report = Build::new(&workers.0).farm(&workers).force(force).progress(&count).run().unwrap();
    assert_eq!(report.diagnostics, []);
    scratch.succeed(&["build", "--force", "--cache-mode", "off", "-o", "clean"]);
    assert_eq!(scratch.products("out"), scratch.products("clean"));
    (workers.1.lock().unwrap().iter().map(Vec::len).collect(), *made_here.lock().unwrap())
}

#[test]
fn a_farm_encodes_each_texture_once_as_a_job_of_its_own() {
    let scratch = three_models("cache = 'cache'\ntextures.format = 'bc'");
    std::fs::create_dir(scratch.path("cache")).unwrap();
    assert_eq!(farm_out(&scratch, false), (vec![3, 2], 0));
    assert_eq!(farm_out(&scratch, true), (vec![3, 2], 0));
    scratch.write("content/c.gltf", showing("atlas.png"));
    assert_eq!(farm_out(&scratch, false), (vec![1], 0));

    // Its header is whole, so only encoding it shows the damage.
    let picture = png(16, |x, y| [x as u8 * 9, y as u8 * 7, 3, 255]);
    scratch.write("content/hero.png", &picture[..picture.len() - 40]);
    farm_out(&scratch, false);
}
