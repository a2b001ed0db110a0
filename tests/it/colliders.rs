//! Colliders, from a marked model to a ray cast in a physics engine.

use glam::{DQuat, DVec3, Quat, Vec3};
use parry3d::math::Pose;
use parry3d::query::Ray;
use parry3d::shape::SharedShape;
use serde_json::{Value, json};
use spinney_gltf::Export;
use spinney_scene::{
    Content, Influences, Joint, Mesh, MeshInstance, MorphOffsets, Node, NodeId, Primitive, Scene,
    Skin, Topology, Transform, Vertices,
};

use crate::scratch::Scratch;

const COLLISION: &str = "o3de.default.physics.collision";

/// Unit cubes at these places, as one mesh.
fn cubes(centers: &[[f32; 3]]) -> Mesh {
    let (corners, triangles) = parry3d::shape::Cuboid::new(Vec3::splat(0.5)).to_trimesh();
    let cube = |&center: &[f32; 3]| {
        let positions = corners.iter().map(|&corner| corner + Vec3::from(center)).collect();
        Primitive::new(Topology::Triangles, Vertices::new(positions), triangles.concat()).unwrap()
    };
    Mesh::new("cubes", centers.iter().map(cube).collect())
}

struct Built {
    prefab: Value,
    physics: Value,
    model: Value,
    scene: Scene,
    stderr: String,
}

/// Builds hidden nodes with these properties, all of one mesh, 10 m apart along Z under `parent`.
fn build(mesh: Mesh, parent: Transform, own: Transform, marks: &[&[(&str, &str)]]) -> Built {
    let mut scene = Scene::default();
    let (mesh, mut top) = (scene.add_mesh(mesh), Node::new("top"));
    top.transform = parent;
    let top = scene.add_node(None, top);
    for (place, properties) in marks.iter().enumerate() {
        let mut node = Node::new(format!("part{place}"));
        node.transform = Transform { translation: DVec3::Z * 10.0 * place as f64, ..own };
        (node.visible, node.content) = (false, Content::Mesh(MeshInstance::new(mesh)));
        node.properties = properties.iter().map(|&(key, value)| (key, value.into())).collect();
        scene.add_node(Some(top), node);
    }
    build_scene(&scene, "")
}

fn build_scene(scene: &Scene, settings: &str) -> Built {
    let scratch = Scratch::empty();
    scratch.write("spinney.toml", settings);
    scratch.write("content/a.glb", Export::new(scene).to_glb().unwrap().to_bytes());
    let stderr = scratch.succeed(&["build", "content", "-o", "out"]).stderr;
    Built {
        prefab: scratch.json("out/a.glb.prefab.json"),
        model: scratch.json("out/a.glb.glb"),
        physics: scratch.json("out/a.glb.physics.glb"),
        scene: spinney_import::import_file(&scratch.path("out/a.glb.physics.glb")).unwrap().scene,
        stderr,
    }
}

fn numbers<const N: usize>(list: &Value) -> [f32; N] {
    std::array::from_fn(|place| list[place].as_f64().unwrap() as f32)
}

impl Built {
    fn colliders(&self) -> Vec<&Value> {
        let entities = self.prefab["entities"].as_array().unwrap();
        entities.iter().flat_map(|entity| entity["components"].as_array().unwrap()).collect()
    }

