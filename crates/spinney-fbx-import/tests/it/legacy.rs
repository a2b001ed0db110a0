use glam::{Vec2, Vec3};

use crate::fixture::{SQUARE, assert_near, import_text, primitives};
use crate::play;

#[test]
fn models_hold_their_children_materials_and_clusters() {
    let text = format!(
        r#"; FBX 5.8.0 project file
        Model: "Model::root" {{
            Type: "Null"
            Channel: "Transform" {{ Channel: "T" {{ Channel: "X" {{ Default: 100 }} }} }}
            Children: "Model::box", "Model::bone"
        }}
        Model: "Model::box" {{
            Material: "Material::red" {{ Diffuse: 1,0,0 }}
            Material: "Material::blue" {{ Diffuse: 0,0,1 }}
            Link: "Model::bone" {{ Indexes: 0 Weights: 1 Transform: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }}
            {SQUARE}
            Normals: 1,0,0, 0,1,0, 0,0,1, 0,0,1
            MaterialAssignation: "AllSame" Materials: 1
            GeometryUVInfo: {{ MappingInformationType: "ByPolygon" TextureUV: 0,0,1,1 TextureUVVerticeIndex: 1,0,0,1,0,0 }}
        }}
        Model: "Model::bone" {{ Type: "LimbNode" }}
        Takes: {{ Take: "Still" {{ Model: "Model::bone" {{
            Channel: "Transform" {{ Channel: "T" {{ Channel: "X" {{ Default: 200 }} }} }} }} }} }}"#
    );
    let scene = import_text(&text).scene;
    assert_near(play::vertices(&scene, "root/box")[0], [3.0, 0.0, 0.0]);
    assert_eq!(scene.animations, []);

    let primitive = &primitives(&scene)[0];
    assert_eq!(primitive.vertices().normals[..2], [Vec3::X, Vec3::Y]);
    assert_eq!(primitive.vertices().uv_sets[0][..2], [Vec2::X, Vec2::Y]);
    let material =
        scene[scene.find("root/box").unwrap()].mesh().unwrap().material(primitive.material_slot);
    assert_eq!(scene[material.unwrap()].base_color.truncate(), Vec3::Z);
}
