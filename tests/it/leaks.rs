//! By default, no command lets a model bring a private file or a home folder into its result.

use serde_json::json;

use crate::confinement::{edited, textured};
use crate::incremental::{model_with_buffer, project, shape};
use crate::scratch::{Run, Scratch, tree};

pub(crate) const PICTURE: &[u8] =
    include_bytes!("../../docs/sample/content/materials/brick/red_brick.png");
const FOLDER: &str = "top/pack/a/b/models";

pub(crate) fn world(asset: &str) -> String {
    format!(
        "surface = [{{ kind = 'plane' }}]\narea = [{{ name = 'a', descriptors = [{{ name = 'b', asset = '{asset}' }}] }}]"
    )
}

/// Runs `convert`, `scatter` and `compile` on `FOLDER/a.gltf`, and gives each run with its result.
fn each_command(scratch: &Scratch, flags: &[&str]) -> Vec<(Run, &'static str)> {
    let model = format!("{FOLDER}/a.gltf");
    scratch.write("world.toml", world(&model));
    let mut lines = vec![
        (vec!["convert", &model, "-o", "a.glb"], "a.glb"),
        (vec!["scatter", "world.toml", "--region", "0,0,1,1", "-o", "b.glb"], "b.glb"),
    ];
    if flags.is_empty() && !scratch.path("top/spinney.toml").exists() {
        lines.push((vec!["compile", &model], "out/a.gltf.glb"));
    }
    lines
        .into_iter()
        .map(|(line, result)| (scratch.run(&[&line, flags].concat()), result))
        .collect()
}

#[track_caller]
fn check_picture(scratch: &Scratch, path: &str, flags: &[&str], is_embedded: bool) {
    scratch.write(format!("{FOLDER}/a.gltf"), textured(path));
    scratch.write(format!("{FOLDER}/{path}"), PICTURE);
    for (run, result) in each_command(scratch, flags) {
        assert_eq!(scratch.json(result)["images"].is_array(), is_embedded, "{path}: {run:?}");
        let is_explained = |line: &str| line.contains(path) && line.contains("`content`");
        assert_eq!(run.stderr.lines().any(is_explained), !is_embedded, "{path}: {run:?}");
    }
}

#[test]
fn without_a_project_pictures_come_from_the_models_folder_and_its_texture_folders() {
    let scratch = Scratch::empty();
    for path in ["any/1.png", "../Maps/2.png", "../a.fbm/3.png", "../../../textures/wood/4.png"] {
        check_picture(&scratch, path, &[], true);
    }
    for path in ["../5.png", "../photos/6.png", "../../../../textures/7.png", "../b.fbm/8.png"] {
        check_picture(&scratch, path, &[], false);
        check_picture(&scratch, path, &["--confine", "top"], true);
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("photos", scratch.path("top/pack/a/b/tex")).unwrap();
        check_picture(&scratch, "../tex/6.png", &[], false);
    }
}

#[test]
fn in_a_project_pictures_come_from_its_roots() {
    let scratch = Scratch::empty();
    scratch.write("top/spinney.toml", "content = 'pack/a'");
    check_picture(&scratch, "../../photos/1.png", &[], true);
    check_picture(&scratch, "../../../textures/2.png", &[], false);
    check_picture(&scratch, "../../../textures/2.png", &["--confine", "top"], true);
}

#[test]
fn a_buffer_is_never_hidden_or_outside_the_models_folder() {
    let scratch = Scratch::empty();
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut cases = vec![(".env", "hidden"), (".git/keys", "hidden"), ("../keys", "outside")];
    for (path, _) in &cases {
        scratch.write(format!("{FOLDER}/{path}"), shape(0));
    }
    #[cfg(unix)]
    for (link, destination, cause) in
        [("in.bin", ".env", "hidden"), ("out.bin", "../keys", "outside")]
    {
        std::os::unix::fs::symlink(destination, scratch.path(FOLDER).join(link)).unwrap();
        cases.push((link, cause));
    }
    for (path, cause) in cases {
        scratch.write(format!("{FOLDER}/a.gltf"), model_with_buffer("a", path));
        let runs = each_command(&scratch, &[]).into_iter().map(|(run, _)| run);
        for run in runs.chain([scratch.run(&["build", "top", "-o", "built"])]) {
            assert!(run.status == 1 && run.stderr.contains(cause), "{path}: {run:?}");
        }
    }
}

#[test]
fn no_home_folder_reaches_a_product_or_the_shared_cache() {
    let scratch = project(&[]);
    let home = r"C:\Users\jdoe\art";
    let model = edited(|gltf| {
        gltf["nodes"][0]["name"] = json!("/home/jdoe/wall.obj");
        gltf["nodes"][0]["extras"] =
            json!({ "origin": [home], home: 1, "o3de.default.physics.collision": true });
        gltf["meshes"][0]["name"] = json!(home);
        gltf["materials"][0] = json!({
            "name": "/Users/jdoe/wall.png",
            "extras": { "FBX_vmatPath": format!(r"{home}\wall.vmat") },
            "emissiveTexture": { "index": 0 },
            "normalTexture": { "index": 1 },
        });
        gltf["textures"] = json!([{ "source": 0 }, { "source": 1 }]);
        gltf["images"] = json!([{ "uri": "a.png", "name": format!(r"{home}\a.png") }, { "uri": format!(r"{home}\gone.png") }]);
    });
    scratch.write("content/a.gltf", model);
    scratch.write("content/a.png", PICTURE);
    scratch.write("spinney.toml", "content = 'content'\ncache = 'cache'");
    scratch.write("world.toml", world("content/a.gltf"));
    scratch.succeed(&["build"]);
    scratch.succeed(&["convert", "content/a.gltf", "-o", "made/a.glb"]);
    scratch.succeed(&["scatter", "world.toml", "--region", "0,0,1,1", "-o", "made/b.glb"]);
    for folder in ["out", "cache", "made"] {
        let files = tree(&scratch.path(folder));
        assert!(files.values().flatten().count() > 0, "{folder}");
        for (path, bytes) in files {
            let text = String::from_utf8_lossy(bytes.as_deref().unwrap_or_default());
            assert!(!text.contains("jdoe"), "{}: {text}", path.display());
        }
    }
    let entity = &scratch.json("out/a.gltf.prefab.json")["entities"][0];
    assert_eq!(entity["name"], "~/wall.obj");
    assert_eq!(entity["properties"]["origin"], json!([r"~\art"]));
}
