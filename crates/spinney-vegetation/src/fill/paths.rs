//! Holds every instruction set to what one point at a time gives.

use std::sync::Arc;

use fearless_simd::Level;
use glam::{DVec2, DVec3};
use proptest::prelude::*;

use super::draft::Draft;
use super::plan::Plan;
use super::registry::Registry;
use super::samples::Samples;
use crate::*;

fn instruction_sets() -> Vec<Level> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let between = [best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)];
    #[cfg(not(target_arch = "x86_64"))]
    let between = [None];
    [Level::baseline(), best].into_iter().chain(between.into_iter().flatten()).collect()
}

fn range(low: f64, high: f64) -> Range {
    Range::new(low, high).unwrap()
}

fn gradient() -> impl Strategy<Value = Gradient> {
    let perlin =
        |(seed, frequency, octaves)| Gradient::perlin(seed, frequency, octaves, 0.6).unwrap();
    let leaf = prop_oneof![1 => any::<u64>().prop_map(Gradient::random), 3 => (any::<u64>(), 0.02..2.0, 1..4u32).prop_map(perlin)];
    leaf.prop_recursive(2, 4, 2, |input| {
        let mix =
            |(a, b)| Gradient::mixer(vec![(a, MixOp::Initialize, 1.0), (b, MixOp::Overlay, 0.7)]);
        prop_oneof![
            input.clone().prop_map(Gradient::invert),
            input.clone().prop_map(|it| it.threshold(0.4)),
            input.clone().prop_map(|it| it.levels(range(0.1, 0.9), 1.3, Range::UNIT)),
            input.clone().prop_map(|it| it.smoothstep(Band::new(0.5, 0.6, 0.2).unwrap())),
            (input.clone(), input).prop_map(mix),
        ]
        .prop_map(Result::unwrap)
    })
}

/// Hills that end within the sector, a lake, a spaced forest and grass. With `is_pointwise`, the same
/// is asked through hosts' functions and late filters, which see one point at a time.
fn world(
    seed: u64,
    corner: DVec2,
    [groves, sizes]: [Gradient; 2],
    radius: f64,
    is_pointwise: bool,
) -> World {
    let pixels = (0..64).map(|it| crate::math::hash::Hash::of(seed ^ it).0 as u16).collect();
    let raster = Raster::new(pixels, 8, corner - 7.3, corner + DVec2::new(14.1, 25.0)).unwrap();
    let mut surfaces = vec![Surface::heightmap(raster, range(-1.0, 3.0)).unwrap()];
    surfaces.extend((seed.is_multiple_of(2)).then(|| Surface::plane(0.0, DVec2::ZERO).unwrap()));
    let opaque = |it: Surface| Surface::new(move |x: f64, z: f64| it.hit(x, z));

    let mut world = World { seed, ..World::default() };
    world.surfaces =
        surfaces.into_iter().map(|it| if is_pointwise { opaque(it) } else { it }).collect();
    let mut forest = Area::spawner("forest");
    forest.filters = vec![
        Filter::distribution(groves.clone(), range(0.3, 1.0)),
        Filter::distance_between(Radius::Meters(radius)).unwrap(),
    ];
    forest.modifiers = vec![
        Modifier::position([range(-0.4, 0.4); 3], Snap::ToSurface(Vec::new())),
        Modifier::scale(range(0.6, 1.3)).unwrap().driven_by(sizes),
    ];
    let mut grass = Area::spawner("grass");
    grass.filters = vec![
        Filter::chance(groves),
        Filter::altitude(range(0.1, 2.5)),
        Filter::slope(range(0.0, 40.0)),
    ];
    if is_pointwise {
        let pass = Filter::new("pass", |_: &Point<'_>| true).unwrap();
        forest.filters.push(pass.at_stage(Stage::Post));
        grass.filters = grass.filters.into_iter().map(|it| it.at_stage(Stage::Post)).collect();
    }
    for mut area in [forest, grass] {
        area.descriptors.push(Descriptor::new("plant"));
        world.areas.push(area);
    }
    world
}

/// The bits of each plant's place, normal and scale.
fn planting(world: &World, sector: SectorId, simd: Level) -> Vec<Vec<u64>> {
    let mut plan: Plan =
        Arc::into_inner(Registry::new(world).unwrap().plans(&[]).unwrap().remove(0)).unwrap();
    plan.ground.simd = simd;
    let samples = Samples::new(&plan.ground, &plan.settings, sector);
    let draft = Draft::new(&plan, sector, &samples, &[], &[]);
    let bits = |(index, plant): (usize, &super::draft::Plant)| {
        let vectors =
            [plant.position, plant.normal.as_dvec3(), DVec3::splat(draft.poses.scale(index))];
        vectors.iter().flat_map(DVec3::to_array).map(f64::to_bits).collect()
    };
    draft.plants.iter().enumerate().map(bits).collect()
}

proptest! {
    #![proptest_config(spinney_strategies::seeded(96))]

    #[test]
    fn blocks_plant_what_single_points_do(
        seed: u64,
        [x, z] in prop::array::uniform2(prop_oneof![-2..2, -60_000_000..60_000_000]),
        gradients in [gradient(), gradient()],
        radius in 0.2..2.0,
    ) {
        let sector = SectorId { x, z };
        let corner = Settings::default().sector_bounds(sector)[0];
        let [blocks, points] = [false, true].map(|it| world(seed, corner, gradients.clone(), radius, it));
        let expected = planting(&points, sector, Level::baseline());
        prop_assume!(!expected.is_empty());
        for simd in instruction_sets() {
            prop_assert_eq!(&planting(&blocks, sector, simd), &expected, "{:?}", simd);
        }
    }

    #[test]
    fn a_block_of_a_gradient_has_the_bits_of_its_points(
        gradient in gradient(),
        places in prop::collection::vec(prop::array::uniform2(prop_oneof![-9.0..9.0, -4e9..4e9]), 1..=64),
    ) {
        let ground = crate::world::ground::Ground::new(7, Vec::new(), Vec::new());
        for simd in instruction_sets() {
            let mut block = crate::math::lanes::Block::new(simd, places.len());
            places.iter().enumerate().for_each(|(lane, &[x, z])| (block.x[lane], block.z[lane]) = (x, z));
            let values = gradient.values(&ground, &block);
            for lane in 0..block.len {
                prop_assert_eq!(values[lane].to_bits(), gradient.value(&ground, block.position(lane)).to_bits());
            }
        }
    }
}
