//! Vertical rays against triangles, through a grid on the ground plane.

use std::fmt;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::error::{Error, require};
use crate::math::{Aabb, EPSILON};
use crate::world::SurfaceHit;

/// How far outside a triangle, in barycentric terms, a ray still hits it.
const EDGE_SLACK: f64 = 1e-9;

/// Triangles in world space, indexed for vertical rays. Cloning is cheap.
#[derive(Clone)]
pub struct Mesh(Arc<Indexed>);

struct Indexed {
    faces: Vec<Face>,
    bounds: Aabb,
    grid: Grid,
    /// Cell `c` lists `members[starts[c]..starts[c + 1]]`, in the order the faces were given.
    starts: Vec<usize>,
    members: Vec<u32>,
}

struct Face {
    corner: DVec3,
    edges: [DVec3; 2],
    /// The Y of the edges' cross product: negative when the face looks down.
    upward_area: f64,
}

#[derive(Clone, Copy)]
struct Grid {
    origin: DVec2,
    cells_per_meter: DVec2,
    columns: usize,
    rows: usize,
}

impl Mesh {
    /// Indexes one or more triangles, each counterclockwise seen from outside.
    pub fn new(triangles: impl IntoIterator<Item = [DVec3; 3]>) -> Result<Self, Error> {
        let (mut faces, mut bounds) = (Vec::new(), Aabb::around([]));
        for [a, b, c] in triangles {
            for corner in [a, b, c] {
                require(corner.is_finite(), "vertices", "finite", corner)?;
            }
            bounds = Aabb::new(bounds.min.min(a).min(b).min(c), bounds.max.max(a).max(b).max(c));
            let cross = (b - a).cross(c - a);
            let is_wall = cross.y.abs() <= 1e-9 * cross.length();
            if !is_wall {
                faces.push(Face { corner: a, edges: [b - a, c - a], upward_area: cross.y });
            }
        }
        require(!bounds.is_empty(), "triangles", "1 or more triangles", 0)?;

        let grid = Grid::fitting(&faces, bounds);
        let mut starts = vec![0; grid.columns * grid.rows + 1];
        for face in &faces {
            grid.cells_under(face).for_each(|cell| starts[cell] += 1);
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        // Filling backward turns each cell's end into its start.
        let mut members = vec![0; total];
        for (index, face) in faces.iter().enumerate().rev() {
            for cell in grid.cells_under(face) {
                starts[cell] -= 1;
                members[starts[cell]] = index as u32;
            }
        }
        Ok(Self(Arc::new(Indexed { faces, bounds, grid, starts, members })))
    }

    /// The box around every triangle.
    pub fn bounds(&self) -> Aabb {
        self.0.bounds
    }

    /// The highest face of either facing; of several within ε of it, the first.
    pub(crate) fn highest_hit(&self, x: f64, z: f64) -> Option<SurfaceHit> {
        let mut crossings = self.crossings(x, z);
        let first = crossings.next()?;
        let top = crossings.fold(first.0, |top, (y, _)| top.max(y));
        let (y, face) = if first.0 >= top - EPSILON {
            first
        } else {
            self.crossings(x, z).find(|&(y, _)| y >= top - EPSILON)?
        };
        let normal = face.edges[0].cross(face.edges[1]) * face.upward_area.signum();
        Some(SurfaceHit::new(y, normal))
    }

    pub(crate) fn upward_heights(&self, x: f64, z: f64) -> impl Iterator<Item = f64> {
        self.crossings(x, z).filter(|(_, face)| face.upward_area > 0.0).map(|(y, _)| y)
    }

    fn crossings(&self, x: f64, z: f64) -> impl Iterator<Item = (f64, &Face)> {
        let Indexed { faces, grid, starts, members, .. } = &*self.0;
        let (column, row) = grid.cell_at(DVec2::new(x, z));
        let cell = row * grid.columns + column;
        members[starts[cell]..starts[cell + 1]].iter().filter_map(move |&index| {
            let face = &faces[index as usize];
            Some((face.height_at(x, z)?, face))
        })
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Mesh({} faces in {:?})", self.0.faces.len(), self.0.bounds)
    }
}

impl Face {
    fn height_at(&self, x: f64, z: f64) -> Option<f64> {
        let [e, f] = self.edges;
        let (dx, dz) = (x - self.corner.x, z - self.corner.z);
        let u = (dz * f.x - dx * f.z) / self.upward_area;
        let v = (dx * e.z - dz * e.x) / self.upward_area;
        let inside = u >= -EDGE_SLACK && v >= -EDGE_SLACK && 1.0 - u - v >= -EDGE_SLACK;
        inside.then_some(self.corner.y + u * e.y + v * f.y)
    }
}

impl Grid {
    /// About one square cell to a face, coarsened until long slivers no longer blow up the lists.
    fn fitting(faces: &[Face], bounds: Aabb) -> Self {
        let size = (bounds.max - bounds.min).xz().max(DVec2::splat(EPSILON));
        let mut cells = faces.len().max(1) as f64;
        loop {
            let side = (size.x * size.y / cells).sqrt();
            let count = |meters: f64| ((meters / side).min(cells) as usize).max(1);
            let (columns, rows) = (count(size.x), count(size.y));
            let cells_per_meter = DVec2::new(columns as f64, rows as f64) / size;
            let grid = Self { origin: bounds.min.xz(), cells_per_meter, columns, rows };
            let spans = faces.iter().map(|face| grid.span(face));
            let entries: usize = spans.map(|(x, z)| x.len() * z.len()).sum();
            if entries <= 16 * faces.len() {
                return grid;
            }
            cells = (cells / 4.0).max(1.0);
        }
    }

