//! The four steps, on real folders.

use std::fs;

use spinney_material::{Catalog, Options, Query, resolve};
use spinney_vfs::{RootKind, Vfs};

fn roots(files: &[&str]) -> (tempfile::TempDir, Vfs) {
    let folder = tempfile::tempdir().unwrap();
    for file in files.iter().map(|file| folder.path().join(file)) {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, "").unwrap();
    }
    let vfs = Vfs::new()
        .with_root(RootKind::Content, folder.path().join("content"))
        .with_root(RootKind::Game, folder.path().join("game"));
    (folder, vfs)
}

#[track_caller]
fn check(files: &[&str], query: Query, expected: &str) {
    let (_folder, vfs) = roots(files);
    let resolution = resolve(&query, &Options::default(), &vfs.recorder());
    let answer = resolution.answer.map(|it| format!("{} (step {})", it.path, it.step.number()));
    let warned = if resolution.warnings.is_empty() { "" } else { ", warned" };
    assert_eq!(format!("{}{warned}", answer.as_deref().unwrap_or("miss")), expected);
}

#[test]
fn an_explicit_path_beats_the_name_even_when_its_file_is_missing() {
    let files = ["content/m/a.vmat", "content/m/b.vmat"];
    check(&files, Query::new("m/a").with_path(r"m\b.vmat"), "m/b.vmat (step 1)");
    check(&files, Query::new("m/a").with_path("M/B"), "m/b.vmat (step 1)");
    check(&files, Query::new("m/a").with_path(r"m\c.vmat"), "m/c.vmat (step 1), warned");
    check(&files, Query::new("m/a").with_path(""), "m/a.vmat (step 2)");
}

#[test]
fn a_name_is_a_path_with_no_folder_implied() {
    let files = ["content/materials/Bark.vmat"];
    check(&files, Query::new("materials/bark.VMAT"), "materials/Bark.vmat (step 2)");
    check(&files, Query::new("bark"), "miss");
}

#[test]
fn a_compiled_material_answers_with_its_source_path() {
    check(&["game/m/Grid.vmat_c"], Query::new("m/grid"), "m/Grid.vmat (step 2)");
    check(&["content/m/grid.vmat_c"], Query::new("m/grid"), "miss");
}

#[test]
fn every_exact_texture_name_beats_a_stripped_suffix() {
    let query =
        Query::new("x").with_texture("m/slate_color.png").with_texture("m/rivet_normal.png");
    let files = ["content/m/slate.vmat", "content/m/rivet_normal.vmat"];
    check(&files, query.clone(), "m/rivet_normal.vmat (step 3)");
    check(&files[..1], query, "m/slate.vmat (step 4)");
}

#[test]
fn only_a_final_suffix_is_stripped() {
    let files = ["content/m/slate.vmat"];
    check(&files, Query::new("x").with_texture("m/slate_color_old.png"), "miss");
    let foreign = Query::new("x").with_texture(r"D:\Dev\content\mod\M\Slate_COLOR.PNG");
    check(&files, foreign, "m/slate.vmat (step 4)");
}

#[test]
fn a_duplicate_number_is_dropped_only_after_the_four_steps() {
    let files = ["content/m/a.vmat", "content/m/b.vmat"];
    check(&files, Query::new("m/a.001"), "m/a.vmat (step 2), warned");
    check(&files, Query::new("m/a.001").with_texture("m/b.png"), "m/b.vmat (step 3)");
}

#[test]
fn a_maya_namespace_is_dropped_after_the_four_steps() {
    let files = ["content/a.vmat", "content/b.vmat"];
    check(&files, Query::new("town:kit:a"), "a.vmat (step 2)");
    check(&files, Query::new("kit:a.001"), "a.vmat (step 2), warned");
    check(&files, Query::new("kit:a").with_texture("b.png"), "b.vmat (step 3)");
}

#[test]
fn the_trail_and_the_probes_hold_every_miss() {
    let (_folder, vfs) = roots(&[]);
    let files = vfs.recorder();
    let mut options = Options::default();
    options.extension = "material".into();
    let trail = resolve(&Query::new("x").with_texture("a_color.png"), &options, &files).trail;
    let tried: Vec<_> = trail.iter().map(|it| (it.step.number(), it.path.as_str())).collect();
    assert_eq!(tried, [(2, "x.material"), (3, "a_color.material"), (4, "a.material")]);
    assert_eq!(files.into_probes().len(), 9);
}

#[test]
fn materials_of_the_same_file_name_are_suggested() {
    let (_folder, vfs) = roots(&["content/a/trim.vmat", "game/b/Trim.vmat_c", "content/trim.png"]);
    let catalog = Catalog::new(&vfs, &Options::default());
    assert_eq!(catalog.suggest("old/trim.001"), ["a/trim.vmat", "b/Trim.vmat"]);
}

#[test]
fn a_houdini_material_path_is_a_name() {
    let files = ["content/materials/wall.vmat"];
    for name in ["materials/wall.vmat", "/materials/wall", "/mat/materials/wall.vmat"] {
        check(&files, Query::new(name), "materials/wall.vmat (step 2)");
    }
}

#[test]
fn remaps_replace_any_step_s_candidate_and_do_not_chain() {
    let (_folder, vfs) = roots(&["content/a.vmat", "content/b.vmat"]);
    let mut options = Options::default();
    options.remaps =
        [("A", "b"), ("b.vmat", "a"), ("c", "gone")].map(|(a, b)| (a.into(), b.into())).into();
    let answer = |query| resolve(&query, &options, &vfs.recorder()).answer.unwrap().path;
    assert_eq!(answer(Query::new("a")), "b.vmat");
    assert_eq!(answer(Query::new("x").with_path("b")), "a.vmat");
    assert_eq!(answer(Query::new("x").with_texture("c_color.png")), "gone.vmat");
}

#[test]
fn another_engine_has_its_own_suffixes_and_products() {
    let (_folder, vfs) = roots(&["game/m/oak.azmaterial"]);
    let mut options = Options::default();
    options.extension = "material".into();
    options.texture_suffixes.push("_basecolor".into());
    let query = Query::new("x").with_texture("m/Oak_BaseColor.png");
    assert_eq!(resolve(&query, &options, &vfs.recorder()).answer.unwrap().path, "m/oak.material");
}
