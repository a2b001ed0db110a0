use std::collections::{BTreeMap, BTreeSet};

use parking_lot::Mutex;

use crate::{AssetPath, File, Root, RootKind, Vfs};

/// One look-up and its answer.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Probe {
    /// The roots that were searched.
    pub kind: RootKind,
    /// The path as it was asked for.
    pub path: AssetPath,
    /// The file, or `None` for a miss.
    pub found: Option<File>,
}

/// Looks files up in a [`Vfs`] and remembers each probe, so that a build can repeat them later
/// to learn whether anything has changed.
#[derive(Debug)]
pub struct Recorder<'a> {
    vfs: &'a Vfs,
    probes: Mutex<BTreeMap<(RootKind, AssetPath), Option<File>>>,
    file_names: Mutex<BTreeSet<String>>,
}

impl<'a> Recorder<'a> {
    pub(crate) fn new(vfs: &'a Vfs) -> Self {
        Self { vfs, probes: Mutex::default(), file_names: Mutex::default() }
    }

    /// Does as [`Vfs::find`], and records it.
    pub fn find(&self, kind: RootKind, path: &AssetPath) -> Option<File> {
        let found = self.vfs.find(kind, path);
        self.probes.lock().insert((kind, path.clone()), found.clone());
        found
    }

    /// Does as [`Vfs::files_named`], and records it.
    pub fn files_named(&self, file_name: &str) -> &'a [(RootKind, AssetPath)] {
        self.file_names.lock().insert(file_name.to_owned());
        self.vfs.files_named(file_name)
    }

    /// Every distinct file name that was asked for, in order.
    pub fn file_names(&self) -> Vec<String> {
        self.file_names.lock().iter().cloned().collect()
    }

    /// As [`Vfs::roots`].
    pub fn roots(&self) -> &'a [Root] {
        self.vfs.roots()
    }

    /// Every distinct probe, ordered by kind of root and then by path.
    pub fn into_probes(self) -> Vec<Probe> {
        let probes = self.probes.into_inner().into_iter();
        probes.map(|((kind, path), found)| Probe { kind, path, found }).collect()
    }
}
