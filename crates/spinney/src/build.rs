//! `spinney build`: every model under a content folder to its products.

mod bar;
mod grouping;
mod summary;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use spinney_pipeline::{Build, Farm, Project, Report};

use self::bar::Bar;
use self::summary::Round;
use crate::Host;
use crate::changes::Changes;
use crate::folders::Folders;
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
        return watch(&args, project, host);
    }
    let report = build(&args, &project, &Scripts::load(&project, host)?, host, Round::Only)?;
    let failed = report.all_diagnostics().any(|(_, it)| args.strict || it.is_error());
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
    let report = report?;
    summary::show(&report, project, round, args.json)?;
    Ok(report)
}

/// Runs until it is interrupted, which is as safe as killing any build.
fn watch(args: &Args, mut project: Project, host: Option<&dyn Host>) -> anyhow::Result<ExitCode> {
    // Watching starts before each build, so that nothing saved during one is missed.
    let mut changes = Changes::new(args.poll);
    changes.watch(&project.watched_paths(), Some(&project.out));
    let mut scripts = Scripts::load(&project, host)?;
    changes.add(&scripts.watched_paths(&project), Some(&project.out));
    let mut indirect = build(args, &project, &scripts, host, Round::First)?.indirect_paths;
    changes.add(&indirect, Some(&project.out));
    output::note("watching for changes; Ctrl-C stops");
    loop {
        changes.wait();
        // The settings and the scripts are watched while they load, too.
        changes.watch(&scripts.watched_paths(&project), Some(&project.out));
        // Settings, scripts or folders that are broken now may be mended by the next save.
        let round = args.project().and_then(|found| {
            project = found.unwrap_or_else(|| project.clone());
            changes.add(&project.watched_paths(), Some(&project.out));
            scripts = Scripts::load(&project, host).inspect_err(|_| {
                // Which modules it needs is known only once it loads.
                let folders = project.scripts.iter().filter_map(|script| script.parent());
                let folders: Vec<PathBuf> = folders.map(|it| Path::new(".").join(it)).collect();
                changes.add(&folders, Some(&project.out));
            })?;
            changes.add(&scripts.watched_paths(&project), Some(&project.out));
            build(args, &project, &scripts, host, Round::Later)
        });
        match round {
            Ok(report) => indirect = report.indirect_paths,
            Err(error) => output::error(format_args!("{error:#}")),
        }
        changes.add(&indirect, Some(&project.out));
    }
}
