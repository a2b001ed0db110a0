use std::path::Path;

use crate::{parse, spawner};

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(message(text).lines().next().unwrap(), format!("world.toml:{expected}"));
}

fn message(text: &str) -> String {
    parse(Path::new(""), text).unwrap_err().to_string()
}

#[track_caller]
fn check_excerpt(text: &str, expected: [&str; 2]) {
    assert_eq!(message(text).split('\n').skip(1).collect::<Vec<_>>(), expected);
}

#[test]
fn the_mark_stands_under_the_place() {
    check_excerpt("\r\nseed = true\r\n", [" 2 | seed = true", "   |        ^"]);
    check_excerpt("\tsede = 1", [" 1 |     sede = 1", "   |     ^"]);
    check_excerpt("list.'森' = 1", [" 1 | list.'森' = 1", "   |             ^"]);
    check_excerpt(&("\n".repeat(9) + "seed ="), [" 10 | seed =", "    |       ^"]);
}

#[test]
fn a_long_line_is_cut_around_the_place() {
    let gap = |width| " ".repeat(width);
    check_excerpt(
        &format!("seed ={0}true{0}# far", gap(500)),
        [&format!(" 1 | ...{}true{}...", gap(49), gap(47)), &format!("   | {}^", gap(52))],
    );
}

#[test]
fn control_characters_never_reach_a_message() {
    for text in ["seed = 1 # \u{1b}[2J", r#""\u001b[2J" = 1"#, "'\u{202e}' = 1", "a\rb = 1"] {
        let message = message(text);
        assert!(message.contains('\u{fffd}'), "{message:?}");
        assert!(!message.contains(['\u{1b}', '\u{202e}', '\r']), "{message:?}");
    }
}

#[test]
fn unknown_words_come_with_the_nearest_known_one() {
    check("\nsede = 1", "2:1: unknown key `sede`; did you mean `seed`?");
    check("[[surface]]\nKind = 'plane'", "2:1: unknown key `Kind`; did you mean `kind`?");
    check("[[surface]]\nkind = 'plain'", "2:8: unknown kind `plain`; did you mean `plane`?");
    check(
        &spawner("shape = { kind = 'box', sise = [1, 1, 1] }"),
        "4:25: unknown key `sise`; did you mean `size`?",
    );
    check(
        "gradient = { hill = 1, x = 'hil' }",
        "1:28: unknown gradient `hil`; did you mean `hill`?",
    );
    check(&spawner("lists = ['trees']"), "4:10: unknown list `trees`; the file defines none");
    check(
        &spawner("kind = 'blender'\nareas = ['z']"),
        "5:10: unknown area `z`; expected one of `a`",
    );
}

#[test]
fn a_later_version_is_named_before_its_new_keys() {
    check(
        "rivers = []\nversion = 3",
        "2:11: version 3 is newer than this release reads, which is 2",
    );
}

#[test]
fn each_setting_is_refused_one_past_its_limit() {
    for (setting, expected) in [
        ("view_area_grid_size = 0", "from 1 to 128, not 0"),
        ("view_area_grid_size = 129", "from 1 to 128, not 129"),
        ("view_area_grid_size = 73", "at most 72 with a `sector_point_density` of 20, not 73"),
        ("sector_point_density = 65", "from 1 to 64, not 65"),
        (
            "sector_point_density = 17\nsector_size_in_meters = 1",
            "at most 16, which is 16 points to the meter, not 17",
        ),
        ("sector_size_in_meters = 1025", "from 1 to 1024, not 1025"),
        ("sector_size_in_meters = 1.5", "an integer, not 1.5"),
        ("thread_processing_interval_ms = 5001", "from 0 to 5000, not 5001"),
        ("sector_search_padding = 3", "from 0 to 2, not 3"),
        ("sector_search_padding = -1", "0 or more, not -1"),
    ] {
        let key = setting.split(' ').next().unwrap();
        check(
            &format!("[settings]\n{setting}"),
            &format!("2:{}: `{key}` must be {expected}", key.len() + 4),
        );
    }
}

#[test]
fn bad_values_name_their_key_and_line() {
    check(
        "[[surface]]\nkind = 'plane'\nheight = nan",
        "3:10: `height` must be a finite number, not nan",
    );
    check(
        &spawner("shape = { kind = 'sphere', radius = -1 }"),
        "4:37: `radius` must be 0 or more, not -1",
    );
    check(
        &spawner("filters = [{ kind = 'slope', range = [9, 1] }]"),
        "4:38: `range` must have its low end first, not [9, 1]",
    );
    check("\n[[area]]\nlayer = 1", "2:1: missing key `name`");
    check(&spawner("").repeat(2), "6:8: another area is already named `a`");
    check(
        "[[surface]]\nkind = 'mesh'\nmesh = { vertices = [[0, 0, 0]], triangles = [[0, 0, 1]] }",
        "3:54: `triangles` must be indices below 1, not 1",
    );
    check(
        "[[surface]]\nkind = 'mesh'\nmesh.file = 'a.fbx'",
        "3:13: cannot use a.fbx: no such model",
    );
}

