//! Scenes in, manifests out.

use proptest::prelude::*;
use spinney_scene::{
    Content, LodGroup, LodThresholds, Mesh, MeshInstance, Node, PropertyMap, Scene, Value,
};
use spinney_udp::{Cause, Manifest, UserRule, evaluate, game_properties};

const LOD: &str = "o3de.default.lod";
const COLLISION: &str = "o3de.default.physics.collision";

/// Each entry is a node's path, ending in `/` if it has no mesh, and its properties.
fn scene(nodes: &[(&str, &[(&str, Value)])]) -> Scene {
    let mut scene = Scene::default();
    for (path, properties) in nodes {
        let bare = path.trim_end_matches('/');
        let (parent, name) = bare.rsplit_once('/').unwrap_or(("", bare));
        let mut node = Node::new(name);
        node.properties = properties.iter().cloned().collect();
        if !path.ends_with('/') {
            node.content = Content::Mesh(MeshInstance::new(scene.add_mesh(Mesh::default())));
        }
        scene.add_node(scene.find(parent), node);
    }
    scene
}

fn named(paths: &[&str]) -> Scene {
    scene(&paths.iter().map(|path| (*path, &[][..])).collect::<Vec<_>>())
}

#[track_caller]
fn check(scene: &Scene, rules: &[UserRule], expected: &[&str]) {
    let result = evaluate(scene, rules);
    let mut lines = Vec::new();
    for group in &result.manifest.mesh_groups {
        let meshes = group.levels.iter().flat_map(|level| {
            level.meshes.iter().map(|mesh| format!(" {}={}", level.level, mesh.node.path))
        });
        lines.push(format!("{}:{}", group.node.path, meshes.collect::<String>()));
    }
    for it in &result.manifest.colliders {
        let name = it.name.as_deref().map(|name| format!(" in {name}")).unwrap_or_default();
        lines.push(format!("{} collides as {:?}{name}", it.node.path, it.shape));
    }
    lines
        .extend(result.manifest.rules.iter().map(|it| format!("{} {:?}", it.node.path, it.effect)));
    lines.extend(result.diagnostics.iter().map(|it| format!("{:?}: {it}", it.severity)));
    assert_eq!(lines, expected);
}

#[test]
fn levels_marked_by_property_share_their_parent_in_any_spelling() {
    let car = scene(&[
        ("car/", &[]),
        ("car/a", &[("O3DE_Default_LOD", Value::F32(0.0))]),
        ("car/b", &[("FBX_o3de_default_lod", "1".into())]),
        ("car/c", &[("UDP3DSMAX", "a note\r\n o3de.default.lod = \"2\"\r\n".into())]),
        ("car/d", &[(LOD, Value::Enum { index: 0, label: "3".into() })]),
        ("car/flag", &[]),
    ]);
    check(&car, &[], &["car: 0=car/a 1=car/b 2=car/c 3=car/d", "car/flag: 0=car/flag"]);
}

#[test]
fn unmarked_siblings_are_level_0_when_nothing_else_is() {
    check(&scene(&[("a", &[]), ("b", &[(LOD, Value::I64(1))])]), &[], &["a: 0=a 1=b"]);
}

#[test]
fn coarser_levels_may_hang_from_the_finest() {
    let nested =
        scene(&[("a", &[]), ("a/b", &[(LOD, Value::I64(1))]), ("a/b/c", &[(LOD, Value::I64(2))])]);
    check(&nested, &[], &["a: 0=a 1=a/b 2=a/b/c"]);
}

#[test]
fn levels_marked_by_name_share_their_stem() {
    check(&named(&["wall", "Wall_LOD_1.001"]), &[], &["wall: 0=wall 1=Wall_LOD_1.001"]);
    let nested = named(&["t_lod0/", "t_lod0/a", "t_lod0/b", "t_lod1"]);
    check(&nested, &[], &["t_lod0: 0=t_lod0/a 0=t_lod0/b 1=t_lod1"]);
}

#[test]
fn whole_copies_of_a_part_stay_apart() {
    let copies = named(&["w_lod0", "w_lod1", "w_lod0.001", "w_lod1.001"]);
    check(&copies, &[], &["w_lod0: 0=w_lod0 1=w_lod1", "w_lod0.001: 0=w_lod0.001 1=w_lod1.001"]);
}

#[test]
fn a_gap_in_the_levels_is_a_warning() {
    let gap = r#"Warning: node "a": the part "a" has level 2 but no level 1"#;
    check(&named(&["a", "a_lod2"]), &[], &["a: 0=a 2=a_lod2", gap]);
}

#[test]
fn a_lod_group_orders_its_children_and_keeps_its_thresholds() {
    let mut tree = named(&["g/", "g/x_lod1", "g/y/", "g/y/leaves"]);
    let mut group = LodGroup::default();
    group.thresholds = Some(LodThresholds::ScreenFraction(vec![0.64]));
    let root = tree.find("g").unwrap();
    tree[root].content = Content::LodGroup(group);
    check(&tree, &[], &["g: 0=g/x_lod1 1=g/y/leaves"]);
    assert_eq!(evaluate(&tree, &[]).manifest.mesh_groups[0].levels[0].screen_coverage, 0.64);
}

