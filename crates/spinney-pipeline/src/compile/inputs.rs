//! One source's view of the project's files, which notes all that is looked at.

mod file_names;
pub(crate) mod opened;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, io};

use parking_lot::Mutex;
use spinney_deps::{FileHashes, Fingerprint, Input};
use spinney_vfs::{AssetPath, File, Recorder, RootKind, Vfs};

use crate::compile::findings::{Dependency, DependencyKind};

const SCOPES: [(RootKind, &str); 2] = [(RootKind::Content, "content"), (RootKind::Game, "game")];

#[derive(Debug)]
pub(crate) struct Inputs<'a> {
    pub(crate) recorder: Recorder<'a>,
    /// Of the very bytes that were read, so that a file saved meanwhile is built again. It is
    /// `None` for a file that gave none, or gave two contents, so that no later sight of it agrees.
    read: Mutex<BTreeMap<AssetPath, Option<Fingerprint>>>,
    /// The size of those files together.
    bytes_read: AtomicUsize,
    dependencies: Mutex<BTreeSet<Dependency>>,
    /// What a builder first saw at each path that it opened by itself.
    opened: Mutex<BTreeMap<String, Input>>,
    hashes: Option<(&'a Vfs, &'a FileHashes)>,
    /// The textures that a model on its own got from outside the roots.
    outside_files: Mutex<Vec<PathBuf>>,
}

impl<'a> Inputs<'a> {
    pub(crate) fn new(vfs: &'a Vfs) -> Self {
        Self {
            recorder: vfs.recorder(),
            read: Mutex::default(),
            bytes_read: AtomicUsize::new(0),
            dependencies: Mutex::default(),
            opened: Mutex::default(),
            hashes: None,
            outside_files: Mutex::default(),
        }
    }

    /// Hashes each dependency as it is listed, so that saving one after that counts as a change
    /// even if it is never read.
    pub(crate) fn hashing(vfs: &'a Vfs, hashes: &'a FileHashes) -> Self {
        Self { hashes: Some((vfs, hashes)), ..Self::new(vfs) }
    }

    /// The first of these paths that CONTENT has.
    pub(crate) fn find(&self, candidates: &[AssetPath]) -> Option<File> {
        candidates.iter().find_map(|path| self.recorder.find(RootKind::Content, path))
    }

    /// Does as `find`, and names the file in the report.
    pub(crate) fn depend(&self, kind: DependencyKind, candidates: &[AssetPath]) -> Option<File> {
        let found = self.find(candidates);
        if let Some(path) = found.as_ref().map(|file| &file.path).or(candidates.first()) {
            self.list(kind, path.as_str(), found.is_some());
        }
        found
    }

    pub(crate) fn list(&self, kind: DependencyKind, path: &str, exists: bool) {
        if let Some((vfs, hashes)) = self.hashes.filter(|_| exists)
            && let Some(file) =
                AssetPath::new(path).ok().and_then(|it| vfs.find(RootKind::Content, &it))
        {
            _ = file.location().map(|location| hashes.of(location));
        }
        self.dependencies.lock().insert(Dependency { path: path.to_owned(), kind, exists });
    }

    pub(crate) fn read(&self, file: &File) -> io::Result<Vec<u8>> {
        let bytes = fs::read(file.location().ok_or(io::ErrorKind::Unsupported)?);
        let seen = bytes.as_ref().ok().map(|bytes| Fingerprint::of(bytes));
        let mut read = self.read.lock();
        if !read.contains_key(&file.path) {
            self.bytes_read.fetch_add(bytes.as_ref().map_or(0, Vec::len), Ordering::Relaxed);
        }
        read.entry(file.path.clone()).or_insert(seen).take_if(|first| Some(*first) != seen);
        bytes
    }

    pub(crate) fn add_outside_file(&self, file: PathBuf) {
        self.outside_files.lock().push(file);
    }

    pub(crate) fn outside_files(&self) -> Vec<PathBuf> {
        self.outside_files.lock().clone()
    }

