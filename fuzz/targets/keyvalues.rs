//! KeyValues text, as in `gameinfo.gi` and `.vmat`.

#![no_main]

use spinney_vfs::keyvalues::{self, Entry};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match keyvalues::parse(bytes) {
        Ok(entries) => check(&entries),
        Err(error) => assert!(error.to_string().starts_with("line ")),
    }
});

fn check(entries: &[Entry]) {
    for entry in entries {
        assert!(entry.text.is_none() || entry.children.is_empty());
        check(&entry.children);
    }
}
