//! World files as people really save them.

#[test]
fn every_windows_encoding_reads_alike() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.toml");
    let text = "[[area]]\r\nname = 'pré €'\r\n";
    let wide = |unit: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect()
    };
    let (little, big) = (wide(u16::to_le_bytes), wide(u16::to_be_bytes));
    let (marked, western) = (format!("\u{feff}{text}"), b"[[area]]\nname = 'pr\xE9 \x80'");
    for bytes in [&little, &little[2..], &big, marked.as_bytes(), western] {
        std::fs::write(&path, bytes).unwrap();
        let file = spinney_world::load(&path, &mut |_| Err("no models".into())).unwrap();
        assert_eq!(file.world.areas[0].name, "pré €");
    }
}
