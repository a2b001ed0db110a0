use std::path::Path;

use crate::{plant_in, spawner, write_png};

/// Reads a gradient through the scale of the instances at x = 0 to 3 on the slope y = x.
#[track_caller]
fn check_in(folder: &Path, gradient: &str, expected: [f64; 4]) {
    let scale =
        format!("modifiers = [{{ kind = 'scale', range = [1, 2], gradient = {{ {gradient} }} }}]");
    let ground = "surface = [{ kind = 'plane', slope = [1, 0], tags = ['soil'] }]
        gradient.ramp = { kind = 'altitude', range = [0, 4] }";
    let all = plant_in(folder, &format!("{ground}\n{}", spawner(&scale)));
    let found = [0, 1, 2, 3].map(|x| all[x].scale() - 1.0);
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12), "{found:?}");
}

#[track_caller]
fn check(gradient: &str, expected: [f64; 4]) {
    check_in(Path::new(""), gradient, expected);
}

#[test]
fn gradients_read_the_ground() {
    check("kind = 'altitude', range = [1, 3]", [0.0, 0.0, 0.5, 1.0]);
    check("kind = 'slope', range = [0, 60]", [0.25; 4]);
    check("kind = 'slope', range = [0, 60], ramp = 'up'", [0.75; 4]);
    check("kind = 'surface_mask', tags = ['sand', 'soil']", [1.0; 4]);
    check("kind = 'shape_falloff', width = 4, shape = { kind = 'sphere' }", [1.0, 1.0, 0.75, 0.5]);
}

#[test]
fn gradients_reshape_their_input() {
    check("kind = 'constant', value = 7", [1.0; 4]);
    check("kind = 'invert', input = 'ramp'", [1.0, 0.75, 0.5, 0.25]);
    check("kind = 'threshold', input = 'ramp'", [0.0, 0.0, 0.0, 1.0]);
    check(
        "kind = 'levels', input = 'ramp', from = [0, 0.5], mid = 0.5, to = [0.2, 1]",
        [0.2, 0.4, 1.0, 1.0],
    );
    check("kind = 'smoothstep', input = 'ramp', width = 1, strength = 0.5", [0.0, 0.5, 1.0, 0.5]);
    check("kind = 'dither', input = 0.5", [1.0, 0.0, 1.0, 0.0]);
}

#[test]
fn mixer_applies_each_operation_at_its_opacity() {
    for (op, full) in [
        ("normal", 0.5),
        ("multiply", 0.4),
        ("add", 1.3),
        ("subtract", 0.3),
        ("min", 0.5),
        ("max", 0.8),
        ("average", 0.65),
        ("screen", 0.9),
        ("overlay", 0.8),
    ] {
        let layers = format!(
            "{{ op = 'initialize', input = 0.8 }}, {{ op = '{op}', input = 0.5, opacity = 0.25 }}"
        );
        check(&format!("kind = 'mixer', layers = [{layers}]"), [0.6 + 0.25 * full; 4]);
    }
}

#[test]
fn image_repeats_clamps_or_ends() {
    let folder = tempfile::tempdir().unwrap();
    write_png(&folder.path().join("a.png"), png::BitDepth::Eight, &[51, 255, 51, 255]);
    for (keys, expected) in [
        ("wrap = 'repeat'", [0.2, 1.0, 0.2, 1.0]),
        ("wrap = 'clamp'", [0.2, 1.0, 1.0, 1.0]),
        ("wrap = 'zero', sampling = 'bilinear'", [0.2, 0.6, 0.0, 0.0]),
        ("channel = 'a'", [1.0; 4]),
    ] {
        let image = format!("kind = 'image', file = 'a.png', min = [0, 0], max = [2, 2], {keys}");
        check_in(folder.path(), &image, expected);
    }
}

/// A change here replants every stored world.
#[test]
fn noise_never_changes() {
    check(
        "kind = 'random', seed = 3",
        [0.3140465520434, 0.2008611335866, 0.6925332674581, 0.9314723606646],
    );
    check(
        "kind = 'perlin', seed = 3, frequency = 0.3, octaves = 3, persistence = 0.5, offset = [0, 0]",
        [0.5, 0.4330057142857, 0.373472, 0.4635748571429],
    );
    check(
        "kind = 'perlin', seed = 3, frequency = 0.3, octaves = 3, persistence = 0.5",
        [0.3465368295713, 0.3426753321326, 0.3293551270882, 0.3201767916821],
    );
}
