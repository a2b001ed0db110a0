//! Text files as people really save them.

use spinney_fbx_import::import;

use crate::fixture::Fbx;

#[test]
fn every_windows_encoding_reads_alike() {
    let text = Fbx::new().model("pré€", "").text().replace('\n', "\r\n");
    let marked = format!("\u{feff}{text}");
    let wide = |unit: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(unit).collect::<Vec<_>>();
    let (little, big) = (wide(u16::to_le_bytes), wide(u16::to_be_bytes));
    let western: Vec<u8> = text.chars().map(|it| if it == '€' { 0x80 } else { it as u8 }).collect();
    for bytes in [&little, &little[2..], &big, marked.as_bytes(), &western] {
        assert!(import(bytes).unwrap().scene.find("pré€").is_some());
    }
}
