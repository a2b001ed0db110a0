use std::collections::BTreeMap;

use glam::DVec3;

use crate::{PLANE, plant, plant_in, spawner, write_png};

/// Expects so many instances of each `area/descriptor`.
#[track_caller]
fn check(text: &str, expected: &[(&str, usize)]) {
    let mut counts = BTreeMap::new();
    for instance in plant(text) {
        *counts
            .entry(format!("{}/{}", instance.area(), instance.descriptor().name))
            .or_insert(0) += 1;
    }
    assert_eq!(Vec::from_iter(counts.iter().map(|(name, &count)| (&**name, count))), expected);
}

#[test]
fn only_a_box_owns_a_wall() {
    for (shape, count) in [
        ("kind = 'box', size = [4, 0, 4]", 16),
        ("kind = 'box', size = [4, 1, 2], rotation = [0, 90, 0]", 8),
        ("kind = 'sphere', radius = 2", 9),
        ("kind = 'cylinder', radius = 2", 9),
        ("kind = 'capsule', radius = 1, height = 6, rotation = [90, 0, 0]", 5),
        ("kind = 'polygon_prism', points = [[-2, -2], [2, -2], [-2, 2]]", 3),
        ("kind = 'tube', points = [[-2, 0, 0], [0, 0, 0], [0, 0, 1]]", 4),
    ] {
        let shape = format!(
            "shape = {{ kind = 'compound', shapes = [{{ {shape}, center = [4, 0, 4] }}] }}"
        );
        check(&format!("{PLANE}\n{}", spawner(&shape)), &[("a/x", count)]);
    }
}

#[test]
fn stacked_surfaces_each_offer_a_point_unless_they_coincide() {
    let planes = |height| {
        format!("surface = [{{ kind = 'plane' }}, {{ kind = 'plane', height = {height} }}]\n")
    };
    check(&(planes(0.002) + &spawner("")), &[("a/x", 128)]);
    check(&(planes(0.0005) + &spawner("")), &[("a/x", 64)]);
}

#[test]
fn a_model_is_scaled_then_moved_and_its_edges_are_ground() {
    let ground = r"[[surface]]
        kind = 'mesh'
        mesh = { file = 'models\wedge.fbx', scale = 2, translation = [1, 10, 0] }";
    let all =
        plant(&format!("{ground}\n{}", spawner("modifiers = [{ kind = 'slope_alignment' }]")));
    assert_eq!((all.len(), all[14].position()), (15, DVec3::new(1.0, 12.0, 4.0)));
    assert!(
        (all[0].orientation() * DVec3::Y)
            .abs_diff_eq(DVec3::new(0.0, 2.0, -1.0).normalize(), 1e-12)
    );
}

#[test]
fn a_heightmap_is_bilinear_and_half_open() {
    let folder = tempfile::tempdir().unwrap();
    write_png(&folder.path().join("h.png"), png::BitDepth::Sixteen, &[0, 0, 0, 0, 0, 0, 255, 255]);
    let ground = "surface = [{ kind = 'heightmap', file = 'h.png', min = [0, 0], max = [2, 2], range = [1, 9] }]\n";
    let all = plant_in(folder.path(), &(ground.to_owned() + &spawner("")));
    assert_eq!(
        Vec::from_iter(all.iter().map(|instance| instance.position().y)),
        [1.0, 1.0, 1.0, 3.0]
    );
}

#[test]
fn a_moved_instance_snaps_to_the_ground_before_it_is_raised() {
    let position = |snap| {
        let modifier = format!(
            "modifiers = [{{ kind = 'position', min = [2, 1, 0], max = [2, 1, 0], snap = {snap} }}]"
        );
        plant(&format!("surface = [{{ kind = 'plane', slope = [1, 0] }}]\n{}", spawner(&modifier)))
            [0]
        .position()
    };
    assert_eq!([true, false].map(position), [DVec3::new(2.0, 3.0, 0.0), DVec3::new(2.0, 1.0, 0.0)]);
}

