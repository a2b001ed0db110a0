use std::collections::BTreeMap;

use serde_json::json;

use crate::scratch::Scratch;

const MEADOW: &str = r#"
settings = { view_area_grid_size = 1, sector_point_density = 2 }
surface = [{ kind = "plane", height = 3 }]
area = [{ name = "meadow", descriptors = [{ name = "daisy" }] }]
"#;

fn with_world(text: &str) -> Scratch {
    let scratch = Scratch::empty();
    scratch.write("world.toml", text);
    scratch
}

#[test]
fn a_negative_camera_gives_the_instances_in_query_order() {
    let scratch = with_world(MEADOW);
    let run = scratch.succeed(&["scatter", "world.toml", "--camera", "-0.5,-20", "-o", "out.json"]);
    let daisy = |x: f64, z: f64, key: &str| {
        json!({
            "area": "meadow", "descriptor": "daisy", "asset": "daisy", "key": format!("fffffe8656a5a1{key}"),
            "position": [x, 3.0, z], "rotation": [0.0, 0.0, 0.0, 1.0], "scale": 1.0,
        })
    };
    let all = [
        daisy(-16.0, -32.0, "c9"),
        daisy(-8.0, -32.0, "c8"),
        daisy(-16.0, -24.0, "89"),
        daisy(-8.0, -24.0, "88"),
    ];
    assert_eq!(scratch.json("out.json"), json!({ "version": 1, "instances": all }));
    assert_eq!(run.stderr, "wrote 4 instances to out.json\n");
}

#[test]
fn a_view_of_many_tiles_gives_each_sector_once_in_query_order() {
    let settings = "size = 29, sector_search_padding = 1, sector_point_density = 1";
    let scratch = with_world(&MEADOW.replace("size = 1, sector_point_density = 2", settings));
    // The second view reaches past the farthest place for a camera.
    for (camera, middle) in [("0,0", 0.0), ("1e9,0", 1e9)] {
        scratch.succeed(&["scatter", "world.toml", "--camera", camera, "-o", "out.json"]);
        let list = scratch.json("out.json");
        let found: Vec<_> =
            list["instances"].as_array().unwrap().iter().map(|it| it["position"].clone()).collect();
        let meters = || (-14..=14).map(|sector| f64::from(sector) * 16.0);
        let grid = meters().flat_map(|z| meters().map(move |x| json!([middle + x, 3.0, z])));
        assert_eq!(found, grid.collect::<Vec<_>>());
    }
}

#[test]
fn a_bad_world_is_one_error_and_leaves_the_output_alone() {
    let scratch = with_world(&MEADOW.replace("height", "heigth"));
    scratch.write("out.json", "earlier");
    let run = scratch.run(&["scatter", "world.toml", "-o", "out.json"]);
    let expected = "error: world.toml:3:30: unknown key `heigth`; did you mean `height`?\n";
    assert!(run.status == 1 && run.stderr.starts_with(expected), "{run:?}");
    assert_eq!(scratch.read("out.json"), b"earlier");
}

#[test]
fn a_bad_camera_or_output_name_is_wrong_usage() {
    let scratch = with_world(MEADOW);
    for (camera, output, reason) in [
        ("1", "a.json", "two numbers and a comma"),
        ("nan,0", "a.json", "must be finite"),
        ("0,1e30", "a.json", "within 1e9 m"),
        ("0,0", "a.txt", "must end in .json, .csv, .png or .glb"),
    ] {
        let run = scratch.run(&["scatter", "world.toml", "--camera", camera, "-o", output]);
        assert!(run.status == 2 && run.stderr.contains(reason), "{run:?}");
    }
}

#[test]
fn the_census_names_the_filter_that_refused() {
    let world = r#"
        settings = { view_area_grid_size = 1, sector_point_density = 4 }
        surface = [{ kind = "plane", slope = [1, 0] }]
        [[area]]
        name = "meadow"
        descriptors = [{ name = "daisy" }]
        filters = [{ kind = "slope" }, { kind = "altitude", range = [0, 1] }]
    "#;
    assert_eq!(
        with_world(world).succeed(&["scatter", "world.toml"]).stdout,
        "16 points of ground, 12 left free\nmeadow: claimed 4 of 16, planted 4\n        12 refused: filter 2 (altitude)\n"
    );
}

