//! A VPK archive, mounted, listed and searched.

#![no_main]

use std::fs;

use spinney_vfs::{RootKind, Vfs};

thread_local! {
    static FOLDER: tempfile::TempDir = tempfile::tempdir().unwrap();
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = FOLDER.with(|folder| folder.path().join("pak01_dir.vpk"));
    fs::write(&path, bytes).unwrap();
    let vfs = Vfs::new().with_root(RootKind::Game, &path);
    let files = vfs.walk(RootKind::Game).files;
    assert!(files.is_empty() || vfs.errors().is_empty());
    for file in files {
        assert!(file.path.as_str().split('/').all(|name| !matches!(name, "" | "." | "..")));
        assert_eq!(vfs.find(RootKind::Game, &file.path), Some(file));
    }
    // Some file systems write a file out to disk when it is overwritten.
    fs::remove_file(path).unwrap();
});
