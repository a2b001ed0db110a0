use proptest::collection::vec;
use proptest::num::{f32, f64};
use proptest::prelude::*;
use proptest::sample::select;
use spinney_fbx::{Encoding, Format, OwnedRecord, OwnedValue};

/// Any encoding of any version from 6100 to 7700, compressed or not.
pub fn fbx_format() -> impl Strategy<Value = Format> {
    let versions = select(&[6100, 7100, 7400, 7500, 7700][..]);
    let encodings = select(&[Encoding::Ascii, Encoding::Binary, Encoding::BinaryBigEndian][..]);
    (versions, encodings, any::<bool>()).prop_map(|(version, encoding, compress_arrays)| {
        let mut format = Format::new(version, encoding);
        format.compress_arrays = compress_arrays;
        format
    })
}

/// The top-level records of a tree that every [`fbx_format`] can hold. It has no NaN, so that
/// trees can be compared, and its names mean nothing to an importer.
pub fn fbx_records() -> impl Strategy<Value = Vec<OwnedRecord>> {
    let leaf = || {
        let name = prop_oneof![9 => "[A-Za-z][a-z0-9_()-]{0,6}", 1 => "[A-Z] [a-z]"];
        (name, values()).prop_map(|(name, values)| OwnedRecord::new(name, values))
    };
    let record = leaf().prop_recursive(3, 16, 4, move |record| {
        (leaf(), vec(record, 1..4)).prop_map(|(parent, children)| parent.with_children(children))
    });
    vec(record, 1..4)
}

fn values() -> impl Strategy<Value = Vec<OwnedValue>> {
    let single = || f32::NORMAL | f32::ZERO | f32::INFINITE | f32::POSITIVE | f32::NEGATIVE;
    let double = || f64::NORMAL | f64::ZERO | f64::INFINITE | f64::POSITIVE | f64::NEGATIVE;
    // All the characters that mean something outside a string.
    let text = || "[a-cé机 \"\r\n\t;:,{}*&\\\\]{0,10}";
    let scalar = prop_oneof![
        any::<u8>().prop_map(OwnedValue::Char),
        any::<i16>().prop_map(OwnedValue::I16),
        any::<i32>().prop_map(OwnedValue::I32),
        any::<i64>().prop_map(OwnedValue::I64),
        single().prop_map(OwnedValue::F32),
        double().prop_map(OwnedValue::F64),
        text().prop_map(OwnedValue::Text),
        ("[A-Z][a-z]{1,5}", text()).prop_map(|(class, name)| OwnedValue::Label { class, name }),
    ];
    let alone = prop_oneof![
        vec(any::<u8>(), 0..40).prop_map(OwnedValue::Bytes),
        vec(any::<i32>(), 0..200).prop_map(OwnedValue::I32Array),
        vec(any::<i64>(), 0..20).prop_map(OwnedValue::I64Array),
        vec(single(), 0..20).prop_map(OwnedValue::F32Array),
        vec(double(), 0..20).prop_map(OwnedValue::F64Array),
    ];
    prop_oneof![2 => vec(scalar, 0..5), 1 => alone.prop_map(|value| vec![value])]
}
