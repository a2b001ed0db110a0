use std::fs;

use super::*;

fn folder(files: &[&str]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for file in files {
        let file = folder.path().join(file);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, "").unwrap();
    }
    folder
}

fn find(vfs: &Vfs, kind: RootKind, path: &str) -> Option<String> {
    vfs.find(kind, &AssetPath::new(path).unwrap()).map(|file| file.path.to_string())
}

fn walk(vfs: &Vfs) -> Vec<String> {
    vfs.walk(RootKind::Content).files.iter().map(|file| file.path.to_string()).collect()
}

#[test]
fn the_first_root_of_the_kind_answers_in_its_own_spelling() {
    let (first, second) = (folder(&["Café/A.png"]), folder(&["café/a.png", "b.png"]));
    let vfs =
        Vfs::new().with_root(RootKind::Game, first.path()).with_root(RootKind::Game, second.path());
    assert_eq!(find(&vfs, RootKind::Game, "CAFÉ/a.png").unwrap(), "Café/A.png");
    assert_eq!(find(&vfs, RootKind::Game, "b.png").unwrap(), "b.png");
    assert_eq!(find(&vfs, RootKind::Game, "café"), None);
    assert_eq!(find(&vfs, RootKind::Content, "b.png"), None);
}

#[test]
fn a_walk_skips_and_names_hidden_folders_and_the_output() {
    let root = folder(&["b.fbx", "a/c.fbx", "a/.old/d.fbx", "out/b.fbx.glb", ".e.fbx"]);
    let vfs = Vfs::new().with_root(RootKind::Content, root.path());
    let vfs = vfs.skipping_folder(&root.path().join("out"));
    assert_eq!(walk(&vfs), ["a/c.fbx", "b.fbx"]);
    assert_eq!(vfs.walk(RootKind::Content).skipped_folders, ["a/.old", "out"]);
}

#[cfg(unix)]
#[test]
fn folders_that_link_to_each_other_are_walked_once_for_each_link() {
    let files: Vec<String> = (0..12).map(|it| format!("{it}/a.fbx")).collect();
    let packs = folder(&files.iter().map(String::as_str).collect::<Vec<_>>());
    for (here, there) in (0..144).map(|it| (it / 12, it % 12)).filter(|(a, b)| a != b) {
        let link = packs.path().join(format!("{here}/to{there}"));
        std::os::unix::fs::symlink(format!("../{there}"), link).unwrap();
    }
    let own = Vfs::new().with_root(RootKind::Content, packs.path());
    assert_eq!(walk(&own).len(), 12 + 12 * 11);

    let game = folder(&[]);
    std::os::unix::fs::symlink(packs.path().join("0"), game.path().join("pack")).unwrap();
    let linked = Vfs::new().with_root(RootKind::Content, game.path());
    let linked = linked.with_root(RootKind::Content, packs.path());
    assert_eq!(linked.walk_first(RootKind::Content).files.len(), 12);
}

#[test]
fn a_walk_reports_a_folder_that_it_cannot_list() {
    let vfs = Vfs::new().with_root(RootKind::Content, folder(&[]).path().join("gone"));
    assert!(vfs.walk(RootKind::Content).errors[0].to_string().contains("gone: cannot list"));
}

#[cfg(target_os = "linux")]
#[test]
fn folders_that_differ_in_case_are_both_searched() {
    let root = folder(&["Maps/a.png", "maps/a.png", "Maps/b.png"]);
    let vfs = Vfs::new().with_root(RootKind::Content, root.path());
    assert_eq!(find(&vfs, RootKind::Content, "maps/a.png").unwrap(), "maps/a.png");
    assert_eq!(find(&vfs, RootKind::Content, "maps/b.png").unwrap(), "Maps/b.png");
    let errors: Vec<String> = vfs.errors().iter().map(|it| it.kind.to_string()).collect();
    assert!(matches!(&errors[..], [it] if it.starts_with("`Maps/a.png` and `maps/a.png` differ")));
}

#[test]
fn accents_match_composed_or_decomposed() {
    let root = folder(&["cafe\u{301}/\u{e9}.png", "οδος.png"]);
    let vfs = Vfs::new().with_root(RootKind::Content, root.path());
    assert!(find(&vfs, RootKind::Content, "CAF\u{c9}/e\u{301}.png").is_some());
    assert!(find(&vfs, RootKind::Content, "ΟΔΟΣ.PNG").is_some());
    assert_eq!(find(&vfs, RootKind::Content, "cafe/e.png"), None);
}

