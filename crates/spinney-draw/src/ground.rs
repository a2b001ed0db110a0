//! A world's surfaces as triangles.

mod lattice;
mod paint;

use glam::{DVec2, DVec3, IVec2, Vec3, Vec3Swizzles, Vec4};
use spinney_vegetation::{Shape, Surface, World};

pub use self::lattice::Lattice;
pub use self::paint::is_water;

const TILE_METERS: u8 = 16;

/// Makes meshes of a world's surfaces.
#[derive(Debug)]
pub struct Ground<'a> {
    world: &'a World,
    sea: Option<&'a Surface>,
    bare: Vec<&'a Shape>,
}

/// Triangles that face up.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GroundMesh {
    /// From the origin that was asked for.
    pub positions: Vec<Vec3>,
    /// One for each position.
    pub normals: Vec<Vec3>,
    /// Linear and opaque: water, or grass with rock on slopes, sand by the water and earth on roads.
    pub colors: Vec<Vec4>,
    /// Three for each triangle, counterclockwise from above.
    pub indices: Vec<u32>,
}

/// A square of the ground to collide with, 16 m wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tile(IVec2);

impl<'a> Ground<'a> {
    /// Looks for the world's water and roads.
    pub fn new(world: &'a World) -> Self {
        Self {
            world,
            sea: world.surfaces.iter().find(|it| is_water(it)),
            bare: paint::bare_shapes(world),
        }
    }

    /// The surface over the lattice, or `None` if it covers no whole cell.
    pub fn mesh(&self, surface: &Surface, lattice: &Lattice, origin: DVec3) -> Option<GroundMesh> {
        Patch::of(surface, lattice, self.sea, &self.bare).simplified().tessellate(origin)
    }

    /// What can be walked on in a tile, from the tile's origin and in cells of 1 m: every surface
    /// but water, and those whose number `is_solid` refuses.
    pub fn tile(&self, tile: Tile, is_solid: impl Fn(usize) -> bool) -> Option<GroundMesh> {
        let origin = tile.origin();
        let lattice =
            Lattice::even([origin.xz(), origin.xz() + f64::from(TILE_METERS)], TILE_METERS.into());
        let surfaces = self
            .world
            .surfaces
            .iter()
            .enumerate()
            .filter(|&(number, it)| !is_water(it) && is_solid(number));
        let meshes =
            surfaces.filter_map(|(_, it)| Patch::of(it, &lattice, None, &[]).tessellate(origin));
        meshes.reduce(|mut all, mesh| {
            all.indices.extend(mesh.indices.iter().map(|it| it + all.positions.len() as u32));
            all.positions.extend(mesh.positions);
            all.normals.extend(mesh.normals);
            all.colors.extend(mesh.colors);
            all
        })
    }
}

impl Tile {
    /// Those within `radius` of a viewer in X and Z, nearest first.
    pub fn near(viewers: &[DVec3], radius: f64) -> Vec<Self> {
        let (side, mut tiles) = (f64::from(TILE_METERS), Vec::new());
        for viewer in viewers.iter().map(|it| it.xz()) {
            let [low, high] = [-radius, radius].map(|it| ((viewer + it) / side).floor().as_ivec2());
            for place in
                (low.y..=high.y).flat_map(|z| (low.x..=high.x).map(move |x| IVec2::new(x, z)))
            {
                let corner: DVec2 = place.as_dvec2() * side;
                tiles.push((viewer.distance(viewer.clamp(corner, corner + side)), Self(place)));
            }
        }
        tiles.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut seen = std::collections::HashSet::new();
        tiles
            .into_iter()
            .filter(|&(distance, tile)| distance <= radius && seen.insert(tile))
            .map(|it| it.1)
            .collect()
    }

    /// Its corner with the lowest X and Z, at height 0.
    pub fn origin(self) -> DVec3 {
        (self.0.as_dvec2() * f64::from(TILE_METERS)).extend(0.0).xzy()
    }
}

/// A surface at one crossing of the lattice.
#[derive(Clone, Copy)]
struct Corner {
    position: DVec3,
    normal: DVec3,
    color: Vec3,
}

/// The crossings over one surface, row by row.
struct Patch {
    corners: Vec<Option<Corner>>,
    columns: usize,
}

impl Patch {
    fn of(surface: &Surface, lattice: &Lattice, sea: Option<&Surface>, bare: &[&Shape]) -> Self {
        let ([xs, zs], is_water) = (lattice.lines_over(surface.bounds()), is_water(surface));
        let mut corners = Vec::with_capacity(xs.len() * zs.len());
        for &z in &lattice.0[1][zs.clone()] {
            corners.extend(lattice.0[0][xs.clone()].iter().map(|&x| {
                let hit = surface.hit(x, z)?;
                let position = DVec3::new(x, hit.height, z);
                let color =
                    if is_water { paint::WATER } else { paint::land(position, hit.normal, sea) };
                Some(Corner { position, normal: hit.normal, color })
            }));
        }
        for shape in bare.iter().filter(|_| !is_water) {
            let [columns, rows] = lattice.lines_over(shape.bounds());
            for z in rows.start.max(zs.start)..rows.end.min(zs.end) {
                for x in columns.start.max(xs.start)..columns.end.min(xs.end) {
                    if let Some(corner) = &mut corners[(z - zs.start) * xs.len() + x - xs.start] {
                        let share = paint::coverage(shape, corner.position, lattice.cell([x, z]));
                        corner.color = corner.color.lerp(paint::EARTH, share);
                    }
                }
            }
        }
        Self { corners, columns: xs.len() }
    }

    /// A whole plane of one color, such as the sea, needs only its four corners.
    fn simplified(self) -> Self {
        let (count, columns) = (self.corners.len(), self.columns);
        let Some(&Some(first)) = self.corners.first() else { return self };
        let agrees = |it: Corner| {
            let is_level = (it.position - first.position).dot(first.normal).abs() < 1e-4;
            is_level && it.normal == first.normal && it.color == first.color
        };
        if columns < 2 || count == columns || !self.corners.iter().all(|it| it.is_some_and(agrees))
        {
            return self;
        }
        Self {
            corners: [0, columns - 1, count - columns, count - 1].map(|at| self.corners[at]).into(),
            columns: 2,
        }
    }

    /// `None` if it covers no whole cell.
    fn tessellate(self, origin: DVec3) -> Option<GroundMesh> {
        let mut mesh = GroundMesh::default();
        let mut add = |corner: Corner| {
            mesh.positions.push((corner.position - origin).as_vec3());
            mesh.normals.push(corner.normal.as_vec3());
            mesh.colors.push(corner.color.extend(1.0));
            mesh.colors.len() as u32 - 1
        };
        let corners: Vec<Option<u32>> =
            self.corners.into_iter().map(|it| it.map(&mut add)).collect();

        let side = self.columns;
        for first in (0..corners.len().saturating_sub(side)).filter(|first| first % side + 1 < side)
        {
            let quad = [0, 1, side, side + 1].map(|step| corners[first + step]);
            if let [Some(a), Some(b), Some(c), Some(d)] = quad {
                mesh.indices.extend([a, c, b, b, c, d]);
            }
        }
        (!mesh.indices.is_empty()).then_some(mesh)
    }
}
