use proptest::prelude::*;
use proptest::sample::Index;
use spinney_fbx::{Graph, OwnedRecord, OwnedValue, Record, Value, parse, write};
use spinney_strategies::{fbx_format, fbx_records, seeded};

/// Reads a record with the types of `like`, since ASCII files keep none.
fn read(record: Record<'_>, like: &OwnedRecord) -> OwnedRecord {
    let scalar = |(value, like): (Value<'_>, &OwnedValue)| match like {
        OwnedValue::Char(_) => OwnedValue::Char(value.as_i64().unwrap().try_into().unwrap()),
        OwnedValue::I16(_) => OwnedValue::I16(value.as_i64().unwrap().try_into().unwrap()),
        OwnedValue::I32(_) => OwnedValue::I32(value.as_i64().unwrap().try_into().unwrap()),
        OwnedValue::I64(_) => OwnedValue::I64(value.as_i64().unwrap()),
        OwnedValue::F32(_) => OwnedValue::F32(value.as_f64().unwrap() as f32),
        OwnedValue::F64(_) => OwnedValue::F64(value.as_f64().unwrap()),
        OwnedValue::Label { .. } => {
            let (class, name) = value.as_text().unwrap().split_label().unwrap();
            OwnedValue::Label { class: class.to_string(), name: name.to_string() }
        }
        _ => OwnedValue::Text(value.as_text().unwrap().to_string()),
    };
    let values = match like.values[..] {
        [OwnedValue::Bytes(_)] => vec![OwnedValue::Bytes(record.bytes().unwrap().into())],
        [OwnedValue::I32Array(_)] => vec![OwnedValue::I32Array(record.array().unwrap())],
        [OwnedValue::I64Array(_)] => vec![OwnedValue::I64Array(record.array().unwrap())],
        [OwnedValue::F32Array(_)] => vec![OwnedValue::F32Array(record.array().unwrap())],
        [OwnedValue::F64Array(_)] => vec![OwnedValue::F64Array(record.array().unwrap())],
        _ => {
            assert_eq!(record.values().count(), like.values.len());
            record.values().zip(&like.values).map(scalar).collect()
        }
    };
    let name = String::from_utf8(record.name().to_vec()).unwrap();
    OwnedRecord::new(name, values).with_children(read_all(record.children(), &like.children))
}

fn read_all<'a>(
    records: impl Iterator<Item = Record<'a>> + Clone,
    like: &[OwnedRecord],
) -> Vec<OwnedRecord> {
    assert_eq!(records.clone().count(), like.len());
    records.zip(like).map(|(record, like)| read(record, like)).collect()
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn every_format_holds_the_same_tree(records in fbx_records(), format in fbx_format()) {
        let bytes = write(&records, format).unwrap();
        let document = parse(&bytes).unwrap();
        prop_assert_eq!((document.version(), document.encoding()), (format.version, format.encoding));
        prop_assert_eq!(read_all(document.records(), &records), records);
    }

    #[test]
    fn a_cut_inside_a_record_is_an_error(
        records in fbx_records(),
        format in fbx_format(),
        cut: Index,
    ) {
        let tree = [OwnedRecord::new("Objects", []).with_children(records)];
        let bytes = write(&tree, format).unwrap();
        let end = match bytes.starts_with(b";") {
            true => bytes.len() - "}\n".len(),
            false => bytes.len() - write(&[], format).unwrap().len() + 12,
        };
        let start = 36.min(end - 1);
        prop_assert!(parse(&bytes[..start + cut.index(end - start)]).is_err());
    }

    #[test]
    fn damage_gives_a_tree_or_a_one_line_error(
        records in fbx_records(),
        format in fbx_format(),
        patches: [(Index, u8); 2],
    ) {
        let mut bytes = write(&[OwnedRecord::new("Objects", []).with_children(records)], format).unwrap();
        for (at, byte) in patches {
            *at.get_mut(&mut bytes) = byte;
        }
        let errors = match parse(&bytes) {
            Ok(document) => (Graph::new(&document).objects())
                .flat_map(|object| object.record().children().chain([object.record()]))
                .filter_map(|record| record.array::<f32>().err())
                .collect(),
            Err(error) => vec![error],
        };
        for error in errors {
            prop_assert_eq!(error.to_string().lines().count(), 1);
        }
    }
}
