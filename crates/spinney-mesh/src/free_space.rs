//! The space around a mesh that can be reached from outside, and how far a hull intrudes into it.
//!
//! A flood fill tells outside from inside, so winding, overlaps and inner faces do not matter, and
//! an open surface has free space on both sides.

use glam::{IVec3, Vec3};
use parry3d::query::{PointQuery, Ray, RayCast};
use parry3d::shape::TriMesh;

use crate::solid::bounds;
use crate::{Error, Solid};

/// Along the mesh's longest side. A hole narrower than a cell or two counts as closed.
const CELLS: f32 = 48.0;

/// How many cells away a point near the surface looks for a free cell.
const SIGHT_CELLS: i32 = 3;

/// Where in a cell rays aim. A ray along an axis could slip through an edge between two triangles.
const ASKEW: Vec3 = Vec3::new(0.4317, 0.5743, 0.5291);

const STEPS: [IVec3; 6] = [IVec3::Y, IVec3::X, IVec3::Z, IVec3::NEG_Y, IVec3::NEG_X, IVec3::NEG_Z];

#[derive(Clone, Copy, PartialEq)]
enum Cell {
    Enclosed,
    Surface,
    Free,
}

pub(crate) struct FreeSpace {
    /// The longest side of the mesh's bounds.
    pub(crate) size: f32,
    /// Distances below this are rounding.
    pub(crate) noise: f32,
    surface: TriMesh,
    origin: Vec3,
    counts: IVec3,
    cells: Vec<Cell>,
}

/// The point of a hull that is farthest out in free space.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Intrusion {
    pub(crate) depth: f32,
    pub(crate) point: Vec3,
    /// The point of the mesh that is nearest to it.
    pub(crate) nearest: Vec3,
}

impl FreeSpace {
    /// The mesh must have passed `check_solid`.
    pub(crate) fn new(mesh: &Solid) -> Result<Self, Error> {
        let surface = TriMesh::new(mesh.positions.clone(), mesh.triangles.clone())
            .map_err(|_| Error::Flat)?;
        let (low, high) = bounds(mesh.positions.iter().copied());
        let size = (high - low).max_element();
        let side = size / CELLS;
        if !side.is_normal() {
            return Err(Error::Flat);
        }
        // A border of free cells lets the flood go all the way around.
        let counts = ((high - low) / side).as_ivec3() + 4;
        let mut space = Self {
            size,
            noise: 1e-5 * size + 4e-7 * low.abs().max(high.abs()).max_element(),
            surface,
            origin: low - 1.5 * side,
            counts,
            cells: vec![Cell::Enclosed; counts.element_product() as usize],
        };
        for point in mesh.corners().flat_map(|corners| samples(corners, 0.45 * side)) {
            if let Some(index) = space.index(space.cell_of(point)) {
                space.cells[index] = Cell::Surface;
            }
        }
        space.flood();
        Ok(space)
    }

    pub(crate) fn contains(&self, point: Vec3) -> bool {
        let home = self.cell_of(point);
        let sees_free_cell = |step: IVec3| {
            let away = (1..=SIGHT_CELLS).find(|&away| self.cell(home + step * away) == Cell::Free);
            away.is_some_and(|away| {
                let target = ((home + step * away).as_vec3() + ASKEW) * (self.size / CELLS);
                let ray = Ray::new(point, self.origin + target - point);
                !self.surface.intersects_local_ray(&ray, 1.0)
            })
        };
        match self.cell(home) {
            Cell::Free => true,
            Cell::Enclosed => false,
            Cell::Surface => STEPS.into_iter().any(sees_free_cell),
        }
    }

    /// Whether a point is inside the solid, and not on its surface.
    pub(crate) fn is_buried(&self, point: Vec3) -> bool {
        let nearest = self.surface.project_local_point(point, false).point;
        point.distance(nearest) > 16.0 * self.noise && !self.contains(point)
    }

    /// Measured at points of the hull's faces that are `spacing` apart.
    pub(crate) fn intrusion(&self, hull: &Solid, spacing: f32) -> Intrusion {
        let mut deepest = Intrusion::default();
        let mut nearest = Vec3::INFINITY;
        for point in hull.corners().flat_map(|corners| samples(corners, spacing)) {
            // The last nearest point bounds the depth, which saves most searches.
            if point.distance(nearest) <= deepest.depth {
                continue;
            }
            nearest = self.surface.project_local_point(point, false).point;
            let depth = point.distance(nearest);
            if depth > deepest.depth.max(self.noise) && self.contains(point) {
                deepest = Intrusion { depth, point, nearest };
            }
        }
        deepest
    }

    /// A quick look at whether a hull reaches deeper into free space than `depth`.
    pub(crate) fn is_bridged(&self, hull: &Solid, depth: f32) -> bool {
        let spacing = hull.size() / 16.0;
        let middles = hull.corners().map(|[a, b, c]| (a + b + c) / 3.0);
        let others = hull.corners().flat_map(|corners| samples(corners, spacing));
        middles.chain(others).any(|point| {
            let nearest = self.surface.project_local_point(point, false).point;
            point.distance(nearest) > depth && self.contains(point)
        })
    }

    fn flood(&mut self) {
        let strides = [1, self.counts.x, self.counts.x * self.counts.y].map(|it| it as usize);
        let mut open = vec![0];
        while let Some(index) = open.pop() {
            // A step off the grid's side lands on its border again, which is free anyway.
            if let Some(cell @ Cell::Enclosed) = self.cells.get_mut(index) {
                *cell = Cell::Free;
                for stride in strides {
                    open.push(index + stride);
                    open.push(index.saturating_sub(stride));
                }
            }
        }
    }

    fn cell_of(&self, point: Vec3) -> IVec3 {
        let place = (point - self.origin) * (CELLS / self.size);
        place.floor().clamp(Vec3::NEG_ONE, Vec3::splat(2.0 * CELLS)).as_ivec3()
    }

    fn cell(&self, place: IVec3) -> Cell {
        self.index(place).map_or(Cell::Free, |index| self.cells[index])
    }

    fn index(&self, place: IVec3) -> Option<usize> {
        let is_inside = place.min_element() >= 0 && place.cmplt(self.counts).all();
        is_inside.then(|| (place.x + self.counts.x * (place.y + self.counts.y * place.z)) as usize)
    }
}

/// Points all over a triangle, in rows along its longest edge, at most about `spacing` apart.
fn samples([a, b, c]: [Vec3; 3], spacing: f32) -> impl Iterator<Item = Vec3> {
    let mut longest = [a, b, c];
    for turned in [[b, c, a], [c, a, b]] {
        if turned[0].distance_squared(turned[1]) > longest[0].distance_squared(longest[1]) {
            longest = turned;
        }
    }
    let [left, right, apex] = longest;
    let height = (apex - left).cross((right - left).normalize_or_zero()).length();
    // Rounding far from the origin must not turn a tiny spacing into endless steps.
    let steps = move |length: f32| ((length / spacing).ceil() as u32).clamp(1, 256);
    let rows = steps(height);
    (0..rows).flat_map(move |row| {
        let rise = row as f32 / rows as f32 + 0.25 / rows as f32;
        let (start, end) = (left.lerp(apex, rise), right.lerp(apex, rise));
        let count = steps(start.distance(end));
        (0..=count).map(move |step| start.lerp(end, step as f32 / count as f32))
    })
}