    pub(crate) fn note_opened(&self, path: &str, seen: Option<&[u8]>) {
        let input = Input::new(opened::SCOPE, path, seen.map(Fingerprint::of));
        self.opened.lock().entry(path.to_owned()).or_insert(input);
        self.list(DependencyKind::Builder, path, seen.is_some());
    }

    pub(crate) fn bytes_read(&self) -> usize {
        self.bytes_read.load(Ordering::Relaxed)
    }

    pub(crate) fn dependencies(&self) -> Vec<Dependency> {
        self.dependencies.lock().iter().cloned().collect()
    }

    /// Every probe, as an input that [`observe`] can look at again.
    pub(crate) fn into_probed(self, hashes: &FileHashes) -> Vec<Input> {
        let read = self.read.into_inner();
        let by_name = file_names::inputs(&self.recorder);
        let probes = self.recorder.into_probes();
        let in_scope = |(kind, scope): (RootKind, &'static str)| {
            probes.iter().filter(move |probe| probe.kind == kind).map(move |probe| (scope, probe))
        };
        (SCOPES.into_iter().flat_map(in_scope))
            .map(|(scope, probe)| {
                let seen =
                    |file: &File| fingerprint(probe.kind, file, read.get(&file.path), hashes);
                Input::new(scope, probe.path.as_str(), probe.found.as_ref().map(seen))
            })
            .chain(by_name)
            .chain(self.opened.into_inner().into_values())
            .collect()
    }
}

/// Repeats a probe of an earlier build.
pub(crate) fn observe(input: &Input, vfs: &Vfs, hashes: &FileHashes) -> Option<Fingerprint> {
    if input.scope == file_names::SCOPE {
        return file_names::fingerprint(vfs.files_named(&input.name));
    }
    if input.scope == opened::SCOPE {
        return opened::observe(&input.name, vfs, hashes);
    }
    let (kind, _) = SCOPES.into_iter().find(|(_, scope)| *scope == input.scope)?;
    let file = vfs.find(kind, &AssetPath::new(&input.name).ok()?)?;
    Some(fingerprint(kind, &file, None, hashes))
}

/// Whether a file that an earlier build found is not there now.
pub(crate) fn has_disappeared(input: &Input, vfs: &Vfs) -> bool {
    let scope = SCOPES.into_iter().find(|(_, scope)| *scope == input.scope);
    let (Some((kind, _)), Ok(path)) = (scope, AssetPath::new(&input.name)) else { return false };
    input.fingerprint.is_some() && vfs.find(kind, &path).is_none()
}

/// A source's own fingerprint, as [`observe`] gives it.
pub(crate) fn of_source(source: &AssetPath, vfs: &Vfs, hashes: &FileHashes) -> Option<Fingerprint> {
    Some(fingerprint(RootKind::Content, &vfs.find(RootKind::Content, source)?, None, hashes))
}

/// Whether a file of CONTENT differs between two builds, if both found it.
pub(crate) fn has_changed(path: &str, then: &[Input], now: &[Input]) -> Option<bool> {
    // A probe is spelled as it was asked for, and `path` as it is on disk.
    let (path, (_, scope)) = (path.to_lowercase(), SCOPES[0]);
    let seen = |inputs: &[Input]| {
        inputs.iter().find(|it| it.scope == scope && it.name.to_lowercase() == path)?.fingerprint
    };
    Some(seen(then)? != seen(now)?)
}

/// Covers a file's spelling, which products repeat. Nothing reads a GAME file, so compiling one
/// again changes nothing.
fn fingerprint(
    kind: RootKind,
    file: &File,
    read: Option<&Option<Fingerprint>>,
    hashes: &FileHashes,
) -> Fingerprint {
    let content = match kind {
        RootKind::Content => read.copied().unwrap_or_else(|| hashes.of(file.location()?).ok()),
        RootKind::Game => None,
    };
    let spelling = file.path.as_str().as_bytes();
    content.map_or_else(|| Fingerprint::of(spelling), |content| content.and(spelling))
}
