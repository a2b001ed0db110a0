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

#[test]
fn pasted_text_and_windows_paths_are_explained() {
    let load = |file: &str| {
        crate::parse("".as_ref(), &format!("[[surface]]\nkind = 'mesh'\nmesh.file ={file}"))
    };
    load(r"'models\wedge.fbx'").unwrap();
    for (file, advice) in [
        (r#""models\wedge.fbx""#, "in single quotes"),
        (r#""models\tree.fbx""#, "in single quotes"),
        ("\u{A0}'a.fbx'", "no-break spaces"),
        ("“a.fbx”", "curly quotes"),
    ] {
        let error = load(file).unwrap_err().to_string();
        assert!(error.contains(advice), "{error}");
    }
}
