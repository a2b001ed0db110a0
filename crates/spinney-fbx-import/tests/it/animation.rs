use glam::DVec3;
use spinney_scene::{Interpolation, Scene};

use crate::fixture::{Fbx, assert_near, import_text, messages, properties};
use crate::play;

pub(crate) const SECOND: f64 = 46_186_158_000.0;
const STEP: u32 = 0x2;
const STEP_NEXT: u32 = 0x102;
pub(crate) const LINEAR: u32 = 0x4;
const AUTO: u32 = 0x108;
const TCB: u32 = 0x208;
const USER: u32 = 0x408;

/// A curve whose keys, in seconds, all have the same attributes.
pub(crate) fn curve(keys: &[(f64, f64)], flags: u32, data: [f32; 3]) -> String {
    let list = |items: Vec<String>| items.join(",");
    format!(
        "KeyTime: {} KeyValueFloat: {} KeyAttrFlags: {flags} KeyAttrDataFloat: {},0 KeyAttrRefCount: {}",
        list(keys.iter().map(|key| ((key.0 * SECOND).round() as i64).to_string()).collect()),
        list(keys.iter().map(|key| key.1.to_string()).collect()),
        list(data.iter().map(|number| (number.to_bits() as i32).to_string()).collect()),
        keys.len()
    )
}

fn line(from: f64, to: f64) -> String {
    curve(&[(0.0, from), (1.0, to)], LINEAR, [0.0; 3])
}

impl Fbx {
    /// A take at 30 frames a second, with a layer `base`.
    pub(crate) fn take(self, start: f64, stop: f64) -> Self {
        let span =
            format!("LocalStart={}; LocalStop={}", (start * SECOND) as i64, (stop * SECOND) as i64);
        self.object("AnimationStack::Walk", &properties(&span))
            .object("AnimationLayer::base", "")
            .links("base>Walk")
    }

    /// Drives `object.property` along each of `axes`.
    pub(crate) fn drive(self, layer: &str, target: &str, axes: &str, curve: &str) -> Self {
        let node = format!("{layer}_{}", target.replace('.', "_"));
        let links: String = axes.chars().map(|axis| format!("c{node}>{node}.d|{axis};")).collect();
        (self
            .object(&format!("AnimationCurveNode::{node}"), "")
            .object(&format!("AnimationCurve::c{node}"), curve))
        .links(&format!("{links} {node}>{layer}; {node}>{target}"))
    }
}

fn slide(start: f64, stop: f64, curve: &str) -> Scene {
    Fbx::new()
        .model("a", "")
        .take(start, stop)
        .drive("base", "a.Lcl Translation", "X", curve)
        .scene()
}

/// Where the node at `path` puts its point (1, 0, 0).
fn tip(scene: &Scene, path: &str, seconds: f32) -> DVec3 {
    let posed = play::at(scene, seconds);
    posed.world_from_local(posed.find(path).unwrap()).transform_point3(DVec3::X)
}

#[track_caller]
fn check(scene: &Scene, samples: &[(f32, f64)]) {
    for &(seconds, expected) in samples {
        let found = tip(scene, "a", seconds).x - 1.0;
        assert!(
            (found - expected).abs() < 2e-4,
            "at {seconds} s: found {found}, expected {expected}"
        );
    }
}

fn key_count(scene: &Scene) -> usize {
    scene.animations[0].channels.iter().map(|channel| channel.times_seconds.len()).sum()
}

#[test]
fn straight_line_keeps_two_keys_and_starts_at_zero() {
    let scene = slide(2.0, 4.0, &curve(&[(0.0, 0.0), (3.0, 3.0), (8.0, 8.0)], LINEAR, [0.0; 3]));
    assert_eq!(scene.animations[0].name, "Walk");
    assert_eq!(scene.animations[0].channels[0].times_seconds, [0.0, 2.0]);
    check(&scene, &[(0.0, 2.0), (2.0, 4.0)]);
}

