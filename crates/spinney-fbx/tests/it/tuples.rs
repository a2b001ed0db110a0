use spinney_fbx::{Encoding, Format, OwnedRecord, OwnedValue, parse, write};

/// Long enough to be inflated in several runs, and no multiple of three.
const LEN: usize = 100_001;

fn file(encoding: Encoding) -> Vec<u8> {
    let numbers = OwnedValue::F64Array((0..LEN).map(|it| it as f64).collect());
    let mut format = Format::new(7400, encoding);
    format.compress_arrays = true;
    write(&[OwnedRecord::new("Vertices", [numbers])], format).unwrap()
}

#[test]
fn tuples_are_the_array_in_chunks() {
    for encoding in [Encoding::Binary, Encoding::Ascii] {
        let bytes = file(encoding);
        let document = parse(&bytes).unwrap();
        let record = document.records().find(|it| it.name() == b"Vertices").unwrap();
        let tuples = record.tuples(|tuple: [f64; 3]| tuple).unwrap();
        assert_eq!(tuples.len(), LEN / 3);
        assert!(tuples == record.array::<f64>().unwrap().as_chunks().0);
    }
}

#[test]
fn a_wrong_length_fails_tuples_as_it_does_the_array() {
    let sound = file(Encoding::Binary);
    let at = sound.windows(4).position(|it| it == (LEN as u32).to_le_bytes()).unwrap();
    for declared in [LEN - 1, LEN + 1, 2 * LEN] {
        let mut bytes = sound.clone();
        bytes[at..at + 4].copy_from_slice(&(declared as u32).to_le_bytes());
        let document = parse(&bytes).unwrap();
        let record = document.records().next().unwrap();
        assert_eq!(
            record.tuples(|tuple: [f64; 3]| tuple).unwrap_err().to_string(),
            record.array::<f64>().unwrap_err().to_string()
        );
    }
}
