//! Vegetation worlds. Sectors are tiny, so that most instances are near a border.

use glam::{DVec2, DVec3, Vec3Swizzles};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use spinney_vegetation::{
    Area, AreaKind, Blender, Descriptor, DitherPattern, Filter, Gradient, HostArea, MixOp,
    Modifier, Point, Polyline, Radius, Ramp, Range, Row, Selector, Shape, Snap, SnapMode, Stage,
    Surface, SurfaceModifier, Tag, TagRule, Verdict, World,
};

const VALID: &str = "generated values are in range";
const AREA_NAMES: [&str; 5] = ["a", "b", "c", "d", "e"];
const WET: Tag = Tag::new("wet");

/// A world of one or two surfaces, and of areas from [`area`].
pub fn world() -> impl Strategy<Value = World> {
    let grid = (1..=4u32, 1..=4u32, 2..=6u32, any::<bool>());
    let ground = (-0.3..0.3f64, option::of(shape()), gradient());
    (any::<u64>(), grid, ground, vec(area(), 1..6)).prop_map(|(seed, grid, ground, mut areas)| {
        let ((view, density, size, is_centered), (slope, platform, wetness)) = (grid, ground);
        let mut world = World::default();
        world.seed = seed;
        world.settings.view_area_grid_size = view;
        world.settings.sector_point_density = density;
        world.settings.sector_size_in_meters = size;
        world.settings.sector_point_snap_mode =
            if is_centered { SnapMode::Center } else { SnapMode::Corner };
        world.surfaces.push(Surface::plane(0.0, DVec2::new(slope, 0.1)).expect(VALID));
        world
            .surfaces
            .extend(platform.map(|shape| Surface::shape(shape).expect(VALID).tagged([WET])));
        world
            .surface_modifiers
            .push(SurfaceModifier::new(vec![WET], wetness, range(0.5, 1.0)).expect(VALID));
        areas.sort_by(|a, b| a.name.cmp(&b.name));
        areas.dedup_by(|a, b| a.name == b.name);
        world.areas = areas;
        world
    })
}

/// A [`world`] with an earlier grid of trees, a row of them, and ferns that seek their shade.
pub fn open_world() -> impl Strategy<Value = World> {
    let grid = (1..=3u32, 2..=5u32, 7..=12u32);
    let rules = (vec(filter(), 0..3), vec(modifier(), 0..3), vec(descriptor(), 1..3));
    let road = (place(), place(), 1.5..4.0f64);
    (world(), grid, rules, road).prop_map(|(mut world, grid, rules, (from, to, spacing))| {
        let mut trees = world.settings;
        (trees.view_area_grid_size, trees.sector_point_density, trees.sector_size_in_meters) = grid;
        world.grids.insert("trees".into(), trees);

        let mut forest = Area::spawner("forest");
        (forest.filters, forest.modifiers, forest.descriptors) = rules;
        let line = Polyline::new(vec![from.xz(), to.xz()]).expect(VALID);
        let mut avenue =
            Area::new("avenue", AreaKind::Row(Row::new(&[line], spacing, &[0.0]).expect(VALID)));
        avenue.descriptors.push(Descriptor::new("lime"));
        (forest.grid, avenue.grid) = (Some("trees".into()), Some("trees".into()));

        let mut ferns = Area::spawner("ferns");
        let shade = Gradient::proximity(vec!["forest".into(), "avenue".into()], range(1.0, 3.0));
        ferns.filters.push(Filter::chance(shade.expect(VALID)));
        ferns.filters.push(Filter::distance_between(Radius::Meters(0.3)).expect(VALID));
        ferns.descriptors.push(Descriptor::new("fern"));
        ferns.priority = 1;
        world.areas.extend([forest, avenue, ferns]);
        world
    })
}

/// A spawner, blocker, blender or host's area named `a` to `e`, which fits into any [`world`]: a
/// blender lists only later names, so none form a cycle.
pub fn area() -> impl Strategy<Value = Area> {
    let turn = (0..AREA_NAMES.len(), 0..8u8, 0..2u32, 0..3u32, prop::bool::weighted(0.8));
    let rules = (option::of(shape()), vec(filter(), 0..3), vec(modifier(), 0..3));
    (turn, rules, vec(descriptor(), 1..4), any::<bool>()).prop_map(
        |(turn, rules, descriptors, selects)| {
            let (name, kind, layer, priority, inherit) = turn;
            let later_names = AREA_NAMES[name + 1..].iter().take(2).map(|&later| later.to_owned());
            let mut area = match kind {
                0 => Area::new(AREA_NAMES[name], AreaKind::Blocker),
                1 if name < 2 => Area::new(
                    AREA_NAMES[name],
                    AreaKind::Blender(Blender::new(later_names.collect())),
                ),
                2 => Area::new(
                    AREA_NAMES[name],
                    AreaKind::Host(HostArea::new(stripes).expect(VALID)),
                ),
                _ => Area::spawner(AREA_NAMES[name]),
            };
            (area.layer, area.priority, area.inherit) = (layer, priority, inherit);
            (area.shape, area.filters, area.modifiers) = rules;
            area.descriptors = descriptors;
            area.selector = selects.then(Selector::default);
            area
        },
    )
}

