//! Worlds that name models.

use crate::scratch::Scratch;

const RULES: &str = r#"
[[rule]]
path = "**"
set = { "o3de.default.coordinate.scale" = 2 }

[[rule]]
path = "**/rock.fbx"
set = { "o3de.default.lod.generate" = 2 }

[[rule]]
path = "**/pine.fbx"
set = { "o3de.default.vertex_colors" = "data" }
"#;

/// Builds one model of the sample by itself, under `RULES`.
fn built(model: &str) -> (Scratch, [String; 2]) {
    let scratch = Scratch::empty();
    let sample = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/sample/content");
    let source = format!("content/{model}");
    scratch.write(&source, std::fs::read(sample.join(model)).unwrap());
    scratch.write("spinney.toml", format!("content = 'content'\nout = 'out'\n{RULES}"));
    scratch.succeed(&["build"]);
    (scratch, [source, format!("out/{model}.glb")])
}

/// Plants on and around `model`, spaced by its size, and gives each position's coordinates.
fn plant(scratch: &Scratch, model: &str) -> Vec<f64> {
    let world = format!(
        r#"
        settings = {{ view_area_grid_size = 2, sector_point_density = 32, sector_point_snap_mode = "center" }}
        surface = [
            {{ kind = "mesh", mesh.file = "{model}", tags = ["model"] }},
            {{ kind = "plane", height = -100 }},
        ]
        [[area]]
        name = "on"
        descriptors = [{{ name = "on", asset = "{model}" }}]
        filters = [{{ kind = "surface_mask", include = ["model"] }}]
        [[area]]
        name = "spaced"
        descriptors = [{{ name = "spaced", asset = "{model}" }}]
        filters = [{{ kind = "distance_between", radius = "mesh" }}]
        modifiers = [{{ kind = "scale", range = [0.2, 0.2] }}]
        "#
    );
    scratch.write("world.toml", world);
    scratch.succeed(&["scatter", "world.toml", "-o", "plants.json"]);
    let plants = scratch.json("plants.json");
    let instances = plants["instances"].as_array().unwrap();
    for area in ["on", "spaced"] {
        assert!(instances.iter().any(|it| it["area"] == area), "{model}: nothing is {area}");
    }
    let positions = instances.iter().flat_map(|it| it["position"].as_array().unwrap());
    positions.map(|number| number.as_f64().unwrap()).collect()
}

#[track_caller]
fn check_alike(scratch: &Scratch, models: [&str; 2]) {
    let [left, right] = models.map(|model| plant(scratch, model));
    assert_eq!(left.len(), right.len(), "{models:?}");
    assert!(left.iter().zip(right).all(|(a, b)| (a - b).abs() < 1e-4), "{models:?}");
}

#[test]
fn a_built_model_plants_as_its_source_does() {
    for model in [
        "nature/rock.fbx",
        "nature/pine.fbx",
        "props/gate_maya.fbx",
        "vehicles/car.fbx",
        "vehicles_gltf/car.glb",
    ] {
        let (scratch, [source, product]) = built(&format!("models/{model}"));
        check_alike(&scratch, [&source, &product]);
    }
}

#[test]
fn a_built_model_gets_no_rules_even_among_the_sources() {
    let (scratch, [source, product]) = built("models/nature/rock.fbx");
    scratch.write("content/copy.fbx.glb", scratch.read(&product));
    check_alike(&scratch, [&source, "content/copy.fbx.glb"]);
}

#[test]
fn a_converted_model_is_still_a_source() {
    let (scratch, [source, _]) = built("models/vehicles/car.fbx");
    scratch.succeed(&["convert", &source, "-o", "content/car.glb"]);
    check_alike(&scratch, [&source, "content/car.glb"]);
}