#[test]
fn cubic_is_met_at_every_frame() {
    let scene = slide(0.0, 10.0, &curve(&[(0.0, 0.0), (10.0, 1.0)], USER, [0.0; 3]));
    let smooth = |frame: u16| {
        let t = f64::from(frame) / 300.0;
        (f32::from(frame) / 30.0, t * t * (3.0 - 2.0 * t))
    };
    check(&scene, &(0..=300).map(smooth).collect::<Vec<_>>());
}

#[test]
fn each_tangent_mode_has_its_slope() {
    // Halfway along a Hermite segment of one second, the value is the mean plus (m0 - m1) / 8.
    let halfway = |flags: u32, data: [f32; 3], slopes: [f64; 2]| {
        let keys = [(0.0, 0.0), (1.0, 1.0), (2.0, 9.0), (3.0, 9.0)];
        check(
            &slide(0.0, 3.0, &curve(&keys, flags, data)),
            &[(1.5, 5.0 + (slopes[0] - slopes[1]) / 8.0)],
        );
    };
    halfway(USER, [2.0, -6.0, 0.0], [2.0, -6.0]);
    halfway(AUTO, [0.0; 3], [4.5, 4.0]);
    halfway(AUTO, [100.0, 100.0, 0.0], [8.0, 8.0]);
    halfway(AUTO, [600.0, -600.0, 0.0], [4.5 + 6.0 * 3.5 + 40.0, 4.0 - 6.0 * 4.0 - 40.0]);
    halfway(AUTO | 0x1000, [0.0; 3], [4.5, 0.0]);
    halfway(AUTO | 0x6000, [0.0; 3], [3.0, 0.0]);
    halfway(TCB, [0.5, 0.0, 1.0], [0.5, 4.0]);
}

#[test]
fn weighted_tangent_is_a_bezier_in_time_too() {
    // With a right weight of 0 and a left of 1/3, the middle of the curve is at 3/8 s.
    let scene = slide(0.0, 8.0, &curve(&[(0.0, 0.0), (8.0, 1.0)], USER | 0x100_0000, [0.0; 3]));
    check(&scene, &[(3.0, 0.5)]);
}

#[test]
fn steps_stay_steps_even_between_frames() {
    let keys = [(0.0, 0.0), (0.51, 1.0), (1.0, 2.0)];
    let scene = slide(0.0, 1.0, &curve(&keys, STEP, [0.0; 3]));
    assert_eq!(
        (scene.animations[0].channels[0].interpolation, key_count(&scene)),
        (Interpolation::Step, 3)
    );
    check(&scene, &[(0.5099, 0.0), (0.51, 1.0), (0.9999, 1.0)]);
    check(
        &slide(0.0, 1.0, &curve(&keys, STEP_NEXT, [0.0; 3])),
        &[(0.0, 0.0), (0.0001, 1.0), (0.5101, 2.0)],
    );
}

#[test]
fn a_step_stays_sharp_beside_a_smooth_curve() {
    let steps = curve(&[(0.0, 0.0), (0.5, 1.0)], STEP, [0.0; 3]);
    let scene = (Fbx::new()
        .model("a", "")
        .take(0.0, 1.0)
        .object("AnimationLayer::top", "")
        .links("top>Walk"))
    .drive("base", "a.Lcl Translation", "X", &line(0.0, 1.0))
    .drive("top", "a.Lcl Translation", "X", &steps)
    .scene();
    check(&scene, &[(0.4999, 0.4999), (0.5, 1.5)]);
}

