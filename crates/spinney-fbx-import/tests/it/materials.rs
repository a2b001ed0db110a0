use glam::{Vec2, Vec3, Vec4};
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

/// Links a texture of its own to each of the properties.
fn textured(file: Fbx, inputs: &[&str]) -> Fbx {
    inputs.iter().enumerate().fold(file, |file, (number, input)| {
        file.object(&format!("Texture::t{number}"), &format!(r#"FileName: "{number}.png""#))
            .links(&format!("t{number}>paint.{input}"))
    })
}

fn prefixed(prefix: &str, list: &str) -> String {
    list.split("; ").map(|pair| format!("{prefix}{pair};")).collect()
}

fn maya(api: &str, list: &str) -> Fbx {
    painted(&prefixed("Maya|", list))
        .object("Implementation::i", &properties(&format!("RenderAPI={api:?}")))
        .links("paint>i")
}

fn max(class: [u32; 2], group: &str, list: &str) -> Fbx {
    let [a, b] = class.map(|half| half as i32);
    let list = prefixed(&format!("3dsMax|{group}|"), list);
    painted(&format!("3dsMax|ClassIDa={a}; 3dsMax|ClassIDb={b}; {list}"))
}

#[test]
fn every_shader_gives_color_metalness_roughness_and_emission() {
    let standard = "baseColor=1,0.5,0; base=0.5; metalness=0.75; specularRoughness=0.25; emissionColor=1,0,0; emission=2";
    let files = [
        maya(
            "SFX_PBS_SHADER",
            "base_color=0.5,0.25,0; metallic=0.75; roughness=0.25; emissive=1,0,0; emissive_intensity=2",
        ),
        maya("ARNOLD_SHADER_ID", standard),
        maya("OSL", standard),
        max(
            [0x3d6b1cec, 0xdeadc001],
            "Parameters",
            "base_color=1,0.5,0,1; base_weight=0.5; metalness=0.75; roughness=0.75; roughness_inv=1; emit_color=1,0,0,1; emission=2",
        ),
        max(
            [0xf1551e33, 0x37fb1337],
            "Parameters",
            "base_color=0.5,0.25,0,1; base_metalness=0.75; specular_roughness=0.25; emission_color=1,0,0,1; emission_weight=0.5; emission_luminance=4",
        ),
        max(
            [0xd00f1e00, 0xbe77e500],
            "main",
            "baseColor=0.5,0.25,0,1; metalness=0.75; roughness=0.75; useGlossiness=1; emit_color=2,0,0,1",
        ),
        max(
            [0x38420192, 0x45fe4e1b],
            "main",
            "baseColor=0.5,0.25,0,1; metalness=0.75; roughness=0.25; emissionColor=2,0,0,1",
        ),
    ];
    for file in files {
        let scene = file.scene();
        let found = material(&scene);
        assert_eq!(
            (found.base_color, found.metallic, found.roughness, found.emissive),
            (Vec4::new(0.5, 0.25, 0.0, 1.0), 0.75, 0.25, Vec3::X * 2.0),
            "{}",
            file.text()
        );
    }
}

#[test]
fn map_that_is_switched_off_is_not_shown() {
    let file = maya("SFX_PBS_SHADER", "base_color=1,1,1; use_color_map=1; use_normal_map=0");
    let inputs = ["Maya|TEX_color_map", "Maya|TEX_normal_map", "Maya|TEX_brdf_lut"];
    let scene = textured(file, &inputs).scene();
    assert_eq!(material(&scene).maps().count(), 1);
    assert!(material(&scene).base_color_map.is_some());
}

#[test]
fn shininess_map_is_glossiness_except_from_blender() {
    let inverted = |file: Fbx| {
        material(&textured(file, &["ShininessExponent"]).scene()).roughness_map.unwrap().inverted
    };
    assert!(inverted(painted("")));
    assert!(!inverted(painted("").by_blender()));
}

#[test]
fn stated_alpha_mode_is_kept() {
    let scene =
        max([0x38420192, 0x45fe4e1b], "main", "alphaMode=2; alphaCutoff=0.25; DoubleSided=1")
            .scene();
    assert_eq!(material(&scene).alpha_mode, AlphaMode::Mask { cutoff: 0.25 });
    assert!(material(&scene).double_sided);
}

#[test]
fn all_that_is_lost_is_named_in_one_warning() {
    let file = maya("OSL", "baseColor=1,1,1; coat=0.5; sheen=0");
    let file = textured(file, &["Maya|baseColor", "Maya|baseColor", "Maya|specularColor"]);
    assert_eq!(
        messages(&file.import()),
        [
            r#"material "paint": left out coat, the upper layers of baseColor, the map on specularColor"#
        ]
    );
}

#[test]
fn transmission_becomes_glass_with_its_index_and_tint() {
    let physical = [0x3d6b1cec, 0xdeadc001];
    let open_pbr = [0xf1551e33, 0x37fb1337];
    for file in [
        maya("OSL", "baseColor=0,0,0; transmission=1; transmissionColor=0.5,1,1; specularIOR=1.25"),
        max(physical, "Parameters", "transparency=1; trans_color=0.5,1,1,1; trans_ior=1.25"),
        max(
            open_pbr,
            "Parameters",
            "transmission_weight=1; transmission_color=0.5,1,1,1; specular_ior=1.25",
        ),
    ] {
        let imported = file.import();
        assert_eq!(imported.warnings, []);
        let glass = material(&imported.scene);
        let values = glass.extensions.iter().flat_map(|it| it.values.iter());
        let values: Vec<_> = values.map(|(key, value)| (key, value.as_f64().unwrap())).collect();
        assert_eq!(values, [("ior", 1.25), ("transmissionFactor", 1.0)]);
        assert!(glass.base_color.abs_diff_eq(Vec4::new(0.5, 1.0, 1.0, 1.0), 1e-6));
    }
    let milky = maya("OSL", "baseColor=1,0,0; transmission=0.25").scene();
    assert_eq!(material(&milky).base_color, Vec4::new(1.0, 0.0, 0.0, 1.0));
    let plain = max(physical, "Parameters", "transparency=0; trans_ior=1.52");
    assert_eq!(material(&plain.scene()).extensions, []);
    let mapped = (plain.object("Texture::t", r#"FileName: "a.png""#))
        .links("t>paint.3dsMax|Parameters|transparency_map")
        .scene();
    assert_eq!(material(&mapped).extensions[1].maps[0].key, "transmissionTexture");
}
