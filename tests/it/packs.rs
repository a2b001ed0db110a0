//! Downloaded packs: the defaults, and repairs from the settings.

use serde_json::{Value, json};

use crate::scratch::{Scratch, items};
use crate::textures::{flat, png};

const CARD: (&str, &str) = ("0,0,0,1,0,0,1,1,0,0,1,0", "0,1,2,-4");
const BACK_TO_BACK: (&str, &str) = (CARD.0, "0,1,2,-4,3,2,1,-1");
const SOLID: (&str, &str) = ("0,0,0,1,0,0,0,1,0,0,0,1", "0,2,-2,0,1,-4,0,3,-3,1,2,-4");

/// An FBX file of one mesh, whose material `paint` has these properties and maps.
fn fbx((points, faces): (&str, &str), properties: &str, maps: &[(&str, &str)]) -> String {
    let (mut objects, mut links) = (String::new(), String::new());
    for (id, (slot, path)) in (10..).zip(maps) {
        objects +=
            &format!("Texture: {id}, \"Texture::t\", \"\" {{ RelativeFilename: \"{path}\" }}\n");
        links += &format!("C: \"OP\",{id},3,\"{slot}\"\n");
    }
    format!(
        r#"; FBX 7.5.0 project file
FBXHeaderExtension: {{ FBXVersion: 7500 }}
Objects: {{
Model: 1, "Model::thing", "Mesh" {{ }}
Geometry: 2, "Geometry::g", "Mesh" {{
Vertices: {points}
PolygonVertexIndex: {faces}
}}
Material: 3, "Material::paint", "" {{ Properties70: {{ {properties} }} }}
{objects}}}
Connections: {{
C: "OO",1,0
C: "OO",2,1
C: "OO",3,1
{links}}}
"#
    )
}

fn holes() -> Vec<u8> {
    png(4, |x, _| [9, 9, 9, if x < 2 { 0 } else { 255 }])
}

fn project(settings: &str, files: &[(&str, &[u8])]) -> Scratch {
    let scratch = Scratch::empty();
    scratch.write(
        "spinney.toml",
        format!("content = 'content'\nmaterials.resolve = false\n{settings}"),
    );
    files.iter().for_each(|(path, bytes)| scratch.write(format!("content/{path}"), bytes));
    scratch
}

/// Builds, and gives the material of `a.fbx` and what was said.
fn material(scratch: &Scratch) -> (Value, String) {
    let said = scratch.succeed(&["build"]).stderr;
    (scratch.json("out/a.fbx.glb")["materials"][0].clone(), said)
}

fn built(model: &str) -> (Value, String) {
    let (normals, heights) = (png(4, |_, _| [150, 90, 245, 255]), flat(200));
    let pictures = [("holes.png", &holes()), ("normals.png", &normals), ("heights.png", &heights)];
    let scratch = project("", &pictures.map(|(name, bytes)| (name, &bytes[..])));
    scratch.write("content/a.fbx", model);
    material(&scratch)
}

