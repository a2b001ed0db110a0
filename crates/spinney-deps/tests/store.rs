//! The store, on a real folder that is opened afresh for each step.

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use spinney_deps::{Error, Fingerprint, Input, Product, Status, Store};

fn seen(content: Option<&str>) -> Option<Fingerprint> {
    content.map(|text| Fingerprint::of(text.as_bytes()))
}

fn commit(out: &Path, input: Option<&str>, products: &[&str]) -> Result<(), Error> {
    let products: Vec<_> =
        products.iter().map(|path| Product::new(*path, b"made".into())).collect();
    Store::open(out)?.commit("job", vec![Input::new("file", "in", seen(input))], &products, &7)
}

fn status(out: &Path, input: Option<&str>) -> String {
    match Store::open(out).unwrap().status::<u32>("job", &|_| seen(input)) {
        Status::Fresh(finished) => format!("fresh {} {:?}", finished.summary, finished.products),
        Status::Stale(reason) => reason.to_string(),
    }
}

#[test]
fn each_change_to_an_input_has_its_reason() {
    let out = tempfile::tempdir().unwrap();
    assert_eq!(status(out.path(), None), "not built before");
    commit(out.path(), None, &["a"]).unwrap();
    assert_eq!(status(out.path(), None), r#"fresh 7 ["a"]"#);
    assert_eq!(status(out.path(), Some("")), "in appeared");
    commit(out.path(), Some("1"), &["a"]).unwrap();
    assert_eq!(status(out.path(), Some("2")), "in changed");
    assert_eq!(status(out.path(), None), "in disappeared");
}

#[test]
fn products_are_verified() {
    let out = tempfile::tempdir().unwrap();
    commit(out.path(), None, &["a"]).unwrap();
    fs::write(out.path().join("a"), "mad3").unwrap();
    assert_eq!(status(out.path(), None), "the product a was altered");
    fs::remove_file(out.path().join("a")).unwrap();
    assert_eq!(status(out.path(), None), "the product a was missing");
}

#[test]
fn an_interrupted_job_is_stale_and_still_owns_what_it_wrote() {
    let out = tempfile::tempdir().unwrap();
    fs::create_dir_all(out.path().join("b/in the way")).unwrap();
    assert!(
        commit(out.path(), None, &["a", "b"]).unwrap_err().to_string().contains("cannot write")
    );
    assert_eq!(status(out.path(), None), "the last build was interrupted");
    assert!(out.path().join("a").exists());
    fs::remove_dir_all(out.path().join("b")).unwrap();
    Store::open(out.path()).unwrap().remove("job").unwrap();
    assert!(!out.path().join("a").exists());
}

#[test]
fn damaged_state_is_discarded_once() {
    let out = tempfile::tempdir().unwrap();
    commit(out.path(), None, &["a"]).unwrap();
    for record in fs::read_dir(out.path().join(".spinney/jobs")).unwrap() {
        fs::write(record.unwrap().path(), [0xff; 9]).unwrap();
    }
    let store = Store::open(out.path()).unwrap();
    assert_eq!((store.discarded(), store.jobs()), (1, vec!["job".to_owned()]));
    store.close().unwrap();
    assert_eq!(Store::open(out.path()).unwrap().discarded(), 0);
    assert_eq!(status(out.path(), None), "the last build was interrupted");
}

#[test]
fn a_path_that_was_given_up_or_never_used_is_the_users() {
    let out = tempfile::tempdir().unwrap();
    for round in 0..100 {
        let store = Store::open(out.path()).unwrap();
        store.expect(vec![("job".into(), vec!["unused".into()])]).unwrap();
        store.commit("job", vec![], &[Product::new(round.to_string(), vec![])], &()).unwrap();
        store.close().unwrap();
    }
    assert!(fs::read(out.path().join(".spinney/journal")).unwrap().len() < 2000);
    ["98", "unused"].iter().for_each(|it| fs::write(out.path().join(it), "mine").unwrap());
    assert!(Store::open(out.path()).unwrap().products().iter().eq(["99"]));
}

#[test]
fn a_version_1_record_opens() {
    let out = tempfile::tempdir().unwrap();
    let jobs = out.path().join(".spinney/jobs");
    fs::create_dir_all(&jobs).unwrap();
    let record = r#"{"version":1,"job":"job","finished":true,"products":{},"summary":3,
        "inputs":[{"scope":"file","name":"in","fingerprint":null}]}"#;
    fs::write(jobs.join(format!("{}.json", Fingerprint::of(b"job"))), record).unwrap();
    assert_eq!(status(out.path(), None), "fresh 3 []");
}

#[test]
fn a_product_stays_inside_the_folder_and_has_one_owner() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out");
    for path in ["../a", "", ".spinney/lock"] {
        assert!(commit(&out, None, &[path]).unwrap_err().to_string().contains("must lie inside"));
    }
    let (store, products) = (Store::open(&out).unwrap(), [Product::new("a", Vec::new())]);
    store.commit("first", Vec::new(), &products, &()).unwrap();
    let clash = store.commit("second", Vec::new(), &products, &()).unwrap_err();
    assert_eq!(clash.to_string(), "a: this is already a product of first");
}

