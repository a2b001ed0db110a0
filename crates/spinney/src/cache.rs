//! The shared cache: the flags that name it, and `spinney cache`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use spinney_pipeline::{CacheMode, Project, Pruned, prune_cache};

use crate::output;

const UNITS: [&str; 5] = ["", "k", "m", "g", "t"];

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// A folder of products that is shared with other checkouts and machines [default: from spinney.toml]
    #[arg(long, value_name = "DIR", env = "SPINNEY_CACHE")]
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
        #[arg(long, value_name = "DIR", env = "SPINNEY_CACHE")]
        cache: Option<PathBuf>,
        /// How much to keep, such as 500MB, 20GB or 1.5TiB
        #[arg(long, value_name = "SIZE", value_parser = parse_size)]
        max_size: u64,
    },
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Command::Prune { cache, max_size } = args.command;
    let cache = match cache {
        None => Project::find(Path::new("."))?.and_then(|project| project.cache),
        named => named,
    };
    let Some(cache) = cache else {
        return Ok(output::wrong_usage("no spinney.toml names a cache; pass --cache DIR"));
    };
    let Pruned { removed, removed_bytes, kept, kept_bytes, .. } = prune_cache(&cache, max_size)?;
    let [removed_size, kept_size] = [removed_bytes, kept_bytes].map(indicatif::DecimalBytes);
    output::summary(|stdout| {
        writeln!(stdout, "entries removed: {removed} ({removed_size}); kept: {kept} ({kept_size})")
    })?;
    Ok(ExitCode::SUCCESS)
}

fn parse_size(text: &str) -> Result<u64, &'static str> {
    let text = text.trim().to_ascii_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = unit.strip_suffix('b').unwrap_or(unit);
    let (unit, step) = unit.strip_suffix('i').map_or((unit, 1000_f64), |unit| (unit, 1024.0));
    let number = number.trim().parse::<f64>().ok().filter(|number| *number >= 0.0);
    let size = number.zip((0..).zip(UNITS).find(|(_, known)| *known == unit));
    size.map(|(number, (power, _))| (number * step.powi(power)) as u64)
        .ok_or("expected a size such as 500MB, 20GB or 1.5TiB")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_people_write_them() {
        let read = ["0", "12B", "2 kB", "20G", "1.5MiB"].map(|text| parse_size(text).unwrap());
        assert_eq!(read, [0, 12, 2000, 20_000_000_000, 1_572_864]);
        for bad in ["", "GB", "-1", "1,5GB", "3 apples", "inf"] {
            assert!(parse_size(bad).is_err(), "{bad}");
        }
    }
}