#[test]
fn a_gameinfo_gives_its_game_and_mod_paths_in_order() {
    let root = folder(&[
        "mod/custom/a/f",
        "mod/custom/b.vpk",
        "mod/custom/b_000.vpk",
        "Core/pak01_dir.vpk",
        "Core/pak01_000.vpk",
        "hl/tex_dir.vpk",
        "low/f",
        "mac/f",
    ]);
    let paths = r"game+mod |gameinfo_path|custom/* Game_LowViolence low Game mac [$OSX]
        Game hl\tex.vpk Game |GameInfo_Path|. Game absent Game core Mod mod";
    let file = root.path().join("mod/gameinfo.gi");
    fs::write(&file, format!("GameInfo {{ FileSystem {{ SearchPaths {{ {paths} }} }} }}")).unwrap();
    let vfs = Vfs::new().with_root(RootKind::Game, &file);
    let roots: Vec<&Path> = vfs.roots().iter().map(Root::location).collect();
    let expected =
        ["mod/custom/a", "mod/custom/b.vpk", "hl/tex_dir.vpk", "mod", "Core", "Core/pak01_dir.vpk"];
    assert_eq!(roots, expected.map(|it| root.path().join(it)));
    for watched in ["mod/gameinfo.gi", "mod/custom", "absent"] {
        assert!(vfs.watched_paths().contains(&root.path().join(watched).as_path()));
    }
}

/// The roots of `mod/gameinfo.gi`, and the errors, in a folder of these files.
fn mounted(files: &[(&str, &str)]) -> (Vec<String>, Vec<String>) {
    let root = folder(&Vec::from_iter(files.iter().map(|file| file.0)));
    files.iter().for_each(|(path, text)| fs::write(root.path().join(path), text).unwrap());
    let vfs = Vfs::new().with_root(RootKind::Game, root.path().join("mod/gameinfo.gi"));
    let name = |it: &Root| {
        it.location().strip_prefix(root.path()).unwrap().to_str().unwrap().replace('\\', "/")
    };
    let errors = vfs.errors().iter().map(|it| it.kind.to_string()).collect();
    (vfs.roots().iter().map(name).collect(), errors)
}

#[test]
fn a_gameinfo_without_paths_takes_those_of_its_lower_layer_or_its_base_file() {
    let paths = "GameInfo { FileSystem { SearchPaths { Game base Game_NonTools core } } }";
    let (roots, errors) = mounted(&[
        ("mod/gameinfo.gi", "GameInfo { LayeredOnMod BASE }"),
        ("base/gameinfo.gi", "#base absent.gi #base cfg\\Paths.gi GameInfo { }"),
        ("base/cfg/paths.gi", paths),
        ("core/._pak01_dir.vpk", "attributes"),
    ]);
    assert_eq!(roots, ["mod", "base", "core"]);
    assert_eq!(errors, [""; 0]);
}

#[test]
fn gameinfos_that_name_each_other_are_an_error() {
    let (_, errors) =
        mounted(&[("mod/gameinfo.gi", "#base gameinfo.gi GameInfo { LayeredOnMod mod }")]);
    assert_eq!(errors, [ErrorKind::NoSearchPaths.to_string()]);
}

#[cfg(unix)]
#[test]
fn a_link_to_a_parent_folder_ends_the_walk() {
    let root = folder(&["a/b.fbx"]);
    std::os::unix::fs::symlink(root.path(), root.path().join("a/up")).unwrap();
    assert_eq!(walk(&Vfs::new().with_root(RootKind::Content, root.path())), ["a/b.fbx"]);
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_only_into_a_root() {
    let (root, other) = (folder(&["a.png"]), folder(&["b.png"]));
    for (link, target) in [
        ("inside.png", root.path().join("a.png")),
        ("outside.png", other.path().join("b.png")),
        ("through.png", "outside.png".into()),
        ("other", other.path().to_owned()),
    ] {
        std::os::unix::fs::symlink(target, root.path().join(link)).unwrap();
    }
    let content = || Vfs::new().with_root(RootKind::Content, root.path());
    let (alone, both) = (content(), content().with_root(RootKind::Content, other.path()));
    for path in ["outside.png", "through.png", "other/b.png"] {
        assert_eq!(find(&alone, RootKind::Content, path), None);
        assert_eq!(find(&both, RootKind::Content, path).unwrap(), path);
    }
    assert_eq!((alone.errors().len(), both.errors().len()), (3, 0));
    assert_eq!(walk(&alone), ["a.png", "inside.png"]);
}
