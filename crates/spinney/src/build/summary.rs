//! What is printed after a build.

use std::collections::{BTreeMap, BTreeSet};

use bytesize::ByteSize;
use spinney_pipeline::{Project, Report, SkipReason, SourceReport, Status};

use super::grouping;
use crate::output;

/// Which build of a run this is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Round {
    Only,
    /// The first of a watch.
    First,
    /// One that a change set off. It says only what is new.
    Later,
}

pub(super) fn show(
    report: &Report,
    project: &Project,
    round: Round,
    as_json: bool,
) -> anyhow::Result<()> {
    let is_news = |row: &&SourceReport| row.status != Status::Fresh;
    let is_idle = !report.sources.iter().any(|row| is_news(&row))
        && !report.diagnostics.iter().any(|it| it.is_error());
    if round == Round::Later && is_idle {
        return Ok(());
    }
    match (as_json, round) {
        (true, Round::Only) => output::print_json(report),
        (true, _) => output::print_json_line(report),
        (false, _) => output::summary(|stdout| {
            let mut news = report.sources.iter().filter(is_news);
            news.try_for_each(|row| writeln!(stdout, "{}", spinney_text::printable(&line(row))))
        }),
    }?;

    let rows = report.sources.iter().filter(|row| round != Round::Later || is_news(row));
    let of_sources =
        rows.flat_map(|row| row.diagnostics.iter().map(|it| (row.source.as_str(), it)));
    let (errors, warnings): (Vec<_>, Vec<_>) = of_sources.partition(|(_, it)| it.is_error());
    grouping::lines(&warnings).into_iter().for_each(output::warning);
    errors.into_iter().for_each(|(source, error)| output::diagnostic(Some(source), error));
    report.diagnostics.iter().for_each(|it| output::diagnostic(None, it));
    if round != Round::Later {
        skipped(report).into_iter().for_each(output::note);
    }
    output::note(counts(report, project));
    Ok(())
}

fn line(row: &SourceReport) -> String {
    let reason =
        row.reason.as_ref().filter(|_| matches!(row.status, Status::Built | Status::Cached));
    let reason = reason.map(|reason| format!(" ({reason})")).unwrap_or_default();
    format!("{:7} {}{reason}", word(row.status), row.source)
}

fn word(status: Status) -> String {
    format!("{status:?}").to_lowercase()
}

fn counts(report: &Report, project: &Project) -> String {
    let mut counts = Vec::new();
    for status in [Status::Built, Status::Cached, Status::Fresh, Status::Removed, Status::Failed] {
        let count = report.sources.iter().filter(|row| row.status == status).count();
        counts.extend((count > 0).then(|| format!("{count} {}", word(status))));
    }
    if report.sources.is_empty() {
        counts.push(format!("no models in {}", project.content.display()));
    }
    match report.all_diagnostics().filter(|(_, it)| !it.is_error()).count() {
        0 => {}
        1 => counts.push("1 warning".to_owned()),
        count => counts.push(format!("{count} warnings")),
    }
    let unread = || report.skipped.iter().filter(|it| it.reason == SkipReason::Format);
    let extensions: BTreeSet<String> =
        unread().filter_map(|it| Some(it.path[it.path.rfind('.')?..].to_lowercase())).collect();
    if !extensions.is_empty() {
        let extensions = Vec::from_iter(extensions).join(", ");
        counts.push(format!("{} skipped for their format ({extensions})", unread().count()));
    }
    if report.sources.is_empty() {
        return counts.join(", ");
    }
    let [disk, gpu] = [report.disk_bytes, report.gpu_bytes].map(ByteSize);
    format!(
        "{}; products are in {} ({disk}; textures take {gpu} on the GPU)",
        counts.join(", "),
        project.out.display()
    )
}

fn skipped(report: &Report) -> Vec<String> {
    let mut paths = BTreeMap::<SkipReason, Vec<&str>>::new();
    for model in report.skipped.iter().filter(|it| it.reason != SkipReason::Format) {
        paths.entry(model.reason).or_default().push(&model.path);
    }
    let line = |(reason, paths): (SkipReason, Vec<&str>)| {
        let why = match reason {
            SkipReason::HiddenFolder => " in folders whose names start with a dot",
            SkipReason::OutputFolder => " in the output folder",
            SkipReason::Excluded => " by `exclude`",
            SkipReason::Product => " as products",
            SkipReason::PlantedWorld => " as planted worlds",
            _ => "",
        };
        let more = if paths.len() > 1 { ", ..." } else { "" };
        format!("{} skipped{why}: {}{more}", paths.len(), paths[0])
    };
    paths.into_iter().map(line).collect()
}
