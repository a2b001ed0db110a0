use glam::{Vec2, Vec3};
use spinney_scene::{Scene, Topology, Vertices};

use crate::fixture::{Fbx, SQUARE, assert_near, import_text, messages, primitives};

fn element(kind: &str, mapping: &str, arrays: &str) -> String {
    format!("LayerElement{kind}: 0 {{ MappingInformationType: \"{mapping}\" {arrays} }}")
}

/// One attribute at each corner of the first primitive.
fn at_corners<T: Copy>(scene: &Scene, attribute: impl Fn(&Vertices) -> &[T]) -> Vec<T> {
    let primitive = &primitives(scene)[0];
    primitive
        .indices()
        .iter()
        .map(|&index| attribute(primitive.vertices())[index as usize])
        .collect()
}

/// The U at each of the square's corners, where value `i` has U = `i` + 1, and the warnings.
fn check_uvs(mapping: &str, count: usize, indices: &str, expected: [u8; 6], warnings: &[&str]) {
    let values: Vec<_> = (1..=count).map(|u| format!("{u},0")).collect();
    let uvs = element("UV", mapping, &format!("UV: {} {indices}", values.join(",")));
    let imported = Fbx::new().mesh("", &format!("{SQUARE} {uvs}")).import();
    let found = at_corners(&imported.scene, |vertices| &vertices.uv_sets[0]);
    assert_eq!(found, expected.map(|u| Vec2::new(u.into(), 1.0)), "{mapping} {indices}");
    assert_eq!(imported.warnings.iter().map(|found| &found.message).collect::<Vec<_>>(), warnings);
}

#[test]
fn every_mapping_works_with_and_without_indices() {
    check_uvs("ByPolygonVertex", 6, "", [1, 2, 3, 4, 5, 6], &[]);
    check_uvs("ByPolygonVertex", 2, "UVIndex: 1,0,0,1,1,0", [2, 1, 1, 2, 2, 1], &[]);
    check_uvs("ByVertice", 4, "", [1, 2, 3, 1, 3, 4], &[]);
    check_uvs("ByVertex", 2, "UVIndex: 1,1,0,0", [2, 2, 1, 2, 1, 1], &[]);
    check_uvs("ByPolygon", 2, "", [1, 1, 1, 2, 2, 2], &[]);
    check_uvs("ByPolygon", 2, "UVIndex: 1,0", [2, 2, 2, 1, 1, 1], &[]);
    check_uvs("ByPolygon", 6, "", [1, 2, 3, 4, 5, 6], &[]);
    check_uvs("AllSame", 2, "UVIndex: 1", [2; 6], &[]);
}

#[test]
fn absent_negative_and_wild_indices_keep_the_mesh() {
    let two = ["2 corners have no value in UV, or an index out of range"];
    check_uvs("ByPolygonVertex", 3, "UVIndex: 0,1,2,-1,-1,-1", [1, 2, 3, 0, 0, 0], &[]);
    check_uvs("ByPolygonVertex", 3, "UVIndex: 0,1,2,3,-7,0", [1, 2, 3, 0, 0, 1], &two);
    check_uvs("ByPolygonVertex", 3, "UVIndex: 0,1,2,0", [1, 2, 3, 1, 0, 0], &two);
    check_uvs("ByPolygonVertex", 4, "UVIndex: *0 { }", [1, 2, 3, 4, 0, 0], &two);
    check_uvs("ByVertice", 4, "UVIndex: 4294967297,1,2,3", [0, 2, 3, 0, 3, 4], &two);
}

#[test]
fn indices_with_polygon_end_marks_are_read_as_meant() {
    let warning = ["the indices of UV are negated at the end of each polygon"];
    check_uvs("ByPolygonVertex", 4, "UVIndex: 0,1,-3,0,2,-4", [1, 2, 3, 1, 3, 4], &warning);
}

#[test]
fn equal_corners_are_welded() {
    assert_eq!(primitives(&Fbx::new().mesh("", SQUARE).scene())[0].indices(), [0, 1, 2, 0, 2, 3]);
}

#[test]
fn sets_are_ordered_by_their_numbers() {
    let set = |number: u32| {
        element("Color", "AllSame", &format!("Colors: 0.{number},0,0,1")).replacen(
            '0',
            &number.to_string(),
            1,
        )
    };
    let scene = Fbx::new().mesh("", &format!("{SQUARE} {} {}", set(5), set(0))).scene();
    let reds: Vec<_> =
        primitives(&scene)[0].vertices().color_sets.iter().map(|set| set[0].x).collect();
    assert_eq!(reds, [0.0, 0.5]);
}

#[test]
fn uv_set_named_for_its_map_is_a_uv_set() {
    let uvs = element("EmissiveUV", "AllSame", "UV: 0.5,1");
    let scene = Fbx::new().mesh("", &format!("{SQUARE} {uvs}")).scene();
    assert_eq!(primitives(&scene)[0].vertices().uv_sets[0][0], Vec2::new(0.5, 0.0));
}