/// One to four camera positions, on both sides of the origin.
pub fn camera_walk() -> impl Strategy<Value = Vec<DVec3>> {
    vec(place(), 1..5)
}

/// An upright shape near the origin.
pub fn shape() -> impl Strategy<Value = Shape> {
    (0..4u8, 2.0..16.0f64, place(), -180.0..180.0f64).prop_map(|(kind, size, center, yaw)| {
        let shape = match kind {
            0 => Shape::cuboid(DVec3::new(size, 12.0, 2.0 * size)),
            1 => Shape::sphere(size),
            2 => Shape::cylinder(size, 12.0),
            _ => Shape::polygon_prism(
                vec![DVec2::splat(-size), DVec2::X * size, DVec2::Y * size],
                6.0,
            ),
        };
        shape.and_then(|shape| shape.placed(center, DVec3::Y * yaw)).expect(VALID)
    })
}

/// A gradient up to two levels deep that reads no tags.
pub fn gradient() -> impl Strategy<Value = Gradient> {
    let leaf = prop_oneof![
        any::<u64>().prop_map(Gradient::random),
        (0.05..0.7f64, 1..3u32)
            .prop_map(|(scale, octaves)| Gradient::perlin(0, scale, octaves, 0.5).expect(VALID)),
        Just(Gradient::altitude(range(-3.0, 3.0))),
        Just(Gradient::slope(range(0.0, 30.0), Ramp::Down)),
        shape().prop_map(|shape| Gradient::shape_falloff(shape, 6.0).expect(VALID)),
    ];
    leaf.prop_recursive(2, 4, 2, |input| {
        let mix =
            |(a, b)| Gradient::mixer(vec![(a, MixOp::Initialize, 1.0), (b, MixOp::Average, 0.7)]);
        prop_oneof![
            input.clone().prop_map(Gradient::invert),
            input.clone().prop_map(|input| input.dither(DitherPattern::Four, None, [0, 0])),
            (input.clone(), input).prop_map(mix),
        ]
        .prop_map(|gradient| gradient.expect(VALID))
    })
}

fn stripes(point: &Point<'_>) -> Verdict {
    let verdicts = [Verdict::Leave, Verdict::Block, Verdict::Spawn, Verdict::Plant(1)];
    verdicts[point.position.x.abs() as usize % verdicts.len()]
}

fn filter() -> impl Strategy<Value = Filter> {
    let wet_or_not = |tags: &[Tag]| TagRule::new(tags.to_vec(), Range::SIGNIFICANT);
    let distance = |meters: f64| Filter::distance_between(Radius::Meters(meters)).expect(VALID);
    prop_oneof![
        4 => (0.2..1.5f64).prop_map(move |meters| distance(meters).allowing_overrides()),
        2 => gradient().prop_map(|gradient| Filter::distribution(gradient, range(0.3, 1.0))),
        1 => shape().prop_map(|shape| Filter::shape_intersection(shape).at_stage(Stage::Post)),
        1 => Just(Filter::surface_mask(wet_or_not(&[]), wet_or_not(&[WET]))),
    ]
}

fn modifier() -> impl Strategy<Value = Modifier> {
    let jitter = |meters: f64| [meters, 0.0, meters].map(|limit| range(-limit, limit));
    prop_oneof![
        (0.0..0.8f64).prop_map(move |meters| Modifier::position(
            jitter(meters),
            Snap::ToSurface(Vec::new())
        )),
        Just(Modifier::rotation([10.0, 180.0, 10.0].map(|limit| range(-limit, limit)))),
        gradient().prop_map(|by| Modifier::scale(range(0.5, 1.1)).expect(VALID).driven_by(by)),
        Just(Modifier::slope_alignment(Range::UNIT).expect(VALID)),
    ]
}

fn descriptor() -> impl Strategy<Value = Descriptor> {
    let name = prop::sample::select(&["oak", "fern", "moss", "rock", ""][..]);
    (name, 0.0..4.0f64, option::of(0.0..1.5f64)).prop_map(|(name, weight, radius)| {
        let mut descriptor = Descriptor::new(name);
        descriptor.weight = weight;
        descriptor.overrides.radius = radius.map(Radius::Meters);
        descriptor
    })
}

fn place() -> impl Strategy<Value = DVec3> {
    (-9.0..9.0f64, -9.0..9.0f64).prop_map(|(x, z)| DVec3::new(x, 0.0, z))
}

fn range(low: f64, high: f64) -> Range {
    Range::new(low, high).expect(VALID)
}
