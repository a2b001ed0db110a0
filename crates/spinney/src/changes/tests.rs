use std::fs;

use notify::EventHandler;
use notify::event::{Event, EventKind, Flag};
use spinney_disk::Resolve;

use super::*;

/// A folder of these files, and a watch on its `content` less `content/out`.
fn watched(files: &[&str]) -> (tempfile::TempDir, PathBuf, Changes) {
    let folder = tempfile::tempdir().unwrap();
    let content = folder.path().resolve().unwrap().join("content");
    for file in files {
        fs::create_dir_all(content.join(file).parent().unwrap()).unwrap();
        fs::write(content.join(file), "").unwrap();
    }
    let mut changes = Changes::new(false);
    changes.watch(std::slice::from_ref(&content), Some(&content.join("out")));
    (folder, content, changes)
}

fn check_after(changes: &mut Changes, pause: Duration) -> bool {
    changes.scanned_at -= pause;
    changes.check()
}

#[test]
fn hidden_folders_and_the_output_are_left_alone_unless_a_file_there_was_read() {
    let (_folder, content, mut changes) =
        watched(&["a/b.fbx", ".git/objects/c", "out/a/b.glb", ".maps/read.png", ".maps/old/d.png"]);
    changes.started_at += LONGEST_PAUSE;
    changes.add(&[content.join(".maps/read.png")], Some(&content.join("out")));
    let folders = changes.scan.folders().iter().filter_map(|it| it.strip_prefix(&content).ok());
    assert_eq!(Vec::from_iter(folders), ["", ".maps", "a"].map(Path::new));
    for file in [".git/objects/c", "out/a/b.glb", ".maps/unread.png", ".swap"] {
        fs::write(content.join(file), "new").unwrap();
    }
    assert!(!check_after(&mut changes, LONGEST_PAUSE));
    fs::write(content.join(".maps/read.png"), "new").unwrap();
    assert!(check_after(&mut changes, LONGEST_PAUSE));
}

#[test]
fn a_change_that_nothing_announces_is_found() {
    let (_folder, content, mut changes) = watched(&["a.fbx"]);
    let (listener, _handler) = Listener::deaf();
    changes.listener = Some(listener);
    fs::write(content.join("a.fbx"), "new").unwrap();
    assert!(check_after(&mut changes, LONGEST_PAUSE));
}

#[test]
fn after_an_error_or_an_overflow_the_watch_is_set_up_again() {
    let overflow = Event::new(EventKind::Other).set_flag(Flag::Rescan);
    for event in [Err(notify::Error::generic("the handle is invalid")), Ok(overflow)] {
        let (_folder, content, mut changes) = watched(&["a.fbx"]);
        let (listener, mut handler) = Listener::deaf();
        changes.listener = Some(listener);
        handler.handle_event(event);
        assert!(!check_after(&mut changes, POLL_INTERVAL));
        fs::write(content.join("a.fbx"), "new").unwrap();
        assert!(changes.hears(LONGEST_PAUSE, &mut |_| {}));
    }
}

#[test]
fn a_save_between_reading_a_file_and_watching_it_counts() {
    let (_folder, content, mut changes) = watched(&[".maps/a.png"]);
    changes.started_at -= LONGEST_PAUSE;
    changes.add(&[content.join(".maps/a.png")], None);
    assert!(changes.check());
}

#[test]
fn a_missing_file_may_arrive_in_any_letter_case() {
    let (_folder, content, mut changes) = watched(&[".maps/other.png"]);
    changes.add(&[content.join(".maps/a.png")], None);
    changes.listener = None;
    fs::write(content.join(".maps/A.PNG"), "").unwrap();
    assert!(check_after(&mut changes, POLL_INTERVAL));
}

#[cfg(target_os = "linux")]
#[test]
fn a_save_is_told_once_its_writer_has_finished() {
    let (_folder, content, mut changes) = watched(&["a.fbx", "b.fbx"]);
    let mut unfinished = fs::File::create(content.join("a.fbx")).unwrap();
    std::io::Write::write_all(&mut unfinished, b"half").unwrap();
    fs::write(content.join("draft"), "new").unwrap();
    fs::rename(content.join("draft"), content.join("b.fbx")).unwrap();
    let mut saved = Vec::new();
    while saved.len() < 2 {
        changes.wait(&mut |file| saved.push(file.to_owned()));
    }
    assert_eq!(saved, ["draft", "b.fbx"].map(|name| content.join(name)));
}
