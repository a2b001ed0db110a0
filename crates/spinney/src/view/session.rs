//! What is being shown: the last good view, and the error of any load since.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use http::StatusCode;
use serde_json::json;
use spinney_disk::Resolve;

use super::files::Files;
use super::http::{Query, Reply};
use super::ktx2;
use super::loader::{Loaded, Loader, Subject, Trail};
use super::model::Model;
use crate::changes::Changes;
use crate::output;

pub(super) struct Session<'a> {
    path: PathBuf,
    subject: Subject,
    loader: Loader<'a>,
    changes: Changes,
    files: Files,
    shown: Loaded,
    error: Option<String>,
    /// The output folder is not watched, so a deleted product is noticed when the page asks for it.
    has_lost_product: bool,
    /// What the last good load looked at.
    inputs: Vec<PathBuf>,
    out: Option<PathBuf>,
    /// Starts from the clock, so that a page which outlives its server notices the next one.
    revision: u128,
}

impl<'a> Session<'a> {
    /// Fails only for what no saved file can mend.
    pub(super) fn open(path: &Path, loader: Loader<'a>) -> anyhow::Result<Self> {
        let mut session = Self {
            path: path.to_owned(),
            subject: Subject::of(path)?,
            loader,
            changes: Changes::new(false),
            files: Files::default(),
            shown: Loaded::default(),
            error: None,
            has_lost_product: false,
            inputs: Vec::new(),
            out: None,
            revision: SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros(),
        };
        let trail = session.reload();
        if let Some(error) = &session.error {
            anyhow::ensure!(!trail.inputs.is_empty(), "{error}");
            if matches!(session.subject, Subject::Folder | Subject::Output) {
                let out = trail.out.as_deref().unwrap_or(path);
                session.shown = Loader::stored(out, &mut session.files).unwrap_or_default();
            }
        }
        Ok(session)
    }

    pub(super) fn answer(&mut self, path: &str, query: &Query) -> Reply {
        let revision = self.revision;
        let answer = match (path, &mut self.shown.planting) {
            ("/api/state", _) => return self.state(query.get("since")),
            ("/api/sectors", Some(planting)) => planting.sectors(query, revision),
            ("/api/ground", Some(planting)) => planting.ground(query),
            _ => {
                self.has_lost_product |= self.files.forget_if_deleted(path);
                let Some(file) = self.files.read(path) else { return Reply::not_found() };
                if query.get("decode") == Some(true) { ktx2::decoded(&file) } else { Ok(file) }
            }
        };
        let refuse = |cause| Reply::text(StatusCode::BAD_REQUEST, &format!("{cause:#}"));
        answer.map_or_else(refuse, Reply::binary)
    }

    fn state(&mut self, since: Option<u128>) -> Reply {
        if std::mem::take(&mut self.has_lost_product) || self.changes.check() {
            self.reload();
        }
        if since == Some(self.revision) {
            return Reply::text(StatusCode::NO_CONTENT, "");
        }
        let state = json!({
            "revision": self.revision.to_string(),
            "title": title(&self.path),
            "error": self.error,
            "diagnostics": self.shown.diagnostics,
            "kind": if self.subject == Subject::World { "world" } else { "models" },
            "models": self.shown.models,
            "world": self.shown.planting.as_ref().map(|planting| planting.describe()),
        });
        Reply::ok("application/json", state.to_string())
    }

    fn reload(&mut self) -> Trail {
        let mut trail = Trail::default();
        self.changes.watch(&self.inputs, self.out.as_deref());
        let loaded = self.loader.load(self.subject, &self.path, &mut self.files, &mut trail);
        if loaded.is_ok() {
            self.inputs.clear();
        }
        self.inputs.extend(trail.inputs.iter().cloned());
        self.inputs.sort();
        self.inputs.dedup();
        self.out.clone_from(&trail.out);
        self.changes.add(&self.inputs, trail.out.as_deref());
        let result = loaded.map(|loaded| self.show(loaded));
        self.error = result.err().map(|cause| format!("{cause:#}"));
        self.error.iter().filter(|_| !trail.inputs.is_empty()).for_each(output::error);
        self.files.keep_only(self.shown.models.iter().flat_map(Model::urls));
        self.revision += 1;
        trail
    }

    fn show(&mut self, mut loaded: Loaded) {
        let last: HashMap<_, _> =
            self.shown.models.iter().map(|it| (it.name.as_str(), it)).collect();
        for model in &mut loaded.models {
            if let Some(last) = last.get(model.name.as_str()) {
                model.fall_back_on(last);
            }
        }
        self.shown = loaded;
    }
}

/// The last name of a path, even of one such as `.`.
fn title(path: &Path) -> String {
    let real = path.resolve().unwrap_or_default();
    path.file_name().or(real.file_name()).unwrap_or(path.as_os_str()).display().to_string()
}
