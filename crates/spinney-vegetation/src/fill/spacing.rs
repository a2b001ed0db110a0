//! The distance between instances.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::fill::draft::{Draft, Run};
use crate::fill::turn::Turn;
use crate::math::EPSILON;
use crate::sector::SectorId;
use crate::world::filter::Spacing;
use crate::world::{Descriptor, Settings};

const MOST_CELLS_PER_SIDE: f64 = 64.0;
const END: u32 = u32::MAX;

/// An instance that others keep clear of.
#[derive(Clone, Copy)]
pub(crate) struct Obstacle<'a> {
    pub(crate) turn: &'a Turn,
    pub(crate) descriptor: usize,
    pub(crate) center: DVec3,
    pub(crate) scale: f64,
}

/// The instances that one turn's candidates in one sector must keep clear of.
#[derive(Default)]
pub(crate) struct Obstacles(Vec<Grid>);

/// The obstacles as one filter measures them, in linked lists by cell.
struct Grid {
    spacing: Spacing,
    /// Every candidate's cube lies between these.
    min: DVec2,
    max: DVec2,
    cells_per_meter: f64,
    side: usize,
    heads: Vec<u32>,
    cubes: Vec<Cube>,
    largest_half_side: f64,
    /// The cube that was last added or touched, which the next point probably touches too.
    recent: u32,
}

struct Cube {
    center: DVec3,
    half_side: f64,
    next: u32,
}

impl<'a> Obstacle<'a> {
    #[inline]
    pub(crate) fn of(draft: &'a Draft, index: usize) -> Self {
        let plant = &draft.plants[index];
        Self {
            turn: draft.turn_of(plant),
            descriptor: plant.descriptor as usize,
            center: plant.position,
            scale: draft.poses.scale(index),
        }
    }

    /// What the draft planted in the runs that `counts` accepts.
    pub(crate) fn all_of(
        draft: &'a Draft,
        counts: impl Fn(&Run) -> bool,
    ) -> impl Iterator<Item = Self> {
        let runs = draft.runs.iter().filter(move |run| counts(run));
        runs.flat_map(|run| run.plants.clone()).map(|index| Self::of(draft, index))
    }

    #[inline]
    pub(crate) fn half_side(self, spacing: Spacing) -> f64 {
        let Self { turn, descriptor, scale, .. } = self;
        spacing.radius_of_other(&turn.descriptors[descriptor], turn.radii[descriptor]) * scale
    }
}

/// Whether two cubes conflict, from the step between their centers and the sum of their half sides.
#[inline(always)]
pub(crate) fn touch(step: DVec3, reach: f64) -> bool {
    let most = reach + EPSILON;
    // One branch that is hard to predict, in place of four.
    (reach > 0.0) & (step.x.abs() <= most) & (step.y.abs() <= most) & (step.z.abs() <= most)
}

impl Obstacles {
    /// Candidates' points may lie up to `halo` outside the sector.
    pub(crate) fn new(turn: &Turn, settings: &Settings, sector: SectorId, halo: f64) -> Self {
        let [min, max] = settings.sector_bounds(sector);
        let grid = |&spacing: &Spacing| {
            let half_side = turn.widest(spacing);
            let margin = turn.margin(spacing, halo);
            let meters = settings.sector_size() + 2.0 * margin;
            let most = MOST_CELLS_PER_SIDE.min(settings.sector_point_density.into());
            let side = ((meters / (2.0 * half_side)).min(most) as usize).max(1);
            Grid {
                spacing,
                min: min - margin,
                max: max + margin,
                cells_per_meter: side as f64 / meters,
                side,
                heads: vec![END; side * side],
                cubes: Vec::new(),
                largest_half_side: 0.0,
                recent: END,
            }
        };
        Self(turn.spacings.iter().map(grid).collect())
    }

    pub(crate) fn add(&mut self, obstacle: Obstacle<'_>) {
        for grid in &mut self.0 {
            grid.insert(obstacle.center, obstacle.half_side(grid.spacing));
        }
    }

    /// The first of the turn's spacings that an instance here would break.
    pub(crate) fn conflict(
        &mut self,
        descriptor: &Descriptor,
        center: DVec3,
        scale: f64,
    ) -> Option<usize> {
        self.0
            .iter_mut()
            .position(|grid| grid.touches(center, grid.spacing.radius_of(descriptor) * scale))
    }
}

impl Grid {
    fn insert(&mut self, center: DVec3, half_side: f64) {
        let flat = center.xz();
        if (flat + half_side).cmplt(self.min).any() || (flat - half_side).cmpgt(self.max).any() {
            return;
        }
        let (column, row) = self.cell_at(flat);
        let next =
            std::mem::replace(&mut self.heads[row * self.side + column], self.cubes.len() as u32);
        self.recent = self.cubes.len() as u32;
        self.cubes.push(Cube { center, half_side, next });
        self.largest_half_side = self.largest_half_side.max(half_side);
    }

    fn touches(&mut self, center: DVec3, half_side: f64) -> bool {
        let overlaps = |cube: &Cube| touch(center - cube.center, half_side + cube.half_side);
        if self.cubes.get(self.recent as usize).is_some_and(overlaps) {
            return true;
        }
        let search = half_side + self.largest_half_side + 2.0 * EPSILON;
        let (low, high) = (self.cell_at(center.xz() - search), self.cell_at(center.xz() + search));
        for row in low.1..high.1 + 1 {
            for &head in &self.heads[row * self.side..][low.0..high.0 + 1] {
                let mut index = head;
                while let Some(cube) = self.cubes.get(index as usize) {
                    if overlaps(cube) {
                        self.recent = index;
                        return true;
                    }
                    index = cube.next;
                }
            }
        }
        false
    }

    /// A point outside the grid gets the nearest cell.
    fn cell_at(&self, point: DVec2) -> (usize, usize) {
        let cell = (point - self.min) * self.cells_per_meter;
        let index = |cells: f64| (cells as u32 as usize).min(self.side - 1);
        (index(cell.x), index(cell.y))
    }
}
