//! Chooses the form in which an accessor's elements compress best.

use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use gltf::json::accessor::ComponentType;

/// What an accessor holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Role {
    Triangles,
    /// Of points or lines.
    Indices,
    /// Normals or tangents.
    Direction,
    /// Unit quaternions, with the bits that a component gets.
    Rotation(i32),
    /// Colors or weights, which glTF takes as normalized integers too.
    Fractions,
    Joints,
    Times,
    Numbers,
}

impl Role {
    /// The role of rotations that may be off by this much.
    pub(super) fn rotation(error_radians: f32) -> Self {
        // Three components within ±1/√2 are rounded, and the fourth can double their error.
        let worst_error = |bits: i32| 5.0 / (1 << bits) as f32;
        (8..=16)
            .find(|&bits| worst_error(bits) <= error_radians)
            .map_or(Self::Numbers, Self::Rotation)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Codec {
    Attributes,
    Triangles,
    Indices,
}

/// What the accessors in one compressed view have in common.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Layout {
    pub(super) codec: Codec,
    pub(super) stride: usize,
    pub(super) filter: Option<&'static str>,
}

impl Layout {
    pub(super) const SPARSE_INDICES: Self = Self { codec: Codec::Indices, stride: 4, filter: None };
}

/// An accessor's elements as the codec gets them, and their type once they are decoded.
pub(super) struct Packed {
    pub(super) layout: Layout,
    pub(super) bytes: Vec<u8>,
    pub(super) component: ComponentType,
    pub(super) normalized: bool,
}

/// Only directions and rotations lose precision. `width` is the components of an element.
pub(super) fn pack(role: Role, bytes: &[u8], component: ComponentType, width: usize) -> Packed {
    let unchanged = |codec: Codec| Packed {
        layout: Layout { codec, stride: component.size() * width, filter: None },
        bytes: bytes.to_vec(),
        component,
        normalized: false,
    };
    let floats = || pod_collect_to_vec::<u8, f32>(bytes);
    let smaller = match role {
        Role::Triangles => return unchanged(Codec::Triangles),
        Role::Indices => return unchanged(Codec::Indices),
        Role::Joints => narrow_joints(bytes),
        Role::Direction => {
            let encoded = meshopt::encode_filter_oct::<i8>(&in_fours(&floats(), width), 8);
            Some(normalized(&encoded, ComponentType::I8, Some("OCTAHEDRAL")))
        }
        Role::Rotation(bits) => {
            let encoded = meshopt::encode_filter_quat(&in_fours(&floats(), width), bits);
            Some(normalized(&encoded, ComponentType::I16, Some("QUATERNION")))
        }
        Role::Fractions => {
            let fours = in_fours(&floats(), width);
            fractions::<u8>(&fours, ComponentType::U8)
                .or_else(|| fractions::<u16>(&fours, ComponentType::U16))
        }
        Role::Numbers if component == ComponentType::F32 => exponential(&floats(), width),
        Role::Numbers | Role::Times => None,
    };
    smaller.unwrap_or_else(|| unchanged(Codec::Attributes))
}

/// An element's size must be a multiple of four bytes.
fn in_fours(floats: &[f32], width: usize) -> Vec<[f32; 4]> {
    let padded =
        |element: &[f32]| std::array::from_fn(|at| element.get(at).copied().unwrap_or(0.0));
    floats.chunks_exact(width).map(padded).collect()
}

fn normalized<T: Pod>(
    elements: &[[T; 4]],
    component: ComponentType,
    filter: Option<&'static str>,
) -> Packed {
    let layout = Layout { codec: Codec::Attributes, stride: 4 * component.size(), filter };
    Packed { layout, bytes: cast_slice(elements).to_vec(), component, normalized: true }
}

fn narrow_joints(bytes: &[u8]) -> Option<Packed> {
    let joints = bytes.as_chunks().0.iter().map(|&it| u8::try_from(u16::from_le_bytes(it)).ok());
    Some(Packed {
        layout: Layout { codec: Codec::Attributes, stride: 4, filter: None },
        bytes: joints.collect::<Option<_>>()?,
        component: ComponentType::U8,
        normalized: false,
    })
}

/// As normalized integers, if those give back every value.
fn fractions<T: Pod + TryFrom<i64>>(
    fours: &[[f32; 4]],
    component: ComponentType,
) -> Option<Packed> {
    let most = ((1 << (8 * component.size())) - 1) as f32;
    let mut integers = Vec::<T>::with_capacity(4 * fours.len());
    for &value in fours.as_flattened() {
        let integer = (value * most).round();
        if integer / most != value {
            return None;
        }
        integers.push(T::try_from(integer as i64).ok()?);
    }
    Some(normalized(integers.as_chunks().0, component, None))
}

/// As whole multiples of one power of two for each component, if 24 bits hold those exactly.
/// The library's encoder cannot be used, as it chooses the power from the largest value.
fn exponential(floats: &[f32], width: usize) -> Option<Packed> {
    /// The extension leaves other exponents undefined.
    const EXPONENTS: std::ops::RangeInclusive<i32> = -100..=100;
    let mut words = vec![0_u32; floats.len()];
    for lane in 0..width {
        let values = || floats.iter().skip(lane).step_by(width);
        let exponent =
            values().filter(|&&it| it != 0.0).map(|&it| lowest_bit(it)).min().unwrap_or(0);
        if !EXPONENTS.contains(&exponent) {
            return None;
        }
        let step = f32::from_bits(((exponent + 127) as u32) << 23);
        for (word, value) in words.iter_mut().skip(lane).step_by(width).zip(values()) {
            let multiple = value / step;
            if multiple.abs() >= (1 << 23) as f32 {
                return None;
            }
            *word = (exponent as u32) << 24 | multiple as i32 as u32 & 0xFF_FFFF;
        }
    }
    Some(Packed {
        layout: Layout { codec: Codec::Attributes, stride: 4 * width, filter: Some("EXPONENTIAL") },
        bytes: cast_slice(&words).to_vec(),
        component: ComponentType::F32,
        normalized: false,
    })
}

/// The exponent of the largest power of two that divides a value other than zero.
fn lowest_bit(value: f32) -> i32 {
    let bits = value.to_bits();
    let (exponent, mantissa) = ((bits >> 23 & 0xFF) as i32 - 127, bits | 1 << 23);
    exponent - 23 + mantissa.trailing_zeros() as i32
}
