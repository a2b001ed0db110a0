use glam::{DAffine3, DQuat, DVec3};
use proptest::array::uniform3;
use proptest::prelude::*;
use spinney_scene::{Scene, Transform};
use spinney_strategies::seeded;

use crate::fixture::{Fbx, SQUARE, assert_near, messages, primitives};

fn world(scene: &Scene, path: &str) -> DAffine3 {
    scene.world_from_local(scene.find(path).unwrap())
}

/// Where a model with these properties puts its point (1, 0, 0).
fn moved(list: &str) -> DVec3 {
    world(&Fbx::new().model("a", list).scene(), "a").transform_point3(DVec3::X)
}

fn euler(degrees: [f64; 3]) -> DAffine3 {
    let [x, y, z] = degrees.map(f64::to_radians);
    DAffine3::from_rotation_z(z) * DAffine3::from_rotation_y(y) * DAffine3::from_rotation_x(x)
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn local_transform_is_the_product_of_eleven_matrices(
        shifts in prop::array::uniform5(uniform3(-5.0..5.0)),
        turns in uniform3(uniform3(-180.0..180.0)),
        scale in uniform3(-3.0..3.0),
    ) {
        let names = [
            "Lcl Translation", "RotationOffset", "RotationPivot", "ScalingOffset", "ScalingPivot",
            "PreRotation", "Lcl Rotation", "PostRotation", "Lcl Scaling",
        ];
        let values = shifts.iter().chain(&turns).chain([&scale]);
        let list: String = names.iter().zip(values).map(|(name, [x, y, z])| format!("{name}={x},{y},{z};")).collect();
        let [t, r_off, r_pivot, s_off, s_pivot] = shifts.map(|shift| DAffine3::from_translation(shift.into()));
        let [pre, r, post] = turns.map(euler);
        let expected = t * r_off * r_pivot * pre * r * post.inverse() * r_pivot.inverse()
            * s_off * s_pivot * DAffine3::from_scale(scale.into()) * s_pivot.inverse();
        prop_assert!(world(&Fbx::new().model("a", &list).scene(), "a").abs_diff_eq(expected, 1e-6));
    }

    #[test]
    fn any_axes_and_unit_give_the_same_world(
        axes in Just(vec![0, 1, 2]).prop_shuffle(),
        signs in uniform3(prop::sample::select(&[-1, 1][..])),
        unit in prop::sample::select(&[0.1, 1.0, 2.54, 30.48, 100.0, 500.0][..]),
        is_blender: bool,
    ) {
        let file = Fbx::new()
            .model("top", "Lcl Translation=1,2,3; Lcl Rotation=-90,0,0; Lcl Scaling=100,200,100")
            .mesh("Lcl Translation=4,0,1; Lcl Rotation=10,20,30; GeometricTranslation=0,0,2", SQUARE)
            .links("m>top");
        let plain = file.scene().world_triangles();
        let names = ["CoordAxis", "UpAxis", "FrontAxis"];
        let list: String = (0..3).map(|i| format!("{0}={1}; {0}Sign={2};", names[i], axes[i], signs[i])).collect();
        let file = if is_blender { file.by_blender() } else { file };
        let converted = file.settings(&format!("{list} UnitScaleFactor={unit}")).scene().world_triangles();

        let turn = |p: DVec3| DVec3::from([0, 1, 2].map(|i| f64::from(signs[i]) * p[axes[i]]));
        let front = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a).normalize();
        let center = |corners: [DVec3; 3]| corners.iter().sum::<DVec3>() / 3.0;
        for (plain, converted) in plain.into_iter().zip(converted) {
            prop_assert!(center(converted).abs_diff_eq(turn(center(plain)) * unit / 100.0, unit * 1e-5));
            prop_assert!(front(converted).abs_diff_eq(turn(front(plain)), 1e-5));
        }
    }
}

#[test]
fn rotation_order_names_the_first_axis_first() {
    assert_near(moved("RotationOrder=0; Lcl Rotation=90,0,90"), [0.0, 1.0, 0.0]);
    assert_near(moved("RotationOrder=4; Lcl Rotation=90,0,90"), [0.0, 0.0, 1.0]);
}