#[test]
fn csv_keeps_names_as_text() {
    let scratch = with_world(&MEADOW.replace("\"meadow\"", "'a,\"b\"'").replace("daisy", "=1+1"));
    scratch.succeed(&["scatter", "world.toml", "--region", "8,-8,9,-7", "-o", "out.csv"]);
    let expected = "area,descriptor,x,y,z,qx,qy,qz,qw,scale,key,asset\n\
        \"a,\"\"b\"\"\",\"'=1+1\",8,3,-8,0,0,0,1,1,\"c007ff761004370b\",\"'=1+1\"\n";
    assert_eq!(String::from_utf8(scratch.read("out.csv")).unwrap(), expected);
}

#[test]
fn a_region_of_many_tiles_holds_what_a_view_has_there() {
    let scratch = with_world(
        r#"
        settings = { view_area_grid_size = 60, sector_point_density = 2, sector_size_in_meters = 2 }
        surface = [{ kind = "plane" }]
        [[area]]
        name = "meadow"
        descriptors = [{ name = "daisy" }]
        filters = [{ kind = "distance_between", radius = 0.4 }]
        modifiers = [{ kind = "position", min = [-3, 0, -3], max = [3, 0, 3] }]
        "#,
    );
    scratch.succeed(&["scatter", "world.toml", "-o", "view.json"]);
    scratch.succeed(&[
        "scatter",
        "world.toml",
        "--region",
        "41,-20.5,-37,30",
        "-o",
        "region.json",
        "-o",
        "region.png",
    ]);
    let sorted = |file: &str, keep: &dyn Fn(f64, f64) -> bool| {
        let all = scratch.json(file)["instances"].as_array().unwrap().clone();
        let at = |it: &serde_json::Value, axis: usize| it["position"][axis].as_f64().unwrap();
        let mut lines: Vec<_> =
            all.iter().filter(|it| keep(at(it, 0), at(it, 2))).map(|it| it.to_string()).collect();
        lines.sort();
        lines
    };
    let expected =
        sorted("view.json", &|x, z| (-37.0..41.0).contains(&x) && (-20.5..30.0).contains(&z));
    assert!(expected.len() > 500);
    assert_eq!(sorted("region.json", &|_, _| true), expected);
}

#[test]
fn plain_nodes_share_a_mesh_and_need_no_extension() {
    let scratch = Scratch::sample();
    scratch.write(
        "a.toml",
        MEADOW.replace("\"daisy\"", "'tuft', asset = 'content/models/nature/grass_tuft.fbx'"),
    );
    scratch.succeed(&["scatter", "a.toml", "--plain-nodes", "-o", "a.glb"]);
    let glb = scratch.json("a.glb");
    let tufts: Vec<_> =
        glb["nodes"].as_array().unwrap().iter().filter(|node| node["mesh"] == 1).collect();
    assert_eq!((tufts.len(), &tufts[3]["translation"]), (4, &json!([8.0, 3.0, 8.0])));
    assert!(glb["extensionsUsed"].is_null());
}

#[test]
fn a_bare_view_says_why() {
    let run = with_world("").succeed(&["scatter", "world.toml", "-o", "out.json"]);
    assert!(run.stderr.starts_with("warning: world.toml: nothing grows: the world has no surface"));
}

#[test]
fn the_map_has_a_dot_where_each_instance_stands() {
    let scratch = with_world(MEADOW);
    scratch.succeed(&["scatter", "world.toml", "-o", "map.png", "--map-size", "64"]);
    let decoder = png::Decoder::new(std::io::Cursor::new(scratch.read("map.png")));
    let mut reader = decoder.read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let stride = reader.next_frame(&mut pixels).unwrap().line_size;
    let is_green =
        |x: usize, y: usize| pixels[y * stride + 3 * x] < pixels[y * stride + 3 * x + 1] / 2;
    assert_eq!([is_green(32, 32), is_green(0, 32), is_green(16, 16)], [true, true, false]);
}

