//! Small worlds that ask for much.

use std::path::Path;

use spinney_world::ErrorKind;

use crate::{PLANE, parse, spawner, write_png};

/// The world must be refused for this limit, and load once that is raised.
#[track_caller]
fn check(folder: &Path, text: &str, limit: &str, [low, high]: [Option<u64>; 2]) {
    let with = |value: Option<u64>| {
        let line = value.map(|value| format!("limits.{limit} = {value}\n")).unwrap_or_default();
        parse(folder, &(line + text))
    };
    let error = with(low).unwrap_err();
    assert!(matches!(error.kind, ErrorKind::Limit { name, .. } if name == limit), "{error}");
    with(high).unwrap();
}

const DEFAULT_OR_LIFTED: [Option<u64>; 2] = [None, Some(1 << 60)];

fn repeated(item: &str, count: usize) -> String {
    format!("[{}]", vec![item; count].join(", "))
}

#[test]
fn stacked_surfaces_count_by_what_they_cover() {
    let planes = format!("surface = {}", repeated("{ kind = 'plane' }", 200));
    check(Path::new(""), &planes, "points", DEFAULT_OR_LIFTED);
    let slab = "{ kind = 'shape', shape = { kind = 'box', size = [4, 1, 4] } }";
    parse(Path::new(""), &format!("surface = {}", repeated(slab, 2000))).unwrap();
}

#[test]
fn gradients_that_sample_painted_ground_multiply() {
    let mixer = |input: &str| {
        format!(
            "{{ kind = 'mixer', layers = {} }}",
            repeated(&format!("{{ input = {input} }}"), 300)
        )
    };
    let text = format!(
        "{PLANE}\ngradient.high = {}\ngradient.wet = {}\nsurface_modifier = [{{ tags = ['t'], gradient = 'high' }}]\n{}",
        mixer("{ kind = 'altitude' }"),
        mixer("{ kind = 'surface_mask', tags = ['t'] }"),
        spawner("filters = [{ kind = 'distribution', gradient = 'wet' }]"),
    );
    check(Path::new(""), &text, "steps", DEFAULT_OR_LIFTED);
}

#[test]
fn each_use_of_a_list_or_a_blender_counts() {
    let list = format!("list.a.descriptors = {}\n", repeated("{ name = 'x' }", 10));
    let twice = format!("{list}list.b.lists = ['a', 'a']");
    check(Path::new(""), &twice, "rules", [Some(19), Some(20)]);
    let blended = format!(
        "{list}area = [{{ name = 'b', kind = 'blender', lists = ['a'], areas = ['c', 'c'] }}, {{ name = 'c' }}]"
    );
    check(Path::new(""), &blended, "rules", [Some(31), Some(32)]);
}

#[test]
fn each_use_of_a_model_or_a_picture_counts() {
    let meshes = repeated("{ kind = 'mesh', mesh.file = 'models/wedge.fbx' }", 3);
    check(Path::new(""), &format!("surface = {meshes}"), "triangles", [Some(2), Some(3)]);
    let folder = tempfile::tempdir().unwrap();
    write_png(&folder.path().join("a.png"), png::BitDepth::Sixteen, &[0; 8]);
    let map = "{ kind = 'heightmap', file = 'a.png', min = [0, 0], max = [1, 1], range = [0, 1] }";
    check(
        folder.path(),
        &format!("surface = {}", repeated(map, 3)),
        "pixels",
        [Some(11), Some(12)],
    );
}

#[test]
fn cycle_below_a_blender_is_still_named() {
    let blender =
        |name, child| format!("{{ name = '{name}', kind = 'blender', areas = ['{child}'] }}");
    let text = format!("area = [{}, {}]", blender("a", "b"), blender("b", "b"));
    assert!(parse(Path::new(""), &text).unwrap_err().to_string().contains("cycle: b -> b"));
}

#[test]
#[cfg(unix)]
fn device_is_not_read() {
    let error = parse(Path::new(""), "surface = [{ kind = 'mesh', mesh.file = '/dev/zero' }]");
    assert!(error.unwrap_err().to_string().contains("/dev/zero: it is no plain file"));
}
