//! Where to plant: the view of a camera, or a rectangle that a view moves across.

use std::num::NonZero;
use std::ops::ControlFlow;

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};
use indicatif::ProgressBar;
use spinney_vegetation::{Aabb, Census, Instance, Settings, System, World};

/// Sectors along a side of the part of a region that is in memory at once.
const TILE_SECTORS: i64 = 16;
/// The same for a view, of which a row of tiles is in memory. The default view is one tile.
const VIEW_TILE_SECTORS: i64 = 13;
/// Beyond this, even a tiny region would have to plant the country around it.
const MOST_MARGIN_SECTORS: f64 = 64.0;

#[derive(Clone, Copy)]
pub(super) enum Extent {
    View(DVec3),
    /// The lowest and the highest (x, z). It owns its low edges and not its high ones.
    Region([DVec2; 2]),
}

type Take<'a> = dyn FnMut(&[Instance]) -> anyhow::Result<()> + 'a;

impl Extent {
    pub(super) fn bounds(self, world: &World) -> anyhow::Result<[DVec2; 2]> {
        Ok(match self {
            Self::View(camera) => world.settings.view_bounds(camera)?,
            Self::Region(corners) => corners,
        })
    }

    pub(super) fn plant(self, world: &World, take: &mut Take<'_>) -> anyhow::Result<Census> {
        match self {
            Self::Region(corners) => plant_region(world, corners, take),
            Self::View(camera) => plant_view(world, camera, take),
        }
    }
}

/// Gives the instances in the order of a query of the whole view, but holds only a row of tiles.
fn plant_view(world: &World, camera: DVec3, take: &mut Take<'_>) -> anyhow::Result<Census> {
    let [min, max] = world.settings.view_bounds(camera)?;
    let sectors = i64::from(world.settings.view_area_grid_size);
    let size = f64::from(world.settings.sector_size_in_meters);
    let middle = |sector: I64Vec2| (min + (sector.as_dvec2() + 0.5) * size).extend(0.0).xzy();
    let is_in_reach = |at: DVec2| world.settings.view_bounds(at.extend(0.0).xzy()).is_ok();
    // A view may reach farther from the origin than the camera of a tile can go.
    let is_tiled = is_in_reach(min) && is_in_reach(max + size * VIEW_TILE_SECTORS as f64);
    let tiles = if is_tiled { (sectors + VIEW_TILE_SECTORS - 1) / VIEW_TILE_SECTORS } else { 1 };
    let side = (sectors + tiles - 1) / tiles;

    let mut tiled = world.clone();
    (tiled.settings.view_area_grid_size, tiled.settings.sector_search_padding) = (side as u32, 0);
    let system = start(tiled)?;
    let (mut census, mut row) = (Census::default(), Vec::new());
    for z in (0..sectors).step_by(side as usize) {
        for x in (0..sectors).step_by(side as usize) {
            let first = I64Vec2::new(x, z);
            system.set_camera(if is_tiled { middle(first + side / 2) } else { camera })?;
            system.settle()?;
            let last = (first + side).min(I64Vec2::splat(sectors)) - 1;
            let tile = Aabb::new(middle(first), middle(last));
            system.enumerate_instances_in_overlapping_sectors(tile, |instance| {
                row.push(instance.clone());
                ControlFlow::Continue(())
            });
            census.add(&system.census(tile));
        }
        row.sort_by_key(|instance| (instance.sector().z, instance.sector().x));
        take(&row)?;
        row.clear();
    }
    Ok(census)
}

/// A sector is the same in any view, so the tiles join without a seam.
fn plant_region(
    world: &World,
    [min, max]: [DVec2; 2],
    take: &mut Take<'_>,
) -> anyhow::Result<Census> {
    let size = f64::from(world.settings.sector_size_in_meters);
    // A plant may have moved into the rectangle from a sector outside it.
    let margin = world.largest_offset_meters()?;
    anyhow::ensure!(
        margin <= MOST_MARGIN_SECTORS * size,
        "a position modifier moves plants by {margin} m, and --region allows {MOST_MARGIN_SECTORS} sectors"
    );
    let first = ((min - margin) / size).floor().as_i64vec2();
    let sectors = ((max + margin) / size).ceil().as_i64vec2() - first;
    let side = sectors.min_element().clamp(1, TILE_SECTORS);
    let tiles = (sectors + side - 1) / side;

    let mut tiled = world.clone();
    tiled.settings.view_area_grid_size = side as u32;
    let system = start(tiled)?;
    let inside = column([min, max]);
    let bar = ProgressBar::new(tiles.x.saturating_mul(tiles.y) as u64);
    let mut census = Census::default();
    for tile in (0..tiles.y).flat_map(|z| (0..tiles.x).map(move |x| I64Vec2::new(x, z))) {
        let middle = ((first + tile * side + side / 2).as_dvec2() + 0.5) * size;
        system.set_camera(middle.extend(0.0).xzy())?;
        system.settle()?;
        take(&system.instances_in_aabb(inside))?;
        census.add(&system.census(inside));
        bar.inc(1);
    }
    bar.finish_and_clear();
    Ok(census)
}

/// The number of instances that the region has in the sector around each of `points`.
pub(super) fn count_sectors(
    world: &World,
    region: [DVec2; 2],
    points: impl Iterator<Item = DVec2>,
) -> anyhow::Result<Vec<usize>> {
    let mut one_sector = world.clone();
    one_sector.settings.view_area_grid_size = 1;
    let system = start(one_sector)?;
    let mut counts = Vec::new();
    for point in points {
        system.set_camera(point.extend(0.0).xzy())?;
        system.settle()?;
        counts.push(system.instances_in_aabb(column(region)).len());
    }
    Ok(counts)
}

/// All that is above and below a region, less its high edges.
fn column([min, max]: [DVec2; 2]) -> Aabb {
    let max = max.map(f64::next_down);
    Aabb::new(DVec3::new(min.x, f64::NEG_INFINITY, min.y), DVec3::new(max.x, f64::INFINITY, max.y))
}

fn start(mut world: World) -> anyhow::Result<System> {
    // No area is edited, so no sector is refilled.
    world.discards_samples = true;
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    Ok(System::start_with_workers(world, if cores > 1 { cores } else { 0 })?)
}

pub(super) fn camera(text: &str) -> Result<DVec3, String> {
    let [position] = points(text, "two numbers and a comma, such as -20,35.5")?;
    Ok(position.extend(0.0).xzy())
}

pub(super) fn region(text: &str) -> Result<[DVec2; 2], String> {
    let [a, b] = points(text, "the X and Z of two opposite corners, such as -100,-50,100,50")?;
    if a.cmpeq(b).any() {
        return Err("the rectangle has no area".to_owned());
    }
    Ok([a.min(b), a.max(b)])
}

fn points<const COUNT: usize>(text: &str, expected: &str) -> Result<[DVec2; COUNT], String> {
    let numbers: Option<Vec<f64>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
    let numbers =
        numbers.filter(|all| all.len() == 2 * COUNT).ok_or(format!("expected {expected}"))?;
    let points = std::array::from_fn(|place| DVec2::from_slice(&numbers[2 * place..]));
    for point in points {
        Settings::default()
            .view_bounds(point.extend(0.0).xzy())
            .map_err(|error| error.to_string())?;
    }
    Ok(points)
}
