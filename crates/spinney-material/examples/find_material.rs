//! Resolves one material, and lists what it refers to.
//!
//! ```text
//! cargo run -p spinney-material --example find_material -- \
//!     docs/sample/content docs/sample/game lambert1 materials/wood/planks_color.png
//! ```

use std::error::Error;
use std::{env, fs, io};

use spinney_material::{Options, Query, references, resolve};
use spinney_vfs::{AssetPath, RootKind, Vfs};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [content, game, name, textures @ ..] = arguments.as_slice() else {
        return Err("usage: find_material CONTENT GAME NAME [TEXTURE]...".into());
    };
    let vfs = Vfs::new().with_root(RootKind::Content, content).with_root(RootKind::Game, game);
    let files = vfs.recorder();

    let query = textures.iter().fold(Query::new(name), Query::with_texture);
    let resolution = resolve(&query, &Options::default(), &files);
    for attempt in &resolution.trail {
        let root = attempt.root.map(|root| vfs.roots()[root].location().display());
        let outcome = root.map_or("not found".into(), |root| format!("in {root}"));
        println!("step {}: {} is {outcome}", attempt.step.number(), attempt.path);
    }
    vfs.errors().iter().for_each(|error| eprintln!("warning: {error}"));

    let material = AssetPath::new(&resolution.answer.ok_or("no material matches")?.path)?;
    let found = references(&material, &files, &mut |file| {
        fs::read(file.location().ok_or(io::ErrorKind::Unsupported)?)
    });
    for file in &found.files {
        let note = if file.exists { "" } else { " (missing)" };
        println!("{material} refers to {}{note}", file.path);
    }
    resolution.warnings.iter().chain(&found.warnings).for_each(|it| eprintln!("warning: {it}"));
    Ok(())
}