#[test]
fn inactive_rotation_space_drops_its_order_and_fixed_rotations() {
    let list = "RotationOrder=4; PreRotation=0,45,0; PostRotation=45,0,0; Lcl Rotation=90,0,90";
    assert_near(moved(&format!("RotationActive=0; {list}")), [0.0, 1.0, 0.0]);
    assert_near(moved(&format!("RotationSpaceForLimitOnly=1; {list}")), [0.0, 1.0, 0.0]);
}

#[test]
fn each_inherit_mode_has_its_own_scale() {
    let reach = |parent_scale: &str, mode: u32| {
        let scene = Fbx::new()
            .model("a", &format!("Lcl Scaling={parent_scale}"))
            .model("b", &format!("InheritType={mode}; Lcl Translation=1,0,0; Lcl Rotation=0,0,90"))
            .links("b>a")
            .scene();
        world(&scene, "a/b").transform_point3(DVec3::X)
    };
    assert_near(reach("2,3,4", 1), [2.0, 3.0, 0.0]);
    assert_near(reach("2,3,4", 0), [2.0, 2.0, 0.0]);
    assert_near(reach("2,3,4", 2), [2.0, 1.0, 0.0]);
    assert_near(reach("2,2,2", 2), [2.0, 1.0, 0.0]);
    assert_near(reach("0,0,0", 2), [0.0, 1.0, 0.0]);
}

#[test]
fn maya_file_has_no_leftover_scale() {
    let scene =
        Fbx::new().settings("UnitScaleFactor=1").mesh("Lcl Translation=0,250,0", SQUARE).scene();
    let expected = Transform { translation: DVec3::new(0.0, 2.5, 0.0), ..Transform::IDENTITY };
    assert_eq!(scene[scene.find("m").unwrap()].transform, expected);
    assert_near(primitives(&scene)[0].vertices().positions[1], [0.01, 0.0, 0.0]);
}

#[test]
fn blender_file_has_no_leftover_scale_or_turn() {
    let list = "Lcl Rotation=-90.00000933466734,0,0; Lcl Scaling=100,100,100";
    let scene = Fbx::new().by_blender().settings("UnitScaleFactor=1").mesh(list, SQUARE).scene();
    assert_eq!(scene[scene.find("m").unwrap()].transform, Transform::IDENTITY);
    assert_near(primitives(&scene)[0].vertices().positions[2], [1.0, 0.0, -1.0]);
}

#[test]
fn geometric_transform_moves_the_mesh_and_not_the_children() {
    let scene =
        Fbx::new().mesh("GeometricTranslation=0,0,5", SQUARE).model("c", "").links("c>m").scene();
    assert_near(scene.world_triangles()[0][0], [0.0, 0.0, 5.0]);
    assert_near(world(&scene, "m/c").translation, [0.0; 3]);
}

#[test]
fn instances_share_a_mesh_even_with_different_offsets() {
    let twin = "GeometricScaling=-1,1,1; GeometricTranslation=0,0,5";
    let scene = Fbx::new().mesh("", SQUARE).model("twin", twin).links("g>twin").scene();
    assert_eq!(scene.meshes().len(), 1);
    assert_eq!(
        scene.world_triangles()[2],
        [[0., 0., 5.], [-1., 1., 5.], [-1., 0., 5.]].map(DVec3::from)
    );
}

#[test]
fn non_finite_transform_is_reset() {
    let imported = Fbx::new().model("a", "Lcl Rotation=-1.#IND,0,0").import();
    assert_eq!(
        messages(&imported),
        [r#"node "a": its transform is infinite or NaN, and was reset"#]
    );
    assert_eq!(
        imported.scene[imported.scene.find("a").unwrap()].transform.rotation,
        DQuat::IDENTITY
    );
}

#[test]
fn children_follow_their_links_and_keep_one_parent() {
    let file = ["a", "b", "x", "y"].iter().fold(Fbx::new(), |file, name| file.model(name, ""));
    let scene = file.links("y>b; x>b; x>b; x>a").scene();
    assert_eq!(
        scene.nodes().map(|id| scene.path(id)).collect::<Vec<_>>(),
        ["a", "b", "b/y", "b/x"]
    );
}

#[test]
fn parent_cycle_is_an_error() {
    let file = Fbx::new().model("a", "").model("b", "").links("a>b; b>a");
    assert_eq!(
        file.error(),
        r#"line 8, column 1, in Objects/Model "a": the model is its own ancestor"#
    );
}
