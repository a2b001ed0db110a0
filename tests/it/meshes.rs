//! `[meshes]`: compression, and the limit on a vertex's joints.

use glam::{DAffine3, DVec3, Quat, Vec2, Vec3, Vec4};
use serde_json::json;
use spinney_gltf::Export;
use spinney_scene::{
    Animation, Channel, ColorUse, Content, Influences, Interpolation, Joint, Mesh, MeshInstance,
    MorphOffsets, Node, NodeId, Primitive, Scene, Skin, Topology, Track, Vertices,
};

use crate::scratch::{Scratch, items};

const COMPRESS: &str = "meshes.compress = true";
/// Half a step of the grid.
const MOST_ERROR_METERS: f64 = 1.0 / 4096.0;

/// Vertices whose numbers lie on no grid, in a box of about `size`.
fn scattered(origin: Vec3, size: f32) -> Vertices {
    let point = |at: u8| Vec3::new(1.3, 2.9, 0.7).map(|it| (it * f32::from(at)).sin().abs());
    Vertices::new((0..30).map(|at| origin + size * point(at)).collect())
}

fn add_mesh(scene: &mut Scene, name: &str, vertices: Vertices) -> NodeId {
    let indices = (0..vertices.positions.len() as u32).collect();
    let primitive = Primitive::new(Topology::Triangles, vertices, indices).unwrap();
    let mut node = Node::new(name);
    node.content =
        Content::Mesh(MeshInstance::new(scene.add_mesh(Mesh::new(name, vec![primitive]))));
    scene.add_node(None, node)
}

/// A mesh whose every vertex follows one joint for each of `weights`.
fn skinned(mut vertices: Vertices, weights: &[[f32; 4]]) -> Scene {
    for (set, &weights) in (0..).zip(weights) {
        let influences = Influences { joints: [0, 1, 2, 3].map(|it| 4 * set + it), weights };
        vertices.influence_sets.push(vec![influences; vertices.positions.len()]);
    }
    let mut scene = Scene::default();
    let rig = scene.add_node(None, Node::new("rig"));
    let mut skin = Skin::default();
    for number in 0..4 * weights.len() {
        let node = scene.add_node(Some(rig), Node::new(format!("joint{number}")));
        skin.joints.push(Joint { node, joint_from_mesh: DAffine3::IDENTITY });
    }
    let (skin, body) = (scene.add_skin(skin), add_mesh(&mut scene, "body", vertices));
    let Content::Mesh(instance) = &mut scene[body].content else { unreachable!() };
    instance.skin = Some(skin);
    scene
}

fn project(scene: &Scene, settings: &str) -> Scratch {
    let scratch = Scratch::empty();
    scratch.write("spinney.toml", format!("content = 'content'\n{settings}"));
    scratch.write("content/a.glb", Export::new(scene).to_glb().unwrap().to_bytes());
    scratch
}

fn read(scratch: &Scratch, file: &str) -> Scene {
    let imported = spinney_gltf::read(&scratch.read(file), &mut |_| Ok(None)).unwrap();
    assert_eq!(imported.warnings, []);
    imported.scene
}

fn built(scene: &Scene, settings: &str) -> Scene {
    let scratch = project(scene, settings);
    scratch.succeed(&["build"]);
    read(&scratch, "out/a.glb.glb")
}

fn vertices(scene: &Scene) -> impl Iterator<Item = &Vertices> {
    let instances = scene.nodes().filter_map(|node| scene[node].mesh());
    instances.flat_map(|instance| &scene[instance.mesh].primitives).map(Primitive::vertices)
}

fn only_vertices(scene: &Scene) -> &Vertices {
    vertices(scene).next().unwrap()
}

