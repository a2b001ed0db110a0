//! Notices that files may have changed. Whoever reads them decides what did.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use anyhow::Context;
use notify::{
    Config, Event, EventKindMask, PollWatcher, RecommendedWatcher, RecursiveMode, Watcher,
};

/// A save is often several writes and a rename, so a build starts only after this much quiet.
const QUIET: Duration = Duration::from_millis(150);
/// A long copy into the content folder does not put builds off for ever.
const LONGEST_WAIT: Duration = Duration::from_secs(3);
const POLL_INTERVAL: Duration = Duration::from_secs(1);

pub(crate) struct Changes {
    poll: bool,
    /// One channel serves every watcher, so no change is lost when one replaces another.
    sender: SyncSender<()>,
    signals: Receiver<()>,
    watcher: Option<Box<dyn Watcher>>,
}

impl Changes {
    pub(crate) fn new(poll: bool) -> Self {
        let (sender, signals) = sync_channel(1);
        Self { poll, sender, signals, watcher: None }
    }

    /// Watches these files and folders, less the products in `out`, and no longer any others.
    pub(crate) fn watch(&mut self, inputs: &[PathBuf], out: Option<&Path>) -> anyhow::Result<()> {
        let filter = Filter {
            inputs: inputs.iter().map(|path| resolve(path)).collect(),
            out: out.map(resolve),
        };
        // The system may be out of watches, and polling always works.
        let native =
            (!self.poll).then(|| start::<RecommendedWatcher>(&filter, &self.sender).ok()).flatten();
        let watcher = native.map_or_else(|| start::<PollWatcher>(&filter, &self.sender), Ok);
        self.watcher = Some(watcher.context("cannot watch the project's files")?);
        Ok(())
    }

    /// Returns once something has changed since the last call, and has settled.
    pub(crate) fn wait(&self) {
        self.signals.recv().expect("the sender lives as long as the receiver");
        self.settle();
    }

    /// Whether something has changed since the last call. If so, it waits for that to settle.
    pub(crate) fn check(&self) -> bool {
        self.signals.try_recv().map(|()| self.settle()).is_ok()
    }

    fn settle(&self) {
        let start = Instant::now();
        while start.elapsed() < LONGEST_WAIT && self.signals.recv_timeout(QUIET).is_ok() {}
    }
}

fn start<W: Watcher + 'static>(
    filter: &Filter,
    signals: &SyncSender<()>,
) -> notify::Result<Box<dyn Watcher>> {
    let (own_filter, signals) = (filter.clone(), signals.clone());
    let handle = move |event: notify::Result<Event>| {
        let matters = event.is_ok_and(|event| {
            event.need_rescan() || event.paths.iter().any(|path| own_filter.matters(path))
        });
        if matters {
            let _ = signals.try_send(());
        }
    };
    // Without the mask, the build's own reading would count as a change.
    let config =
        Config::default().with_poll_interval(POLL_INTERVAL).with_event_kinds(EventKindMask::CORE);
    let mut watcher = W::new(handle, config)?;
    for (folder, mode) in filter.folders() {
        match watcher.watch(folder, mode) {
            // It has just gone, which the folder above it will report.
            Err(_) if !folder.exists() => {}
            result => result?,
        }
    }
    Ok(Box::new(watcher))
}

#[derive(Clone)]
struct Filter {
    inputs: Vec<PathBuf>,
    out: Option<PathBuf>,
}

impl Filter {
    /// Editors save by renaming, which ends a watch on the file itself. So each input is also
    /// watched through the folder above it, and is seen to come and go.
    fn folders(&self) -> BTreeMap<&Path, RecursiveMode> {
        let above = self
            .inputs
            .iter()
            .filter_map(|input| input.ancestors().skip(1).find(|above| above.is_dir()));
        let within = self.inputs.iter().filter(|input| input.is_dir());
        let mut folders: BTreeMap<_, _> =
            above.map(|folder| (folder, RecursiveMode::NonRecursive)).collect();
        folders.retain(|folder, _| !within.clone().any(|input| folder.starts_with(input)));
        folders.extend(within.map(|folder| (folder.as_path(), RecursiveMode::Recursive)));
        folders
    }

    fn matters(&self, path: &Path) -> bool {
        self.inputs.iter().any(|input| match path.strip_prefix(input) {
            Ok(below) => {
                let is_product = self
                    .out
                    .as_ref()
                    .is_some_and(|out| path.starts_with(out) && out.starts_with(input));
                !is_product && !below.iter().any(|name| name.as_encoded_bytes().starts_with(b"."))
            }
            // It may be a folder on the way to an input that is not there yet.
            Err(_) => input.starts_with(path),
        })
    }
}

/// The path as events will give it: absolute and without links, as far as it exists.
fn resolve(path: &Path) -> PathBuf {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real = |start: &Path| {
        Some(
            start.canonicalize().ok()?.join(whole.strip_prefix(start).ok()?).components().collect(),
        )
    };
    whole.ancestors().find_map(real).unwrap_or_else(|| whole.clone())
}
