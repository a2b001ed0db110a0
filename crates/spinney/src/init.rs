//! `spinney init`: a commented settings file to start from.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use spinney_pipeline::Project;

use crate::output;

const TEMPLATE: &str = include_str!("init.toml");

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The project's folder
    #[arg(default_value = ".")]
    folder: PathBuf,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let path = args.folder.join(Project::FILE_NAME);
    ensure!(path.symlink_metadata().is_err(), "{}: exists already", path.display());
    let mut text = TEMPLATE.to_owned();
    for key in ["content", "game"].into_iter().filter(|name| args.folder.join(name).is_dir()) {
        text = text.replacen(&format!("\n#{key} ="), &format!("\n{key} ="), 1);
    }
    output::write_file(&path, |file| file.write_all(text.as_bytes()))?;
    output::note(format_args!("wrote {}; next, run `spinney build`", path.display()));
    Ok(ExitCode::SUCCESS)
}