    /// Loads every collider into parry as an engine would, and gives the nearest hit.
    fn cast(&self, origin: [f32; 3], direction: Vec3) -> Option<f32> {
        let load = |collider: &Value| {
            let node = self.scene.nodes().nth(collider["node"].as_u64().unwrap() as usize).unwrap();
            let holder = self.scene.subtree(node).last().unwrap();
            let primitive = &self.scene[self.scene[holder].mesh().unwrap().mesh].primitives[0];
            let world = self.scene.world_from_local(holder).as_affine3a();
            let points: Vec<Vec3> = primitive
                .vertices()
                .positions
                .iter()
                .map(|&it| world.transform_point3(it))
                .collect();
            let number = |name: &str| collider[name].as_f64().unwrap() as f32;
            let fitted = match collider["shape"].as_str().unwrap() {
                "mesh" => {
                    return (
                        Pose::IDENTITY,
                        SharedShape::trimesh(points, primitive.triangles().to_vec()).unwrap(),
                    );
                }
                "convex" => return (Pose::IDENTITY, SharedShape::convex_hull(&points).unwrap()),
                "sphere" => SharedShape::ball(number("radius")),
                "capsule" => SharedShape::capsule_y(number("height") / 2.0, number("radius")),
                _ => {
                    let [x, y, z] = numbers(&collider["size"]);
                    SharedShape::cuboid(x / 2.0, y / 2.0, z / 2.0)
                }
            };
            (
                Pose::from_parts(
                    numbers(&collider["center"]).into(),
                    Quat::from_array(numbers(&collider["rotation"])),
                ),
                fitted,
            )
        };
        let ray = Ray::new(origin.into(), direction);
        let hits = self
            .colliders()
            .into_iter()
            .map(load)
            .filter_map(|(pose, shape)| shape.cast_ray(&pose, &ray, 100.0, true));
        hits.reduce(f32::min)
    }
}

#[test]
fn a_ray_meets_each_shape_where_the_parents_scale_puts_it() {
    // A mirrored post, 2 by 6 by 2 meters, around (5, 0, 0).
    let parent = Transform {
        translation: DVec3::X * 5.0,
        rotation: DQuat::IDENTITY,
        scale: DVec3::new(-2.0, 6.0, 2.0),
    };
    let turned =
        Transform { rotation: DQuat::from_rotation_z(90_f64.to_radians()), ..Transform::IDENTITY };
    let cap = 3.0 + 2_f32.sqrt();
    for (shape, top) in [
        ("mesh", 3.0),
        ("convex", 3.0),
        ("decompose", 3.0),
        ("box", 3.0),
        ("sphere", 11_f32.sqrt()),
        ("capsule", cap),
    ] {
        let built = build(cubes(&[[0.0; 3]]), parent, turned, &[&[(COLLISION, shape)]]);
        let found = 10.0 - built.cast([5.0, 10.0, 0.0], Vec3::NEG_Y).unwrap();
        assert!((found - top).abs() < 0.01, "the {shape} ends at {found}");
        assert_eq!(built.cast([9.0, 10.0, 0.0], Vec3::NEG_Y), None);
        let drawn = built
            .scene
            .world_triangles()
            .concat()
            .iter()
            .map(|corner| corner.y)
            .fold(0.0, f64::max);
        assert!((drawn - f64::from(top)).abs() < 0.01, "the {shape}'s triangles end at {drawn}");
    }
}

#[test]
fn a_sheared_collider_stays_in_place_and_faces_outward() {
    let parent = Transform { scale: DVec3::new(-4.0, 1.0, 1.0), ..Transform::IDENTITY };
    let turned =
        Transform { rotation: DQuat::from_rotation_z(45_f64.to_radians()), ..Transform::IDENTITY };
    let built = build(cubes(&[[0.0; 3]]), parent, turned, &[&[(COLLISION, "mesh")]]);
    let volume: f64 =
        built.scene.world_triangles().iter().map(|[a, b, c]| a.dot(b.cross(*c)) / 6.0).sum();
    assert!((volume - 4.0).abs() < 1e-4, "{volume}");
    let reach = 10.0 - built.cast([10.0, 0.001, 0.1], Vec3::NEG_X).unwrap();
    assert!((reach - 8_f32.sqrt()).abs() < 0.01, "{reach}");
}