#[test]
fn only_whole_affixes_are_conventions() {
    check(
        &named(&["Buoy_physalis", "Front_Wheel", "a_PHYS.002", "kit:ubx_a", "SOCKET_Light/"]),
        &[],
        &[
            "Buoy_physalis: 0=Buoy_physalis",
            "Front_Wheel: 0=Front_Wheel",
            "a_PHYS.002 collides as Mesh",
            "kit:ubx_a collides as Box",
            r#"SOCKET_Light Socket("Light")"#,
        ],
    );
}

#[test]
fn a_rule_beats_a_property_which_beats_a_name() {
    let nodes = scene(&[("UCX_a", &[(COLLISION, "False".into())])]);
    check(&nodes, &[], &["UCX_a: 0=UCX_a"]);
    let rule =
        UserRule::new("mine").on_nodes("ucx_*").unwrap().set(COLLISION, &"box".into()).unwrap();
    let result = evaluate(&nodes, &[rule.clone(), rule.clone().on_property("absent")]);
    assert_eq!(result.manifest.colliders[0].causes, [Cause::UserRule("mine".into())]);
    assert_eq!(result.matched, [true, false]);
    check(&nodes, &[rule], &["UCX_a collides as Box"]);
}

#[test]
fn a_node_beats_its_mesh() {
    let mut nodes = scene(&[("a", &[(COLLISION, "convex".into())])]);
    let mesh = nodes.meshes().next().unwrap().0;
    nodes[mesh].properties = PropertyMap::from_iter([
        (COLLISION, "box".into()),
        ("o3de.default.physics.name", "n".into()),
    ]);
    check(&nodes, &[], &["a collides as Convex in n"]);
}

#[test]
fn a_rule_without_conditions_scales_a_file_once() {
    let rule = UserRule::new("all").set("o3de.default.coordinate.scale", &Value::I64(2)).unwrap();
    let rules = evaluate(&named(&["a", "a/b"]), &[rule]).manifest.rules;
    assert_eq!(rules.iter().map(|rule| rule.node.path.as_str()).collect::<Vec<_>>(), ["a"]);
}

#[test]
fn every_fault_is_reported() {
    check(
        &scene(&[
            ("a/", &[(LOD, Value::I64(7)), ("o3de.default.coordinate.rotation", "1,5 2 3".into())]),
            ("b/", &[("o3de.default.lods", Value::I64(1))]),
            ("c/", &[("o3de.default.coordinate.scale", Value::F64(f64::NAN))]),
        ]),
        &[],
        &[
            r#"Error: node "a": `o3de.default.lod` is 7, but must be a whole number from 0 to 4"#,
            r#"Error: node "a": `o3de.default.coordinate.rotation` is "1,5 2 3", but must be three angles in degrees"#,
            r#"Warning: node "b": unknown key `o3de.default.lods`; did you mean `o3de.default.lod`?"#,
            r#"Error: node "c": `o3de.default.coordinate.scale` is NaN, but must be a number above 0"#,
        ],
    );
}

#[test]
fn the_game_gets_typed_properties_without_bookkeeping() {
    let text = "uses=3\rdepth = 1.5\nid: \"007\"\nstatic\no3de.default.lod=0";
    let well = scene(&[("a", &[("UDP3DSMAX", text.into()), ("MaxHandle", Value::I64(4))])]);
    let properties = Value::Map(game_properties(&well, well.find("a").unwrap()));
    assert_eq!(properties.to_string(), r#"{"depth": 1.5, "id": "007", "static": true, "uses": 3}"#);
}

#[test]
fn a_version_1_manifest_opens_and_is_checked_against_its_scene() {
    let text = r#"{"version": 1, "colliders": [{"node": {"index": 0, "path": "a"}, "shape": "box",
        "name": null, "material": "wood", "causes": ["default", {"property": "k"}]}]}"#;
    let manifest: Manifest = serde_json::from_str(text).unwrap();
    assert_eq!(manifest.check(&named(&["a"])), []);
    assert_eq!(manifest.check(&named(&["a/"])).len(), 1);
    assert!(serde_json::from_str::<Manifest>(r#"{"version": 2}"#).is_err());
}

proptest! {
    #![proptest_config(spinney_strategies::seeded(128))]
    #[test]
    fn every_mesh_has_exactly_one_role(
        mut scene in spinney_strategies::scene(),
        marks in prop::collection::vec(("(UCX_)?[ab](_lod[0-2]|_phys)?(\\.001)?", 0..9_i64), 12),
    ) {
        for (node, (name, level)) in scene.nodes().collect::<Vec<_>>().into_iter().zip(marks) {
            scene[node].name = name;
            scene[node].properties = (level < 3).then_some((LOD, Value::I64(level))).into_iter().collect();
        }
        let manifest = evaluate(&scene, &[]).manifest;
        prop_assert_eq!(manifest.check(&scene), []);
        let drawn = manifest.mesh_groups.iter().flat_map(|it| &it.levels).flat_map(|it| &it.meshes);
        let meshes = scene.nodes().filter(|&node| scene[node].mesh().is_some());
        prop_assert_eq!(drawn.count() + manifest.colliders.len(), meshes.count());
        let stored = serde_json::to_string(&manifest).unwrap();
        prop_assert_eq!(serde_json::from_str::<Manifest>(&stored).unwrap(), manifest);
    }
}
