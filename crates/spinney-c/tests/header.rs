//! The committed header is what cbindgen makes of the source.

use std::path::Path;

#[test]
fn the_header_is_current() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let bindings = cbindgen::Builder::new()
        .with_config(config)
        .with_src(folder.join("src/lib.rs"))
        .generate()
        .unwrap();
    let (mut made, header) = (Vec::new(), folder.join("include/spinney.h"));
    bindings.write(&mut made);
    if std::env::var_os("SPINNEY_WRITE_HEADER").is_some() {
        std::fs::write(&header, &made).unwrap();
    }
    assert!(
        std::fs::read(header).unwrap() == made,
        "spinney.h is out of date; run `cargo xtask c header`"
    );
}
