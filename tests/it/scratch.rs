//! A folder to run `spinney` in.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub(crate) struct Scratch(tempfile::TempDir);

#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Scratch {
    pub(crate) fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A copy of the sample project, without the results of anyone's earlier runs.
    pub(crate) fn sample() -> Self {
        let scratch = Self::empty();
        let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/sample");
        let mut pending: Vec<_> =
            ["content", "game", "island", "spinney.toml", "world.toml"].map(PathBuf::from).into();
        while let Some(relative) = pending.pop() {
            let source = sample.join(&relative);
            if source.is_dir() {
                let entries = fs::read_dir(source).unwrap();
                pending.extend(entries.map(|entry| relative.join(entry.unwrap().file_name())));
            } else if source.exists() {
                scratch.write(relative, fs::read(source).unwrap());
            }
        }
        scratch
    }

    pub(crate) fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(relative)
    }

    pub(crate) fn write(&self, relative: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub(crate) fn read(&self, relative: &str) -> Vec<u8> {
        fs::read(self.path(relative)).unwrap_or_else(|error| panic!("{relative}: {error}"))
    }

    pub(crate) fn products(&self, out: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        assert!(self.path(out).is_dir(), "{out} is no folder");
        files(&self.path(out))
    }

    /// A JSON file, or the JSON chunk of a GLB file.
    pub(crate) fn json(&self, relative: &str) -> serde_json::Value {
        let bytes = self.read(relative);
        let text = match bytes.strip_prefix(b"glTF") {
            Some(rest) => {
                &rest[16..][..u32::from_le_bytes(rest[8..12].try_into().unwrap()) as usize]
            }
            None => &bytes,
        };
        serde_json::from_slice(text).unwrap()
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_spinney"));
        command.args(arguments).current_dir(self.0.path());
        for setting in ["SPINNEY_CACHE", "SPINNEY_CACHE_MODE", "CLICOLOR_FORCE"] {
            command.env_remove(setting);
        }
        command
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Run {
        let output = self.command(arguments).output().unwrap();
        Run {
            status: output.status.code().expect("spinney was not killed"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Runs a command that must succeed.
    pub(crate) fn succeed(&self, arguments: &[&str]) -> Run {
        let run = self.run(arguments);
        assert_eq!(run.status, 0, "{}", run.stderr);
        run
    }
}

/// Every file and folder but the state. A folder has no bytes.
pub(crate) fn tree(folder: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let (mut found, mut pending) = (BTreeMap::new(), vec![folder.to_owned()]);
    while let Some(path) = pending.pop() {
        if !path.ends_with(".spinney") {
            found.insert(path.strip_prefix(folder).unwrap().to_owned(), fs::read(&path).ok());
            pending.extend(fs::read_dir(path).into_iter().flatten().map(|it| it.unwrap().path()));
        }
    }
    found
}

/// The files of [`tree`].
pub(crate) fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    tree(folder).into_iter().filter_map(|(path, bytes)| Some((path, bytes?))).collect()
}

/// The items of a JSON list.
#[track_caller]
pub(crate) fn items(list: &serde_json::Value) -> std::slice::Iter<'_, serde_json::Value> {
    list.as_array().unwrap().iter()
}