/// The pictures that a source's textures were found in.
fn found(scratch: &Scratch, source: &str) -> Vec<String> {
    let report: Value =
        serde_json::from_str(&scratch.succeed(&["build", "--json"]).stdout).unwrap();
    let row = items(&report["sources"]).find(|row| row["source"] == source).unwrap();
    let found =
        items(&row["dependencies"]).filter(|it| it["kind"] == "texture" && it["exists"] == true);
    found.map(|it| it["path"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn unlinked_alpha_cuts_out_sheets_and_leaves_solids_whole() {
    let is_cut =
        |shape| built(&fbx(shape, "", &[("DiffuseColor", "holes.png")])).0["alphaMode"] == "MASK";
    assert_eq!([CARD, BACK_TO_BACK, SOLID].map(is_cut), [true, true, false]);
}

#[test]
fn a_material_is_invisible_only_if_it_says_so_plainly() {
    let zero = r#"P: "Opacity", "double", "", "A", 0"#;
    let clear = "P: \"TransparencyFactor\", \"Number\", \"\", \"A\", 1\nP: \"TransparentColor\", \"Color\", \"\", \"A\", 1,1,1";
    let check = |properties, maps: &[_]| {
        let (material, said) = built(&fbx(SOLID, properties, maps));
        (material["alphaMode"] == "BLEND", said.contains("invisible"))
    };
    assert_eq!([check(zero, &[]), check(clear, &[])], [(true, true), (false, true)]);
    assert_eq!(check(zero, &[("TransparentColor", "lost.png")]), (false, false));
    assert_eq!(
        check(zero, &[("DiffuseColor", "heights.png"), ("TransparentColor", "heights.png")]),
        (false, false)
    );
}

#[test]
fn the_pixels_in_a_bump_slot_decide() {
    let (material, said) = built(&fbx(SOLID, "", &[("Bump", "heights.png")]));
    assert!(material["normalTexture"].is_null() && said.contains("holds heights"));
    assert!(built(&fbx(SOLID, "", &[("Bump", "normals.png")])).0["normalTexture"].is_object());
}

#[test]
fn a_missing_texture_keeps_its_path_but_not_the_artists_folders() {
    let maps = [("DiffuseColor", r"maps\wall.png"), ("NormalMap", r"D:\Work\wall_n.png")];
    let missing = json!({ "color_map": "maps/wall.png", "normal_map": "wall_n.png" });
    assert_eq!(built(&fbx(SOLID, "", &maps)).0["extras"]["missing_textures"], missing);
}

#[test]
fn each_better_stand_in_that_arrives_is_taken() {
    let (source, model) =
        ("Town/Models/a.fbx", fbx(SOLID, "", &[("DiffuseColor", r"D:\Work\Red\atlas.tga")]));
    let scratch = project("", &[(source, model.as_bytes()), ("Farm/Textures/atlas.tga", &flat(1))]);
    assert_eq!(found(&scratch, source), [""; 0]);
    for path in [
        "Town/Tex/atlas.png",
        "maps/atlas.tga",
        "Town/Tex/Blue/atlas.tga",
        "Town/Tex/Red/atlas.tga",
    ] {
        scratch.write(format!("content/{path}"), flat(1));
        assert_eq!(found(&scratch, source), [path]);
    }
}

#[test]
fn convert_searches_the_texture_folders_too() {
    let scratch = Scratch::empty();
    scratch.write("Pack/Models/FBX/a.fbx", fbx(SOLID, "", &[("DiffuseColor", "atlas.psd")]));
    scratch.write("Pack/Other/atlas.png", flat(1));
    let convert = || scratch.succeed(&["convert", "Pack/Models/FBX/a.fbx", "-o", "a.glb"]).stderr;
    assert!(convert().contains("not found"));
    scratch.write("Pack/TEXTURES/2k/Atlas.png", flat(1));
    assert!(!convert().contains("not found") && scratch.json("a.glb")["images"].is_array());
}

#[test]
fn udim_tiles_show_their_first_and_say_so() {
    for path in ["skin.<UDIM>.png", "skin.1001.png"] {
        let model = fbx(SOLID, "", &[("DiffuseColor", path)]);
        let files =
            [("a.fbx", model.as_bytes()), ("skin.1001.png", &flat(1)), ("skin.1002.png", &flat(2))];
        let (material, said) = material(&project("", &files));
        assert!(
            said.contains("UDIM")
                && material["pbrMetallicRoughness"]["baseColorTexture"].is_object()
        );
    }
}

#[test]
fn later_repairs_win_key_by_key_and_explain_says_which() {
    let repairs = "[[material]]\ncolor = [0, 0, 1, 0.5]\nroughness = 1\n[[material]]\nname = 'PA*'\nroughness = 0.25\nmetallic = 1";
    let model = fbx(SOLID, "", &[]);
    let scratch = project(
        repairs,
        &[("a.fbx", model.as_bytes()), ("a.fbx.toml", b"[[material]]\nmetallic = 0.5")],
    );
    let (material, _) = material(&scratch);
    let expected = json!({ "baseColorFactor": [0.0, 0.0, 1.0, 0.5], "metallicFactor": 0.5, "roughnessFactor": 0.25 });
    assert_eq!(
        (&material["pbrMetallicRoughness"], &material["alphaMode"]),
        (&expected, &json!("BLEND"))
    );
    let explained = scratch.succeed(&["explain", "content/a.fbx"]).stdout;
    assert!(
        explained.contains("roughness = 0.25  <- material repair 2 of spinney.toml"),
        "{explained}"
    );
}

#[test]
fn a_repair_finds_maps_by_name_and_overrules_the_guesses() {
    let repair = "[[material]]\ncolor_map = 'art/{model}_{material}.png'\nnormal_map = '{material}_n.png'\nalpha = 'mask'\nalpha_cutoff = 0.25\ndouble_sided = false";
    let model = fbx(SOLID, "", &[("DiffuseColor", "lost.psd")]);
    let scratch = project(repair, &[("a.fbx", model.as_bytes()), ("art/a_paint.png", &holes())]);
    let (material, said) = material(&scratch);
    assert!(
        material["alphaCutoff"] == 0.25
            && material["doubleSided"] != true
            && material["extras"].is_null()
    );
    assert!(
        !said.contains("lost.psd") && said.contains(r#"no picture fits "{material}_n.png""#),
        "{said}"
    );
    scratch.write("content/paint_n.png", flat(1));
    assert_eq!(found(&scratch, "a.fbx"), ["art/a_paint.png", "paint_n.png"]);
}

#[test]
fn settings_that_are_idle_or_wrong_are_named() {
    let model = fbx(SOLID, "", &[]);
    let scratch = project(
        "exclude = 'Demo/**'\n[[material]]\nname = 'leaves*'\nroughness = 1",
        &[("a.fbx", model.as_bytes())],
    );
    for _ in 0..2 {
        let (_, said) = material(&scratch);
        assert!(
            said.contains("`Demo/**` in `exclude`") && said.contains("(`leaves*`) matches nothing")
        );
    }
    let said = project("[[material]]\ncolor = [255, 0, 0]", &[]).run(&["build"]).stderr;
    assert!(said.contains("line 3") && said.contains("`color` has 255"), "{said}");
}

#[test]
fn the_summary_counts_what_was_skipped() {
    let model = fbx(SOLID, "", &[("DiffuseColor", "lost.png")]).into_bytes();
    let files: [(_, &[u8]); 5] = [
        ("a.fbx", &model),
        ("b.fbx", &model),
        ("Web/c.glb", b""),
        ("d.OBJ", b""),
        ("a.blend", b""),
    ];
    let said = material(&project("exclude = ['web']", &files)).1;
    let lines: Vec<_> = said.lines().collect();
    assert_eq!(
        lines[..2],
        [
            r#"warning: 2 sources: texture "lost.png" was not found (a.fbx, b.fbx)"#,
            "1 skipped by `exclude`: Web/c.glb"
        ]
    );
    assert!(
        lines[2].starts_with("2 built, 2 warnings, 1 skipped for their format (.obj);"),
        "{said}"
    );
}

#[test]
fn init_looks_for_engine_materials_only_where_there_are_some() {
    let settings = |file: &str| {
        let scratch = Scratch::empty();
        scratch.write(file, "");
        scratch.succeed(&["init"]);
        let text = String::from_utf8(scratch.read("spinney.toml")).unwrap();
        (text.contains("\nresolve = false"), text.contains("\nextension = \"tres\""))
    };
    let files = ["a.fbx", "game/iron.vmat_c", "art/iron.tres"];
    assert_eq!(files.map(settings), [(true, false), (false, false), (false, true)]);
}

#[test]
fn a_tree_is_drawn_and_gets_one_thin_trunk() {
    let scratch = Scratch::sample();
    scratch.write("spinney.toml", "content = 'content'\n[[rule]]\npath = '**/birch*'\nset = { 'o3de.default.physics.collision' = 'trunk' }");
    scratch.succeed(&["build"]);
    let prefab = scratch.json("out/models/nature/birch.fbx.prefab.json");
    let components: Vec<_> =
        items(&prefab["entities"]).flat_map(|it| items(&it["components"])).collect();
    let capsules: Vec<_> = components.iter().filter(|it| it["shape"] == "capsule").collect();
    assert!(components.iter().any(|it| it["type"] == "mesh") && capsules.len() == 1);
    assert!(
        capsules[0]["radius"].as_f64().unwrap() < 0.4
            && capsules[0]["height"].as_f64().unwrap() > 1.0
    );
}
