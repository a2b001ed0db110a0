//! Scenes in, manifests out.

use proptest::prelude::*;
use spinney_scene::{
    Content, LodGroup, LodThresholds, Mesh, MeshInstance, Node, PropertyMap, Scene, Value,
};
use spinney_udp::{Cause, Evaluation, Manifest, Options, UserRule, game_properties};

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

fn evaluate(scene: &Scene, rules: &[UserRule]) -> Evaluation {
    let mut options = Options::default();
    options.rules = rules.to_vec();
    spinney_udp::evaluate(scene, &options)
}

fn godot() -> Options {
    let mut options = Options::default();
    options.conventions.godot = true;
    options
}

#[track_caller]
fn check(scene: &Scene, rules: &[UserRule], expected: &[&str]) {
    check_result(scene, &evaluate(scene, rules), expected);
}

#[track_caller]
fn check_result(scene: &Scene, result: &Evaluation, expected: &[&str]) {
    assert_eq!(result.manifest.check(scene), []);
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
    lines.extend(result.manifest.omitted.iter().map(|it| format!("{} is omitted", it.node.path)));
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
    let gap = r#"Warning: node "a": the part "a" has level 2 but no level 1; add it, or renumber the levels"#;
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
            r#"Error: node "a": `o3de.default.coordinate.rotation` is "1,5 2 3", but must be three angles in degrees; write a decimal point, not a comma"#,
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

/// The manifest of one mesh with one property, as JSON with the causes left out.
fn outcome(key: &str, value: Value) -> String {
    fn strip(json: &mut serde_json::Value) {
        if let Some(object) = json.as_object_mut() {
            object.retain(|key, _| !key.starts_with("cause"));
            object.values_mut().for_each(strip);
        }
        json.as_array_mut().into_iter().flatten().for_each(strip);
    }
    let nodes = scene(&[
        ("top/", &[]),
        ("top/a", &[(key, value)]),
        ("top/a/b", &[(COLLISION, "convex".into())]),
        ("top/c", &[]),
    ]);
    let result = evaluate(&nodes, &[]);
    assert_eq!(result.diagnostics, [], "{key}");
    let mut json = serde_json::to_value(result.manifest).unwrap();
    strip(&mut json);
    json.to_string()
}

#[test]
fn every_key_means_the_same_as_each_tool_writes_it() {
    let label = |text: &str| Value::Enum { index: 3, label: text.into() };
    let triple = || Value::Vector(vec![0.0, 90.0, -1.5]);
    let triples =
        ["0 90 -1.5", "(0.0, 90.0, -1.5)", "[0,90,-1.5]", "#(0, 90, -1.5)", "<<0, 90, -1.5>>"];
    let on = ["True", "ON", "yes", " true "];
    let cases: [(&str, Value, &[&str]); 18] = [
        ("default.material", "a/b.vmat".into(), &["\"a/b.vmat\""]),
        ("default.lod", Value::I64(1), &["1", " 1 ", "1.0", "'1'"]),
        ("default.lod.generate", Value::U32(2), &["2"]),
        ("default.lod.generate", Value::Bool(true), &["3", "True"]),
        ("default.tangents", label("mikkt"), &["MikkT"]),
        ("default.vertex_colors", label("data"), &["Data"]),
        ("default.physics.collision", Value::Bool(true), &on),
        ("default.physics.collision", Value::F32(1.0), &["1", "mesh"]),
        ("default.physics.collision", label("capsule"), &["Capsule"]),
        ("default.physics.name", "7".into(), &["7"]),
        ("default.physics.material", label("oak"), &["oak"]),
        ("default.physics.max_vertices", Value::F64(32.0), &["32"]),
        ("default.physics.max_hulls", Value::I64(4), &["4"]),
        ("default.coordinate.scale", Value::F32(0.1), &["0.1", "1e-1"]),
        ("default.coordinate.rotation", triple(), &triples),
        ("default.coordinate.translation", triple(), &triples),
        ("default.coordinate.origin", "c".into(), &["c"]),
        ("entity.component", "Door".into(), &["Door"]),
    ];
    let unmarked = outcome("note", Value::Null);
    for (ending, typed, texts) in cases {
        let key = format!("o3de.{ending}");
        let expected = outcome(&key, typed.clone());
        assert_ne!(expected, unmarked, "{key}");
        let maya = key.replace('.', "_");
        let houdini = format!("Fbx {}", maya.replace('_', " "));
        for spelling in [format!("FBX_{maya}"), maya, houdini, key.replace('.', "FBXASC046")] {
            assert_eq!(outcome(&spelling, typed.clone()), expected, "{spelling}");
        }
        let nest = |inner, name| Value::Map(PropertyMap::from_iter([(name, inner)]));
        assert_eq!(outcome("o3de", ending.rsplit('.').fold(typed, nest)), expected, "{key}");
        for &text in texts {
            assert_eq!(outcome(&key, text.into()), expected, "{key} = {text}");
            let line = Value::String(format!(" {} = {text}\r\n", key.to_uppercase()));
            assert_eq!(outcome("UDP3DSMAX", line), expected, "{key} = {text}");
        }
    }
}

#[test]
fn a_decimal_comma_is_refused_with_its_fix() {
    check(
        &scene(&[("a/", &[("o3de.default.coordinate.scale", "1,25".into())])]),
        &[],
        &[
            r#"Error: node "a": `o3de.default.coordinate.scale` is "1,25", but must be a number above 0; write a decimal point, not a comma"#,
        ],
    );
}

#[test]
fn generated_levels_are_asked_for_from_above_and_spare_authored_parts() {
    let keys =
        [("o3de.default.lod.generate", Value::I64(2)), ("o3de.default.lod.ratio", "0.25".into())];
    let nodes = scene(&[("t/", &keys), ("t/a", &[]), ("t/b_lod0", &[]), ("t/b_lod1", &[])]);
    check(&nodes, &[], &["t/a: 0=t/a 1=t/a 2=t/a", "t/b_lod0: 0=t/b_lod0 1=t/b_lod1"]);
    let manifest = evaluate(&nodes, &[]).manifest;
    let levels = manifest.mesh_groups[0].levels.iter();
    let levels: Vec<_> = levels
        .map(|it| match &it.kind {
            spinney_udp::LevelKind::Simplified(how) => (it.screen_coverage, Some(how.ratio)),
            _ => (it.screen_coverage, None),
        })
        .collect();
    assert_eq!(levels, [(1.0, None), (1.0, Some(0.25)), (0.0, Some(0.0625))]);
}

#[test]
fn a_convention_that_is_off_means_nothing() {
    let nodes = named(&["a_lod0", "a_LOD1", "b_phys", "UCX_c", "d-colonly"]);
    let mut options = Options::default();
    (options.conventions.o3de, options.conventions.unreal) = (false, false);
    let plain = ["b_phys: 0=b_phys", "UCX_c: 0=UCX_c", "d-colonly: 0=d-colonly"];
    let unity = [&["a_lod0: 0=a_lod0 1=a_LOD1"][..], &plain].concat();
    check_result(&nodes, &spinney_udp::evaluate(&nodes, &options), &unity);
    options.conventions.unity = false;
    let none = [&["a_lod0: 0=a_lod0", "a_LOD1: 0=a_LOD1"][..], &plain].concat();
    check_result(&nodes, &spinney_udp::evaluate(&nodes, &options), &none);

    let mut tree = named(&["g/", "g/x", "g/y"]);
    let root = tree.find("g").unwrap();
    tree[root].content = Content::LodGroup(LodGroup::default());
    options.conventions.lod_group = false;
    check_result(&tree, &spinney_udp::evaluate(&tree, &options), &["g/x: 0=g/x", "g/y: 0=g/y"]);
}

#[test]
fn godots_suffixes_add_replace_or_omit() {
    let nodes = named(&[
        "a_lod0-col.001",
        "a_lod1.001",
        "b$ConvColOnly 2",
        "b$ConvColOnly 2/child",
        "c_noimp/",
        "c_noimp/UCX_d",
        "Front_Wheel",
        "protocol",
    ]);
    check_result(
        &nodes,
        &spinney_udp::evaluate(&nodes, &godot()),
        &[
            "a_lod0-col.001: 0=a_lod0-col.001 1=a_lod1.001",
            "b$ConvColOnly 2/child: 0=b$ConvColOnly 2/child",
            "Front_Wheel: 0=Front_Wheel",
            "protocol: 0=protocol",
            "a_lod0-col.001 collides as Mesh",
            "b$ConvColOnly 2 collides as Convex",
            "c_noimp is omitted",
        ],
    );
}

#[test]
fn a_rule_matches_a_value_in_any_type() {
    let nodes = scene(&[
        ("a", &[("Kind", Value::Enum { index: 0, label: "Oak tree".into() }), ("n", "2".into())]),
        ("b", &[("UDP3DSMAX", "kind = rock\nn = 2.0\nsolid".into())]),
        ("c", &[("solid", Value::I64(0)), ("n", Value::I64(3))]),
    ]);
    for (key, value, expected) in [
        ("kind", "oak*".into(), &["a"][..]),
        ("n", Value::I64(2), &["a", "b"]),
        ("solid", Value::Bool(true), &["b"]),
        ("solid", Value::Bool(false), &["c"]),
    ] {
        let rule = UserRule::new("r").on_property_value(key, &value).unwrap();
        let result = evaluate(&nodes, &[rule.set(COLLISION, &"box".into()).unwrap()]);
        let matched: Vec<_> = result.manifest.colliders.iter().map(|it| &it.node.path).collect();
        assert_eq!(matched, expected, "{key} = {value}");
    }
}

#[test]
fn a_key_on_a_material_is_a_warning() {
    let mut nodes = Scene::default();
    let mut material = spinney_scene::Material::new("oak");
    material.properties = PropertyMap::from_iter([(LOD, Value::I64(1))]);
    nodes.add_material(material);
    let warning = r#"Warning: material "oak": `o3de.default.lod` is 1, but does nothing on a material; move it to the object"#;
    check(&nodes, &[], &[warning]);
}

const LINES: [&str; 7] = [
    "o3de.default.lod = 1",
    "O3DE_default_lod = 2",
    "o3de.default.lod.generate = 2",
    "o3de.default.physics.collision = box",
    "o3de.default.physics.name = n",
    "o3de.default.coordinate.scale = 2",
    "o3de.entity.component = C",
];

fn set_lines(node: &mut Node, lines: &[&str]) {
    node.properties = PropertyMap::from_iter([("UDP3DSMAX", Value::String(lines.join("\n")))]);
}

/// A scene whose nodes have every kind of name, and some of [`LINES`] in any order.
fn marked_scene() -> impl Strategy<Value = Scene> {
    let name = "(UCX_)?[ab](_lod[0-2]|_phys)?(-col|-colonly|-noimp){0,1}(\\.001)?";
    let lines = prop::sample::subsequence(&LINES[..], 0..=3).prop_shuffle();
    (spinney_strategies::scene(), prop::collection::vec((name, lines), 12)).prop_map(
        |(mut scene, marks)| {
            for (node, (name, lines)) in scene.nodes().collect::<Vec<_>>().into_iter().zip(marks) {
                scene[node].name = name;
                set_lines(&mut scene[node], &lines);
            }
            scene
        },
    )
}

fn drawn(manifest: &Manifest) -> Vec<usize> {
    let levels = manifest.mesh_groups.iter().flat_map(|group| &group.levels);
    let authored = levels.filter(|level| level.is_authored());
    authored.flat_map(|level| &level.meshes).map(|member| member.node.index).collect()
}

proptest! {
    #![proptest_config(spinney_strategies::seeded(128))]
    #[test]
    fn no_node_is_both_drawn_and_a_collider(scene in marked_scene()) {
        let manifest = evaluate(&scene, &[]).manifest;
        prop_assert!(manifest.colliders.iter().all(|it| !drawn(&manifest).contains(&it.node.index)));
    }

    #[test]
    fn no_mesh_is_lost_or_listed_twice(scene in marked_scene(), with_godot: bool) {
        let options = if with_godot { godot() } else { Options::default() };
        let manifest = spinney_udp::evaluate(&scene, &options).manifest;
        prop_assert_eq!(manifest.check(&scene), []);
        let nodes: Vec<_> = scene.nodes().collect();
        let colliders = manifest.colliders.iter().filter(|it| !it.also_drawn).map(|it| it.node.index);
        let omitted = manifest.omitted.iter().flat_map(|it| scene.subtree(nodes[it.node.index]));
        let mut listed: Vec<_> = drawn(&manifest).into_iter().chain(colliders).map(|at| nodes[at]).collect();
        listed.extend(omitted.filter(|&node| scene[node].mesh().is_some()));
        listed.sort_by_key(|node| nodes.iter().position(|it| it == node));
        let meshes: Vec<_> = scene.nodes().filter(|&node| scene[node].mesh().is_some()).collect();
        prop_assert_eq!(listed, meshes);
    }

    #[test]
    fn the_order_of_properties_does_not_change_the_manifest(scene in marked_scene()) {
        let mut reversed = scene.clone();
        for node in scene.nodes() {
            let text = scene[node].properties.get("UDP3DSMAX").and_then(Value::as_str).unwrap();
            set_lines(&mut reversed[node], &text.lines().rev().collect::<Vec<_>>());
        }
        prop_assert_eq!(evaluate(&reversed, &[]), evaluate(&scene, &[]));
    }

    #[test]
    fn a_manifest_survives_json(scene in marked_scene()) {
        let manifest = spinney_udp::evaluate(&scene, &godot()).manifest;
        let stored = serde_json::to_string(&manifest).unwrap();
        prop_assert_eq!(serde_json::from_str::<Manifest>(&stored).unwrap(), manifest);
    }
}

#[test]
fn levels_are_known_as_packs_name_them() {
    let nodes =
        named(&["a/", "a/LOD0", "a/LOD1", "t_Billboard", "t_LOD0", "shop", "shop_Billboard"]);
    let parts = [
        "a: 0=a/LOD0 1=a/LOD1",
        "t_LOD0: 0=t_LOD0 1=t_Billboard",
        "shop: 0=shop",
        "shop_Billboard: 0=shop_Billboard",
    ];
    check(&nodes, &[], &parts);
    let group = [("fbx_type", Value::from("LodGroup"))];
    let nodes = scene(&[("r/", &group), ("r/UCX_r", &[]), ("r/near", &[]), ("r/far", &[])]);
    check(&nodes, &[], &["r: 0=r/near 1=r/far", "r/UCX_r collides as Convex"]);
}

#[test]
fn a_visible_collider_keeps_its_levels_and_proxies_stay_hidden() {
    let rule = UserRule::new("all").set(COLLISION, &"box".into()).unwrap();
    let rule = rule.set("o3de.default.physics.visible", &Value::Bool(true)).unwrap();
    let nodes = named(&["a_lod0", "a_lod1", "UCX_b"]);
    check(
        &nodes,
        &[rule],
        &["a_lod0: 0=a_lod0 1=a_lod1", "a_lod0 collides as Box", "UCX_b collides as Convex"],
    );
}

#[test]
fn omit_takes_all_below_a_node() {
    let omit = [("o3de.default.omit", Value::Bool(true))];
    let nodes =
        scene(&[("chair", &[]), ("room/", &omit), ("room/floor", &[]), ("room/UBX_floor", &[])]);
    let manifest = evaluate(&nodes, &[]).manifest;
    assert_eq!(
        (manifest.mesh_groups.len(), manifest.colliders.len(), manifest.omitted.len()),
        (1, 0, 1)
    );
}
