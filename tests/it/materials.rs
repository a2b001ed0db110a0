//! Materials in archives, search paths and further roots, and what they refer to.

use std::fs;

use serde_json::{Value, json};

use crate::rules::project;
use crate::scratch::Scratch;

/// Versions 1 and 2, packed by the Python package `vpk`. Each holds
/// `materials/stone/granite.vmat_c`, its `.vtex_c`, and `materials/roof/tile.vmat_c`.
const ARCHIVES: [&[u8]; 2] =
    [include_bytes!("fixtures/v1_dir.vpk"), include_bytes!("fixtures/v2_dir.vpk")];

const GRANITE: &str = "materials/stone/granite.vmat";

/// A project whose one model has one material, of this name.
fn model(settings: &str, material: &str) -> Scratch {
    let scratch = project(settings, &json!([{ "name": "a", "mesh": 0 }]));
    let mut gltf = scratch.json("a.gltf");
    gltf["materials"] = json!([{ "name": material }]);
    gltf["meshes"][0]["primitives"][0]["material"] = json!(0);
    scratch.write("a.gltf", gltf.to_string());
    scratch
}

/// Builds, checks the model's status and material, and gives its row and the warnings.
#[track_caller]
fn check(scratch: &Scratch, status: &str, material: Option<&str>) -> (Value, String) {
    let run = scratch.succeed(&["build", "--json"]);
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    let [row] = &report["sources"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!((&row["status"], row["materials"][0]["path"].as_str()), (&json!(status), material));
    let extras = &scratch.json("out/a.gltf.glb")["materials"][0]["extras"];
    assert_eq!(extras["material_path"].as_str(), material);
    (row.clone(), run.stderr)
}

fn dependencies(row: &Value, kind: &str) -> Vec<String> {
    let of_kind = row["dependencies"].as_array().unwrap().iter().filter(|it| it["kind"] == kind);
    let mark = |it: &Value| if it["exists"] == true { "" } else { "?" };
    of_kind.map(|it| format!("{}{}", it["path"].as_str().unwrap(), mark(it))).collect()
}

#[test]
fn an_archive_of_either_version_resolves_until_it_is_damaged() {
    for archive in ARCHIVES {
        let scratch = model("game = 'game'", "Materials\\ROOF\\tile");
        assert!(check(&scratch, "built", None).1.contains("game: cannot list"));
        scratch.write("game/pak01_dir.vpk", archive);
        scratch.write("game/pak01_000.vpk", "data");
        assert!(!check(&scratch, "built", Some("materials/roof/tile.vmat")).1.contains("warning"));
        scratch.write("game/pak01_dir.vpk", &archive[..40]);
        let (_, warnings) = check(&scratch, "built", None);
        assert!(warnings.contains("pak01_dir.vpk: cannot use the archive: byte 40"), "{warnings}");
    }
}

#[test]
fn the_game_flag_takes_an_archive() {
    let scratch = model("", GRANITE);
    scratch.write("stone.vpk", ARCHIVES[1]);
    let run = scratch.succeed(&["build", "--strict", "--json", "--game", "stone.vpk"]);
    assert!(run.stdout.contains(r#""step": 2"#), "{}", run.stdout);
}

#[test]
fn a_changed_search_path_rebuilds_and_explain_names_the_roots() {
    let scratch = model("game = 'game/mod/gameinfo.gi'", GRANITE);
    scratch.write("game/core/pak01_dir.vpk", ARCHIVES[1]);
    let search = |paths: &str| {
        let text = format!("GameInfo {{ FileSystem {{ SearchPaths {{ {paths} }} }} }}");
        scratch.write("game/mod/gameinfo.gi", text);
    };
    search("Game mod\nGame");
    assert!(check(&scratch, "built", None).1.contains("gameinfo.gi: line 2: this key has no"));
    search("Game mod");
    check(&scratch, "fresh", None);
    search("Game mod Game core");
    check(&scratch, "built", Some(GRANITE));
    let text = scratch.succeed(&["explain", "a.gltf"]).stdout;
    assert!(text.contains("[4] GAME    game/core/pak01_dir.vpk"), "{text}");
    assert!(text.contains("granite.vmat  found in [4], not in [1] [2] [3]"), "{text}");
}

#[test]
fn a_further_content_folder_supplies_materials_but_no_sources() {
    let scratch = model("content = ['.', '.shared']", "oak");
    scratch.write(".shared/Oak.vmat", "");
    scratch.write(".shared/b.fbx", "not a model");
    check(&scratch, "built", Some("Oak.vmat"));
    scratch.write("oak.vmat", "");
    check(&scratch, "built", Some("oak.vmat"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_clash_is_reported_even_when_the_source_is_fresh() {
    let scratch = model("", "oak");
    scratch.write("oak.vmat", "");
    check(&scratch, "built", Some("oak.vmat"));
    scratch.write("Oak.vmat", "");
    let (_, warnings) = check(&scratch, "fresh", Some("oak.vmat"));
    assert!(warnings.contains("`Oak.vmat` and `oak.vmat` differ only in letter case"));
}

#[test]
fn a_match_by_file_name_follows_its_namesakes_and_never_guesses() {
    let scratch = model("game = '.game'\nmaterials.match_file_name = true", "granite");
    check(&scratch, "built", None);
    scratch.write(".game/pak01_dir.vpk", ARCHIVES[0]);
    assert_eq!(check(&scratch, "built", Some(GRANITE)).0["materials"][0]["step"], 5);
    scratch.write("old/marble.vmat", "");
    check(&scratch, "fresh", Some(GRANITE));
    scratch.write("old/Granite.vmat", "");
    let (_, warnings) = check(&scratch, "built", None);
    assert!(warnings.contains(&format!("could be `{GRANITE}` or `old/Granite.vmat`")));
    fs::remove_file(scratch.path("old/Granite.vmat")).unwrap();
    scratch.write(GRANITE, "");
    check(&scratch, "built", Some(GRANITE));
}

#[test]
fn a_remap_in_the_settings_rebuilds() {
    let scratch = model("", "lambert1");
    scratch.write("m/oak.vmat", "");
    check(&scratch, "built", None);
    scratch.write("spinney.toml", "[materials.remap]\nLambert1 = 'm\\oak'");
    let (row, _) = check(&scratch, "built", Some("m/oak.vmat"));
    assert_eq!(dependencies(&row, "material"), ["m/oak.vmat"]);
}

#[test]
fn the_textures_of_a_vmat_are_dependencies() {
    let scratch = model("", "m/oak");
    let keys = r#"TextureColor "m\oak.png" TextureNormal m/n.tga TextureRoughness "[0.5 0.5 0]""#;
    scratch.write("m/oak.vmat", format!("Layer0 {{ shader simple.vfx {keys} }}"));
    scratch.write("m/oak.png", "1");
    let (row, _) = check(&scratch, "built", Some("m/oak.vmat"));
    assert_eq!(dependencies(&row, "texture"), ["m/n.tga?", "m/oak.png"]);
    for texture in ["m/oak.png", "m/n.tga"] {
        check(&scratch, "fresh", Some("m/oak.vmat"));
        scratch.write(texture, "2");
        check(&scratch, "built", Some("m/oak.vmat"));
    }
    scratch.write("m/oak.vmat", "Layer0\n{");
    assert!(check(&scratch, "built", Some("m/oak.vmat")).1.contains("m/oak.vmat: line 2"));
}

#[test]
fn the_parents_of_an_o3de_material_are_followed_round_a_cycle() {
    let scratch = model("materials.extension = 'material'", "m/a");
    scratch.write("m/a.material", "\u{feff}{ // \"\n\"parentMaterial\": \"b.material\" }");
    scratch.write("m/b.material", r#"{ "parentMaterial": "@gemroot:X@/base/c.material" }"#);
    let (row, _) = check(&scratch, "built", Some("m/a.material"));
    assert_eq!(
        dependencies(&row, "material"),
        ["base/c.material?", "m/a.material", "m/b.material"]
    );
    let c = json!({ "parentMaterial": "../m/a.material",
        "propertyValues": { "baseColor.textureMap": "t//c.png", "opacity.mode": "Cutout" },
        "properties": { "normal": { "textureMap": "n.tif" } } });
    scratch.write("base/c.material", c.to_string());
    scratch.write("t/c.png", "");
    let (row, warnings) = check(&scratch, "built", Some("m/a.material"));
    assert_eq!(dependencies(&row, "texture"), ["base/n.tif?", "t/c.png"]);
    assert!(warnings.contains("`m/a.material` is among its own parents"), "{warnings}");
}
