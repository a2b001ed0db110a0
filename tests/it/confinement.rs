//! A path inside a model brings in no file from outside the project.

use serde_json::{Value, json};

use crate::incremental::{model, project};
use crate::scratch::Scratch;

/// A project with a picture and a buffer beside its content folder, and the ways to name them.
fn beside_secrets(name: &str) -> (Scratch, Vec<String>) {
    let scratch = project(&[]);
    let picture = "/docs/sample/content/materials/brick/red_brick.png";
    scratch.write(
        "secret/a.png",
        std::fs::read(env!("CARGO_MANIFEST_DIR").to_owned() + picture).unwrap(),
    );
    scratch.write("secret/a.bin", scratch.read("content/shape.bin"));
    let whole = scratch.path("secret").join(name).display().to_string();
    let mut paths = vec![format!("file://{whole}"), whole];
    paths.extend(
        ["../../secret/", r"..\..\secret\", "%2e%2e/%2e%2e/secret/"]
            .map(|it| format!("{it}{name}")),
    );
    #[cfg(unix)]
    {
        use std::os::unix::fs::symlink;
        symlink(scratch.path("secret"), scratch.path("content/folder")).unwrap();
        symlink(scratch.path("secret").join(name), scratch.path("content").join(name)).unwrap();
        paths.extend([format!("../folder/{name}"), format!("../{name}")]);
    }
    (scratch, paths)
}

pub(crate) fn edited(edit: impl FnOnce(&mut Value)) -> String {
    let mut gltf = serde_json::from_str(&model("first")).unwrap();
    edit(&mut gltf);
    gltf.to_string()
}

pub(crate) fn textured(path: &str) -> String {
    edited(|gltf| {
        gltf["materials"][0]["emissiveTexture"] = json!({ "index": 0 });
        gltf["textures"] = json!([{ "source": 0 }]);
        gltf["images"] = json!([{ "uri": path }]);
    })
}

#[test]
fn a_texture_outside_is_not_embedded() {
    let (scratch, paths) = beside_secrets("a.png");
    let is_embedded = |path: &str| {
        scratch.write("content/a/one.gltf", textured(path));
        scratch.succeed(&["build"]);
        scratch.json("out/a/one.gltf.glb")["images"].is_array()
    };
    for path in &paths {
        assert!(!is_embedded(path), "{path}");
    }
    scratch.write("content/own.png", scratch.read("secret/a.png"));
    assert!(is_embedded("../own.png"));
}

#[test]
fn a_buffer_outside_fails_the_source() {
    let (scratch, paths) = beside_secrets("a.bin");
    for path in paths {
        scratch.write("content/a/one.gltf", edited(|gltf| gltf["buffers"][0]["uri"] = json!(path)));
        assert_eq!(scratch.run(&["build"]).status, 1, "{path}");
    }
}
