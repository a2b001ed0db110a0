//! How many instances a GLB takes, and whether a region has more.

use glam::DVec2;
use spinney_vegetation::World;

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
    extent: Extent,
    as_plain_nodes: bool,
) -> anyhow::Result<()> {
    let Extent::Region([min, max]) = extent else { return Ok(()) };
    let size = f64::from(world.settings.sector_size_in_meters);
    let first = (min / size).floor();
    let sectors = (max / size).ceil() - first;
    let most = most(as_plain_nodes) as f64;
    let points = sectors.element_product() * f64::from(world.settings.sector_point_density).powi(2);
    if points * world.surfaces.len() as f64 <= most {
        return Ok(());
    }

    // Roberts' R2 sequence spreads evenly, and does not fall in step with a world of tiles.
    let step = DVec2::new(0.754_877_666_246_693, 0.569_840_290_998_053);
    let sector = |index: u32| first + ((0.5 + step * f64::from(index)).fract() * sectors).floor();
    let middles = (0..SAMPLED_SECTORS).map(|index| (sector(index) + 0.5) * size);
    let counts = extent::count_sectors(world, [min, max], middles)?;
    let samples = f64::from(SAMPLED_SECTORS);
    let mean = counts.iter().sum::<usize>() as f64 / samples;
    let variance = counts.iter().map(|&count| (count as f64 - mean).powi(2)).sum::<f64>() / samples;
    let doubt = 4.0 * (variance / samples).sqrt() + 0.05 * mean;

    check(((mean - doubt) * sectors.element_product()) as usize, as_plain_nodes)?;
    if (mean + doubt) * sectors.element_product() > most {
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