#[test]
fn a_ray_passes_through_a_decomposed_arch_but_not_its_hull() {
    let arch = [
        [0., 0., 0.],
        [0., 1., 0.],
        [0., 2., 0.],
        [1., 2., 0.],
        [2., 2., 0.],
        [2., 1., 0.],
        [2., 0., 0.],
    ];
    let built = |shape| {
        build(cubes(&arch), Transform::IDENTITY, Transform::IDENTITY, &[&[(COLLISION, shape)]])
    };
    let (pieces, hull) = (built("decompose"), built("convex"));
    assert!(pieces.colliders().iter().all(|collider| collider["shape"] == "convex"));
    assert_eq!(pieces.cast([1.0, 0.5, 5.0], Vec3::NEG_Z), None);
    assert!(pieces.cast([1.0, 2.0, 5.0], Vec3::NEG_Z).is_some());
    assert!(hull.cast([1.0, 0.5, 5.0], Vec3::NEG_Z).is_some());
}

#[test]
fn names_make_compounds_and_instances_share_a_mesh() {
    let name = ("o3de.default.physics.name", "hull");
    let marks: [&[_]; 3] = [
        &[(COLLISION, "convex"), name, ("o3de.default.physics.material", "oak")],
        &[(COLLISION, "box")],
        &[(COLLISION, "convex"), name],
    ];
    let physics =
        build(cubes(&[[0.0; 3]]), Transform::IDENTITY, Transform::IDENTITY, &marks).physics;
    let node = |index: &Value| &physics["nodes"][index.as_u64().unwrap() as usize];
    let shapes_of = |body: &Value| -> Value {
        let children = body["children"].as_array().unwrap().iter().map(node);
        let numbers = children.filter_map(|child| {
            child["extensions"]["OMI_physics_body"]["collider"]["shape"].as_u64()
        });
        numbers
            .map(|number| {
                physics["extensions"]["OMI_physics_shape"]["shapes"][number as usize].clone()
            })
            .collect()
    };
    let [hull, rest] = [0, 1].map(|place| node(&physics["scenes"][0]["nodes"][place]));
    let convex = json!({ "type": "convex", "convex": { "mesh": 0 } });
    assert_eq!((&hull["name"], shapes_of(hull)), (&json!("hull"), json!([convex, convex])));
    assert_eq!(shapes_of(rest), json!([{ "type": "box", "box": { "size": [1.0, 1.0, 1.0] } }]));
    assert_eq!(node(&hull["children"][0])["extras"], json!({ "physics_material": "oak" }));
    assert_eq!(physics["meshes"].as_array().unwrap().len(), 2);
}

#[test]
fn vertex_limit_is_a_setting_and_a_flat_hull_a_warning() {
    let limited = [(COLLISION, "convex"), ("o3de.default.physics.max_vertices", "6")];
    let built = build(cubes(&[[0.0; 3]]), Transform::IDENTITY, Transform::IDENTITY, &[&limited]);
    assert_eq!(built.physics["accessors"][0]["count"], 6);

    let sheet =
        Primitive::new(Topology::Triangles, Vertices::new(Vec3::AXES.into()), vec![0, 1, 2])
            .unwrap();
    let built = build(
        Mesh::new("sheet", vec![sheet]),
        Transform::IDENTITY,
        Transform::IDENTITY,
        &[&limited],
    );
    assert_eq!(built.colliders()[0]["shape"], "mesh");
    assert!(built.stderr.contains("because the mesh is flat"), "{}", built.stderr);
}

/// A scene of one node, with these properties.
fn lone(name: &str, mesh: Mesh, properties: &[(&str, &str)]) -> (Scene, NodeId) {
    let (mut scene, mut node) = (Scene::default(), Node::new(name));
    node.content = Content::Mesh(MeshInstance::new(scene.add_mesh(mesh)));
    node.properties = properties.iter().map(|&(key, value)| (key, value.into())).collect();
    let node = scene.add_node(None, node);
    (scene, node)
}

const GATE: [[f32; 3]; 3] = [[-2.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0, 3.0, 0.0]];

