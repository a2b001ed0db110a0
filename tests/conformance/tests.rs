//! The comparison must pass a right scene, and fail each kind of wrong one.

use glam::{DQuat, Vec3};
use spinney_scene::{
    Animation, Channel, Interpolation, NodeId, Primitive, PropertyMap, Scene, Topology, Track,
    Vertices,
};

use super::*;
use crate::compare::{ASPECTS, Outcome};

const FILE: &str = r#"; FBX 7.4.0 project file
FBXHeaderExtension: {
    FBXVersion: 7400
}
Objects: {
    Model: 1, "Model::m", "Mesh" {
        Properties70: {
            P: "mass", "Number", "", "A+U",2.5
        }
    }
    Geometry: 2, "Geometry::g", "Mesh" {
        Vertices: *12 { a: 0,0,0,100,0,0,100,100,0,0,100,0 }
        PolygonVertexIndex: *4 { a: 0,1,2,-4 }
        LayerElementNormal: 0 {
            MappingInformationType: "AllSame"
            ReferenceInformationType: "Direct"
            Normals: *3 { a: 0,0,1 }
        }
        LayerElementUV: 0 {
            MappingInformationType: "ByPolygonVertex"
            ReferenceInformationType: "Direct"
            UV: *8 { a: 0,0,1,0,1,1,0,1 }
        }
    }
    Material: 3, "Material::paint", "" {
    }
    AnimationStack: 4, "AnimStack::idle", "" {
    }
}
Connections: {
    C: "OO",1,0
    C: "OO",2,1
    C: "OO",3,1
}
"#;

#[track_caller]
fn check(spoil: impl FnOnce(&mut Scene, NodeId), expected: &[&str]) {
    let mut scene = spinney_fbx_import::import(FILE.as_bytes()).unwrap().scene;
    let node = scene.find("m").unwrap();
    spoil(&mut scene, node);
    let oracle = oracle::Oracle::load(FILE.as_bytes()).unwrap();
    let Outcome::Compared { verdicts, .. } = compare::scene(&scene, &oracle) else { panic!() };
    let wrong = ASPECTS.into_iter().zip(verdicts).filter(|(_, verdict)| *verdict != Some(Ok(())));
    assert_eq!(wrong.map(|(aspect, _)| aspect).collect::<Vec<_>>(), expected);
}

#[track_caller]
fn check_mesh(spoil: impl FnOnce(&mut Vertices, &mut Vec<u32>), expected: &[&str]) {
    let edit = |scene: &mut Scene, node: NodeId| {
        let mesh = scene[node].mesh().unwrap().mesh;
        let (mut vertices, mut indices) = scene[mesh].primitives.remove(0).into_parts();
        spoil(&mut vertices, &mut indices);
        scene[mesh]
            .primitives
            .push(Primitive::new(Topology::Triangles, vertices, indices).unwrap());
    };
    check(edit, expected);
}

#[test]
fn either_diagonal_is_right() {
    check_mesh(|_, indices| *indices = vec![0, 1, 2, 0, 2, 3], &[]);
    check_mesh(|_, indices| *indices = vec![1, 2, 3, 1, 3, 0], &[]);
}

#[test]
fn each_fault_fails_its_aspect() {
    check_mesh(|_, indices| indices.reverse(), &["triangles"]);
    check_mesh(|vertices, _| vertices.normals[0] = Vec3::X, &["normals"]);
    check_mesh(|vertices, _| vertices.uv_sets[0].swap(0, 1), &["uvs"]);
    check(|scene, node| scene[node].properties = PropertyMap::default(), &["properties"]);
    let rename = |scene: &mut Scene, node: NodeId| {
        let material = scene[node].mesh().unwrap().material(0).unwrap();
        scene[material].name.clear();
    };
    check(rename, &["materials"]);
    check(
        |scene, node| scene[node].transform.rotation = DQuat::from_rotation_z(0.1),
        &["nodes", "triangles", "normals", "uvs", "animation"],
    );
    let animate = |scene: &mut Scene, node: NodeId| {
        let mut clip = Animation::default();
        clip.name = "idle".into();
        clip.channels = vec![Channel::new(
            node,
            Interpolation::Linear,
            vec![0.0],
            Track::Translation(vec![Vec3::X]),
        )];
        scene.animations = vec![clip];
    };
    check(animate, &["animation"]);
}

#[test]
fn folder_passes_only_with_a_file_that_was_compared() {
    let folder = tempfile::tempdir().unwrap();
    let passes =
        || run(&Args { dir: folder.path().into(), at_least: 99.0 }, &mut io::sink()).is_ok();
    assert!(!passes());
    fs::write(folder.path().join("refused.fbx"), "").unwrap();
    assert!(!passes());
    fs::write(folder.path().join("right.FBX"), FILE).unwrap();
    assert!(passes());
}