#[test]
fn a_model_of_the_world_needs_the_assets() {
    let scratch = with_world(MEADOW);
    let run = scratch.run(&["scatter", "world.toml", "-o", "out.json", "-o", "out.glb"]);
    assert!(run.status == 1 && run.stderr.contains("descriptor `daisy` needs a model"), "{run:?}");
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 1);
}

#[test]
fn the_sample_grows_five_species_and_its_model_instances_each() {
    let scratch = Scratch::sample();
    scratch.succeed(&[
        "scatter",
        "world.toml",
        "--region",
        "150,-420,214,-260",
        "-o",
        "a.json",
        "-o",
        "a.glb",
    ]);
    let mut planted = BTreeMap::new();
    for instance in scratch.json("a.json")["instances"].as_array().unwrap() {
        assert!(instance["position"][1].as_f64().unwrap() > 0.0, "it stands in the river");
        *planted.entry(instance["descriptor"].as_str().unwrap().to_owned()).or_insert(0) += 1;
    }
    assert_eq!(Vec::from_iter(planted.keys()), ["birch", "bush", "grass", "pine", "rock"]);

    let glb = scratch.json("a.glb");
    let at = |list: &str, index: &serde_json::Value| &glb[list][index.as_u64().unwrap() as usize];
    for (name, count) in planted {
        let group =
            glb["nodes"].as_array().unwrap().iter().find(|node| node["name"] == name).unwrap();
        // One child: neither colliders nor coarser levels are drawn.
        let [part] = &group["children"].as_array().unwrap()[..] else { panic!("{group}") };
        let attributes = &at("nodes", part)["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
        assert_eq!(at("accessors", &attributes["TRANSLATION"])["count"], count);
        let mesh = at("meshes", &at("nodes", part)["mesh"]);
        assert!(
            mesh["primitives"][0]["attributes"]["COLOR_0"].is_null(),
            "wind weights tint {name}"
        );
    }
}

#[test]
fn every_part_of_an_asset_is_placed_and_a_plane_becomes_ground() {
    let scratch = Scratch::sample();
    let world = r#"
        settings = { view_area_grid_size = 1, sector_point_density = 1 }
        surface = [{ kind = "plane", height = 3 }]
        [[area]]
        name = "lot"
        descriptors = [{ name = "car", asset = "content/models/vehicles/car.fbx" }]
        modifiers = [
            { kind = "scale", range = [2, 2] },
            { kind = "rotation", min = [0, 90, 0], max = [0, 90, 0] },
        ]
    "#;
    scratch.write("lot.toml", world);
    scratch.succeed(&["scatter", "lot.toml", "--camera", "16,0", "-o", "lot.glb"]);
    let (glb, bytes) = (scratch.json("lot.glb"), scratch.read("lot.glb"));
    let number = |value: &serde_json::Value| value.as_u64().unwrap_or(0) as usize;
    let node = |name: &str| {
        glb["nodes"].as_array().unwrap().iter().find(|node| node["name"] == name).unwrap()
    };

    let ground = &glb["meshes"][number(&node("ground")["mesh"])]["primitives"][0];
    let corners = &glb["accessors"][number(&ground["attributes"]["POSITION"])];
    assert_eq!(
        (&corners["min"], &corners["max"]),
        (&json!([16.0, 3.0, 0.0]), &json!([32.0, 3.0, 16.0]))
    );

    let wheel = &node("WheelFL")["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
    let accessor = &glb["accessors"][number(&wheel["TRANSLATION"])];
    let binary = 28 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    let view = &glb["bufferViews"][number(&accessor["bufferView"])];
    let start = binary + number(&view["byteOffset"]) + number(&accessor["byteOffset"]);
    let floats = bytes[start..].as_chunks::<4>().0;
    let found = glam::Vec3::from([0, 1, 2].map(|axis| f32::from_le_bytes(floats[axis])));
    // The wheel is at (0.77, 0.34, 1.28) in the car.
    assert!(found.abs_diff_eq(glam::Vec3::new(18.56, 3.68, -1.54), 1e-3), "{found}");
}
