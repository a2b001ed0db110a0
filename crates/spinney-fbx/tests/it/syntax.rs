use spinney_fbx::{OwnedRecord, OwnedValue, parse};

use crate::{ascii, binary};

fn check(body: &str, expected: &str) {
    assert_eq!(format!("{:?}", parse(&ascii(body)).unwrap()), expected);
}

fn numbers(body: &str) -> Vec<f64> {
    parse(&ascii(body)).unwrap().records().next().unwrap().array().unwrap()
}

#[test]
fn a_record_ends_at_the_next_name_or_brace() {
    check("A: 1 { B: T C: } D:", "[A: [Integer(1), B: [Integer(84)], C: []], D: []]");
    check("\"A B\": { Post-Extrapolation: 1.5 }", "[A B: [Post-Extrapolation: [Real(1.5)]]]");
}

#[test]
fn strings_have_three_escapes_and_no_backslash() {
    check(
        r#"A: "C:\dir\", "&quot;&cr;&lf;&amp;""#,
        r#"[A: [Text("C:\\dir\\"), Text("\"\r\n&amp;")]]"#,
    );
}

#[test]
fn separators_may_be_missing_or_doubled() {
    for body in ["V: *3 { a: 1,2\r\n3 }", "V: *3 {\n a: ,1,,2,3, }", "V: ,1\n,2,\n3", "V: 1 2\t3"] {
        assert_eq!(numbers(body), [1.0, 2.0, 3.0], "{body}");
    }
}

#[test]
fn comments_may_hold_quotes_and_braces_even_inside_arrays() {
    assert_eq!(numbers("; \" {\nV: *2 { ; }\n a: 1, ; 9, \" }\n 2 }"), [1.0, 2.0]);
}

#[test]
fn declared_length_of_an_ascii_array_is_only_a_hint() {
    assert_eq!(numbers("V: *99999999999999999999999 { a: 1.#INF }"), [f64::INFINITY]);
    assert_eq!(numbers("V: *0 { }"), [0.0; 0]);
}

#[test]
fn long_arrays_keep_their_order() {
    let expected: Vec<f64> = (0..300_000).map(f64::from).collect();
    let body: Vec<String> = expected.iter().map(f64::to_string).collect();
    assert_eq!(numbers(&format!("V: *1 {{ a: {} }}", body.join(","))), expected);
}

#[test]
fn long_arrays_may_be_laid_out_as_short_ones_are() {
    let expected: Vec<f64> = (0..300_000).map(f64::from).collect();
    let words: Vec<String> = expected.iter().map(f64::to_string).collect();
    let [front, back] = [&words[..200_000], &words[200_000..]].map(|half| half.join(","));
    for record in [
        format!("V: {front},\n{back}"),
        format!("V: *1 {{ a: ,{front}\n,{back},\n}}"),
        format!("V: *1 {{ a: {front}\n{back} }}"),
        format!("V: *1 {{ a: {front},,{back} }}"),
        format!("V: *1 {{ a: {front} ; 1,2 }}\n{back} }}"),
        format!("V: *1 {{ a: {front},{back} }}, *2 {{ a: 1,2 }}"),
    ] {
        assert!(numbers(&record) == expected, "{}", record.replace(&front, "").replace(&back, ""));
    }
}

#[test]
fn values_go_on_after_an_array() {
    let text = ascii("V: *2 ; {\n { a: 1, ; }\n 2 } *1 { a: 3 }, 4");
    assert_eq!(
        format!("{:?}", parse(&text).unwrap().record("V").unwrap()),
        "V: [Array { declared_len: 2 }, Array { declared_len: 1 }, Integer(4)]"
    );
}

#[test]
fn each_piece_of_base64_has_its_own_padding() {
    let text = ascii("Content: , \"YQ==\",\n \"YmM=\"");
    assert_eq!(*parse(&text).unwrap().record("Content").unwrap().bytes().unwrap(), *b"abc");
}

#[test]
fn version_comes_from_the_header_then_the_comment() {
    let version = |text: &[u8]| parse(text).unwrap().version();
    assert_eq!(version(b"; FBX 7.1.0\nFBXHeaderExtension: { FBXVersion: 7700 }"), 7700);
    assert_eq!(version(b"\xEF\xBB\xBF; FBX 6.1.0 project file\nObjects: {}"), 6100);
    assert_eq!(version(b"Objects: {}"), 7400);
}

#[test]
fn any_footer_will_do() {
    let whole = binary(&[OwnedRecord::new("Connections", [OwnedValue::I32(1)])]);
    let records_end = 27 + 13 + "Connections".len() + 5;
    let (records, null_record) = (&whole[..records_end], &[0; 13][..]);
    let footer = [&[0xFA; 16][..], &whole[records_end + 13 + 16..]].concat();
    let endings: [&[&[u8]]; 5] =
        [&[], &[&null_record[..5]], &[null_record], &[null_record, b"anything"], &[&footer]];
    for ending in endings {
        let bytes = [records, &ending.concat()].concat();
        assert_eq!(format!("{:?}", parse(&bytes).unwrap()), "[Connections: [Integer(1)]]");
    }
}
