//! Makes a match by file name depend on every file of that name, in any folder.

use spinney_deps::{Fingerprint, Input};
use spinney_vfs::{AssetPath, Recorder, RootKind};

/// The scope of these inputs. Their names are file names.
pub(crate) const SCOPE: &str = "file name";

pub(crate) fn inputs(recorder: &Recorder<'_>) -> Vec<Input> {
    let input = |name: &String| Input::new(SCOPE, name, fingerprint(recorder.files_named(name)));
    recorder.file_names().iter().map(input).collect()
}

pub(crate) fn fingerprint(files: &[(RootKind, AssetPath)]) -> Option<Fingerprint> {
    (!files.is_empty()).then(|| Fingerprint::of(format!("{files:?}").as_bytes()))
}
