//! A build that has nothing to do with scenes: it copies a folder's text files in upper case.
//!
//! Run it twice, edit or delete a file, and run it again:
//!
//! ```sh
//! cargo run -p spinney-deps --example shout -- docs /tmp/loud
//! ```

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use spinney_deps::{Fingerprint, Input, Product, Status, Store};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [folder, out] = &arguments[..] else { return Err("usage: shout FOLDER OUT".into()) };
    shout(folder.as_ref(), out.as_ref())?.iter().for_each(|line| println!("{line}"));
    Ok(())
}

fn shout(folder: &Path, out: &Path) -> Result<Vec<String>, Box<dyn Error>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name().into_string().ok();
        names.extend(name.filter(|name| name.ends_with(".txt") || name.ends_with(".md")));
    }
    names.sort();

    let (store, mut log) = (Store::open(out)?, Vec::new());
    for gone in store.jobs().iter().filter(|job| !names.contains(job)) {
        store.remove(gone)?;
        log.push(format!("removed {gone}"));
    }
    let observe = |input: &Input| store.hashes().of(&folder.join(&input.name)).ok();
    for name in &names {
        let Status::Stale(reason) = store.status::<()>(name, &observe) else { continue };
        let text = fs::read_to_string(folder.join(name))?;
        // Of the very bytes that were used, so that a file saved meanwhile is built again.
        let input = Input::new("file", name, Some(Fingerprint::of(text.as_bytes())));
        store.commit(name, vec![input], &[Product::new(name, text.to_uppercase().into())], &())?;
        log.push(format!("built {name} ({reason})"));
    }
    store.close()?;
    Ok(log)
}

#[test]
fn only_what_changed_is_shouted_again() {
    let (folder, out) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let write = |name, text| fs::write(folder.path().join(name), text).unwrap();
    let run = || shout(folder.path(), out.path()).unwrap();
    ["a.txt", "b.txt", "c.txt"].into_iter().for_each(|name| write(name, "hi"));
    assert_eq!(run().len(), 3);
    write("b.txt", "ho");
    fs::remove_file(folder.path().join("c.txt")).unwrap();
    assert_eq!(run(), ["removed c.txt", "built b.txt (b.txt changed)"]);
    assert_eq!(fs::read(out.path().join("b.txt")).unwrap(), b"HO");
}
