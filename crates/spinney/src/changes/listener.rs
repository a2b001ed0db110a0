//! The system's announcements of changes in a set of folders.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::Instant;

use notify::event::{AccessKind, AccessMode, EventKind, ModifyKind, RenameMode};
use notify::{
    Config, Event, EventHandler, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher,
};

use super::scan::Scan;

const MOST_QUEUED_EVENTS: usize = 1 << 14;

/// These systems watch a whole tree with one handle. On Windows, a handle on each folder would
/// also keep the user from renaming the folders above it.
const WATCHES_TREES: bool = cfg!(any(windows, target_os = "macos"));

pub(super) struct Listener {
    watcher: RecommendedWatcher,
    watched: HashSet<PathBuf>,
    events: Receiver<Event>,
    has_failed: Arc<AtomicBool>,
}

impl Listener {
    pub(super) fn new() -> notify::Result<Self> {
        let (handler, events, has_failed) = queue();
        // Without the mask, the build's own reading would count as a change.
        let config =
            Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let watcher = RecommendedWatcher::new(handler, config)?;
        Ok(Self { watcher, watched: HashSet::new(), events, has_failed })
    }

    /// Adds the folders of a scan. It fails if the system is out of watches.
    pub(super) fn watch(&mut self, scan: &Scan) -> notify::Result<()> {
        for folder in scan.folders() {
            let is_tree = WATCHES_TREES && scan.is_tree(folder);
            let is_covered = is_tree && folder.parent().is_some_and(|above| scan.is_tree(above));
            if is_covered || !self.watched.insert(folder.clone()) {
                continue;
            }
            let mode = if is_tree { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
            match self.watcher.watch(folder, mode) {
                // It has just gone or may not be read. The folder above reports a change to that.
                Err(_) if folder.read_dir().is_err() => {}
                result => result?,
            }
        }
        Ok(())
    }

    /// Whether events were lost, or a watch may have ended.
    pub(super) fn has_failed(&self) -> bool {
        self.has_failed.load(Ordering::Relaxed)
    }

    /// An event that concerns the scan, if one is queued or comes before the deadline.
    pub(super) fn hears(&self, scan: &Scan, deadline: Instant) -> Option<Event> {
        let next = || self.events.recv_timeout(deadline.saturating_duration_since(Instant::now()));
        // A steady stream of other events must not hold the caller for ever.
        let mut events = std::iter::from_fn(|| next().ok()).take(MOST_QUEUED_EVENTS);
        events.find(|event| event.paths.iter().any(|path| scan.covers(path)))
    }

    /// A listener that hears nothing but what the returned handler is told.
    #[cfg(test)]
    pub(super) fn deaf() -> (Self, impl EventHandler) {
        let (handler, events, has_failed) = queue();
        (Self { events, has_failed, ..Self::new().unwrap() }, handler)
    }
}

/// The file, if the event ends a save: a writer has closed it, or it was renamed into place.
pub(super) fn saved_file(event: &Event) -> Option<&PathBuf> {
    let is_end = matches!(
        event.kind,
        EventKind::Access(AccessKind::Close(AccessMode::Write))
            | EventKind::Modify(ModifyKind::Name(RenameMode::To | RenameMode::Any))
    );
    event.paths.first().filter(|_| is_end)
}

fn queue() -> (impl EventHandler, Receiver<Event>, Arc<AtomicBool>) {
    let (sender, events) = sync_channel(MOST_QUEUED_EVENTS);
    let has_failed = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&has_failed);
    let handler = move |event: notify::Result<Event>| {
        if !event.is_ok_and(|event| !event.need_rescan() && sender.try_send(event).is_ok()) {
            flag.store(true, Ordering::Relaxed);
        }
    };
    (handler, events, has_failed)
}
