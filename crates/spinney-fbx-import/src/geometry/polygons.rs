//! Points, and the polygons between them.

use std::ops::Range;

use glam::{DAffine3, DVec3};
use spinney_fbx::Record;
use spinney_scene::{Limit, Warning, WarningKind};

use super::{array, tuples};
use crate::Error;
use crate::cost::Meter;

/// About what a corner takes on its way to a vertex, and what each UV or color set adds to that.
const CORNER_BYTES: usize = 96;
const SET_BYTES: usize = 24;

pub(super) struct Polygons {
    /// In the scene's axes and units, and all finite.
    pub(super) points: Vec<DVec3>,
    /// The point at each corner, always in range.
    pub(super) corner_points: Vec<u32>,
    /// The first corner of each polygon, and then the number of corners.
    starts: Vec<u32>,
    /// Whether the points were mirrored, so that the corners now run clockwise.
    pub(super) is_mirrored: bool,
}

impl Polygons {
    pub(super) fn decode(
        geometry: Record<'_>,
        scene_from_file: DAffine3,
    ) -> Result<(Self, Vec<Warning>), Error> {
        let mut broken = 0;
        let points = tuples(geometry, "Vertices", |point: [f64; 3]| {
            let point = scene_from_file.transform_point3(point.into());
            let is_sound = point.as_vec3().is_finite();
            broken += usize::from(!is_sound);
            if is_sound { point } else { DVec3::ZERO }
        })?;
        let message = || format!("{broken} infinite or NaN points were moved to the origin");
        let warning = (broken > 0).then(|| Warning::new(WarningKind::Repaired, message()));

        let marked: Vec<i32> = array(geometry, "PolygonVertexIndex")?;
        let mut starts = vec![0];
        starts.extend((1..).zip(&marked).filter(|&(_, &index)| index < 0).map(|(end, _)| end));
        if marked.last().is_some_and(|&last| last >= 0) {
            starts.push(marked.len() as u32);
        }
        // A negative index ends its polygon, and is the complement of the point.
        let corner_points: Vec<u32> =
            marked.into_iter().map(|index| (index ^ (index >> 31)) as u32).collect();
        if let Some(point) =
            corner_points.iter().copied().max().filter(|&most| most as usize >= points.len())
        {
            let cause = format!("a polygon uses point {point}, but there are {}", points.len());
            return Err(Error::at(geometry.child("PolygonVertexIndex").unwrap_or(geometry), cause));
        }
        let is_mirrored = scene_from_file.matrix3.determinant() < 0.0;
        Ok((Self { points, corner_points, starts, is_mirrored }, warning.into_iter().collect()))
    }

    /// Pays for making primitives of the polygons.
    pub(super) fn claim(
        &self,
        geometry: Record<'_>,
        set_count: usize,
        meter: &Meter,
    ) -> Result<(), Error> {
        let sizes = || self.starts.windows(2).map(|pair| pair[1] - pair[0]);
        let largest = sizes().max().unwrap_or(0) as usize;
        meter.check(Limit::PolygonCorners, largest, geometry)?;
        meter.claim(self.corner_points.len(), CORNER_BYTES + set_count * SET_BYTES)?;
        if largest <= 4 {
            return Ok(());
        }
        // Cutting a polygon into triangles takes quadratic time at worst.
        let squares: u64 = sizes().map(|size| u64::from(size).pow(2)).sum();
        meter.claim((squares / 32).try_into().unwrap_or(usize::MAX), 1)
    }

    pub(super) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn corners(&self, polygon: usize) -> Range<usize> {
        self.starts[polygon] as usize..self.starts[polygon + 1] as usize
    }

    /// The corners of each polygon.
    pub(super) fn iter(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.len()).map(|polygon| self.corners(polygon))
    }

    pub(super) fn position(&self, corner: usize) -> DVec3 {
        self.points[self.corner_points[corner] as usize]
    }
}

/// A polygon of `n` corners always gives `n - 2` triangles.
pub(super) fn count_triangles(geometry: Record<'_>) -> Result<usize, Error> {
    let (mut triangles, mut corners) = (0, 0);
    tuples(geometry, "PolygonVertexIndex", |[index]: [i32; 1]| {
        triangles += usize::from(corners >= 2);
        corners = if index < 0 { 0 } else { corners + 1_usize };
    })?;
    Ok(triangles)
}
