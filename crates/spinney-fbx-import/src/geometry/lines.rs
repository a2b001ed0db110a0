//! A `Line` geometry: polylines, such as 3ds Max's splines.

use glam::{DAffine3, DVec3};
use spinney_fbx::Record;
use spinney_scene::{Primitive, Topology, Vertices};

use super::{array, recenter, tuples};
use crate::Error;

/// The lines, and the point from which their positions count.
pub(super) fn decode(
    geometry: Record<'_>,
    scene_from_file: DAffine3,
) -> Result<(Primitive, DVec3), Error> {
    let mut points = tuples(geometry, "Points", |point: [f64; 3]| {
        scene_from_file.transform_point3(point.into())
    })?;
    let origin = recenter(&mut points);
    let points = points.iter().map(|point| point.as_vec3()).collect();
    // As with polygons, a negative index ends its line.
    let marked: Vec<i32> = array(geometry, "PointsIndex")?;
    let segments = marked.windows(2).filter(|pair| pair[0] >= 0);
    let indices = segments.flatten().map(|&index| (index ^ (index >> 31)) as u32).collect();
    Primitive::new(Topology::Lines, Vertices::new(points), indices)
        .map(|primitive| (primitive, origin))
        .map_err(|error| Error::at(geometry, error.to_string()))
}