#[test]
fn each_extrapolation_continues_the_curve() {
    let beyond = |kind: char, count: i32, before: f64, after: f64| {
        let end =
            |name: &str| format!(" {name}-Extrapolation: {{ Type: {kind} Repetition: {count} }}");
        let scene = slide(-3.0, 4.0, &(line(0.0, 1.0) + &end("Pre") + &end("Post")));
        check(&scene, &[(2.75, before), (5.25, after)]);
    };
    beyond('C', -1, 0.0, 1.0);
    beyond('K', -1, -0.25, 2.25);
    beyond('R', -1, 0.75, 0.25);
    beyond('M', -1, 0.25, 0.25);
    beyond('A', -1, -0.25, 2.25);
    beyond('A', 1, -0.25, 2.0);
    beyond('M', 1, 0.25, 0.0);
}

#[test]
fn take_of_years_costs_what_its_keys_cost() {
    let year = 31_536_000.0;
    let scene =
        slide(0.0, year, &curve(&[(0.0, 0.0), (year / 2.0, 1.0), (year, 1.0)], USER, [0.0; 3]));
    assert!(key_count(&scene) < 5000, "{} keys", key_count(&scene));
    check(&scene, &[(year as f32 / 4.0, 0.5), (year as f32 / 8.0, 0.15625)]);
}

