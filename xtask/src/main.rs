//! Runs spinney's commands, pipelines and checks from the checkout.
//!
//! # Invariants
//!
//! - Links no product crate. A product command goes to the optimized `spinney` binary, so there
//!   is one implementation of each.

mod bevy;
mod c;
mod cargo;
mod ci;
mod demo;
mod godot;
mod layers;
mod packages;
mod page;
mod python;
mod sample;
mod windows;

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};

const HELP: &str = "\
Usage: cargo xtask COMMAND [ARGUMENTS]

Pipelines:
  demo     Build the sample project and plant its world
  ci       Run the tests, rustfmt, clippy, the docs build and the layer check
  layers   Check that each crate depends only on lower layers, and that games link no tools
  packages Check each crate alone, and install spinney from its packages and from Git
  page     Run eslint, tsc and the browser tests on the viewer's page
  python   Install the Python package, and run pytest, ruff and mypy on it
  windows [FILTER]
           Build the tests for Windows, and run them under Wine
  schemas  Regenerate docs/schemas from the types
  bevy [--screenshot FILE]
           Walk through the sample's forest in Bevy, or draw one frame of it
  bevy test, bevy bench
           Lint and test the Bevy plugin, or measure it
  godot --into PROJECT
           Build the Godot add-on, copy it into a project and enable it
  godot [--screenshot FILE]
           Open the sample's forest in Godot, or draw one frame of it
  godot test, godot bench
           Lint and test the add-on, or measure it
  c        Lint and test the C library, and plant the sample with its example
  c header Regenerate its header
  view PATH [OPTIONS]
           Get three.js with npm, and show a model, a build folder or a world
  bench [--real DIR] [--only TEXT] [--keep DIR]
           Measure spinney beside its peers, on generated files and on real ones
  conformance DIR [--at-least PERCENT]
           Compare spinney with ufbx on every FBX file under DIR

Any other command goes to an optimized build of spinney. `cargo xtask help` lists those.";

/// Any arguments but those that `run` lists are a mistake.
const FIXED_COMMANDS: [&str; 11] = [
    "bevy", "c", "godot", "demo", "ci", "layers", "packages", "page", "python", "schemas",
    "windows",
];

fn main() -> ExitCode {
    let arguments: Vec<OsString> = env::args_os().skip(1).collect();
    run(&arguments).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn run(arguments: &[OsString]) -> anyhow::Result<ExitCode> {
    let words: Vec<_> = arguments.iter().map(|word| word.to_str().unwrap_or_default()).collect();
    let is_plain = words.first().is_some_and(|word| FIXED_COMMANDS.contains(word));
    match words[..] {
        ["-h" | "--help"] => println!("{HELP}"),
        [_, "-h" | "--help"] if is_plain => println!("{HELP}"),
        ["demo"] => demo::run()?,
        ["ci"] => ci::run()?,
        ["layers"] => layers::check()?,
        ["packages"] => packages::check()?,
        ["page"] => page::check()?,
        ["python"] => python::check()?,
        ["bevy", "test"] => bevy::check()?,
        ["bevy", "bench"] => return forward(&mut bevy::example("flight", &[])?),
        ["bevy"] | ["bevy", "--screenshot", _] => {
            return forward(&mut bevy::example("forest", &arguments[1..])?);
        }
        ["godot", "test"] => godot::check()?,
        ["godot", "bench"] => godot::bench()?,
        ["godot", "--into", _] => godot::install(Path::new(&arguments[2]))?,
        ["godot"] | ["godot", "--screenshot", _] => {
            return forward(&mut godot::sample(arguments.get(2).map(Path::new))?);
        }
        ["windows", ..] => windows::check(&arguments[1..])?,
        ["c"] => c::check()?,
        ["c", "header"] => c::write_header()?,
        ["schemas"] => {
            let run = ["run", "--package", "spinney", "--", "schemas", "--out", "docs/schemas"];
            return forward(&mut cargo::command(&run));
        }
        _ if is_plain || words.is_empty() => {
            eprintln!("{HELP}");
            return Ok(ExitCode::from(2));
        }
        ["view", ..] => return forward(&mut page::viewer(arguments)?),
        // These two run in the user's folder, so that a relative path means what it says.
        ["bench", ..] => {
            let program = cargo::build_release("peers", &["-p", "spinney-benches", "-F", "ufbx"])?;
            return forward(Command::new(program).args(&arguments[1..]));
        }
        ["conformance", ..] => {
            let program =
                cargo::build_release("conformance", &["-p", "spinney-conformance", "-F", "ufbx"])?;
            return forward(Command::new(program).args(&arguments[1..]));
        }
        _ => return forward(Command::new(cargo::build_spinney()?).args(arguments)),
    }
    Ok(ExitCode::SUCCESS)
}

/// Runs a program, and passes on its exit status.
fn forward(command: &mut Command) -> anyhow::Result<ExitCode> {
    let code = command.status()?.code();
    Ok(ExitCode::from(code.and_then(|code| code.try_into().ok()).unwrap_or(1)))
}
