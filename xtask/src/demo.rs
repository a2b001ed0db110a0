//! Builds the sample project and plants its world.

use std::process::{Command, Stdio};

use crate::cargo;

const PLANTINGS: [(&str, &str); 3] = [
    ("plants.json", "every plant's place"),
    ("plants.png", "the map"),
    ("plants.glb", "the planted terrain"),
];

pub(crate) fn run() -> anyhow::Result<()> {
    let spinney = cargo::build_spinney()?;
    let sample = cargo::workspace_root().join("docs").join("sample");
    let run = |arguments: &[&str]| {
        eprintln!("\n$ spinney {}", arguments.join(" "));
        cargo::succeed(
            Command::new(&spinney).args(arguments).current_dir(&sample).stdout(Stdio::inherit()),
        )
    };
    run(&["build"])?;
    let outputs = PLANTINGS.map(|(file, _)| ["-o", file]);
    run(&[&["scatter", "world.toml", "--camera", "0,0"], outputs.as_flattened()].concat())?;
    println!("\nThe results:");
    for (file, what) in [("out", "models, colliders and prefabs")].into_iter().chain(PLANTINGS) {
        println!("  {what:<31}{}", sample.join(file).display());
    }
    Ok(())
}
