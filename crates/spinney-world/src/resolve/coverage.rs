//! How much of one view the surfaces, modifiers or areas of a world can cover.

use std::collections::BTreeMap;

use glam::{DVec2, Vec3Swizzles};
use spinney_vegetation::{Aabb, Settings};

/// Boxes of about one size, binned on a grid whose cells are as large as they and as a view.
#[derive(Default)]
struct SizeClass {
    total: f64,
    cells: BTreeMap<[i64; 2], f64>,
}

impl SizeClass {
    /// The part of the total that one view can meet. Those boxes start within 3 by 3 cells.
    fn part_in_view(&self) -> f64 {
        let block = |[x, z]: [i64; 2]| {
            (-1..=1).flat_map(move |dx| {
                (-1..=1).map(move |dz| [x.saturating_add(dx), z.saturating_add(dz)])
            })
        };
        let around = |center| block(center).filter_map(|key| self.cells.get(&key)).sum::<f64>();
        let centers = self.cells.keys().flat_map(|&key| block(key));
        (centers.map(around).fold(0.0, f64::max) / self.total).min(1.0)
    }
}

/// A share of a view for each box. Their sum is at least what the boxes cover of any one view.
pub(super) fn shares(boxes: &[Aabb], settings: &Settings) -> Vec<f64> {
    let sector = f64::from(settings.sector_size_in_meters);
    let spacing = sector / f64::from(settings.sector_point_density);
    let view = sector * f64::from(settings.view_area_grid_size);
    let mut classes = BTreeMap::<i32, SizeClass>::new();
    let mut alone = Vec::new();
    for bounds in boxes {
        let views = ((bounds.max - bounds.min).xz().max(DVec2::ZERO) + spacing) / view;
        let share = views.min(DVec2::ONE).element_product();
        let level = views.max_element().log2().ceil().max(0.0) as i32;
        let cell = (bounds.min.xz() / (view * 2f64.powi(level))).floor().as_i64vec2();
        let class = classes.entry(level).or_default();
        class.total += share;
        *class.cells.entry(cell.to_array()).or_default() += share;
        alone.push((level, share));
    }
    let parts: BTreeMap<i32, f64> =
        classes.iter().map(|(&level, class)| (level, class.part_in_view())).collect();
    alone.into_iter().map(|(level, share)| share * parts[&level]).collect()
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    fn covered(side: u32, size: f64, step: f64) -> f64 {
        let tile = |it: u32| {
            let min = DVec3::new((it % side).into(), 0.0, (it / side).into()) * step;
            Aabb::new(min, min + size)
        };
        shares(&(0..side * side).map(tile).collect::<Vec<_>>(), &Settings::default()).iter().sum()
    }

    #[test]
    fn tiles_out_of_each_others_view_do_not_add_up() {
        for size in [64.0, 500.0] {
            let (few, many) = (covered(30, size, size), covered(90, size, size));
            assert!(few >= 1.0 && many < 1.2 * few, "{few} and {many}");
        }
    }

    #[test]
    fn stacked_tiles_add_up() {
        assert_eq!(covered(10, 500.0, 0.0), 100.0);
        assert_eq!(shares(&[Aabb::EVERYWHERE; 3], &Settings::default()), [1.0; 3]);
    }
}
