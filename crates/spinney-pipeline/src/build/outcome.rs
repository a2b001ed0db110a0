//! What became of each source, and the report that is made of that.

use std::collections::HashSet;

use spinney_deps::Input;
use spinney_vfs::Vfs;

use crate::Diagnostic;
use crate::build::report::{Report, Reporter, Status};
use crate::compile::findings::Findings;
use crate::compile::inputs::opened;
use crate::compile::{idle_rule_warning, repairs};
use crate::project::Project;

pub(super) struct Outcome {
    pub(super) source: String,
    pub(super) status: Status,
    pub(super) reason: Option<String>,
    pub(super) products: Vec<String>,
    pub(super) findings: Findings,
    /// What a failed source was tried with. The store knows only of successes.
    pub(super) tried: Vec<Input>,
}

impl Outcome {
    pub(super) fn new(
        source: String,
        status: Status,
        reason: Option<String>,
        findings: Findings,
    ) -> Self {
        Self { source, status, reason, products: Vec::new(), findings, tried: Vec::new() }
    }

    /// A source whose products stay, as files of its own may be on a drive that is not mounted.
    pub(super) fn held(source: String, reason: String, cause: String) -> Self {
        let findings =
            Findings { diagnostics: vec![Diagnostic::error(cause)], ..Findings::default() };
        Self::new(source, Status::Failed, Some(reason), findings)
    }

    pub(super) fn fail(&mut self, cause: &spinney_deps::Error) {
        self.status = Status::Failed;
        self.findings.diagnostics.push(Diagnostic::error(cause.to_string()));
    }
}

pub(super) fn report(
    project: &Project,
    vfs: &Vfs,
    mut outcomes: Vec<Outcome>,
    mut diagnostics: Vec<Diagnostic>,
) -> Report {
    let labels = outcomes.iter().flat_map(|outcome| &outcome.findings.matched_rules);
    let matched: HashSet<&str> = labels.map(String::as_str).collect();
    let failed = || outcomes.iter().filter(|outcome| outcome.status == Status::Failed);
    let idle = project.rules.iter().filter(|entry| {
        !matched.contains(entry.rule.label()) && !failed().any(|it| entry.covers(&it.source))
    });
    diagnostics.extend(idle.map(|entry| idle_rule_warning(&entry.rule)));
    for repair in
        project.repairs.iter().filter(|it| !failed().any(|row| it.paths.matches(&row.source)))
    {
        diagnostics.extend(repairs::idle_warnings(repair, |label| matched.contains(label)));
    }

    for rule in project.textures.rules.iter().filter(|_| failed().next().is_none()) {
        let idle = || format!("{} matches no picture; mend its `path` or delete it", rule.label);
        diagnostics
            .extend((!matched.contains(rule.label.as_str())).then(idle).map(Diagnostic::warning));
    }
    diagnostics.extend(vfs.errors().iter().map(|it| Diagnostic::warning(it.to_string())));
    let reporter = Reporter::new(vfs, &project.materials, &project.out);
    outcomes.sort_by(|a, b| a.source.cmp(&b.source));
    let row = |Outcome { source, status, reason, products, findings, .. }| {
        reporter.row(source, status, reason, products, findings)
    };
    let sources: Vec<_> = outcomes.into_iter().map(row).collect();
    let mut indirect_paths = vfs.indirect_paths();
    let content = &project.content;
    indirect_paths.extend(sources.iter().flat_map(|row| opened::paths(&row.dependencies, content)));
    Report { diagnostics, indirect_paths, ..Report::of(sources) }
}