#[test]
fn concave_polygon_keeps_its_area_and_needs_no_end_mark() {
    let l_shape = "Vertices: 2,1,0, 1,1,0, 1,2,0, 0,2,0, 0,0,0, 1,0,0, 2,0,0 PolygonVertexIndex: 0,1,2,3,4,5,6";
    let triangles = Fbx::new().mesh("", l_shape).scene().world_triangles();
    assert_eq!(triangles.len(), 5);
    assert_eq!(triangles.iter().map(|&[a, b, c]| (b - a).cross(c - a).length()).sum::<f64>(), 6.0);
}

#[test]
fn loose_edges_and_points_are_kept() {
    let scene = Fbx::new()
        .mesh("", "Vertices: 0,0,0,1,0,0,0,1,0 PolygonVertexIndex: -1,0,-2,0,1,-3")
        .scene();
    let topologies: Vec<_> =
        primitives(&scene).iter().map(|primitive| primitive.topology()).collect();
    assert_eq!(topologies, [Topology::Triangles, Topology::Lines, Topology::Points]);
}

#[test]
fn normals_are_made_unit_and_zero_ones_rebuilt() {
    let normals = element("Normal", "ByPolygon", "Normals: 0,3,4, 0,0,0");
    let scene = Fbx::new().mesh("", &format!("{SQUARE} {normals}")).scene();
    let found = at_corners(&scene, |vertices| &vertices.normals);
    assert_eq!([found[0], found[3]], [Vec3::new(0.0, 0.6, 0.8), Vec3::Z]);
}

#[test]
fn missing_normals_follow_the_smoothing_data() {
    // Two triangles at a right angle, which share the edge that corner 0 starts.
    let fold = "Vertices: 0,0,0, 1,0,0, 0,1,0, 0,0,1 PolygonVertexIndex: 0,1,-3, 1,0,-4 Edges: 1,0";
    let first_normal = |mapping: &str, flags: &str| {
        let smoothing = element("Smoothing", mapping, &format!("Smoothing: {flags}"));
        primitives(&Fbx::new().mesh("", &format!("{fold} {smoothing}")).scene())[0]
            .vertices()
            .normals[0]
    };
    let (hard, soft) = ([0.0, 0.0, 1.0], [0.0, 0.5_f64.sqrt(), 0.5_f64.sqrt()]);
    assert_near(first_normal("ByEdge", "0,1"), soft);
    assert_near(first_normal("ByEdge", "1,0"), hard);
    assert_near(first_normal("ByPolygon", "3,6"), soft);
    assert_near(first_normal("ByPolygon", "1,2"), hard);
}

#[test]
fn baked_mirror_keeps_faces_normals_and_bitangents_outward() {
    let layers = [
        element("Normal", "AllSame", "Normals: 0,0,1"),
        element("UV", "AllSame", "UV: 0,0"),
        element("Tangent", "AllSame", "Tangents: 1,0,0"),
        element("Binormal", "AllSame", "Binormals: 0,1,0"),
    ];
    let scene = Fbx::new()
        .mesh("GeometricScaling=-2,1,1", &format!("{SQUARE} {}", layers.concat()))
        .scene();
    let [a, b, c] = scene.world_triangles()[0];
    let vertices = primitives(&scene)[0].vertices();
    assert_near((b - a).cross(c - a), [0.0, 0.0, 2.0]);
    assert_eq!(
        (vertices.normals[0], vertices.tangents[0].to_array()),
        (Vec3::Z, [-1.0, 0.0, 0.0, -1.0])
    );
}

#[test]
fn non_finite_points_are_repaired() {
    let imported = Fbx::new()
        .mesh("", "Vertices: nan,0,0,1e300,0,0,0,1,0 PolygonVertexIndex: 0,1,-3")
        .import();
    assert_eq!(
        messages(&imported),
        [r#"node "m": 2 infinite or NaN points were moved to the origin"#]
    );
}

#[test]
fn point_out_of_range_is_an_error() {
    let error = Fbx::new().mesh("", "Vertices: 0,0,0\nPolygonVertexIndex: 0,0,-8").error();
    assert!(
        error.ends_with(
            r#"Geometry "g"/PolygonVertexIndex: a polygon uses point 7, but there are 1"#
        ),
        "{error}"
    );
}

#[test]
fn old_files_keep_the_mesh_in_the_model_and_repeat_instances() {
    let model = |name: &str| {
        format!(r#"Model: "Model::{name}", "Mesh" {{ {SQUARE} NodeAttributeName: "Geometry::g" }}"#)
    };
    let text = format!(
        "; FBX 6.1.0 project file\nObjects: {{ {} {} }} Connections: {{}}",
        model("a"),
        model("b")
    );
    let scene = import_text(&text).scene;
    assert_eq!((scene.meshes().len(), scene.world_triangles().len()), (1, 4));
    let moved = text.replacen("1,1,0", "2,1,0", 1);
    assert_eq!(import_text(&moved).scene.meshes().len(), 2);
}