#[test]
fn reading_neither_waits_nor_writes() {
    let out = tempfile::tempdir().unwrap();
    assert!(Store::read(out.path()).unwrap().jobs().is_empty());
    assert_eq!(fs::read_dir(out.path()).unwrap().count(), 0);

    commit(out.path(), None, &["a"]).unwrap();
    let later = out.path().join(".spinney/jobs/later.json");
    fs::write(&later, r#"{"version":2}"#).unwrap();
    let _running = Store::open(out.path()).unwrap();
    let reader = Store::read(out.path()).unwrap();
    assert!(matches!(reader.status::<u32>("job", &|_| None), Status::Fresh(_)));
    assert!(reader.remove("job").is_err() && reader.commit("job", vec![], &[], &()).is_err());
    assert!(reader.close().is_err() && later.exists() && out.path().join("a").exists());
}

#[cfg(unix)]
#[test]
fn an_idle_build_hashes_nothing_yet_sees_an_edit_that_keeps_size_and_time() {
    let out = tempfile::tempdir().unwrap();
    let input = out.path().join("in");
    fs::write(&input, "1").unwrap();
    commit(out.path(), Some("1"), &["a"]).unwrap();
    let check = || {
        let store = Store::open(out.path()).unwrap();
        let status = store.status::<u32>("job", &|_| store.hashes().of(&input).ok());
        let hashed = store.hashes().hashed();
        store.close().unwrap();
        (matches!(status, Status::Fresh(_)), hashed)
    };
    assert_eq!(check(), (true, 2));
    // Nothing is trusted until the file system's clock has ticked.
    assert!((0..100_000).any(|_| check() == (true, 0)));

    let modified = fs::metadata(&input).unwrap().modified().unwrap();
    fs::write(&input, "2").unwrap();
    fs::File::options().write(true).open(&input).unwrap().set_modified(modified).unwrap();
    assert_eq!(check(), (false, 1));
}

const PATHS: &[&str] = &["a", "x/b", "x/y/c", "z/d"];

proptest! {
    #![proptest_config(spinney_strategies::seeded(32))]
    #[test]
    fn only_the_last_products_and_the_users_files_remain(
        runs in prop::collection::vec(prop::sample::subsequence(PATHS, 0..=4), 1..4),
    ) {
        let out = tempfile::tempdir().unwrap();
        fs::create_dir(out.path().join("x")).unwrap();
        fs::write(out.path().join("x/notes"), "").unwrap();
        for products in &runs {
            commit(out.path(), None, products).unwrap();
            let present: Vec<_> = PATHS.iter().copied().filter(|it| out.path().join(it).exists()).collect();
            prop_assert_eq!(&present, products);
            prop_assert_eq!(out.path().join("z").exists(), products.contains(&"z/d"));
            prop_assert!(out.path().join("x/notes").exists());
        }
    }
}

/// A closed store with enough jobs for an index.
fn indexed() -> tempfile::TempDir {
    let out = tempfile::tempdir().unwrap();
    let store = Store::open(out.path()).unwrap();
    let names: Vec<String> = (0..200).map(|number| number.to_string()).collect();
    store.expect(names.iter().map(|it| (it.clone(), vec![it.clone()])).collect()).unwrap();
    for name in names {
        store.commit(&name, Vec::new(), &[Product::new(&name, Vec::new())], &0).unwrap();
    }
    store.commit("job", vec![Input::new("file", "in", seen(Some("1")))], &[], &7).unwrap();
    store.close().unwrap();
    assert!(out.path().join(".spinney/index").is_file());
    out
}

#[test]
fn an_index_stands_in_for_the_records_until_it_is_damaged() {
    let out = indexed();
    for record in fs::read_dir(out.path().join(".spinney/jobs")).unwrap() {
        fs::write(record.unwrap().path(), "").unwrap();
    }
    assert_eq!(status(out.path(), Some("1")), "fresh 7 []");
    let index = out.path().join(".spinney/index");
    let mut bytes = fs::read(&index).unwrap();
    bytes[500] ^= 1;
    fs::write(index, bytes).unwrap();
    assert_eq!(Store::open(out.path()).unwrap().discarded(), 201);
}

#[test]
fn a_store_that_is_never_closed_leaves_no_old_index() {
    let out = indexed();
    let jobs = out.path().join(".spinney/jobs");
    let modified = jobs.metadata().unwrap().modified().unwrap();
    commit(out.path(), Some("2"), &[]).unwrap();
    // As on a file system with coarse times. Windows opens no folder this way.
    _ = fs::File::open(&jobs).and_then(|folder| folder.set_modified(modified));
    assert_eq!(status(out.path(), Some("2")), "fresh 7 []");
}

#[test]
fn an_index_is_not_trusted_after_a_release_without_one_has_built() {
    let out = indexed();
    let index = out.path().join(".spinney/index");
    let old = fs::read(&index).unwrap();
    commit(out.path(), Some("2"), &["new"]).unwrap();
    fs::write(index, old).unwrap();
    assert_eq!(status(out.path(), Some("2")), r#"fresh 7 ["new"]"#);
}

#[test]
fn a_product_that_an_indexed_job_gave_up_is_left_to_the_user() {
    let out = indexed();
    let store = Store::open(out.path()).unwrap();
    store.commit("5", Vec::new(), &[], &0).unwrap();
    store.close().unwrap();
    fs::write(out.path().join("5"), "the user's").unwrap();
    fs::remove_file(out.path().join(".spinney/index")).unwrap();
    Store::open(out.path()).unwrap().remove("5").unwrap();
    assert!(out.path().join("5").exists());
}
