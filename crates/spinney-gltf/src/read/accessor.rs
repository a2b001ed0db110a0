//! Typed arrays within the buffers: interleaved, quantized or sparse.

use spinney_scene::Limit;

use super::buffer::{Buffers, part};
use super::{Field, ReadErrorKind, Result};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn of(owner: Field<'_>) -> Result<Self> {
        let code = owner.need("componentType")?;
        Ok(match code.count()? {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(code.expected("a component type")),
        })
    }

    fn check_unsigned(self, owner: Field<'_>) -> Result<Self> {
        match self {
            Self::U8 | Self::U16 | Self::U32 => Ok(self),
            _ => Err(owner.need("componentType")?.expected("an unsigned integer type")),
        }
    }

    pub(super) fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    fn bits(self, bytes: &[u8]) -> u32 {
        match self.size() {
            1 => bytes[0].into(),
            2 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            _ => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }

    fn float(self, bits: u32, normalized: bool) -> f32 {
        let (value, most) = match self {
            Self::F32 => return f32::from_bits(bits),
            Self::I8 => (f32::from(bits as i8), 127.0),
            Self::U8 => (bits as f32, 255.0),
            Self::I16 => (f32::from(bits as i16), 32767.0),
            Self::U16 => (bits as f32, 65535.0),
            Self::U32 => (bits as f32, u32::MAX as f32),
        };
        if normalized { (value / most).max(-1.0) } else { value }
    }
}

/// An accessor whose elements have `N` components, and all lie within their buffers.
pub(super) struct Accessor<'a, const N: usize> {
    pub(super) field: Field<'a>,
    pub(super) count: usize,
    buffers: &'a Buffers<'a>,
    component: Component,
    normalized: bool,
    /// The elements and their stride. Without them, all that is not replaced is zero.
    dense: Option<(&'a [u8], usize)>,
    /// The elements that the sparse part replaces, in rising order.
    replaced: Vec<u32>,
    replacements: &'a [u8],
}

impl<'a, const N: usize> Accessor<'a, N> {
    /// The accessor that `reference` is the index of.
    pub(super) fn open(reference: Field<'a>, buffers: &'a Buffers<'a>) -> Result<Self> {
        let field = reference.follow("accessors")?;
        let wanted = match N {
            1 => "SCALAR",
            2 => "VEC2",
            3 => "VEC3",
            4 => "VEC4",
            _ => "MAT4",
        };
        let shape = field.need("type")?;
        if shape.text()? != wanted {
            return Err(shape.expected(wanted));
        }
        let normalized = field.or("normalized", Field::switch, false)?;
        if let Some(decoded) = buffers.draco.attribute(reference) {
            if decoded.width != N {
                return Err(
                    shape.expected(&format!("{} components, as in the Draco data", decoded.width))
                );
            }
            let (component, count) = (decoded.component, decoded.count);
            let dense = Some((&decoded.bytes[..], component.size() * N));
            let (replaced, replacements) = Default::default();
            return Ok(Self {
                field,
                count,
                buffers,
                component,
                normalized,
                dense,
                replaced,
                replacements,
            });
        }
        let (component, count) = (Component::of(field)?, field.need("count")?.count()?);
        let size = component.size() * N;
        let dense = field.optional("bufferView", |reference| {
            let view = reference.follow("bufferViews")?;
            // Exporters from the days of glTF 1 write 0 for tight packing.
            let stride = match view.or("byteStride", Field::count, 0)? {
                0 => size,
                stride if stride >= size => stride,
                _ => return Err(view.need("byteStride")?.expected(&format!("at least {size}"))),
            };
            let last = count.checked_sub(1);
            let length = last.map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
            Ok((part(field, buffers.view(view)?, length)?, stride))
        })?;
        let sparse =
            field.optional("sparse", |sparse| read_sparse(sparse, buffers, count, size))?;
        let (replaced, replacements) = sparse.unwrap_or_default();
        Ok(Self { field, count, buffers, component, normalized, dense, replaced, replacements })
    }

    pub(super) fn with_count(self, count: usize) -> Result<Self> {
        if self.count == count {
            return Ok(self);
        }
        Err(self.field.need("count")?.expected(&count.to_string()))
    }

    /// The only elements that can be other than zero, if the accessor is purely sparse.
    pub(super) fn only_elements(&self) -> Option<&[u32]> {
        self.dense.is_none().then_some(&self.replaced)
    }

    /// Every element's place.
    pub(super) fn all(&self) -> std::ops::Range<u32> {
        0..self.count as u32
    }

    /// The elements at `places`, which are below `count`. Infinity and NaN become 0.
    pub(super) fn floats<T>(
        &self,
        places: impl ExactSizeIterator<Item = u32>,
        make: impl Fn([f32; N]) -> T,
    ) -> Result<Vec<T>> {
        let float = |bits: u32| {
            let value = self.component.float(bits, self.normalized);
            if value.is_finite() {
                return value;
            }
            self.buffers.replaced_numbers.set(true);
            0.0
        };
        self.claim::<T>(places.len())?;
        Ok(places.map(|place| make(self.element(place).map(float))).collect())
    }

    pub(super) fn integers(
        &self,
        places: impl ExactSizeIterator<Item = u32>,
    ) -> Result<Vec<[u32; N]>> {
        self.component.check_unsigned(self.field)?;
        self.claim::<[u32; N]>(places.len())?;
        Ok(places.map(|place| self.element(place)).collect())
    }

    fn claim<T>(&self, count: usize) -> Result<()> {
        self.field.within(self.buffers.budget.check(Limit::ArrayLength, count))?;
        self.buffers.claim(self.field, count, size_of::<T>())
    }

    fn element(&self, place: u32) -> [u32; N] {
        let size = self.component.size();
        let bytes = match (self.replaced.binary_search(&place), self.dense) {
            (Ok(entry), _) => &self.replacements[entry * size * N..],
            (_, Some((bytes, stride))) => &bytes[place as usize * stride..],
            (_, None) => return [0; N],
        };
        std::array::from_fn(|lane| self.component.bits(&bytes[lane * size..]))
    }
}

fn read_sparse<'a>(
    sparse: Field<'a>,
    buffers: &'a Buffers<'a>,
    elements: usize,
    element_bytes: usize,
) -> Result<(Vec<u32>, &'a [u8])> {
    let count = sparse.need("count")?.count()?;
    let bytes = |owner: Field<'a>, size: usize| {
        let view = buffers.view(owner.need("bufferView")?.follow("bufferViews")?)?;
        part(owner, view, count.saturating_mul(size))
    };
    let indices = sparse.need("indices")?;
    let component = Component::of(indices)?.check_unsigned(indices)?;
    let places = bytes(indices, component.size())?.chunks_exact(component.size());
    buffers.claim(sparse, count, size_of::<u32>())?;
    let places: Vec<u32> = places.map(|bytes| component.bits(bytes)).collect();
    if let Some(&[before, after]) = places.windows(2).find(|pair| pair[0] >= pair[1]) {
        let found = format!("{after} after {before}");
        return Err(indices.error(ReadErrorKind::unexpected("rising indices", found)));
    }
    if let Some(index) = places.last().map(|&last| last as usize).filter(|&it| it >= elements) {
        return Err(indices.error(ReadErrorKind::Index {
            index,
            count: elements,
            list: "elements",
        }));
    }
    Ok((places, bytes(sparse.need("values")?, element_bytes)?))
}