#[test]
fn endless_repeats_are_bounded_and_reported() {
    let fast =
        curve(&[(0.0, 0.0), (0.01, 1.0)], LINEAR, [0.0; 3]) + " Post-Extrapolation: { Type: M }";
    let file =
        Fbx::new().model("a", "").take(0.0, 3e7).drive("base", "a.Lcl Translation", "X", &fast);
    let imported = spinney_fbx_import::import(file.text().as_bytes()).unwrap();
    assert_eq!(
        messages(&imported),
        [r#"node "a": take "Walk" needs too many samples, so it does not meet every frame"#]
    );
}

#[test]
fn fast_turns_keep_their_direction() {
    let scene = Fbx::new()
        .model("a", "")
        .take(0.0, 1.0)
        .drive("base", "a.Lcl Rotation", "Z", &line(0.0, 30.0 * 360.0))
        .scene();
    assert_near(tip(&scene, "a", 1.0 / 120.0), [0.0, 1.0, 0.0]);
}

#[test]
fn turning_about_a_pivot_moves_the_origin() {
    let scene = Fbx::new()
        .model("a", "RotationPivot=2,0,0")
        .take(0.0, 1.0)
        .drive("base", "a.Lcl Rotation", "Z", &line(0.0, 180.0))
        .scene();
    assert_near(tip(&scene, "a", 0.5), [2.0, -1.0, 0.0]);
}

#[test]
fn layers_add_override_and_pass_through() {
    let layered = |settings: &str, property: &str, axes: [&str; 2], values: [f64; 2]| {
        let target = format!("a.Lcl {property}");
        let scene = (Fbx::new()
            .model("a", "")
            .take(0.0, 1.0)
            .object("AnimationLayer::top", &properties(settings)))
        .links("top>Walk")
        .drive("base", &target, axes[0], &line(0.0, values[0]))
        .drive("top", &target, axes[1], &line(0.0, values[1]))
        .scene();
        tip(&scene, "a", 1.0)
    };
    for (settings, x) in
        [("Weight=25", 7.0), ("BlendMode=1", 9.0), ("BlendMode=2; Weight=25", 6.0), ("Mute=1", 5.0)]
    {
        assert_near(layered(settings, "Translation", ["X"; 2], [4.0, 8.0]), [x, 0.0, 0.0]);
    }
    assert_near(layered("Weight=50", "Scaling", ["X"; 2], [2.0, 9.0]), [6.0, 0.0, 0.0]);
    assert_near(
        layered("ScaleAccumulationMode=1", "Scaling", ["X"; 2], [2.0, 9.0]),
        [11.0, 0.0, 0.0],
    );
    assert_near(layered("", "Rotation", ["X", "Z"], [90.0; 2]), [0.0, 0.0, 1.0]);
    assert_near(
        layered("RotationAccumulationMode=1", "Rotation", ["X", "Z"], [90.0; 2]),
        [0.0, 1.0, 0.0],
    );
}

#[test]
fn inherit_modes_follow_an_animated_parent() {
    let reach = |mode: u32, axes: &str| {
        let scene = (Fbx::new().model("a", "").take(0.0, 1.0).drive(
            "base",
            "a.Lcl Scaling",
            axes,
            &line(0.0, 4.0),
        ))
        .model("b", &format!("InheritType={mode}; Lcl Translation=1,0,0; Lcl Rotation=0,0,90"))
        .links("b>a")
        .scene();
        ([0.0, 0.5].map(|seconds| tip(&scene, "a/b", seconds)), scene.node_count())
    };
    for (mode, axes, y, nodes) in [
        (1, "X", [1.0, 1.0], 2),
        (0, "X", [0.0, 2.0], 3),
        (2, "X", [1.0, 1.0], 3),
        (2, "XYZ", [1.0, 1.0], 2),
    ] {
        let (tips, node_count) = reach(mode, axes);
        assert_near(tips[0], [0.0, y[0], 0.0]);
        assert_near(tips[1], [2.0, y[1], 0.0]);
        assert_eq!(node_count, nodes, "mode {mode} along {axes}");
    }
}

#[test]
fn visibility_is_animated_and_other_properties_are_named() {
    let blink = curve(&[(0.0, 1.0), (0.5, 0.0)], STEP, [0.0; 3]);
    let imported = (Fbx::new().model("a", "").take(0.0, 1.0))
        .drive("base", "a.Visibility", "V", &blink)
        .drive("base", "a.Intensity", "I", &blink)
        .import();
    let node = imported.scene.find("a").unwrap();
    assert_eq!(
        [0.49, 0.5].map(|seconds| play::at(&imported.scene, seconds)[node].visible),
        [true, false]
    );
    assert_eq!(messages(&imported), [r#"take "Walk": the animation of "Intensity" was left out"#]);
}

#[test]
fn take_without_a_span_has_that_of_its_keys_and_an_empty_one_no_clip() {
    assert_eq!(slide(0.0, 0.0, &line(0.0, 1.0)).animations[0].duration_seconds(), 1.0);
    assert_eq!(Fbx::new().model("a", "").take(0.0, 1.0).scene().animations, []);
}

#[test]
fn newer_clock_is_told_by_its_flag() {
    let keys = "KeyTime: 0,141120000 KeyValueFloat: 0,1";
    let file =
        Fbx::new().header("FBXHeaderVersion: 1004 OtherFlags: { TCDefinition: 0 }").model("a", "");
    let scene = file.take(0.0, 0.0).drive("base", "a.Lcl Translation", "X", keys).scene();
    assert_eq!(scene.animations[0].duration_seconds(), 1.0);
}

fn old_take(keys: &str) -> String {
    format!(
        r#"; FBX 6.1.0 project file
        Objects: {{ Model: "Model::a", "Null" {{}} GlobalSettings: {{ {} }} }} Connections: {{}}
        Takes: {{ Take: "Walk" {{ Model: "Model::a" {{ Channel: "Transform" {{ Channel: "T" {{
            Channel: "X" {{ Default: 0 Key: {keys} }} }} }} }} }} }}"#,
        properties("UnitScaleFactor=100")
    )
}

#[test]
fn old_key_lists_mix_every_kind() {
    let [one, two, three] = [1.0, 2.0, 3.0].map(|seconds| seconds * SECOND);
    let keys = format!("0,0,C,s, {one},1,L, {two},3,U,s,8,0,a,0.333333,0.333333, {three},5,U,a,n");
    check(&import_text(&old_take(&keys)).scene, &[(0.5, 0.0), (1.5, 2.0), (2.5, 5.0)]);
    let error = spinney_fbx_import::import(old_take("0,0,L,5,1,U,s,0").as_bytes()).unwrap_err();
    assert!(
        error.to_string().ends_with("/Key: key 2 is cut short or of an unknown kind"),
        "{error}"
    );
}
