use crate::animation::{LINEAR, curve};
use crate::fixture::{Fbx, SQUARE, assert_near, messages, primitives};
use crate::play;

fn shift(x: f64) -> String {
    format!("1,0,0,0, 0,1,0,0, 0,0,1,0, {x},0,0,1")
}

/// The square, at Y = 5, under a skin.
fn skinned(list: &str, skin: &str) -> Fbx {
    Fbx::new()
        .mesh(&format!("Lcl Translation=0,5,0; {list}"), SQUARE)
        .object("Deformer::skin:Skin", skin)
        .links("skin>g")
}

fn bone(file: Fbx, name: &str, list: &str, cluster: &str) -> Fbx {
    (file.model(name, list).object(&format!("Deformer::on_{name}:Cluster"), cluster))
        .links(&format!("{name}>on_{name}; on_{name}>skin"))
}

#[test]
fn bones_place_weighted_points_and_the_node_the_rest() {
    let file = skinned("GeometricTranslation=0,0,7", "");
    let file = bone(
        file,
        "a",
        "Lcl Translation=10,0,0",
        &format!("Indexes: 0,1 Weights: 2,1 Transform: {}", shift(-1.0)),
    );
    let file = bone(
        file,
        "b",
        "Lcl Translation=20,0,0",
        &format!("Indexes: 1,1 Weights: 1,2 Transform: {}", shift(0.0)),
    );
    for (unit, meters) in [(100.0, 1.0), (1.0, 0.01)] {
        let points =
            play::vertices(&file.clone().settings(&format!("UnitScaleFactor={unit}")).scene(), "m");
        assert_near(points[0] / meters, [9.0, 0.0, 7.0]);
        assert_near(points[1] / meters, [0.25 * 10.0 + 0.75 * 21.0, 0.0, 7.0]);
        assert_near(points[2] / meters, [1.0, 6.0, 7.0]);
    }
}

#[test]
fn every_influence_is_kept_heaviest_first() {
    let file = (1..=9).fold(skinned("", ""), |file, n| {
        let cluster = format!("Indexes: 0 Weights: {n} Transform: {}", shift(0.0));
        bone(file, &format!("b{n}"), &format!("Lcl Translation={n},0,0"), &cluster)
    });
    let scene = file.scene();
    let sets = &primitives(&scene)[0].vertices().influence_sets;
    assert_eq!(
        sets.iter().map(|set| set[0].joints).collect::<Vec<_>>(),
        [[8, 7, 6, 5], [4, 3, 2, 1], [0; 4]]
    );
    assert_near(play::vertices(&scene, "m")[0], [285.0 / 45.0, 0.0, 0.0]);
}

#[test]
fn cluster_without_matrices_takes_the_bind_pose() {
    let file = bone(skinned("", ""), "a", "Lcl Translation=10,0,0", "Indexes: 0 Weights: 1");
    assert_near(play::vertices(&file.scene(), "m")[0], [0.0, 5.0, 0.0]);
    let pose = format!("PoseNode: {{ Node: {} Matrix: {} }}", b'a', shift(4.0));
    assert_near(
        play::vertices(&file.object("Pose::p:BindPose", &pose).scene(), "m")[0],
        [6.0, 5.0, 0.0],
    );
}

#[test]
fn what_a_skin_loses_is_reported() {
    let file = bone(
        skinned("", r#"SkinningType: "DualQuaternion""#),
        "a",
        "",
        "Indexes: 0,1,2 Weights: -1,nan",
    );
    let expected = [
        r#"node "m": dual quaternion skinning became linear skinning"#,
        r#"node "m": 3 skin weights are negative, not finite or without a point, and were dropped"#,
    ];
    assert_eq!(messages(&file.import()), expected);
}

/// A channel that lifts point 2 to Z = 10, by way of Z = 1 at 50%.
fn smile(percent: f64) -> Fbx {
    (Fbx::new().mesh("", SQUARE).object("Deformer::shapes:BlendShape", ""))
        .object(
            "Deformer::Smile:BlendShapeChannel",
            &format!("DeformPercent: {percent} FullWeights: 100,50"),
        )
        .object("Geometry::full:Shape", "Indexes: 2 Vertices: 0,0,10")
        .object("Geometry::half:Shape", "Indexes: 2 Vertices: 0,0,1")
        .links("shapes>g; Smile>shapes; full>Smile; half>Smile")
}

#[test]
fn in_betweens_share_the_weight_and_the_ends_go_on() {
    for (percent, z) in
        [(-50.0, -1.0), (0.0, 0.0), (25.0, 0.5), (50.0, 1.0), (75.0, 5.5), (150.0, 19.0)]
    {
        assert_near(play::vertices(&smile(percent).scene(), "m")[2], [1.0, 1.0, z]);
    }
    assert_eq!(smile(0.0).scene().meshes().next().unwrap().1.morph_names, ["Smile@50", "Smile"]);
}

#[test]
fn animated_channel_passes_through_its_in_between() {
    let keys = curve(&[(0.0, 0.0), (1.0, 100.0)], LINEAR, [0.0; 3]);
    let file = smile(0.0).take(0.0, 1.0).drive("base", "Smile.DeformPercent", "D", &keys);
    let scene = file.drive("base", "g.Smile", "D", &keys).scene();
    assert_eq!(scene.animations[0].channels[0].times_seconds, [0.0, 0.5, 1.0]);
    assert_near(play::vertices(&play::at(&scene, 0.75), "m")[2], [1.0, 1.0, 5.5]);
}

#[test]
fn blenders_full_weights_are_a_vertex_group() {
    let scene =
        (Fbx::new().by_blender().mesh("", SQUARE).object("Deformer::shapes:BlendShape", ""))
            .object("Deformer::Key:BlendShapeChannel", "DeformPercent: 100 FullWeights: 25,100")
            .object("Geometry::key:Shape", "Indexes: 3,0 Vertices: 0,0,4, 0,0,4")
            .links("shapes>g; Key>shapes; key>Key")
            .scene();
    let points = play::vertices(&scene, "m");
    assert_eq!([points[3].z, points[0].z], [1.0, 4.0]);
}

#[test]
fn old_shapes_lie_in_the_mesh() {
    let weight = crate::fixture::properties("Smile=50");
    let scene = Fbx::new()
        .mesh("", &format!(r#"{weight} {SQUARE} Shape: "Smile" {{ Indexes: 2 Vertices: 0,0,4 }}"#))
        .scene();
    assert_near(play::vertices(&scene, "m")[2], [1.0, 1.0, 2.0]);
}
