//! Version 1, its upgrade, and what version 2 does in its place.

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::subsequence;
use spinney_strategies::seeded;

use crate::{PLANE, parse, plant};

const FILTERS: [&str; 5] = [
    "{ kind = 'distribution', gradient = { kind = 'random' }, range = [0, 0.8] }",
    "{ kind = 'distribution', gradient = { kind = 'perlin', frequency = 0.3 }, range = [0.3, 1] }",
    "{ kind = 'distribution', gradient = { kind = 'shape_falloff', width = 9, shape.kind = 'sphere' } }",
    "{ kind = 'distance_between', radius = 0.6 }",
    "{ kind = 'slope', allow_overrides = true }",
];
const DESCRIPTORS: [&str; 3] = [
    "{ name = 'x', weight = 2, scale = [2, 3] }",
    "{ name = 'y', radius = 1.1 }",
    "{ name = 'z', slope = [50, 60] }",
];

fn describe(text: &str) -> Vec<String> {
    let plants = plant(text);
    plants
        .iter()
        .map(|it| format!("{} {} {} {}", it.key(), it.descriptor().name, it.position(), it.scale()))
        .collect()
}

fn area() -> impl Strategy<Value = String> {
    (subsequence(&FILTERS, 0..5), subsequence(&DESCRIPTORS, 1..4), any::<bool>()).prop_map(
        |(filters, descriptors, selects)| {
            let selector = if selects { "selector = {}" } else { "" };
            format!(
                "filters = [{}]\ndescriptors = [{}]\n{selector}",
                filters.join(", "),
                descriptors.join(", ")
            )
        },
    )
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_world_of_version_1_and_its_upgrade_agree(first in area(), second in area()) {
        let old = format!("{PLANE} # kept\n[[area]]\nname = 'a'\n{first}\n[[area]]\nname = 'b'\n{second}\n");
        let upgrade = |text: &str| spinney_world::upgrade(text.as_bytes(), Path::new("world.toml")).unwrap();
        let new = upgrade(&old);
        prop_assert!(new.starts_with("version = 2\n") && new.contains("# kept"));
        prop_assert_eq!(describe(&new), describe(&format!("version = 1\n{old}")));
        prop_assert_eq!(&upgrade(&new), &new);
    }
}

#[test]
fn version_1_keeps_its_orchard_and_says_so() {
    let world = format!(
        "{PLANE}\n[[area]]\nname = 'a'\ndescriptors = [{{ name = 'x' }}]\nfilters = [{}]",
        FILTERS[3]
    );
    let is_orchard = |text: &str| {
        plant(text).iter().all(|it| it.position().x % 2.0 == 0.0 && it.position().z % 2.0 == 0.0)
    };
    let old = format!("version = 1\n{world}");
    assert!(is_orchard(&old) && !is_orchard(&world));
    let warnings = |text: &str| parse(Path::new(""), text).unwrap().warnings;
    assert!(
        warnings(&old).iter().any(|it| it.message.contains("rows")) && warnings(&world).is_empty()
    );
}

#[test]
fn two_areas_without_seeds_get_different_noise() {
    let area = |name: &str| {
        let filter = "{ kind = 'distribution', gradient.kind = 'random', range = [0, 0.5] }";
        format!(
            "[[area]]\nname = '{name}'\ndescriptors = [{{ name = 'x' }}]\nfilters = [{filter}]\n"
        )
    };
    let second = |version: u32| {
        let plants = plant(&format!("version = {version}\n{PLANE}\n{}{}", area("a"), area("b")));
        plants.iter().filter(|it| it.area() == "b").count()
    };
    assert_eq!(second(1), 0);
    assert!((8..24).contains(&second(2)));
}
