//! Primitives that Draco has compressed.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::panic::catch_unwind;
use std::rc::Rc;

use draco_core::{
    DataType, DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder, PointAttribute, PointIndex,
};
use spinney_scene::Limit;

use super::accessor::Component;
use super::buffer::Buffers;
use super::{Field, ReadError, ReadErrorKind, Result};

pub(super) const NAME: &str = "KHR_draco_mesh_compression";

/// About what the decoder holds for each face and each point while it works.
const FACE_BYTES: u64 = 48;
const POINT_BYTES: u64 = 16;

/// What was decoded. Primitives with different data may share an accessor, so the keys are the
/// [addresses](Field::address) of a primitive and of its references to accessors.
#[derive(Default)]
pub(super) struct Decoded {
    triangles: HashMap<usize, Rc<[u32]>>,
    attributes: HashMap<usize, Rc<Attribute>>,
}

/// One value for each point, tightly packed.
pub(super) struct Attribute {
    pub(super) component: Component,
    pub(super) width: usize,
    pub(super) count: usize,
    pub(super) bytes: Vec<u8>,
}

/// One buffer view, which several primitives may name.
struct Stream {
    triangles: Rc<[u32]>,
    attributes: HashMap<usize, Rc<Attribute>>,
}

impl Decoded {
    pub(super) fn of(root: Field<'_>, buffers: &Buffers<'_>) -> Result<Self> {
        let (mut decoded, mut streams) = (Self::default(), HashMap::new());
        for mesh in root.list("meshes")? {
            for primitive in mesh.list("primitives")? {
                let Some(field) = primitive.extension(NAME) else { continue };
                let view = field.need("bufferView")?.follow("bufferViews")?;
                let stream = match streams.entry(view.address()) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(place) => {
                        place.insert(decode(field, buffers.view(view)?, buffers)?)
                    }
                };
                if !stream.triangles.is_empty() {
                    decoded.triangles.insert(primitive.address(), Rc::clone(&stream.triangles));
                }
                let (ids, references) = (field.need("attributes")?, primitive.need("attributes")?);
                for name in ids.keys() {
                    let Some((id, reference)) = ids.get(name).zip(references.get(name)) else {
                        continue;
                    };
                    let attribute = stream
                        .attributes
                        .get(&id.count()?)
                        .ok_or_else(|| id.expected("the id of an attribute in the Draco data"))?;
                    decoded.attributes.insert(reference.address(), Rc::clone(attribute));
                }
            }
        }
        Ok(decoded)
    }

    /// The corners of a primitive's triangles, which take the place of its `indices` and `mode`.
    pub(super) fn triangles(&self, primitive: Field<'_>) -> Option<&[u32]> {
        self.triangles.get(&primitive.address()).map(|it| &**it)
    }

    /// The data of an entry in a primitive's `attributes`.
    pub(super) fn attribute(&self, reference: Field<'_>) -> Option<&Attribute> {
        self.attributes.get(&reference.address()).map(|it| &**it)
    }
}

fn decode(field: Field<'_>, packed: &[u8], buffers: &Buffers<'_>) -> Result<Stream> {
    // Only the data itself states its sizes, so the decoder is held to what is left of the budget.
    let room = buffers.budget.remaining(Limit::UnpackedBytes);
    let limits = DecodeLimits::default()
        .with_max_decoded_bytes(room)
        .with_max_faces(room / FACE_BYTES)
        .with_max_points(room / POINT_BYTES);
    // The decoder does not promise to survive damaged data.
    let outcome = catch_unwind(|| {
        let (mut mesh, mut input) = (Mesh::new(), DecoderBuffer::new(packed).with_limits(limits));
        MeshDecoder::new().decode(&mut input, &mut mesh).map(|()| mesh)
    });
    let mesh = match outcome.map_err(|_| damaged(field, "it cannot be decoded"))? {
        Ok(mesh) => mesh,
        Err(cause) => {
            if cause.kind() == ErrorKind::LimitExceeded {
                buffers.claim(field, usize::MAX, 1)?;
            }
            return Err(damaged(field, &cause.to_string()));
        }
    };
    buffers.claim(field, mesh.num_faces(), size_of::<[u32; 3]>())?;
    let triangles = mesh.faces().iter().flatten().map(|point| point.0).collect();
    let mut attributes = HashMap::new();
    for source in (0..mesh.num_attributes()).map(|number| mesh.attribute(number)) {
        let component = match source.data_type() {
            DataType::Int8 => Component::I8,
            DataType::Uint8 => Component::U8,
            DataType::Int16 => Component::I16,
            DataType::Uint16 => Component::U16,
            DataType::Int32 | DataType::Uint32 => Component::U32,
            DataType::Float32 => Component::F32,
            _ => continue,
        };
        let (count, width) = (mesh.num_points(), usize::from(source.num_components()));
        buffers.claim(field, count, (width * component.size()).max(1))?;
        let bytes = by_point(source, count, width * component.size())
            .ok_or_else(|| damaged(field, "a point has no value"))?;
        attributes.insert(
            source.unique_id() as usize,
            Rc::new(Attribute { component, width, count, bytes }),
        );
    }
    Ok(Stream { triangles, attributes })
}

/// Draco stores a value once for all the points that share it.
fn by_point(source: &PointAttribute, count: usize, size: usize) -> Option<Vec<u8>> {
    let stride = usize::try_from(source.byte_stride()).ok()?;
    let mut bytes = Vec::with_capacity(count * size);
    for point in 0..count as u32 {
        let start = (source.mapped_index(PointIndex(point)).0 as usize).checked_mul(stride)?;
        bytes.extend(source.buffer().data().get(start..)?.get(..size)?);
    }
    Some(bytes)
}

fn damaged(field: Field<'_>, cause: &str) -> ReadError {
    field.error(ReadErrorKind::Compressed { codec: "Draco", cause: cause.to_owned() })
}