/// The farthest along any axis that a corner of one scene is from those of the other, at rest.
fn deviation(one: &Scene, other: &Scene) -> f64 {
    let [one, other] = [one, other].map(|scene| scene.world_triangles().into_flattened());
    assert_eq!(one.len(), other.len());
    let nearest = |point: &DVec3, others: &[DVec3]| {
        others.iter().map(|it| (it - point).abs().max_element()).fold(f64::MAX, f64::min)
    };
    let there = one.iter().map(|it| nearest(it, &other));
    there.chain(other.iter().map(|it| nearest(it, &one))).fold(0.0, f64::max)
}

#[test]
fn the_sample_gets_small_and_keeps_its_nodes_and_prefabs() {
    let scratch = Scratch::sample();
    scratch.succeed(&["build", "-o", "plain"]);
    let settings = String::from_utf8(scratch.read("spinney.toml")).unwrap();
    scratch.write("spinney.toml", format!("{COMPRESS}\n{settings}"));
    scratch.succeed(&["build"]);
    for source in ["models/vehicles/car.fbx", "models/nature/pine.fbx", "models/nature/terrain.fbx"]
    {
        let [plain, small] = ["plain", "out"].map(|out| {
            let mut prefab = scratch.json(&format!("{out}/{source}.prefab.json"));
            prefab["bounds"].take();
            for entity in prefab["entities"].as_array_mut().unwrap() {
                for component in entity["components"].as_array_mut().into_iter().flatten() {
                    component["bounds"].take();
                }
            }
            (prefab, scratch.json(&format!("{out}/{source}.glb"))["nodes"].take())
        });
        assert_eq!(plain, small, "{source}");
    }
    let [plain, small] = ["plain", "out"]
        .map(|out| scratch.read(&format!("{out}/models/nature/terrain.fbx.glb")).len());
    assert!(small < plain / 2, "{small} of {plain} bytes");
    scratch.succeed(&["convert", "out/models/vehicles/car.fbx.glb", "-o", "again.glb"]);
    assert_eq!(scratch.json("again.glb")["extensionsRequired"], json!(null));
}

#[test]
fn positions_keep_their_precision_at_any_size_place_and_scale() {
    for (origin, size, scale, most_error) in [
        (0.0, 2.0, 1.0, MOST_ERROR_METERS),
        (-500.0, 1000.0, 1.0, MOST_ERROR_METERS),
        (0.0, 0.02, 100.0, MOST_ERROR_METERS),
        (0.0, 200.0, 0.01, MOST_ERROR_METERS),
        (0.0, 0.004, 1.0, 0.004 / 4096.0),
        (4_000_000.0, 100.0, 1.0, 0.0),
    ] {
        let mut scene = Scene::default();
        let node = add_mesh(&mut scene, "rock", scattered(Vec3::splat(origin), size));
        scene[node].transform.scale = DVec3::splat(scale);
        let error = deviation(&built(&scene, ""), &built(&scene, COMPRESS));
        assert!(error <= most_error, "{error} m, for {size} at {origin} times {scale}");
    }
}

#[test]
fn pieces_round_a_common_vertex_alike_in_one_file_and_in_two() {
    let common = Vec3::new(0.123_456, 0.765_432, 0.333_333);
    let rounded = |sizes: &[f32]| {
        let mut scene = Scene::default();
        for (number, &size) in sizes.iter().enumerate() {
            add_mesh(&mut scene, &format!("piece{number}"), scattered(common, size));
        }
        let first = |it: &Vertices| it.positions.iter().copied().reduce(Vec3::min).unwrap();
        vertices(&built(&scene, COMPRESS)).map(first).collect::<Vec<_>>()
    };
    let together = rounded(&[0.01, 300.0]);
    assert_eq!(together[0], together[1]);
    assert_eq!(rounded(&[1.5]), rounded(&[300.0]));
}

