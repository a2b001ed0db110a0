//! `spinney build`: every model under a content folder to its products.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use spinney_pipeline::{Build, Project, Report, Status};

use crate::output;

/// The exit status for wrong usage, as clap gives it.
const USAGE: u8 = 2;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder of source models [default: from spinney.toml]
    content: Option<PathBuf>,
    /// The folder for the products [default: from spinney.toml, or else `out`]
    #[arg(short, long)]
    out: Option<PathBuf>,
    /// A folder of compiled materials; repeat it for more, in the order of search
    #[arg(long, value_name = "DIR")]
    game: Vec<PathBuf>,
    /// Print the full report as JSON
    #[arg(long)]
    json: bool,
    /// Exit with status 1 if there is any warning
    #[arg(long)]
    strict: bool,
    /// Build sources that are up to date, too
    #[arg(long)]
    force: bool,
    /// How many threads to use [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let found = Project::find(Path::new("."))?;
    let Some(mut project) = found.or_else(|| Some(Project::new(args.content.as_ref()?, "out")))
    else {
        output::error(
            "there is no spinney.toml here or above; name the folder: spinney build CONTENT",
        );
        return Ok(ExitCode::from(USAGE));
    };
    project.content = args.content.unwrap_or(project.content);
    project.out = args.out.unwrap_or(project.out);
    if !args.game.is_empty() {
        project.game = args.game;
    }

    let mut build = Build::new(&project).force(args.force);
    if let Some(jobs) = args.jobs {
        build = build.jobs(jobs);
    }
    let report = build.run()?;

    output::print(|stdout| {
        if args.json {
            serde_json::to_writer_pretty(&mut *stdout, &report)?;
            return writeln!(stdout);
        }
        for row in report.sources.iter().filter(|row| row.status != Status::Fresh) {
            let reason = row.reason.as_deref().filter(|_| row.status == Status::Built);
            let reason = reason.map(|reason| format!(" ({reason})")).unwrap_or_default();
            writeln!(stdout, "{:7} {}{reason}", word(row.status), row.source)?;
        }
        Ok(())
    })?;
    for (source, diagnostic) in report.all_diagnostics() {
        let line =
            source.map_or_else(|| diagnostic.to_string(), |it| format!("{it}: {diagnostic}"));
        if diagnostic.is_error() { output::error(line) } else { output::warning(line) }
    }
    output::note(summary(&report, &project));

    let failed = report.all_diagnostics().any(|(_, it)| args.strict || it.is_error());
    Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn word(status: Status) -> String {
    format!("{status:?}").to_lowercase()
}

fn summary(report: &Report, project: &Project) -> String {
    if report.sources.is_empty() {
        return format!("no models in {}", project.content.display());
    }
    let count = |status: Status| {
        let count = report.sources.iter().filter(|row| row.status == status).count();
        (count > 0).then(|| format!("{count} {}", word(status)))
    };
    let statuses = [Status::Built, Status::Fresh, Status::Removed, Status::Failed];
    let counts: Vec<String> = statuses.into_iter().filter_map(count).collect();
    format!("{}; products are in {}", counts.join(", "), project.out.display())
}
