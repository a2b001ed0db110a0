//! Notices an export that is older than the file that it was made from.

use std::fs;
use std::time::Duration;

use spinney_deps::{Input, Store};
use spinney_vfs::{AssetPath, RootKind, Vfs};

use crate::Diagnostic;
use crate::compile::findings::{DependencyKind, Findings};
use crate::compile::inputs;

/// A checkout or a copy writes files in any order, and artists save just after exporting.
const GRACE: Duration = Duration::from_secs(60);

/// The authoring files that builds have seen change since the export last did.
pub(super) fn edited_since_export(
    store: &Store,
    source: &AssetPath,
    now: &[Input],
    findings: &Findings,
) -> Vec<String> {
    let then = store.inputs(source.as_str());
    if inputs::has_changed(source.as_str(), &then, now) != Some(false) {
        return Vec::new();
    }
    let known = store.summary::<Findings>(source.as_str()).unwrap_or_default().edited_since_export;
    authoring_files(findings)
        .filter(|path| known.contains(path) || inputs::has_changed(path, &then, now) == Some(true))
        .cloned()
        .collect()
}

/// Worked out for each report, since a change of times alone rebuilds nothing.
pub(crate) fn warnings(source: &str, findings: &Findings, vfs: &Vfs) -> Vec<Diagnostic> {
    let modified = |path: &str| {
        let file = vfs.find(RootKind::Content, &AssetPath::new(path).ok()?)?;
        fs::metadata(file.location()?).ok()?.modified().ok()
    };
    let lead = |path: &str| modified(path)?.duration_since(modified(source)?).ok();
    let is_newer = |path: &&String| {
        lead(path).is_some_and(|lead| lead > GRACE || findings.edited_since_export.contains(path))
    };
    let warning = |path| {
        Diagnostic::warning(format!(
            "is older than {path}, which it was made from; export it again"
        ))
    };
    authoring_files(findings).filter(is_newer).map(warning).collect()
}

fn authoring_files(findings: &Findings) -> impl Iterator<Item = &String> {
    let all = findings.dependencies.iter();
    all.filter(|it| it.kind == DependencyKind::Authoring && it.exists).map(|it| &it.path)
}
