use serde_json::{Value, json};

use crate::scratch::Scratch;

const GATE: &str = "models/props/gate_maya.fbx";
const WELL: &str = "models/props/well_max.fbx";

/// The sample's materials, with two of its models.
pub(crate) fn two_props() -> Scratch {
    let scratch = Scratch::sample();
    let models = [GATE, WELL]
        .map(|model| format!("content/{model}"))
        .map(|path| (scratch.read(&path), path));
    std::fs::remove_dir_all(scratch.path("content/models")).unwrap();
    models.into_iter().for_each(|(bytes, path)| scratch.write(path, bytes));
    scratch.write("spinney.toml", "content = 'content'\ngame = 'game'\n");
    scratch
}

#[test]
fn answer_is_the_same_before_and_after_a_build_and_writes_nothing() {
    let scratch = two_props();
    let before = scratch.succeed(&["deps", WELL]).stdout;
    assert!(!scratch.path("out").exists());
    for line in [
        "  authoring source/props/well.max\n",
        "  texture   materials/brick/red_brick.png\n",
        "fbx.toml (not there)\n",
    ] {
        assert!(before.contains(line), "{line:?} is not in {before}");
    }
    scratch.succeed(&["build"]);
    assert_eq!(scratch.succeed(&["deps", &format!("content/{WELL}")]).stdout, before);
}

#[test]
fn reverse_takes_any_spelling_of_a_path_even_a_missing_one() {
    let scratch = two_props();
    let dependents = |path: &str| scratch.succeed(&["deps", "--reverse", path]).stdout;
    let (well, both) = (format!("{WELL}\n"), format!("{GATE}\n{WELL}\n"));
    assert_eq!(dependents("content/materials/brick/red_brick.png"), well);
    assert_eq!(dependents(r"Materials\Brick\RED_BRICK.png"), well);
    assert_eq!(dependents("content/Material #27.vmat"), well);
    assert_eq!(dependents("game/materials/wood/planks.vmat_c"), both);
    assert_eq!(dependents("spinney.toml"), both);
    assert_eq!(dependents("materials/metal/iron.vmat"), "");
}

#[test]
fn json_and_graphviz_hold_the_same_edge() {
    let scratch = two_props();
    let print =
        |form: &str| scratch.succeed(&["deps", "--reverse", "source/props/well.max", form]).stdout;
    let edge = json!({ "path": "source/props/well.max", "kind": "authoring", "exists": true });
    let expected = json!({ "version": 1, "sources": [{ "source": WELL, "complete": true, "dependencies": [edge], "textures": [] }] });
    assert_eq!(serde_json::from_str::<Value>(&print("--json")).unwrap(), expected);
    assert!(
        print("--graphviz")
            .contains(&format!("\n  \"{WELL}\" -> \"source/props/well.max\" [label=authoring];\n"))
    );
}

#[cfg(unix)]
#[test]
fn a_quote_in_a_name_stays_text_in_graphviz() {
    let scratch = two_props();
    scratch.write("content/a\" -> \"b.fbx", "broken");
    let run = scratch.succeed(&["deps", "--graphviz"]);
    assert!(run.stdout.contains(r#"  "a\" -> \"b.fbx" [shape=box];"#), "{}", run.stdout);
    assert!(run.stderr.contains("it has errors, so it may depend on more"));
}

#[test]
fn a_project_with_scripts_is_never_built_without_them() {
    let scratch = two_props();
    scratch.write("spinney.toml", "content = 'content'\nscripts = 'tools/lods.py'\n");
    for command in [&["build"][..], &["deps"], &["explain", GATE]] {
        let run = scratch.run(command);
        assert!(
            run.status == 1 && run.stderr.contains("lods.py: this program cannot run Python"),
            "{run:?}"
        );
    }
    assert!(!scratch.path("out").exists());
}

#[test]
fn a_file_that_is_no_source_points_to_reverse() {
    let run = two_props().run(&["deps", "materials/brick/red_brick.png"]);
    assert!(run.status == 1 && run.stderr.contains("--reverse"), "{}", run.stderr);
}
