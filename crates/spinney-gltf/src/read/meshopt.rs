//! Buffer views that meshoptimizer has compressed.

use bytemuck::{Pod, cast_slice, pod_collect_to_vec};

use super::{Field, ReadErrorKind, Result};

pub(super) const NAMES: [&str; 2] = ["KHR_meshopt_compression", "EXT_meshopt_compression"];

/// The extension's object on a buffer or a view.
pub(super) fn extension(owner: Field<'_>) -> Option<Field<'_>> {
    NAMES.into_iter().find_map(|name| owner.extension(name))
}

/// The `count` elements of `stride` bytes in `packed`, whose size the caller has claimed.
///
/// The library is C++ and trusts its arguments, so each is checked here.
pub(super) fn decode(
    field: Field<'_>,
    packed: &[u8],
    count: usize,
    stride: usize,
) -> Result<Vec<u8>> {
    let (mode, stride_field) = (field.need("mode")?, field.need("byteStride")?);
    let decoded = match (mode.text()?, stride) {
        ("ATTRIBUTES", _) => attributes(packed, count, stride)
            .ok_or_else(|| stride_field.expected("a multiple of 4, up to 256"))?,
        ("TRIANGLES", _) if !count.is_multiple_of(3) => {
            return Err(field.need("count")?.expected("a multiple of 3"));
        }
        ("TRIANGLES", 2) => meshopt::decode_index_buffer::<u16>(packed, count).map(bytes),
        ("TRIANGLES", 4) => meshopt::decode_index_buffer::<u32>(packed, count).map(bytes),
        ("INDICES", 2) => meshopt::decode_index_sequence::<u16>(packed, count).map(bytes),
        ("INDICES", 4) => meshopt::decode_index_sequence::<u32>(packed, count).map(bytes),
        ("TRIANGLES" | "INDICES", _) => return Err(stride_field.expected("2 or 4")),
        _ => return Err(mode.expected("ATTRIBUTES, TRIANGLES or INDICES")),
    };
    let data = decoded.map_err(|_| {
        let cause = format!("it does not hold {count} elements of {stride} bytes");
        field.error(ReadErrorKind::Compressed { codec: "meshopt", cause })
    })?;
    Ok(match (field.or("filter", Field::text, "NONE")?, stride) {
        ("NONE", _) => data,
        ("OCTAHEDRAL", 4) => filtered(data, meshopt::decode_filter_oct::<i8>),
        ("OCTAHEDRAL", 8) => filtered(data, meshopt::decode_filter_oct::<i16>),
        ("QUATERNION", 8) => filtered(data, meshopt::decode_filter_quat),
        ("COLOR", 4) => filtered(data, meshopt::decode_filter_color::<u8>),
        ("COLOR", 8) => filtered(data, meshopt::decode_filter_color::<u16>),
        ("EXPONENTIAL", 4..) => filtered(data, meshopt::decode_filter_exp::<1>),
        _ => {
            return Err(field
                .need("filter")?
                .expected(&format!("a filter for a stride of {stride}")));
        }
    })
}

/// The library takes the stride from a type, so each stride needs one.
fn attributes(packed: &[u8], count: usize, stride: usize) -> Option<meshopt::Result<Vec<u8>>> {
    #[derive(Clone)]
    struct Element<const BYTES: usize>([u8; BYTES]);

    impl<const BYTES: usize> Default for Element<BYTES> {
        fn default() -> Self {
            Self([0; BYTES])
        }
    }

    fn decode<const BYTES: usize>(packed: &[u8], count: usize) -> meshopt::Result<Vec<u8>> {
        let elements = meshopt::decode_vertex_buffer::<Element<BYTES>>(packed, count)?;
        Ok(elements.into_iter().map(|it| it.0).collect::<Vec<_>>().into_flattened())
    }

    macro_rules! by_stride {
        ($($bytes:literal)*) => {
            match stride {
                $($bytes => Some(decode::<$bytes>(packed, count)),)*
                _ => None,
            }
        };
    }
    by_stride!(
        4 8 12 16 20 24 28 32 36 40 44 48 52 56 60 64 68 72 76 80 84 88 92 96 100 104 108 112 116
        120 124 128 132 136 140 144 148 152 156 160 164 168 172 176 180 184 188 192 196 200 204
        208 212 216 220 224 228 232 236 240 244 248 252 256
    )
}

fn filtered<T: Pod>(data: Vec<u8>, filter: fn(&mut [T])) -> Vec<u8> {
    let mut elements = pod_collect_to_vec(&data);
    drop(data);
    filter(&mut elements);
    bytes(elements)
}

fn bytes<T: Pod>(elements: Vec<T>) -> Vec<u8> {
    cast_slice(&elements).to_vec()
}
