//! The shared cache: the flags that name it, and `spinney cache`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use bytesize::ByteSize;
use spinney_pipeline::{CacheMode, Project, Pruned, prune_cache};

use crate::output;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// A folder or an s3://BUCKET/PREFIX of products that is shared with other checkouts and machines [default: from spinney.toml]
    #[arg(long, value_name = "PLACE", env = "SPINNEY_CACHE")]
    cache: Option<PathBuf>,
    /// What to do with the cache [default: from spinney.toml, or else read-write]
    #[arg(long, value_name = "MODE", env = "SPINNEY_CACHE_MODE")]
    cache_mode: Option<Mode>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Mode {
    ReadWrite,
    ReadOnly,
    Off,
}

impl Flags {
    pub(crate) fn apply(&self, mut project: Project) -> Project {
        project.cache = self.cache.clone().or(project.cache);
        project.cache_mode = match self.cache_mode {
            Some(Mode::ReadWrite) => CacheMode::ReadWrite,
            Some(Mode::ReadOnly) => CacheMode::ReadOnly,
            Some(Mode::Off) => CacheMode::Off,
            None => project.cache_mode,
        };
        project
    }
}

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Delete the entries that were used longest ago, until the cache is under a size
    Prune {
        /// The cache [default: from spinney.toml]
        #[arg(long, value_name = "PLACE", env = "SPINNEY_CACHE")]
        cache: Option<PathBuf>,
        /// How much to keep, such as 500MB, 20GB or 1.5TiB
        #[arg(long, value_name = "SIZE")]
        max_size: ByteSize,
    },
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Command::Prune { cache, max_size } = args.command;
    let cache = match cache {
        None => Project::find(Path::new("."))?.and_then(|project| project.cache),
        named => named,
    };
    let Some(cache) = cache else {
        return Ok(output::wrong_usage("no spinney.toml names a cache; pass --cache PLACE"));
    };
    let Pruned { removed, removed_bytes, kept, kept_bytes, .. } =
        prune_cache(&cache, max_size.as_u64())?;
    let [removed_size, kept_size] = [removed_bytes, kept_bytes].map(indicatif::DecimalBytes);
    output::summary(|stdout| {
        writeln!(stdout, "entries removed: {removed} ({removed_size}); kept: {kept} ({kept_size})")
    })?;
    Ok(ExitCode::SUCCESS)
}
