//! `spinney init`: a commented settings file to start from.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::ensure;
use spinney_pipeline::Project;
use spinney_vfs::RootKind;

use crate::output;

const TEMPLATE: &str = include_str!("init.toml");

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The project's folder
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// Choose the formats of textures and meshes that this engine reads
    #[arg(long)]
    engine: Option<Engine>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Engine {
    /// BC7 textures, and four joints for a vertex
    Bevy,
    /// PNG and JPEG textures, which Godot compresses as it imports them
    Godot,
    /// For three.js: Basis textures, compressed meshes, and four joints for a vertex
    Web,
}

impl Engine {
    /// Each takes the place of the template's line for its key.
    fn settings(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Bevy => &[("format", "\"bc\""), ("max_influences", "4")],
            Self::Godot => &[("format", "\"source\"")],
            Self::Web => &[("format", "\"basis\""), ("compress", "true"), ("max_influences", "4")],
        }
    }
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let path = args.folder.join(Project::FILE_NAME);
    ensure!(path.symlink_metadata().is_err(), "{}: exists already", path.display());
    let mut text = TEMPLATE.to_owned();
    for key in ["content", "game"].into_iter().filter(|name| args.folder.join(name).is_dir()) {
        text = text.replacen(&format!("\n#{key} ="), &format!("\n{key} ="), 1);
    }
    match material_extension(&args.folder) {
        None => set(&mut text, "resolve", "false"),
        Some("vmat") => {}
        Some(other) => set(&mut text, "extension", &format!("\"{other}\"")),
    }
    for (key, value) in args.engine.map(Engine::settings).unwrap_or_default() {
        set(&mut text, key, value);
    }
    output::write_file(&path, |file| file.write_all(text.as_bytes()))?;
    output::note(format_args!("wrote {}; next, run `spinney build`", path.display()));
    Ok(ExitCode::SUCCESS)
}

/// Replaces the template's first commented line for `key`.
fn set(text: &mut String, key: &str, value: &str) {
    let start = text.find(&format!("\n#{key} =")).expect("the template has the key") + 1;
    let end = text[start..].find(['\r', '\n']).map_or(text.len(), |length| start + length);
    text.replace_range(start..end, &format!("{key} = {value}"));
}

/// The extension of the engine's materials in a folder, if it has any.
pub(crate) fn material_extension(folder: &Path) -> Option<&'static str> {
    let mut project = Project::new(folder, "");
    project.game.extend(Some(folder.join("game")).filter(|game| game.is_dir()));
    let vfs = project.vfs();
    let files: Vec<_> = [RootKind::Content, RootKind::Game]
        .into_iter()
        .flat_map(|kind| vfs.walk(kind).files)
        .collect();
    ["vmat", "material", "tres"].into_iter().find(|wanted| {
        let extensions = files.iter().filter_map(|file| file.path.extension());
        // A compiled material's extension ends in `_c`.
        extensions.map(|it| it.trim_end_matches("_c")).any(|it| it.eq_ignore_ascii_case(wanted))
    })
}
