//! Small files that ask for much.

use spinney_fbx::{Encoding, Format, OwnedRecord, OwnedValue};
use spinney_fbx_import::{Error, Options, import_with};
use spinney_scene::Limit;

use crate::animation::curve;
use crate::fixture::{Fbx, SQUARE};

/// The limit that refuses a file when `limit` is lowered to `value`.
fn refusal(bytes: &[u8], limit: Limit, value: u64) -> Option<Limit> {
    let mut options = Options::default();
    options.limits.set(limit.name(), value).unwrap();
    match import_with(bytes, &options) {
        Err(Error::Limit { excess, .. }) => Some(excess.limit),
        other => other.map(|_| None).unwrap(),
    }
}

/// A file that repeats something once must pass, and one that does so 200 times must not.
#[track_caller]
fn check(limit: Limit, value: u64, file: impl Fn(usize) -> Fbx) {
    let verdicts = [1, 200].map(|count| refusal(file(count).text().as_bytes(), limit, value));
    assert_eq!(verdicts, [None, Some(limit)]);
}

fn links(list: &str, count: usize) -> String {
    format!("{list};").repeat(count)
}

fn zeros(count: usize) -> String {
    "0,".repeat(count)
}

#[test]
fn compressed_array_is_refused_before_it_is_inflated() {
    let points = OwnedRecord::new("Vertices", [OwnedValue::F64Array(vec![0.0; 300_000])]);
    let model = OwnedRecord::new("Model", [OwnedValue::I64(1)]).with_children([points]);
    let records = [
        OwnedRecord::new("Objects", []).with_children([model]),
        OwnedRecord::new("Connections", []),
    ];
    let bytes = spinney_fbx::write(&records, Format::new(7400, Encoding::Binary)).unwrap();
    assert_eq!(refusal(&bytes, Limit::UnpackedBytes, 1 << 20), Some(Limit::UnpackedBytes));
    assert_eq!(refusal(&bytes, Limit::ArrayLength, 299_999), Some(Limit::ArrayLength));
}

#[test]
fn polygon_has_a_largest_size() {
    check(Limit::PolygonCorners, 201, |count| {
        Fbx::new().mesh("", &format!("Vertices: 0,0,0 PolygonVertexIndex: {}", zeros(count + 2)))
    });
}

#[test]
fn each_use_of_a_shape_or_a_cluster_is_paid_for() {
    let arrays = format!("Indexes: {0} Weights: {0} Vertices: {0}{0}{0}", zeros(5000));
    let mesh = Fbx::new().mesh("", SQUARE);
    check(Limit::UnpackedBytes, 1 << 20, |count| {
        (mesh.clone().object("Deformer::d:BlendShape", "").object("Deformer::c", ""))
            .object("Geometry::s:Shape", &arrays)
            .links(&format!("d>g; c>d; {}", links("s>c", count)))
    });
    check(Limit::UnpackedBytes, 1 << 20, |count| {
        (mesh.clone().object("Deformer::d:Skin", "").object("Deformer::c:Cluster", &arrays))
            .links(&format!("d>g; m>c; {}", links("c>d", count)))
    });
}

#[test]
fn each_set_is_paid_for_at_every_corner() {
    check(Limit::UnpackedBytes, 1 << 20, |count| {
        let sets =
            r#"LayerElementUV: 0 { MappingInformationType: "AllSame" UV: 0,0 }"#.repeat(count);
        Fbx::new().mesh(
            "",
            &format!("Vertices: 0,0,0 PolygonVertexIndex: {} {sets}", "0,0,-1,".repeat(300)),
        )
    });
}

#[test]
fn each_use_of_an_attribute_or_an_embedded_image_is_paid_for() {
    let long = "A".repeat(20_000);
    check(Limit::UnpackedBytes, 1 << 20, |count| {
        let file = Fbx::new().object("NodeAttribute::a", &format!("Note: \"{long}\""));
        (0..count)
            .fold(file, |file, it| file.model(&format!("m{it}"), "").links(&format!("a>m{it}")))
    });
    check(Limit::UnpackedBytes, 1 << 20, |count| {
        let file = Fbx::new().mesh("", SQUARE).object("Material::p", "").links("p>m");
        (0..count).fold(file.object("Video::v", &format!("Content: \"{long}\"")), |file, it| {
            file.object(&format!("Texture::t{it}"), &format!("FileName: \"{it}.png\""))
                .links(&format!("v>t{it}; t{it}>p.DiffuseColor"))
        })
    });
}

#[test]
fn samples_are_counted_over_all_tracks() {
    check(Limit::AnimationSamples, 2000, |count| {
        let keys = curve(&[(0.0, 0.0), (2.0, 90.0)], 0x408, [0.0; 3]);
        (0..count).fold(Fbx::new().take(0.0, 2.0), |file, it| {
            file.model(&format!("m{it}"), "").drive(
                "base",
                &format!("m{it}.Lcl Rotation"),
                "X",
                &keys,
            )
        })
    });
}

#[test]
fn a_take_is_charged_only_for_the_models_that_it_moves() {
    const DOORS: usize = 600;
    let keys = curve(&[(0.0, 0.0), (0.1, 1.0)], 4, [0.0; 3]);
    let mut file = Fbx::new();
    for it in 0..DOORS {
        file = file
            .model(&format!("door{it}"), "")
            .object(&format!("AnimationStack::open{it}"), "")
            .object(&format!("AnimationLayer::layer{it}"), "")
            .links(&format!("layer{it}>open{it}"))
            .drive(&format!("layer{it}"), &format!("door{it}.Lcl Translation"), "X", &keys);
    }
    // A visit to every door in every take would be charged 46 MB.
    let mut options = spinney_fbx_import::Options::default();
    options.limits.unpacked_bytes = 8 << 20;
    let scene = spinney_fbx_import::import_with(file.text().as_bytes(), &options).unwrap().scene;
    assert_eq!(scene.animations.len(), DOORS);
    for (it, clip) in scene.animations.iter().enumerate() {
        let moved: Vec<_> = clip.channels.iter().map(|channel| channel.node).collect();
        assert_eq!(moved, [scene.find(&format!("door{it}")).unwrap()]);
    }
}
