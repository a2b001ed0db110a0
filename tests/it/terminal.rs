//! What every command does alike: quiet, color, closed pipes and names that are only text.

use std::process::Stdio;

use crate::incremental::{model, project};
use crate::scratch::Scratch;

#[test]
fn quiet_leaves_warnings_and_results() {
    let scratch = project(&["a/one.gltf"]);
    let run = scratch.succeed(&["--quiet", "build"]);
    assert_eq!(run.stdout + &run.stderr, "");
    scratch.write("content/a/one.gltf", model("first").replace("paint", "absent"));
    let run = scratch.succeed(&["build", "-q", "--json"]);
    assert!(run.stdout.contains("\"built\""), "{run:?}");
    assert!(run.stderr.starts_with("warning: ") && run.stderr.lines().count() == 1, "{run:?}");
}

#[test]
fn no_color_wins_over_forced_color() {
    let has_color = |no_color: &str| {
        let scratch = Scratch::empty();
        let mut command = scratch.command(&["convert", "absent.fbx"]);
        command.env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color);
        command.output().unwrap().stderr.contains(&0x1B)
    };
    assert_eq!([has_color(""), has_color("1")], [true, false]);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let scratch = project(&["a/one.gltf"]);
    for line in [
        "--help",
        "completions zsh",
        "build --json",
        "inspect content/a/one.gltf --json",
        "explain a/one.gltf",
        "deps --graphviz",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = scratch.command(&line.split(' ').collect::<Vec<_>>());
        let status =
            command.stdout(Stdio::from(writer.try_clone().unwrap())).stderr(writer).status();
        assert!(status.unwrap().success(), "{line}");
    }
}

#[cfg(unix)]
#[test]
fn names_reach_the_terminal_as_text() {
    let name = "x\u{1b}[2J\u{9b}\u{202e}\nerror: forged";
    let scratch = project(&[]);
    let text = model(name).replace("\"paint\"", &serde_json::json!(name).to_string());
    scratch.write(format!("content/{name}.gltf"), text);
    let source = format!("content/{name}.gltf");
    let lines: [&[&str]; 9] = [
        &["build"],
        &["build", "--json"],
        &["inspect", &source, "--json"],
        &["explain", &source, "--json"],
        &["deps", "--json"],
        &["inspect", &source],
        &["explain", &source],
        &["deps"],
        &["deps", "--graphviz"],
    ];
    for line in lines {
        let output = scratch.command(line).env("CLICOLOR_FORCE", "1").output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(text.contains("forged"), "{text}");
        for code in ["\u{1b}[2J", "\u{9b}", "\u{202e}", "\nerror: forged"] {
            assert!(!text.contains(code), "{line:?}: {text}");
        }
    }
}

#[test]
fn init_writes_settings_whose_every_line_can_be_switched_on() {
    let scratch = Scratch::empty();
    scratch.write("content/a/one.gltf", model("first"));
    scratch.succeed(&["init"]);
    let text = String::from_utf8(scratch.read("spinney.toml")).unwrap();
    assert!(text.contains("\ncontent = ") && text.contains("\n#game = "));
    assert!(scratch.run(&["init"]).stderr.contains("exists already"));

    let switch_on = |line| str::strip_prefix(line, '#').filter(|it| !it.starts_with(' '));
    let all: Vec<&str> = text.lines().map(|line| switch_on(line).unwrap_or(line)).collect();
    scratch.write("spinney.toml", all.join("\n"));
    let project = spinney_pipeline::Project::load(&scratch.path("spinney.toml")).unwrap();
    assert!(project.conventions.godot && project.cache.is_some());
}