    /// A point outside the grid gets the nearest cell.
    fn cell_at(&self, point: DVec2) -> (usize, usize) {
        let cell = (point - self.origin) * self.cells_per_meter;
        ((cell.x as usize).min(self.columns - 1), (cell.y as usize).min(self.rows - 1))
    }

    fn span(&self, face: &Face) -> (std::ops::Range<usize>, std::ops::Range<usize>) {
        let [e, f] = face.edges.map(Vec3Swizzles::xz);
        let slack = (e.abs() + f.abs()) * 4.0 * EDGE_SLACK + EPSILON;
        let low = self.cell_at(face.corner.xz() + e.min(f).min(DVec2::ZERO) - slack);
        let high = self.cell_at(face.corner.xz() + e.max(f).max(DVec2::ZERO) + slack);
        (low.0..high.0 + 1, low.1..high.1 + 1)
    }

    fn cells_under(self, face: &Face) -> impl Iterator<Item = usize> + use<> {
        let (columns, rows) = self.span(face);
        rows.flat_map(move |row| columns.clone().map(move |column| row * self.columns + column))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn corner() -> impl Strategy<Value = DVec3> {
        // Whole numbers put rays exactly on edges, corners and the borders of cells.
        [-8..=8, -8..=8, -8..=8].prop_map(|xyz| glam::IVec3::from(xyz).as_dvec3())
    }

    proptest! {
        #![proptest_config(spinney_strategies::seeded(64))]

        #[test]
        fn grid_finds_what_trying_every_face_finds(
            triangles in prop::collection::vec([corner(), corner(), corner()], 1..40),
            rays in prop::collection::vec(corner(), 40),
        ) {
            let mesh = Mesh::new(triangles).unwrap();
            for DVec3 { x, z, .. } in rays {
                let all: Vec<_> = mesh.0.faces.iter().filter_map(|f| f.height_at(x, z)).collect();
                prop_assert_eq!(mesh.crossings(x, z).map(|(y, _)| y).collect::<Vec<_>>(), all);
            }
        }
    }
}
