//! `spinney build --watch`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use spinney_pipeline::{Build, Project, Report, Status};

use super::summary::{self, Round};
use super::{Args, build};
use crate::changes::Changes;
use crate::scripts::Scripts;
use crate::{Host, output};

struct Watch<'a> {
    args: &'a Args,
    host: Option<&'a dyn Host>,
    project: Project,
    scripts: Scripts,
    /// Of the last build that ran to its end.
    report: Report,
    /// What was built ahead of a round and has not been shown.
    ahead: Report,
}

/// Runs until it is interrupted, which is as safe as killing any build.
pub(super) fn run(
    args: &Args,
    project: Project,
    host: Option<&dyn Host>,
) -> anyhow::Result<ExitCode> {
    // Watching starts before each build, so that nothing saved during one is missed.
    let mut changes = Changes::new(args.poll);
    changes.watch(&project.watched_paths(), Some(&project.out));
    let scripts = Scripts::load(&project, host)?;
    changes.add(&scripts.watched_paths(&project), Some(&project.out));
    let report = build(args, &project, &scripts, host, Round::First)?;
    summary::show(&report, &project, Round::First, args.json)?;
    changes.add(&report.indirect_paths, Some(&project.out));
    output::note("watching for changes; Ctrl-C stops");

    let mut watch = Watch { args, host, project, scripts, report, ahead: Report::default() };
    let mut is_sound = true;
    loop {
        // Only once: a checkout saves thousands of files, which one round builds faster.
        let mut may_hurry = is_sound && args.dask.is_none();
        changes.wait(&mut |file| may_hurry = may_hurry && !watch.build_ahead(file));
        // Settings, scripts or folders that are broken now may be mended by the next save.
        let round = watch.round(&mut changes);
        is_sound = round.inspect_err(|error| output::error(format_args!("{error:#}"))).is_ok();
        changes.add(&watch.report.indirect_paths, Some(&watch.project.out));
    }
}

impl Watch<'_> {
    /// Builds the sources that use a file, and says whether any does.
    fn build_ahead(&mut self, file: &Path) -> bool {
        let sources = self.report.sources_using(&self.project.content, file);
        if sources.is_empty() {
            return false;
        }
        let build = self.args.jobs.into_iter().fold(self.scripts.build(&self.project), Build::jobs);
        // An export may not have written its other files yet. What still fails, the round reports.
        self.ahead = build.run_ahead(&sources).unwrap_or_default();
        true
    }

    fn round(&mut self, changes: &mut Changes) -> anyhow::Result<()> {
        let Self { args, host, project, scripts, report, ahead } = self;
        // The settings and the scripts are watched while they load, too.
        changes.watch(&scripts.watched_paths(project), Some(&project.out));
        if let Some(found) = args.project()? {
            *project = found;
        }
        changes.add(&project.watched_paths(), Some(&project.out));
        *scripts = Scripts::load(project, *host).inspect_err(|_| {
            // Which modules it needs is known only once it loads.
            let folders = project.scripts.iter().filter_map(|script| script.parent());
            let folders: Vec<PathBuf> = folders.map(|it| Path::new(".").join(it)).collect();
            changes.add(&folders, Some(&project.out));
        })?;
        changes.add(&scripts.watched_paths(project), Some(&project.out));

        // The last report is as large as this one will be.
        report.sources = Vec::new();
        *report = build(args, project, scripts, *host, Round::Later)?;
        merge(std::mem::take(ahead), report);
        summary::show(report, project, Round::Later, args.json)
    }
}

/// Adds what was built ahead to a round, which found those sources fresh and asked no cache for them.
fn merge(early: Report, round: &mut Report) {
    for built in early.sources {
        let index = round.sources.binary_search_by(|row| row.source.cmp(&built.source));
        let row = index.ok().map(|index| &mut round.sources[index]);
        if let Some(row) = row.filter(|row| row.status == Status::Fresh) {
            (row.status, row.reason) = (built.status, built.reason);
        }
    }
    for warning in early.diagnostics {
        if !round.diagnostics.contains(&warning) {
            round.diagnostics.push(warning);
        }
    }
}