#[test]
fn the_bounds_are_those_of_the_rounded_vertices() {
    let mut scene = Scene::default();
    add_mesh(&mut scene, "rock", scattered(Vec3::splat(0.1), 2.0));
    let scratch = project(&scene, COMPRESS);
    scratch.succeed(&["build"]);
    let product = read(&scratch, "out/a.glb.glb");
    let points = || only_vertices(&product).positions.iter().copied();
    let expected = [points().reduce(Vec3::min), points().reduce(Vec3::max)].map(Option::unwrap);
    let prefab = scratch.json("out/a.glb.prefab.json");
    for bounds in [&prefab["bounds"], &prefab["entities"][0]["components"][0]["bounds"]] {
        let corner =
            |key: &str| Vec3::from_array(serde_json::from_value(bounds[key].clone()).unwrap());
        assert_eq!([corner("min"), corner("max")], expected);
    }
}

#[test]
fn tiling_uvs_dark_colors_and_data_survive() {
    let mut source = scattered(Vec3::ZERO, 2.0);
    let (uv, dark) = (Vec2::new(-300.123, 77.777), Vec4::new(0.0011, 0.0003, 0.5, 1.0));
    source.uv_sets = vec![vec![uv; 30]];
    source.color_sets = vec![vec![dark; 30]];
    let mut scene = Scene::default();
    let node = add_mesh(&mut scene, "road", source);
    let product = built(&scene, COMPRESS);
    assert!(only_vertices(&product).uv_sets[0][0].abs_diff_eq(uv, 1.0 / 16384.0));
    assert!(only_vertices(&product).color_sets[0][0].abs_diff_eq(dark, 1e-5));

    let id = scene[node].mesh().unwrap().mesh;
    let mut data = scene[id].clone();
    data.color_use = ColorUse::Data;
    scene.replace_mesh(id, data);
    assert_eq!(only_vertices(&built(&scene, COMPRESS)).color_sets[0][0], dark);
}

#[test]
fn a_morphed_skin_keeps_its_pose() {
    let mut source = scattered(Vec3::ZERO, 2.0);
    // Two vertices that differ only in their target must stay two.
    source.positions[3] = source.positions[0];
    let mut morph = MorphOffsets::default();
    (morph.vertices, morph.positions) = (vec![3], vec![Vec3::splat(0.321)]);
    source.morphs = vec![morph];
    let mut scene = skinned(source, &[[0.4, 0.3, 0.2, 0.049], [0.03, 0.0209, 0.0001, 0.0]]);
    let (body, joint) = (scene.find("body").unwrap(), scene.find("rig/joint1").unwrap());
    scene[joint].transform.translation.x = 0.1;
    let Content::Mesh(instance) = &mut scene[body].content else { unreachable!() };
    instance.morph_weights = vec![1.0];

    let product = built(&scene, COMPRESS);
    assert!(deviation(&scene, &product) < 2.0 * MOST_ERROR_METERS + 0.1 / 255.0);
    let sets = &only_vertices(&product).influence_sets;
    let weights = sets.iter().flat_map(|set| set[0].weights).map(|it| (it * 255.0).round());
    assert_eq!(weights.collect::<Vec<_>>(), [102.0, 77.0, 51.0, 12.0, 8.0, 5.0, 0.0, 0.0]);
}

#[test]
fn a_clip_keeps_its_length_and_moves_far_geometry_true() {
    for distance in [1.0, 5000.0] {
        let mut scene = Scene::default();
        let node = add_mesh(&mut scene, "blade", scattered(Vec3::X * distance, 1.0));
        let (turn, place) = (Quat::from_rotation_y(0.777), Vec3::splat(0.123_456));
        let channel = |track| Channel::new(node, Interpolation::Linear, vec![0.0, 1.0, 2.5], track);
        let mut clip = Animation::default();
        clip.channels = vec![
            channel(Track::Rotation(vec![turn; 3])),
            channel(Track::Translation(vec![place; 3])),
        ];
        scene.animations.push(clip);

        let product = built(&scene, COMPRESS);
        let clip = &product.animations[0];
        assert_eq!(clip.duration_seconds(), 2.5);
        let [Track::Rotation(turns), Track::Translation(places)] =
            [0, 1].map(|it| &clip.channels[it].track)
        else {
            panic!("{clip:?}")
        };
        let tip = Vec3::X * distance;
        assert!((turns[0].normalize() * tip).distance(turn * tip) < 0.002);
        assert!(places.len() == 1 && places[0].abs_diff_eq(place, MOST_ERROR_METERS as f32));
    }
}

