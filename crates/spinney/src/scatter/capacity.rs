//! How many instances a GLB takes, and whether a region has more.

use glam::DVec2;
use spinney_vegetation::{Settings, World};

use super::extent::{self, Extent};

/// Each of these takes a few gigabytes to write.
const MOST_INSTANCES: usize = 16_000_000;
const MOST_PLAIN_NODES: usize = 2_000_000;
const SAMPLED_SECTORS: u32 = 256;

pub(super) fn check(instances: usize, as_plain_nodes: bool) -> anyhow::Result<()> {
    let most = most(as_plain_nodes);
    anyhow::ensure!(
        instances <= most,
        "a .glb of this kind takes at most {most} instances; plant a smaller region, or write a list"
    );
    Ok(())
}

/// Refuses a region before its instances are gathered. A sample of its sectors decides a clear
/// case, and a close one is counted, which takes no memory.
pub(super) fn check_region(
    world: &World,
    extent: Extent<'_>,
    as_plain_nodes: bool,
) -> anyhow::Result<()> {
    let Extent::Region(region @ [min, max]) = extent else { return Ok(()) };
    let most = most(as_plain_nodes) as f64;
    let sectors_of = |settings: &Settings| {
        let size = f64::from(settings.sector_size_in_meters);
        let first = (min / size).floor();
        (size, first, (max / size).ceil() - first)
    };
    let grids = world.grids_in_order();
    let points = grids.iter().map(|(_, it)| {
        sectors_of(it).2.element_product() * f64::from(it.sector_point_density).powi(2)
    });
    if points.sum::<f64>() * world.surfaces.len() as f64 <= most {
        return Ok(());
    }

    // Roberts' R2 sequence spreads evenly, and does not fall in step with a world of tiles.
    let step = DVec2::new(0.754_877_666_246_693, 0.569_840_290_998_053);
    let (mut estimate, mut doubt) = (0.0, 0.0);
    for (grid, settings) in &grids {
        let (size, first, sectors) = sectors_of(settings);
        let sector =
            |index: u32| first + ((0.5 + step * f64::from(index)).fract() * sectors).floor();
        let middles = (0..SAMPLED_SECTORS).map(|index| (sector(index) + 0.5) * size);
        let counts = extent::count_sectors(world, grid, region, middles)?;
        let samples = f64::from(SAMPLED_SECTORS);
        let mean = counts.iter().sum::<usize>() as f64 / samples;
        let variance =
            counts.iter().map(|&count| (count as f64 - mean).powi(2)).sum::<f64>() / samples;
        estimate += mean * sectors.element_product();
        doubt += (4.0 * (variance / samples).sqrt() + 0.05 * mean) * sectors.element_product();
    }
    check((estimate - doubt) as usize, as_plain_nodes)?;
    if estimate + doubt > most {
        let mut count = 0;
        extent.plant(world, &mut |instances| {
            count += instances.len();
            check(count, as_plain_nodes)
        })?;
    }
    Ok(())
}

fn most(as_plain_nodes: bool) -> usize {
    if as_plain_nodes { MOST_PLAIN_NODES } else { MOST_INSTANCES }
}
