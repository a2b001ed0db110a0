//! What differs on Windows. These hold on every system.

use crate::incremental::{model, project};
use crate::scratch::Scratch;

#[test]
fn paths_of_any_length_are_built_and_cached() {
    let deep = ["a folder with a long name"; 11].join("/");
    let (cache, source) = (Scratch::empty(), format!("{deep}/one.gltf"));
    cache.write(format!("{deep}/made"), "");
    for expected in ["1 built", "1 cached"] {
        let checkout = project(&[&source]);
        let run = checkout.succeed(&[
            "build",
            "--strict",
            "--cache",
            cache.path(&deep).to_str().unwrap(),
        ]);
        assert!(run.stderr.contains(expected), "{}", run.stderr);
        assert!(checkout.path(format!("out/{source}.glb")).is_file());
        checkout.write("short.gltf", model("first"));
        checkout.succeed(&["convert", "short.gltf", "-o", &format!("{deep}/short.glb")]);
    }
}

#[test]
fn no_message_or_depfile_has_the_verbatim_prefix() {
    let checkout = project(&["one.gltf"]);
    let built = checkout.succeed(&["build"]).stderr;
    assert!(built.contains("products are in") && !built.contains('?'), "{built}");
    checkout.succeed(&["compile", "content/one.gltf", "--depfile", "one.d"]);
    let depfile = String::from_utf8(checkout.read("one.d")).unwrap();
    assert!(
        depfile.starts_with("out/one.gltf.glb:") && depfile.contains("\n  content/one.gltf"),
        "{depfile}"
    );
    assert!(!depfile.contains('?'), "{depfile}");
}

#[test]
fn a_name_that_windows_reserves_is_a_warning() {
    let checkout = project(&["auxiliary.gltf"]);
    // Only by its real path can Windows make such a file.
    #[expect(clippy::disallowed_methods)]
    let content = checkout.path("content").canonicalize().unwrap();
    std::fs::write(content.join("Aux.gltf"), model("first")).unwrap();
    let said = checkout.run(&["build"]).stderr;
    assert_eq!(said.matches("Windows reserves").count(), 1, "{said}");
    assert!(
        said.contains("Aux.gltf: ")
            && said.contains(if cfg!(windows) { "1 built" } else { "2 built" }),
        "{said}"
    );
    std::fs::remove_file(content.join("Aux.gltf")).unwrap();
}