#[test]
fn a_channel_is_dropped_only_if_no_clip_moves_its_value() {
    let mut scene = Scene::default();
    let node = add_mesh(&mut scene, "door", scattered(Vec3::ZERO, 1.0));
    let channel = |track| Channel::new(node, Interpolation::Linear, vec![0.0, 2.0], track);
    for turn in [Quat::IDENTITY, Quat::from_rotation_y(1.0)] {
        let mut clip = Animation::default();
        clip.channels = vec![
            channel(Track::Scale(vec![Vec3::ONE; 2])),
            channel(Track::Rotation(vec![Quat::IDENTITY, turn])),
            channel(Track::Translation(vec![Vec3::ZERO; 2])),
        ];
        scene.animations.push(clip);
    }
    let outline = |scene: &Scene| {
        let clips = built(scene, COMPRESS).animations;
        clips.iter().map(|it| (it.channels.len(), it.duration_seconds())).collect::<Vec<_>>()
    };
    // The first clip must turn the door back after the second.
    assert_eq!(outline(&scene), [(1, 2.0), (1, 2.0)]);
    scene.animations.pop();
    assert_eq!(outline(&scene), [(1, 2.0)]);
    scene[node].content = Content::Empty;
    assert_eq!(outline(&scene), [(3, 2.0)]);
}

#[test]
fn max_influences_keeps_the_strongest_joints_and_all_the_weight() {
    let weights = [[0.05, 0.3, 0.04, 0.2], [0.25, 0.03, 0.12, 0.01]];
    let scene = skinned(scattered(Vec3::ZERO, 1.0), &weights);
    let strongest =
        [(1, 0.3), (4, 0.25), (3, 0.2), (6, 0.12), (0, 0.05), (2, 0.04), (5, 0.03), (7, 0.01)];
    for most in [1, 2, 4, 5, 100] {
        let product = built(&scene, &format!("meshes.max_influences = {most}"));
        let (sets, kept) = (&only_vertices(&product).influence_sets, &strongest[..most.min(8)]);
        assert_eq!(sets.len(), kept.len().div_ceil(4));
        let total: f32 = kept.iter().map(|it| it.1).sum();
        let found = sets.iter().flat_map(|set| set[0].joints.into_iter().zip(set[0].weights));
        for (place, (joint, weight)) in found.enumerate() {
            let (wanted, share) = kept.get(place).copied().unwrap_or_default();
            assert!(joint == wanted && (weight - share / total).abs() < 1e-6, "{most}: {sets:?}");
        }
    }
    let run = project(&scene, "meshes.max_influences = 0").run(&["build"]);
    assert!(run.status != 0 && run.stderr.contains("`max_influences` is at least 1"), "{run:?}");
}

#[test]
fn each_setting_rebuilds_and_has_its_own_entry_in_the_cache() {
    let scratch = project(&skinned(scattered(Vec3::ZERO, 1.0), &[[0.4, 0.3, 0.2, 0.1]]), "");
    let statuses = ["", COMPRESS, "meshes.max_influences = 2", COMPRESS].map(|settings| {
        scratch.write("spinney.toml", format!("content = 'content'\ncache = 'cache'\n{settings}"));
        let report = serde_json::from_str(&scratch.succeed(&["build", "--json"]).stdout);
        let report: serde_json::Value = report.unwrap();
        items(&report["sources"]).next().unwrap()["status"].clone()
    });
    assert_eq!(statuses, ["built", "built", "built", "cached"]);
}
