use spinney_fbx_import::import;
use spinney_scene::Value;

use crate::fixture::{Fbx, SQUARE, messages, properties};

fn authoring_files(list: &str) -> Vec<String> {
    Fbx::new()
        .header(&format!("SceneInfo: {{ {} }}", properties(list)))
        .scene()
        .source
        .authoring_files
}

#[test]
fn authoring_files_leave_out_the_export_and_blenders_placeholder() {
    assert_eq!(authoring_files(r#"Original|FileName="D:\a.lxo""#), [r"D:\a.lxo"]);
    let blender = r#"Original|FileName="/foobar.fbx"; Original|ApplicationNativeFile="a.blend""#;
    assert_eq!(authoring_files(blender), ["a.blend"]);
    assert!(authoring_files(r#"DocumentUrl="D:\a.fbx"; Original|FileName="d:/A.fbx""#).is_empty());
}

#[test]
fn user_properties_go_by_their_type_and_not_their_count() {
    let list = r#"n:Number=0.5,0,1; i:Integer=2,1,1; b:Bool=1; v:Vector=1,2,3; s:KString="a b";
        e:Enum=1,"A~B"; f:Float=0.25; u:UInteger=7; Lcl Translation=1,2,3"#;
    let scene = Fbx::new().model("a", list).scene();
    assert_eq!(
        Value::Map(scene[scene.find("a").unwrap()].properties.clone()).to_string(),
        r#"{"b": true, "e": "B", "f": 0.25, "i": 2, "n": 0.5, "s": "a b", "u": 7, "v": [1.0, 2.0, 3.0]}"#
    );
}

#[test]
fn properties_of_a_geometry_stay_on_its_mesh() {
    let scene = Fbx::new().mesh("", &format!("{SQUARE} {}", properties("lod:int=1"))).scene();
    assert_eq!(scene.meshes().next().unwrap().1.properties.get("lod"), Some(&Value::I64(1)));
}

#[test]
fn impossible_settings_are_repaired() {
    assert_eq!(
        messages(&Fbx::new().settings("UnitScaleFactor=0; UpAxis=0").import()),
        [
            "the unit is 0 cm; 1 cm was assumed",
            "the axes are not three different ones; Y up was assumed"
        ]
    );
}

#[test]
fn a_cut_between_sections_is_an_error() {
    let text = Fbx::new().model("a", "").text();
    for section in ["Objects", "Connections"] {
        let error = import(&text.as_bytes()[..text.find(section).unwrap()]).unwrap_err();
        assert_eq!(
            error.to_string(),
            format!("the file is cut short: it has no {section} section")
        );
    }
}
