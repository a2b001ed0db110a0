use spinney_fbx::{Encoding, Format, OwnedRecord, OwnedValue, parse, write};

use crate::{ascii, binary};

/// The first error of parsing, or of decoding the first object's `Vertices`.
fn error(bytes: &[u8]) -> String {
    let decoded = parse(bytes).and_then(|document| {
        let object = document.record("Objects").unwrap().children().next().unwrap();
        object.child("Vertices").unwrap().array::<f64>()
    });
    decoded.unwrap_err().to_string()
}

/// A binary file, and the offset of its one array.
fn cube() -> (Vec<u8>, usize) {
    let label = OwnedValue::Label { class: "Geometry".into(), name: "Cube".into() };
    let vertices = OwnedRecord::new("Vertices", [OwnedValue::F64Array(vec![0.5; 24])]);
    let geometry = OwnedRecord::new("Geometry", [label]).with_children([vertices]);
    (binary(&[OwnedRecord::new("Objects", []).with_children([geometry])]), 108)
}

#[test]
fn other_files_are_refused_by_name() {
    assert_eq!(error(b""), "the file is empty");
    assert_eq!(error(b"\x89PNG\r\n"), "not an FBX file");
    assert_eq!(error(b"name: spinney\n"), "not an FBX file");
    assert_eq!(error(b"\xFF\xFE;\0"), "the text is UTF-16; save it as UTF-8");
}

#[test]
fn ascii_errors_give_line_column_and_path() {
    let geometry =
        |body: &str| ascii(&format!("Objects: {{\nGeometry: 1, \"Geometry::é\" {{ {body}"));
    let place =
        |column: u32| format!("line 3, column {column}, in Objects/Geometry \"é\"/Vertices");
    assert_eq!(
        error(&geometry("Vertices: *2 { a: 1,2.x } } }")),
        format!("{}: expected a number, found \"2.x \"", place(50))
    );
    assert_eq!(
        error(&geometry("Vertices: 1,2..3\n} }")),
        format!("{}: expected a number, found \"2..3\"", place(42))
    );
    assert_eq!(
        error(&geometry("Vertices: *2 { a: 1,")),
        format!("{}: the file is cut short", place(40))
    );
    assert_eq!(error(&ascii("A: 1\n}")), "line 3, column 1: expected a record's name, found \"}\"");
}

#[test]
fn binary_errors_give_offset_and_path() {
    let (whole, array) = cube();
    let patched = |at: usize, byte: u8| {
        let mut bytes = whole.clone();
        bytes[array + at] = byte;
        error(&bytes).replace("byte 108, in Objects/Geometry \"Cube\"/Vertices: ", "here: ")
    };
    assert_eq!(patched(0, b'?'), "here: unknown value type '?'");
    assert_eq!(
        patched(1, 25),
        "here: the array declares 25 elements, which its data does not hold"
    );
    assert_eq!(
        patched(4, 127),
        "here: the array declares 2130706456 elements, which its data does not hold"
    );
    assert_eq!(patched(5, 2), "here: unknown array encoding 2");
    assert_eq!(patched(9, 200), "here: the record's values do not fit the length it declares");
    assert_eq!(patched(13, 0), "here: the array's compressed data is damaged");
    assert_eq!(
        error(&whole[..120]),
        "byte 120, in Objects/Geometry \"Cube\"/Vertices: the file is cut short"
    );
    assert_eq!(error(&whole[..10]), "byte 10: the file is cut short");
}

#[test]
fn nesting_is_bounded() {
    assert_eq!(
        error(&ascii(&"A:{".repeat(100_000))),
        "line 2, column 769, in A/A/A/A: records are nested more than 256 deep"
    );
}

#[test]
fn writer_refuses_text_that_would_read_back_changed() {
    let refusal =
        write(&[OwnedRecord::new("A", ["&lf;".into()])], Format::new(7400, Encoding::Ascii));
    assert_eq!(
        refusal.unwrap_err().to_string(),
        r#"record "A": an ASCII file has no way to spell "&lf;""#
    );
}
