//! Properties that hold for any scene.

use proptest::prelude::*;
use spinney_strategies::{scene, seeded};

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn both_routes_to_a_world_transform_agree(scene in scene()) {
        for (id, world) in scene.world_transforms() {
            prop_assert!(world.abs_diff_eq(scene.world_from_local(id), 1e-6));
        }
    }

    #[test]
    fn every_path_is_found(scene in scene()) {
        for id in scene.nodes() {
            let path = scene.path(id);
            prop_assert_eq!(scene.find(&path).map(|found| scene.path(found)), Some(path));
        }
    }

    #[test]
    fn grafting_appends_the_other_scenes_triangles(mut first in scene(), second in scene()) {
        let expected = [first.world_triangles(), second.world_triangles()].concat();
        first.graft(None, &second);
        prop_assert_eq!(first.world_triangles(), expected);
    }
}
