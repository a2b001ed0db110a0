//! The files of data that a world names: heightmaps, lines and lists.

use std::fs;

use glam::DVec3;
use spinney_vegetation::Instance;
use tempfile::TempDir;

use crate::{PLANE, parse, plant_in, spawner, write_png};

fn folder(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    folder
}

fn heightmap(keys: &str) -> String {
    format!(
        "surface = [{{ kind = 'heightmap', min = [0, 0], max = [4, 4], {keys} }}]\n{}",
        spawner("")
    )
}

/// At the first corner and half way to the others, row by row.
fn heights(folder: &TempDir, keys: &str) -> Vec<f64> {
    let all = plant_in(folder.path(), &heightmap(keys));
    let even =
        all.iter().map(Instance::position).filter(|it| it.x % 2.0 == 0.0 && it.z % 2.0 == 0.0);
    even.map(|it| (it.y * 1e3).round() / 1e3).collect()
}

fn r16(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|it| it.to_le_bytes()).collect()
}

#[test]
fn every_plain_heightmap_gives_the_same_ground() {
    let floats: Vec<u8> = [0.0f32, 2.0, 4.0, 10.0].iter().flat_map(|it| it.to_le_bytes()).collect();
    let folder = folder(&[
        ("square.r16", &r16(&[0, 13107, 26214, 65535])),
        ("wide.raw", &r16(&[0, 6554, 13107, 26214, 45875, 65535])),
        ("meters.r32", &floats),
        ("x0_y0.r16", &r16(&[0, 6554, 26214, 45875])),
        ("x1_y0.r16", &r16(&[6554, 13107, 45875, 65535])),
    ]);
    write_png(&folder.path().join("eight.png"), png::BitDepth::Eight, &[0, 51, 102, 255]);
    for keys in [
        "file = 'square.r16', range = [0, 10]",
        "file = 'wide.raw', range = [0, 10], size = [3, 2]",
        "file = 'meters.r32'",
        "file = 'eight.png', range = [0, 10]",
        "file = 'x{x}_y{y}.r16', range = [0, 10]",
    ] {
        assert_eq!(heights(&folder, keys), [0.0, 1.0, 2.0, 4.0], "{keys}");
    }
}

#[test]
fn a_raw_file_that_is_not_square_asks_for_its_size() {
    let folder = folder(&[("h.r16", &[0; 12])]);
    let error =
        parse(folder.path(), &heightmap("file = 'h.r16', range = [0, 1]")).unwrap_err().to_string();
    assert!(error.contains("h.r16") && error.contains("size = [columns, rows]"), "{error}");
}

#[test]
fn every_line_of_a_geojson_file_counts() {
    let lines = br#"{"type": "FeatureCollection", "features": [
        {"type": "Feature", "geometry": {"type": "LineString", "coordinates": [[2, -9, 50], [2, 9, 50]]}},
        {"type": "Feature", "geometry": {"type": "Point", "coordinates": [0, 0]}},
        {"type": "Feature", "geometry": {"type": "MultiLineString", "coordinates": [[[-9, 5], [9, 5]]]}}]}"#;
    let folder = folder(&[("roads.geojson", lines)]);
    let world =
        format!("{PLANE}\n{}", spawner("shape = { kind = 'path', file = 'roads.geojson' }"));
    let plants = plant_in(folder.path(), &world);
    assert_eq!(plants.len(), 15);
    assert!(plants.iter().all(|it| it.position().x == 2.0 || it.position().z == 5.0));
}

#[test]
fn a_list_reads_alike_however_a_spreadsheet_saved_it() {
    let world = "[[area]]\nname = 'yard'\nkind = 'placed'\nfile = 'list.csv'";
    for list in [
        "descriptor,x,y,z,scale\nyew,1.5,2,3,2\n",
        "\u{feff}sep=;\r\nScale;Z;Y;X;Descriptor;\r\n2;3;2;1,5;yew;\r\n;;;;;\r\n",
        "descriptor\tx\ty\tz\tscale\n\"yew\"\t1.5\t2\t3\t2",
        r#"{"instances": [{"descriptor": "yew", "position": [1.5, 2, 3], "scale": 2}]}"#,
    ] {
        let plants = plant_in(folder(&[("list.csv", list.as_bytes())]).path(), world);
        let plants: Vec<_> =
            plants.iter().map(|it| (&*it.descriptor().name, it.position(), it.scale())).collect();
        assert_eq!(plants, [("yew", DVec3::new(1.5, 2.0, 3.0), 2.0)], "{list}");
    }
    let folder = folder(&[("list.csv", b"descriptor,x,y,z\n\nyew,1,two,3\n")]);
    let error = parse(folder.path(), world).unwrap_err().to_string();
    assert!(
        error.contains("list.csv") && error.contains("line 3: `y` must be a number"),
        "{error}"
    );
}

#[test]
fn removed_plants_stay_away() {
    let world = format!("{PLANE}\n{}", spawner(""));
    let keys = |plants: Vec<Instance>| plants.iter().map(Instance::key).collect::<Vec<_>>();
    let all = keys(crate::plant(&world));
    let folder = folder(&[("felled.csv", format!("area,key\na,{}\n", all[0]).as_bytes())]);
    assert_eq!(
        keys(plant_in(folder.path(), &format!("removed = 'felled.csv'\n{world}"))),
        all[1..]
    );
}
