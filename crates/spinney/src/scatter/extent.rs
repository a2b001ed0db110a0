//! Where to plant: the views of some cameras, or a rectangle that a view moves across.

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
pub(super) enum Extent<'a> {
    Views(&'a [DVec3]),
    /// The lowest and the highest (x, z). It owns its low edges and not its high ones.
    Region([DVec2; 2]),
}

type Take<'a> = dyn FnMut(&[Instance]) -> anyhow::Result<()> + 'a;

/// One of the world's grids, with its name.
type Grid<'a> = (&'a str, Settings);

impl Extent<'_> {
    pub(super) fn bounds(self, world: &World) -> anyhow::Result<[DVec2; 2]> {
        let cameras = match self {
            Self::Views(cameras) => cameras,
            Self::Region(corners) => return Ok(corners),
        };
        let [mut min, mut max] = [DVec2::INFINITY, DVec2::NEG_INFINITY];
        for (_, settings) in world.grids_in_order() {
            for &camera in cameras {
                let [low, high] = settings.view_bounds(camera)?;
                [min, max] = [min.min(low), max.max(high)];
            }
        }
        Ok([min, max])
    }

    pub(super) fn plant(self, world: &World, take: &mut Take<'_>) -> anyhow::Result<Census> {
        let mut census = Census::default();
        for grid in world.grids_in_order() {
            census.add(&match self {
                Self::Region(corners) => plant_region(world, grid, corners, take)?,
                Self::Views(&[camera]) => plant_view(world, grid, camera, take)?,
                Self::Views(cameras) => plant_views(world, grid, cameras, take)?,
            });
        }
        Ok(census)
    }
}

fn plant_views(
    world: &World,
    (grid, settings): Grid<'_>,
    cameras: &[DVec3],
    take: &mut Take<'_>,
) -> anyhow::Result<Census> {
    let system = start(world, grid, settings.view_area_grid_size)?;
    let _viewers =
        cameras.iter().map(|&camera| system.add_viewer(camera)).collect::<Result<Vec<_>, _>>()?;
    system.settle()?;
    take(&instances(&system, grid, Aabb::EVERYWHERE))?;
    Ok(system.census_of_grid(grid, Aabb::EVERYWHERE))
}

/// Gives the instances in the order of a query of the whole view, but holds only a row of tiles.
fn plant_view(
    world: &World,
    (grid, settings): Grid<'_>,
    camera: DVec3,
    take: &mut Take<'_>,
) -> anyhow::Result<Census> {
    let [min, max] = settings.view_bounds(camera)?;
    let sectors = i64::from(settings.view_area_grid_size);
    let size = f64::from(settings.sector_size_in_meters);
    let middle = |sector: I64Vec2| (min + (sector.as_dvec2() + 0.5) * size).extend(0.0).xzy();
    let is_in_reach = |at: DVec2| settings.view_bounds(at.extend(0.0).xzy()).is_ok();
    // A view may reach farther from the origin than the camera of a tile can go.
    let is_tiled = is_in_reach(min) && is_in_reach(max + size * VIEW_TILE_SECTORS as f64);
    let tiles = if is_tiled { (sectors + VIEW_TILE_SECTORS - 1) / VIEW_TILE_SECTORS } else { 1 };
    let side = (sectors + tiles - 1) / tiles;

    let system = start(world, grid, side as u32)?;
    let (mut census, mut row) = (Census::default(), Vec::new());
    for z in (0..sectors).step_by(side as usize) {
        for x in (0..sectors).step_by(side as usize) {
            let first = I64Vec2::new(x, z);
            system.set_camera(if is_tiled { middle(first + side / 2) } else { camera })?;
            system.settle()?;
            let last = (first + side).min(I64Vec2::splat(sectors)) - 1;
            let tile = Aabb::new(middle(first), middle(last));
            system.enumerate_instances_in_overlapping_sectors(tile, |instance| {
                row.extend((instance.grid() == grid).then(|| instance.clone()));
                ControlFlow::Continue(())
            });
            census.add(&system.census_of_grid(grid, tile));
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
    (grid, settings): Grid<'_>,
    [min, max]: [DVec2; 2],
    take: &mut Take<'_>,
) -> anyhow::Result<Census> {
    let size = f64::from(settings.sector_size_in_meters);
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

    let system = start(world, grid, side as u32)?;
    let inside = column([min, max]);
    let bar = ProgressBar::new(tiles.x.saturating_mul(tiles.y) as u64);
    let mut census = Census::default();
    for tile in (0..tiles.y).flat_map(|z| (0..tiles.x).map(move |x| I64Vec2::new(x, z))) {
        let middle = ((first + tile * side + side / 2).as_dvec2() + 0.5) * size;
        system.set_camera(middle.extend(0.0).xzy())?;
        system.settle()?;
        take(&instances(&system, grid, inside))?;
        census.add(&system.census_of_grid(grid, inside));
        bar.inc(1);
    }
    bar.finish_and_clear();
    Ok(census)
}

/// The number of instances that the region has in the sector around each of `points`.
pub(super) fn count_sectors(
    world: &World,
    grid: &str,
    region: [DVec2; 2],
    points: impl Iterator<Item = DVec2>,
) -> anyhow::Result<Vec<usize>> {
    let system = start(world, grid, 1)?;
    let mut counts = Vec::new();
    for point in points {
        system.set_camera(point.extend(0.0).xzy())?;
        system.settle()?;
        counts.push(instances(&system, grid, column(region)).len());
    }
    Ok(counts)
}

/// All that is above and below a region, less its high edges.
fn column([min, max]: [DVec2; 2]) -> Aabb {
    let max = max.map(f64::next_down);
    Aabb::new(DVec3::new(min.x, f64::NEG_INFINITY, min.y), DVec3::new(max.x, f64::INFINITY, max.y))
}

fn instances(system: &System, grid: &str, bounds: Aabb) -> Vec<Instance> {
    let mut all = system.instances_in_aabb(bounds);
    all.retain(|instance| instance.grid() == grid);
    all
}

/// A system with a view of `side` sectors on one grid, and as little as can be on the others.
fn start(world: &World, grid: &str, side: u32) -> anyhow::Result<System> {
    let mut world = world.clone();
    let named = world.grids.iter_mut().map(|(name, settings)| (name.as_str(), settings));
    for (name, settings) in named.chain([(World::DEFAULT_GRID, &mut world.settings)]) {
        settings.view_area_grid_size = if name == grid { side } else { 1 };
        settings.sector_search_padding = 0;
        settings.view_slack_in_meters = 0.0;
    }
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
