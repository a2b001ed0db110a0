//! Arrays of numbers as buffer views and accessors.

use glam::Vec3;
use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType, Type, sparse};
use gltf::json::buffer::{Target, View};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index};

use super::Writer;

/// What an accessor is for, which decides its view's target and whether it states its bounds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usage {
    Position,
    Attribute,
    Time,
    Other,
}

impl Writer<'_> {
    /// Appends one view, aligned to four bytes.
    pub(super) fn push_view<const SIZE: usize>(
        &mut self,
        items: impl ExactSizeIterator<Item = [u8; SIZE]>,
        target: Option<Target>,
    ) -> Index<View> {
        let room = self.reserve(items.len() * SIZE);
        room.as_chunks_mut().0.iter_mut().zip(items).for_each(|(place, item)| *place = item);
        let length = room.len();
        self.view_of_last(length, target)
    }

    pub(super) fn push_floats<const WIDTH: usize>(
        &mut self,
        items: impl ExactSizeIterator<Item = [f32; WIDTH]>,
        usage: Usage,
    ) -> Index<Accessor> {
        let count = items.len();
        let (view, bounds) = self.push_float_view(items, usage);
        let mut accessor = accessor(Some(view), count, ComponentType::F32, WIDTH);
        if matches!(usage, Usage::Position | Usage::Time) {
            [accessor.min, accessor.max] = bounds.map(|bound| Some(bound.as_slice().into()));
        }
        self.root.push(accessor)
    }

    pub(super) fn push_integers<const SIZE: usize>(
        &mut self,
        items: impl ExactSizeIterator<Item = [u8; SIZE]>,
        component: ComponentType,
        target: Option<Target>,
    ) -> Index<Accessor> {
        let count = items.len();
        let view = self.push_view(items, target);
        self.root.push(accessor(Some(view), count, component, SIZE / component.size()))
    }

    /// An accessor of `count` vectors that are zero except at `places`.
    pub(super) fn push_offsets(
        &mut self,
        count: usize,
        places: &[u32],
        offsets: &[Vec3],
    ) -> Index<Accessor> {
        // glTF allows an accessor with no data at all, but many readers do not.
        let (places, offsets) =
            if offsets.is_empty() { (&[0][..], &[Vec3::ZERO][..]) } else { (places, offsets) };
        if places.len() * 2 > count {
            let mut dense = vec![[0.0; 3]; count];
            for (&place, offset) in places.iter().zip(offsets) {
                dense[place as usize] = offset.to_array();
            }
            return self.push_floats(dense.into_iter(), Usage::Position);
        }
        let indices = self.push_view(places.iter().map(|place| place.to_le_bytes()), None);
        let (values, [low, high]) =
            self.push_float_view(offsets.iter().map(Vec3::to_array), Usage::Other);
        let mut accessor = accessor(None, count, ComponentType::F32, 3);
        accessor.min = Some(low.map(|low| low.min(0.0)).as_slice().into());
        accessor.max = Some(high.map(|high| high.max(0.0)).as_slice().into());
        accessor.sparse = Some(sparse::Sparse {
            count: places.len().into(),
            indices: sparse::Indices {
                buffer_view: indices,
                byte_offset: 0_usize.into(),
                component_type: Valid(IndexComponentType(ComponentType::U32)),
                extensions: None,
                extras: None,
            },
            values: sparse::Values {
                buffer_view: values,
                byte_offset: 0_usize.into(),
                extensions: None,
                extras: None,
            },
            extensions: None,
            extras: None,
        });
        self.root.push(accessor)
    }

    /// Returns the least and the greatest value of each component too.
    fn push_float_view<const WIDTH: usize>(
        &mut self,
        items: impl ExactSizeIterator<Item = [f32; WIDTH]>,
        usage: Usage,
    ) -> (Index<View>, [[f32; WIDTH]; 2]) {
        let (mut low, mut high) = ([f32::MAX; WIDTH], [f32::MIN; WIDTH]);
        let mut replaced = 0;
        let room = self.reserve(items.len() * WIDTH * 4);
        for (place, item) in room.as_chunks_mut::<4>().0.chunks_exact_mut(WIDTH).zip(items) {
            for (component, value) in item.into_iter().enumerate() {
                replaced += usize::from(!value.is_finite());
                let value = if value.is_finite() { value } else { 0.0 };
                place[component] = value.to_le_bytes();
                low[component] = if value < low[component] { value } else { low[component] };
                high[component] = if value > high[component] { value } else { high[component] };
            }
        }
        let length = room.len();
        self.replaced_numbers += replaced;
        let per_vertex = matches!(usage, Usage::Position | Usage::Attribute);
        (self.view_of_last(length, per_vertex.then_some(Target::ArrayBuffer)), [low, high])
    }

    fn reserve(&mut self, length: usize) -> &mut [u8] {
        let start = self.binary.len().next_multiple_of(4);
        self.binary.resize(start + length, 0);
        &mut self.binary[start..]
    }

    fn view_of_last(&mut self, length: usize, target: Option<Target>) -> Index<View> {
        self.root.push(View {
            buffer: Index::new(0),
            byte_length: length.into(),
            byte_offset: Some((self.binary.len() - length).into()),
            byte_stride: None,
            name: None,
            target: target.map(Valid),
            extensions: None,
            extras: None,
        })
    }
}

fn accessor(
    view: Option<Index<View>>,
    count: usize,
    component: ComponentType,
    width: usize,
) -> Accessor {
    let shape = match width {
        1 => Type::Scalar,
        2 => Type::Vec2,
        3 => Type::Vec3,
        4 => Type::Vec4,
        _ => Type::Mat4,
    };
    Accessor {
        buffer_view: view,
        byte_offset: None,
        count: count.into(),
        component_type: Valid(GenericComponentType(component)),
        type_: Valid(shape),
        min: None,
        max: None,
        name: None,
        normalized: false,
        sparse: None,
        extensions: None,
        extras: None,
    }
}
