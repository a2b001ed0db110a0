use proptest::prelude::*;
use proptest::sample::{Index, select};
use spinney_strategies::seeded;

use crate::animation::curve;
use crate::fixture::{Fbx, SQUARE, properties};

/// A file with a little of everything that has numbers.
fn rich() -> String {
    let layers = r#"LayerElementUV: 0 { MappingInformationType: "ByVertice" UV: 0,1 UVIndex: 0,0,0,0 }
        LayerElementSmoothing: 0 { MappingInformationType: "ByEdge" Smoothing: 1,0 } Edges: 2,1
        LayerElementMaterial: 0 { MappingInformationType: "ByPolygon" Materials: 0,0 }"#;
    let keys = curve(&[(0.0, 1.0), (0.1, 2.0), (0.2, 0.5)], 0x300_0108, [1.0; 3])
        + " Pre-Extrapolation: { Type: A Repetition: 2 } Post-Extrapolation: { Type: K }";
    (Fbx::new().settings("UnitScaleFactor=1; UpAxis=1; TimeMode=14; CustomFrameRate=10"))
        .mesh(
            "InheritType=2; RotationPivot=1,2,3; GeometricScaling=1,2,1",
            &format!("{SQUARE} {layers}"),
        )
        .model("a", "Lcl Scaling=1,2,3; RotationOrder=3")
        .object("Material::paint", &properties("DiffuseColor=1,1,1"))
        .object("Deformer::skin:Skin", "")
        .object(
            "Deformer::on:Cluster",
            "Indexes: 0,1 Weights: 1,0.5 Transform: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1",
        )
        .object("Deformer::shapes:BlendShape", "")
        .object("Deformer::Smile:BlendShapeChannel", "DeformPercent: 5 FullWeights: 100")
        .object("Geometry::full:Shape", "Indexes: 2 Vertices: 0,0,1")
        .links("m>a; paint>m; skin>g; on>skin; a>on; shapes>g; Smile>shapes; full>Smile")
        .take(-0.5, 0.5)
        .drive("base", "a.Lcl Scaling", "X", &keys)
        .drive("base", "m.Lcl Rotation", "Y", &keys)
        .drive("base", "Smile.DeformPercent", "D", &keys)
        .text()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn wild_numbers_give_an_error_or_sound_keys(
        places: [Index; 3],
        wild in select(&["0", "-1", "nan", "-inf", "1e300", "2147483647", "-2147483648", "9223372036854775807", "-9223372036854775808"][..]),
    ) {
        let text = rich().replace(',', " , ");
        let mut words: Vec<&str> = text.split(' ').collect();
        let numbers: Vec<usize> = (0..words.len()).filter(|&at| words[at].parse::<f64>().is_ok()).collect();
        places.iter().for_each(|place| words[*place.get(&numbers)] = wild);
        match spinney_fbx_import::import(words.join(" ").as_bytes()) {
            Ok(imported) => for channel in imported.scene.animations.iter().flat_map(|clip| &clip.channels) {
                prop_assert!(channel.times_seconds.is_sorted_by(|a, b| 0.0 <= *a && a < b));
            },
            Err(error) => prop_assert!(error.to_string().starts_with("line "), "{error}"),
        }
    }
}
