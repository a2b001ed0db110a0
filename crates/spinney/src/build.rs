//! `spinney build`: every model under a content folder to its products.

mod bar;
mod grouping;
mod summary;
mod watch;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use spinney_pipeline::{Build, Farm, Project, Report};

use self::bar::Bar;
use self::summary::Round;
use crate::Host;

use crate::folders::Folders;
use crate::freeing::free_aside;
use crate::scripts::Scripts;
use crate::{cache, output};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder of source models [default: from spinney.toml]
    content: Option<PathBuf>,
    #[command(flatten)]
    folders: Folders,
    #[command(flatten)]
    cache: cache::Flags,
    /// Send stale sources to the Dask scheduler at this address; it needs `python -m spinney` and a cache
    #[arg(long, value_name = "ADDRESS")]
    dask: Option<String>,
    /// Print the full report as JSON; with --watch, one line for each build
    #[arg(long)]
    json: bool,
    /// Exit with status 1 if there is any warning
    #[arg(long)]
    strict: bool,
    /// Build sources that are up to date or cached too, and even if that removes all earlier products
    #[arg(long)]
    force: bool,
    /// Keep running, and build again whenever a file is saved
    #[arg(long)]
    watch: bool,
    /// Look for changes every second, for network shares that announce none
    #[arg(long, requires = "watch")]
    poll: bool,
    /// How many threads to use [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Args {
    fn project(&self) -> anyhow::Result<Option<Project>> {
        Ok(self.folders.project(self.content.as_deref())?.map(|it| self.cache.apply(it)))
    }

    fn farm(
        &self,
        project: &Project,
        host: Option<&dyn Host>,
    ) -> anyhow::Result<Option<Box<dyn Farm>>> {
        let Some(address) = &self.dask else { return Ok(None) };
        let host = host.context(
            "this program cannot use Dask; install spinney's Python package with the `dask` extra, \
             and run the same command as `python -m spinney`",
        )?;
        host.dask_farm(address, project).map(Some).map_err(anyhow::Error::from_boxed)
    }
}

pub(crate) fn run(args: Args, host: Option<&dyn Host>) -> anyhow::Result<ExitCode> {
    let Some(project) = args.project()? else {
        return Ok(output::wrong_usage(
            "there is no spinney.toml here or above; name the folder: spinney build CONTENT",
        ));
    };
    if args.watch {
        return watch::run(&args, project, host);
    }
    let report = build(&args, &project, &Scripts::load(&project, host)?, host, Round::Only)?;
    summary::show(&report, &project, Round::Only, args.json)?;
    let failed = report.all_diagnostics().any(|(_, it)| args.strict || it.is_error());
    free_aside(report.sources.len(), report);
    Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn build(
    args: &Args,
    project: &Project,
    scripts: &Scripts,
    host: Option<&dyn Host>,
    round: Round,
) -> anyhow::Result<Report> {
    let farm = args.farm(project, host)?;
    let bar = Bar::new();
    let progress = |progress: spinney_pipeline::Progress<'_>| bar.show(progress);
    let build =
        scripts.build(project).force(args.force && round != Round::Later).progress(&progress);
    let build = farm.as_deref().into_iter().fold(build, Build::farm);
    let report = args.jobs.into_iter().fold(build, Build::jobs).run();
    bar.clear();
    Ok(report?)
}
