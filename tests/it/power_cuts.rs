//! Whatever part of a build's writes a power cut loses, the next ordinary build is right.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use proptest::prelude::*;
use spinney_pipeline::prefab::Prefab;
use spinney_pipeline::{Build, BuilderError, Context, Manifest, Product, SceneBuilder};

use crate::incremental::{load, model, project};
use crate::scratch::{Scratch, files};

const SOURCES: [&str; 3] = ["a/x.gltf", "a/y.gltf", "b/z.gltf"];
const JOURNAL: &str = ".spinney/journal";

/// Makes a product whose name no build can foresee.
struct Listing;

impl SceneBuilder for Listing {
    fn name(&self) -> &str {
        "listing"
    }

    fn version(&self) -> String {
        "1".into()
    }

    fn prepare_for_export(
        &self,
        context: &Context<'_>,
        _: &Manifest,
        prefab: &Prefab,
        products: &mut Vec<Product>,
    ) -> Result<(), BuilderError> {
        let name = format!("{}.{}.txt", context.source(), prefab.entities[0].name);
        products.push(Product::new(name, b"listed".to_vec()));
        Ok(())
    }
}

/// Gives each source its node, or deletes it, and builds.
fn build(scratch: &Scratch, nodes: &[Option<&str>; 3], out: &str) -> BTreeMap<PathBuf, Vec<u8>> {
    for (source, node) in SOURCES.iter().zip(nodes) {
        match node {
            Some(node) => scratch.write(format!("content/{source}"), model(node)),
            None => _ = fs::remove_file(scratch.path("content").join(source)),
        }
    }
    let mut project = load(scratch);
    project.out = scratch.path(out);
    let report = Build::new(&project).builder(&Listing).run().unwrap();
    assert!(!report.all_diagnostics().any(|(_, it)| it.is_error()), "{report:?}");
    let mut all = files(&project.out);
    for part in [".spinney/jobs", JOURNAL, ".spinney/stamps", ".spinney/owner.json"] {
        for (below, bytes) in files(&project.out.join(part)) {
            all.insert(PathBuf::from(part).join(below).components().collect(), bytes);
        }
    }
    all
}

/// The journal before the build, and what the build flushed: the lines that add a path.
fn flushed_journal(before: &[u8], after: &[u8]) -> Vec<u8> {
    let mut known = BTreeMap::<String, Vec<String>>::new();
    let (mut end, mut flushed) = (0, before.len());
    for line in str::from_utf8(after).unwrap().split('\n').skip(1) {
        end += 1 + line.len();
        let (job, paths): (String, Vec<String>) = serde_json::from_str(line).unwrap();
        if paths.iter().any(|path| known.get(&job).is_none_or(|it| !it.contains(path))) {
            flushed = flushed.max(end);
        }
        known.insert(job, paths);
    }
    // The rest is torn.
    after[..after.len().min(flushed + 5)].to_vec()
}

fn nodes() -> impl Strategy<Value = [Option<&'static str>; 3]> {
    prop::array::uniform3(prop::option::of(prop::sample::select(&["wall", "wall_phys"][..])))
}

proptest! {
    #![proptest_config(spinney_strategies::seeded(48))]
    #[test]
    fn lost_writes_leave_no_wrong_product_and_no_orphan(
        history in prop::array::uniform3(nodes()),
        is_cold: bool,
        fates in prop::collection::vec(0..4, 40),
    ) {
        let scratch = project(&["c/lasting.gltf"]);
        let before = if is_cold { BTreeMap::new() } else { build(&scratch, &history[0], "out") };
        let after = build(&scratch, &history[1], "out");

        let paths: BTreeSet<_> = before.keys().chain(after.keys()).collect();
        for (path, fate) in paths.into_iter().zip(fates.iter().cycle()) {
            let (old, new) = (before.get(path).cloned(), after.get(path).cloned());
            let survivor = match fate {
                _ if path.ends_with(JOURNAL) => {
                    Some(flushed_journal(&old.unwrap_or_default(), &new.unwrap()))
                }
                _ if old == new => continue,
                0 => old,
                1 => new,
                2 => new.map(|_| Vec::new()),
                _ => new.map(|bytes| vec![0; bytes.len()]),
            };
            match survivor {
                Some(bytes) => scratch.write(scratch.path("out").join(path), bytes),
                None => _ = fs::remove_file(scratch.path("out").join(path)),
            }
        }

        build(&scratch, &history[2], "out");
        build(&scratch, &history[2], "clean");
        let (found, expected) = (scratch.products("out"), scratch.products("clean"));
        prop_assert_eq!(Vec::from_iter(found.keys()), Vec::from_iter(expected.keys()));
        prop_assert!(found == expected);
    }
}
