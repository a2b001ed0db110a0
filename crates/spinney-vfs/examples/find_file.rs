//! Finds a file by a path from any machine, in any letter case.

use std::process::ExitCode;

use spinney_vfs::{File, RootKind, Vfs, mod_relative};

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [content, written] = &arguments[..] else {
        eprintln!("usage: find_file CONTENT PATH");
        return ExitCode::from(2);
    };
    let Some(file) = find(content, written) else {
        eprintln!("{content} has no such file");
        return ExitCode::FAILURE;
    };
    println!("{}", file.path);
    ExitCode::SUCCESS
}

fn find(content: &str, written: &str) -> Option<File> {
    let vfs = Vfs::new().with_root(RootKind::Content, content);
    mod_relative(written, None).iter().find_map(|guess| vfs.find(RootKind::Content, guess))
}

#[test]
fn the_answer_is_spelled_as_on_disk() {
    let file = find(env!("CARGO_MANIFEST_DIR"), r"D:\Work\SRC\Lib.rs").unwrap();
    assert_eq!(file.path.as_str(), "src/lib.rs");
}