#[test]
fn selector_shares_points_by_weight_and_an_empty_asset_leaves_a_gap() {
    check(
        "surface = [{ kind = 'plane', slope = [1, 0] }]
        list.rest.descriptors = [{ name = 'gap', asset = '' }, { name = 'y', weight = 2 }]
        [[area]]
        name = 'a'
        descriptors = [{ name = 'x' }]
        lists = ['rest']
        selector.gradient = { kind = 'altitude', range = [-0.5, 7.5] }",
        &[("a/x", 16), ("a/y", 32)],
    );
}

#[test]
fn an_override_counts_only_where_it_is_allowed() {
    let world = |allow| {
        format!(
            "surface = [{{ kind = 'plane', slope = [1, 0] }}]
            [[area]]
            name = 'a'
            descriptors = [{{ name = 'x', altitude = [0, 1] }}, {{ name = 'y' }}]
            filters = [{{ kind = 'altitude', range = [0, 4], allow_overrides = {allow} }}]"
        )
    };
    check(&world(true), &[("a/x", 16), ("a/y", 24)]);
    check(&world(false), &[("a/x", 40)]);
}

#[test]
fn tags_keep_plants_in_out_or_below() {
    let lake = "surface = [{ kind = 'plane', slope = [1, 0] }, { kind = 'plane', height = 2.5, tags = ['water'] }]\n";
    for (filter, count) in [
        ("kind = 'surface_mask', include = ['water']", 64),
        ("kind = 'surface_mask', include = ['water'], exclude = ['water']", 0),
        ("kind = 'surface_depth', tags = ['water'], range = [-9, -0.1]", 24),
    ] {
        assert_eq!(
            plant(&(lake.to_owned() + &spawner(&format!("filters = [{{ {filter} }}]")))).len(),
            count
        );
    }
}

#[test]
fn touching_cubes_conflict_and_a_mesh_radius_is_half_its_diagonal() {
    let spaced = |radius| {
        format!(
            "{PLANE}
            [[area]]
            name = 'a'
            order = 'rows'
            descriptors = [{{ name = 'x', asset = 'models/wedge.fbx' }}]
            filters = [{{ kind = 'distance_between', radius = {radius} }}]"
        )
    };
    // The sector's neighbors keep their distance too, and may win at the border.
    let columns =
        |radius| Vec::from_iter(plant(&spaced(radius)).iter().map(|one| one.position().x));
    assert!(columns("1").ends_with(&[3.0, 6.0]));
    assert_eq!(columns("'mesh'"), columns("1.5"));
    assert_ne!(columns("'mesh'"), columns("1"));
}

#[test]
fn a_mesh_blocker_blocks_within_its_band() {
    let blocker = "[[area]]\nname = 'b'\nkind = 'mesh_blocker'\nmesh.file = 'models/wedge.fbx'";
    check(&format!("{PLANE}\n{}{blocker}", spawner("")), &[("a/x", 58)]);
    check(&format!("{PLANE}\n{}{blocker}\nheight_range = [0, 0.2]", spawner("")), &[("a/x", 61)]);
}

#[test]
fn a_blender_hands_down_its_rules_unless_either_side_declines() {
    let blender = "[[area]]
        name = 'b'
        kind = 'blender'
        areas = ['a']
        shape = { kind = 'box', size = [4, 1, 4] }
        descriptors = [{ name = 'y' }]";
    check(&format!("{PLANE}\n{}{blender}", spawner("")), &[("a/y", 4)]);
    check(&format!("{PLANE}\n{}{blender}", spawner("inherit = false")), &[("a/x", 64)]);
    check(&format!("{PLANE}\n{}{blender}\npropagate = false", spawner("")), &[("a/x", 64)]);
    check(&format!("{PLANE}\n{}{blender}\nmuted = true", spawner("")), &[]);
}
