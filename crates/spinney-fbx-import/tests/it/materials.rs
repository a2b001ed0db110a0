use glam::{Vec2, Vec4};
use spinney_scene::{AlphaMode, Material, Scene, Wrap};

use crate::fixture::{Fbx, SQUARE, import_text, messages, primitives, properties};

fn painted(list: &str) -> Fbx {
    Fbx::new().mesh("", SQUARE).object("Material::paint", &properties(list)).links("paint>m")
}

fn material(scene: &Scene) -> &Material {
    scene.materials().next().unwrap().1
}

#[test]
fn color_and_factor_multiply() {
    let scene = painted("DiffuseColor=1,0.5,0; DiffuseFactor=0.5; ShininessExponent=25").scene();
    assert_eq!(material(&scene).base_color, Vec4::new(0.5, 0.25, 0.0, 1.0));
    assert_eq!(material(&scene).roughness, 0.5);
}

#[test]
fn mayas_transparency_factor_of_one_is_still_opaque() {
    let alpha = |list: &str| {
        let scene = painted(list).scene();
        (material(&scene).base_color.w, material(&scene).alpha_mode)
    };
    assert_eq!(alpha("TransparencyFactor=1; TransparentColor=0,0,0"), (1.0, AlphaMode::Opaque));
    assert_eq!(alpha("TransparencyFactor=0.25; TransparentColor=1,1,1"), (0.75, AlphaMode::Blend));
}

#[test]
fn faces_in_unknown_slots_get_the_first_material() {
    let imported = |slots: &str| {
        let layer = format!(
            r#"LayerElementMaterial: 0 {{ MappingInformationType: "ByPolygon" Materials: {slots} }}"#
        );
        let file = Fbx::new().mesh("", &format!("{SQUARE} {layer}"));
        file.object("Material::a", "").object("Material::b", "").links("a>m; b>m").import()
    };
    let slots =
        |scene: &Scene| primitives(scene).iter().map(|part| part.material_slot).collect::<Vec<_>>();
    assert_eq!(slots(&imported("1,0").scene), [0, 1]);
    assert_eq!(slots(&imported("1").scene), [1]);
    assert_eq!(slots(&imported("-1,9").scene), [0]);
    assert_eq!(
        messages(&imported("-1,9")),
        [r#"node "m": 1 faces name a material that is not there, and got the first"#]
    );
}

#[test]
fn texture_keeps_its_paths_wrapping_and_transform() {
    let settings = properties("WrapModeV=1; Scaling=2,4,1; Translation=0.5,0.25,0");
    let texture = format!(r#"FileName: "D:\art\a.png" RelativeFilename: "a.png" {settings}"#);
    let scene = painted("").object("Texture::t", &texture).links("t>paint.DiffuseColor").scene();
    let map = material(&scene).base_color_map.unwrap();
    assert_eq!(scene[map.image].paths, ["a.png", r"D:\art\a.png"]);
    assert_eq!(map.wrap, [Wrap::Repeat, Wrap::Clamp]);
    assert_eq!(
        (map.transform.scale, map.transform.offset),
        (Vec2::new(2.0, 4.0), Vec2::new(0.5, -3.25))
    );
}

#[test]
fn embedded_bytes_are_shared_by_file_name() {
    let scene = painted("")
        .object("Video::v:Clip", r#"Filename: "a.png" Content: , "c3Bpbm5leQ==""#)
        .object("Texture::t", r#"FileName: "a.png""#)
        .links("t>paint.DiffuseColor")
        .scene();
    assert_eq!(scene[material(&scene).source_images[0]].data.as_deref(), Some(&b"spinney"[..]));
}

#[test]
fn old_files_link_textures_through_the_model() {
    let text = format!(
        r#"; FBX 6.1.0 project file
        Objects: {{
            Model: "Model::m", "Mesh" {{ {SQUARE} LayerElementTexture: 0 {{ TextureId: -1,1 }} }}
            Material: "Material::paint", "" {{}}
            Texture: "Texture::a", "" {{ FileName: "a.png" }}
            Texture: "Texture::b", "" {{ FileName: "b.png" }}
        }}
        Connections: {{
            Connect: "OO", "Material::paint", "Model::m"
            Connect: "OO", "Texture::a", "Model::m"
            Connect: "OO", "Texture::b", "Model::m"
        }}"#
    );
    let scene = import_text(&text).scene;
    assert_eq!(scene[material(&scene).base_color_map.unwrap().image].name, "b.png");
}
