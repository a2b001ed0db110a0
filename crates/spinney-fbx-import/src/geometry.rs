//! One geometry record as primitives.

mod attributes;
mod layer;
mod normals;
mod polygons;
mod primitives;

use glam::DAffine3;
use spinney_fbx::{Element, Object, Record};
use spinney_scene::{Primitive, Warning};

pub(crate) use layer::uv_set_names;

use self::attributes::{Attributes, Layers};
use self::polygons::Polygons;
use crate::{Error, parallel};

pub(crate) fn is_mesh(object: Object<'_>) -> bool {
    object.subtype() != "Shape" && object.record().child("Vertices").is_some()
}

/// The stored form of the points, polygons and layer elements.
pub(crate) fn stored(geometry: Record<'_>) -> impl Iterator<Item = &[u8]> {
    let is_data = |record: &Record<'_>| {
        record.is("Vertices")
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

/// Decodes a mesh and moves it by `scene_from_file`. Faces in a slot from `slot_count` on get slot 0.
pub(crate) fn decode(
    geometry: Record<'_>,
    scene_from_file: DAffine3,
    slot_count: usize,
) -> Result<(Vec<Primitive>, Vec<Warning>), Error> {
    let bytes = stored_len(geometry);
    let (polygons, layers) = parallel::join(
        bytes,
        || Polygons::decode(geometry, scene_from_file),
        || Layers::decode(geometry, scene_from_file, bytes),
    );
    let (polygons, mut warnings) = polygons?;
    let attributes = Attributes::new(geometry, layers?, &polygons, &mut warnings)?;
    let slots = layer::material_slots(geometry, &polygons, slot_count, &mut warnings)?;
    Ok((primitives::build(&polygons, &attributes, &slots), warnings))
}

/// The numbers of a child record. An absent record has none.
pub(crate) fn array<T: Element>(parent: Record<'_>, name: &str) -> Result<Vec<T>, Error> {
    Ok(parent.child(name).map(Record::array).transpose()?.unwrap_or_default())
}
