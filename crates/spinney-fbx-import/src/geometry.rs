//! One geometry record as primitives.

mod attributes;
mod layer;
mod lines;
mod normals;
mod polygons;
mod primitives;
mod triangulate;
mod weld;

use glam::{DAffine3, DVec3};
use spinney_fbx::{Element, Object, Record};
use spinney_scene::{Primitive, Warning};

pub(crate) use attributes::normal_matrix;
pub(crate) use layer::uv_set_names;

use self::attributes::{Attributes, Layers};
use self::polygons::Polygons;
use self::primitives::Faces;
use crate::cost::Meter;
use crate::deform::{Bones, Deformers, Shapes, Weights};
use crate::{Error, parallel};

/// From here on, `f32` is coarser than a tenth of a millimeter.
const FAR_METERS: f64 = 1024.0;

/// What the decoding of all a file's meshes shares.
pub(crate) struct Context<'c> {
    pub(crate) bones: Bones,
    pub(crate) is_blender: bool,
    pub(crate) meter: &'c Meter,
}

pub(crate) fn is_mesh(object: Object<'_>) -> bool {
    let points = if object.subtype() == "Line" { "Points" } else { "Vertices" };
    object.subtype() != "Shape" && object.record().child(points).is_some()
}

/// The stored form of the points, polygons and layer elements.
pub(crate) fn stored(geometry: Record<'_>) -> impl Iterator<Item = &[u8]> {
    let is_data = |record: &Record<'_>| {
        record.is("Vertices")
            || record.is("Points")
            || record.is("PolygonVertexIndex")
            || record.name().starts_with(b"LayerElement")
    };
    let records = geometry.children().filter(is_data);
    records.flat_map(|record| record.children().chain([record])).map(Record::raw_values)
}

/// Roughly what decoding will cost.
pub(crate) fn stored_len(geometry: Record<'_>) -> usize {
    stored(geometry).map(<[u8]>::len).sum()
}

#[derive(Default)]
pub(crate) struct Decoded<'a> {
    pub(crate) primitives: Vec<Primitive>,
    /// The point from which the primitives' positions count.
    pub(crate) origin: DVec3,
    pub(crate) deformers: Deformers<'a>,
    pub(crate) warnings: Vec<Warning>,
    pub(crate) skipped_triangles: Option<usize>,
}

/// Counts the triangles that [`decode`] would make, from the polygons alone.
pub(crate) fn count<'a>(holder: Object<'a>, meter: &Meter) -> Result<Decoded<'a>, Error> {
    meter.claim_object(holder)?;
    let triangles = polygons::count_triangles(holder.record())?;
    Ok(Decoded { skipped_triangles: Some(triangles), ..Decoded::default() })
}

/// Decodes a mesh and moves it by `scene_from_file`. Faces in a slot from `slot_count` on get slot 0.
pub(crate) fn decode<'a>(
    holder: Object<'a>,
    scene_from_file: DAffine3,
    slot_count: usize,
    context: &Context<'_>,
) -> Result<Decoded<'a>, Error> {
    let (geometry, meter) = (holder.record(), context.meter);
    meter.claim_object(holder)?;
    if holder.subtype() == "Line" {
        let (primitive, origin) = lines::decode(geometry, scene_from_file)?;
        return Ok(Decoded { primitives: vec![primitive], origin, ..Decoded::default() });
    }
    let bytes = stored_len(geometry);
    let all_but_normals = || -> Result<_, Error> {
        let (polygons, layers) = parallel::join(
            bytes,
            || Polygons::decode(geometry, scene_from_file),
            || Layers::decode(geometry, scene_from_file),
        );
        let ((mut polygons, mut warnings), layers) = (polygons?, layers?);
        let origin = recenter(&mut polygons.points);
        polygons.claim(geometry, layers.set_count(), meter)?;
        let slots = layer::material_slots(geometry, &polygons, slot_count, &mut warnings)?;
        let faces = Faces::of(&polygons, &slots);
        Ok((polygons, origin, faces, layers, warnings))
    };
    // Normals are most of a large mesh's bytes, and one thread must inflate them all.
    let (normals, rest) = parallel::join(
        bytes,
        || attributes::decode_normals(geometry, scene_from_file),
        all_but_normals,
    );
    let (polygons, origin, faces, layers, mut warnings) = rest?;
    let attributes = Attributes::new(geometry, normals?, layers, &polygons, &mut warnings)?;
    let deformers = Deformers {
        skin: Weights::decode(holder, context, &mut warnings)?,
        shapes: Shapes::decode(holder, scene_from_file, context, &mut warnings)?,
    };
    let primitives = primitives::build(&polygons, faces, &attributes, &deformers, meter)?;
    Ok(Decoded { primitives, origin, deformers, warnings, skipped_triangles: None })
}

/// Moves points that are far from the origin to around it, so that they keep their shape in `f32`.
/// Returns where they were.
fn recenter(points: &mut [DVec3]) -> DVec3 {
    // Nearly every mesh is let off by its first point.
    if points.first().is_none_or(|first| first.abs().max_element() < FAR_METERS) {
        return DVec3::ZERO;
    }
    let (min, max) = points
        .iter()
        .fold((DVec3::INFINITY, DVec3::NEG_INFINITY), |(min, max), &it| (min.min(it), max.max(it)));
    // A node's translation is `f32` too, and must hold this exactly.
    let center = min.midpoint(max).round().as_vec3().as_dvec3();
    if !center.is_finite() || center.abs().max_element() < 2.0 * (max - min).max_element() {
        return DVec3::ZERO;
    }
    points.iter_mut().for_each(|point| *point -= center);
    center
}

/// The numbers of a child record. An absent record has none.
pub(crate) fn array<T: Element>(parent: Record<'_>, name: &str) -> Result<Vec<T>, Error> {
    Ok(parent.child(name).map(Record::array).transpose()?.unwrap_or_default())
}

/// The same, taken `WIDTH` at a time and converted.
pub(crate) fn tuples<T: Element, const WIDTH: usize, U>(
    parent: Record<'_>,
    name: &str,
    convert: impl FnMut([T; WIDTH]) -> U,
) -> Result<Vec<U>, Error> {
    Ok(parent.child(name).map(|child| child.tuples(convert)).transpose()?.unwrap_or_default())
}