#[test]
fn cycles_are_spelled_out() {
    check("gradient = { a = 'b', b = 'a' }", "1:27: gradients form a cycle: a -> b -> a");
    check("list.a.lists = ['a']", "1:17: lists form a cycle: a -> a");
    check(
        &spawner("kind = 'blender'\nareas = ['a']"),
        "1:1: area `a`: blenders form a cycle: a -> a",
    );
    check(
        "[[surface_modifier]]\ntags = ['t']\ngradient = { kind = 'surface_mask', tags = ['t'] }",
        "3:12: `gradient` must be independent of tags here, not one that depends on a `surface_mask`",
    );
}

#[test]
fn definitions_that_would_never_finish_are_refused() {
    let doubling = |first, line: fn(usize, usize) -> String, last: &str| {
        let text: String = (first..50).map(|level| line(level, level + 1) + "\n").collect();
        parse(Path::new(""), &(text + last)).unwrap_err().to_string()
    };
    let mixer = |n, m| {
        format!(
            "gradient.g{n} = {{ kind = 'mixer', layers = [{{ input = 'g{m}' }}, {{ input = 'g{m}' }}] }}"
        )
    };
    let list = |n, m| format!("list.l{n}.lists = ['l{m}', 'l{m}']");
    let blender =
        |n, m| format!("[[area]]\nname = 'b{n}'\nkind = 'blender'\nareas = ['b{m}', 'b{m}']");
    assert!(doubling(40, mixer, "gradient.g50 = 1").contains("at most 1024 gradients"));
    assert!(doubling(0, mixer, "gradient.g50 = 1").contains("nest more than 64 deep"));
    assert!(
        doubling(0, list, "list.l50.descriptors = [{ name = 'x' }]")
            .contains("raise `rules` in [limits]")
    );
    assert!(doubling(0, blender, "[[area]]\nname = 'b50'").contains("raise `rules` in [limits]"));
}

#[test]
fn spacing_over_eight_sectors_is_refused() {
    let with_radius = |radius| {
        parse(
            Path::new(""),
            &spawner(&format!("filters = [{{ kind = 'distance_between', radius = {radius} }}]")),
        )
    };
    assert!(with_radius(64).is_ok());
    assert!(
        with_radius(65)
            .unwrap_err()
            .to_string()
            .contains("area `a`: `distance_between` reaches 130 m")
    );
}

#[test]
fn a_file_cut_anywhere_loads_or_names_a_place() {
    let text =
        format!("\u{feff}# é\r\n{}", spawner("modifiers = [{ kind = 'scale', range = [1, 2.5] }]"));
    assert!(parse(Path::new(""), &text).is_ok());
    for (end, _) in text.char_indices() {
        assert!(parse(Path::new(""), &text[..end]).err().is_none_or(|error| error.place.is_some()));
    }
}

#[test]
fn an_error_deep_in_tables_with_kinds_keeps_its_own_line() {
    let deep = |last: &str| {
        let filter = "[[area.filters]]\nkind = 'distribution'\n[area.filters.gradient]";
        let shape = "kind = 'shape_falloff'\n[area.filters.gradient.shape]\nkind = 'sphere'";
        spawner(&format!("{filter}\n{shape}\n{last}"))
    };
    check(&deep("centre = 1"), "10:1: unknown key `centre`; did you mean `center`?");
    check(&deep("center = [1, 2]"), "10:10: `center` must be a list of 3, not a list of 2");
    check(&deep("radius = '1'"), "10:10: `radius` must be a finite number, not the string \"1\"");
    check(
        &deep("rest = 1"),
        "10:1: unknown key `rest`; expected one of `center`, `rotation`, `radius`, `kind`",
    );
}

#[test]
fn dotted_keys_within_inline_tables_do_not_overflow_the_stack() {
    let mut table = String::from("1");
    for _ in 0..20 {
        let kinds: String = (0..60).map(|n| "input.".repeat(n) + "kind = 'invert', ").collect();
        table = format!("{{ {kinds}{}input = {table} }}", "input.".repeat(59));
    }
    assert!(message(&format!("gradient.a = {table}")).contains("nest more than"));
}

#[test]
fn a_long_line_of_wide_and_combining_letters_can_be_cut_anywhere() {
    for letters in ["森", "e\u{301}", "a🌲\u{200d}"] {
        for count in 0..130 {
            let name = letters.repeat(count);
            assert_eq!(message(&format!("list.'{name}' = 1 # {name}")).lines().count(), 3);
        }
    }
}