#[test]
fn a_collider_is_where_its_skin_and_shape_keys_rest() {
    let cube = &cubes(&[[0.0; 3]]).primitives[0];
    let mut vertices = cube.vertices().clone();
    vertices.influence_sets =
        vec![vec![Influences { joints: [0; 4], weights: [1.0, 0.0, 0.0, 0.0] }; 8]];
    let mut lift = MorphOffsets::default();
    (lift.vertices, lift.positions) = ((0..8).collect(), vec![Vec3::Y * 4.0; 8]);
    vertices.morphs.push(lift);
    let primitive = Primitive::new(Topology::Triangles, vertices, cube.indices().to_vec()).unwrap();
    for shape in ["box", "mesh"] {
        let (mut scene, body) =
            lone("body", Mesh::new("body", vec![primitive.clone()]), &[(COLLISION, shape)]);
        scene[body].transform.scale = DVec3::splat(0.01);
        let hips = scene.add_node(None, Node::new("hips"));
        scene[hips].transform.translation = DVec3::Y;
        let mut skin = Skin::default();
        skin.joints.push(Joint { node: hips, joint_from_mesh: glam::DAffine3::IDENTITY });
        let skin = scene.add_skin(skin);
        let Content::Mesh(instance) = &mut scene[body].content else { unreachable!() };
        (instance.skin, instance.morph_weights) = (Some(skin), vec![0.5]);
        let top = 10.0 - build_scene(&scene, "").cast([0.4, 10.0, 0.3], Vec3::NEG_Y).unwrap();
        assert!((top - 3.5).abs() < 1e-3, "the {shape} ends at {top}");
    }
}

#[test]
fn a_ucx_mesh_has_a_hull_for_each_piece_and_a_convex_one_has_one() {
    let built = build_scene(&lone("kit:UCX_gate", cubes(&GATE), &[]).0, "");
    assert_eq!((built.colliders().len(), built.cast([0.0, 0.0, 5.0], Vec3::NEG_Z)), (3, None));
    let built = build_scene(&lone("gate", cubes(&GATE), &[(COLLISION, "convex")]).0, "");
    assert_eq!(built.colliders().len(), 1);
}

#[test]
fn too_few_hulls_for_an_opening_are_a_warning_that_names_the_key() {
    let key = "o3de.default.physics.max_hulls";
    for (hulls, warns) in [("2", true), ("3", false)] {
        let (scene, _) = lone("gate", cubes(&GATE), &[(COLLISION, "decompose"), (key, hulls)]);
        let stderr = build_scene(&scene, "").stderr;
        assert_eq!(stderr.contains(key), warns, "{stderr}");
    }
}

#[test]
fn godot_finds_nothing_to_draw_or_to_replace() {
    let mut mesh = cubes(&[[0.0; 3]]);
    mesh.name = "tire-col".into();
    let (scene, _) = lone("tire-col", mesh, &[("o3de.default.physics.name", "front_wheel")]);
    let built = build_scene(&scene, "conventions.godot = true");
    for file in [&built.physics, &built.model] {
        for named in ["nodes", "meshes"].iter().flat_map(|it| file[it].as_array().unwrap()) {
            let name = named["name"].as_str().unwrap();
            assert!(!name.ends_with("-col") && !name.ends_with("_wheel"), "{name}");
        }
    }
    let nodes = built.physics["nodes"].as_array().unwrap();
    let holder = nodes.iter().find(|node| node.get("mesh").is_some()).unwrap();
    assert_eq!(holder["extensions"]["KHR_node_visibility"]["visible"], false);
    assert!(built.colliders().iter().any(|it| it["name"] == "front_wheel"));
}

#[test]
fn a_capsule_has_the_radii_of_both_godot_and_the_extension() {
    let built = build_scene(&lone("UCP_post", cubes(&[[0.0; 3], [0.0, 3.0, 0.0]]), &[]).0, "");
    let capsule = &built.physics["extensions"]["OMI_physics_shape"]["shapes"][0]["capsule"];
    for key in ["radius", "radiusTop", "radiusBottom"] {
        assert!((capsule[key].as_f64().unwrap() - 0.5_f64.sqrt()).abs() < 1e-3, "{capsule}");
    }
}
