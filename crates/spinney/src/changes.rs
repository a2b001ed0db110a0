//! Notices that files may have changed. Whoever reads them decides what did.
//!
//! The system's announcements make it quick. Comparing scans makes it certain, since a network
//! share announces nothing, a queue may overflow, and on Windows an error ends the watch.

mod listener;
mod scan;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use self::listener::Listener;
use self::scan::Scan;

/// A save is often several writes and a rename, so a build starts only after this much quiet.
const QUIET: Duration = Duration::from_millis(150);
/// A long copy into the content folder does not put builds off for ever.
const LONGEST_WAIT: Duration = Duration::from_secs(3);
const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// Beside a listener, the pause between scans is this many times as long as a scan, within bounds.
const PAUSE_PER_SCAN: u32 = 100;
const SHORTEST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

pub(crate) struct Changes {
    poll: bool,
    scan: Scan,
    scan_time: Duration,
    scanned_at: Instant,
    /// `None` when polling, by choice or because the system is out of watches.
    listener: Option<Listener>,
    /// When the caller began to read.
    started_at: SystemTime,
    /// Whether a file changed after that, and before it was watched.
    has_missed: bool,
}

impl Changes {
    pub(crate) fn new(poll: bool) -> Self {
        Self {
            poll,
            scan: Scan::default(),
            scan_time: Duration::ZERO,
            scanned_at: Instant::now(),
            listener: None,
            started_at: SystemTime::now(),
            has_missed: false,
        }
    }

    /// Starts afresh with these files and folders. Call it before reading them. Within a folder,
    /// it skips `out`, names that start with a dot, and what links lead to.
    pub(crate) fn watch(&mut self, inputs: &[PathBuf], out: Option<&Path>) {
        *self = Self::new(self.poll);
        self.scan.add(inputs, out);
        (self.scan_time, self.scanned_at) = (self.scanned_at.elapsed(), Instant::now());
        self.listen_afresh();
    }

    /// Adds what turned out to be read. A change to it since [`Self::watch`] counts.
    pub(crate) fn add(&mut self, inputs: &[PathBuf], out: Option<&Path>) {
        let changed = self.scan.add(inputs, out);
        self.has_missed |= changed.is_some_and(|changed| changed >= self.started_at);
        self.listener.take_if(|listener| listener.watch(&self.scan).is_err());
    }

    /// Returns once something has changed since [`Self::watch`], and has settled. Meanwhile it tells
    /// `on_save` of each file whose save the system announces as finished.
    pub(crate) fn wait(&mut self, on_save: &mut dyn FnMut(&Path)) {
        while !self.changes_within(POLL_INTERVAL, on_save) {}
    }

    /// Whether something has changed since [`Self::watch`]. If so, it waits for that to settle.
    pub(crate) fn check(&mut self) -> bool {
        self.changes_within(Duration::ZERO, &mut |_| {})
    }

    fn changes_within(&mut self, patience: Duration, on_save: &mut dyn FnMut(&Path)) -> bool {
        let has_changed = self.has_missed || self.hears(patience, on_save) || self.scan_differs();
        let start = Instant::now();
        while has_changed && start.elapsed() < LONGEST_WAIT && self.hears(QUIET, on_save) {}
        has_changed
    }

    fn hears(&self, patience: Duration, on_save: &mut dyn FnMut(&Path)) -> bool {
        let Some(listener) = &self.listener else {
            std::thread::sleep(patience);
            return false;
        };
        let event = listener.hears(&self.scan, Instant::now() + patience);
        event.iter().filter_map(listener::saved_file).for_each(|file| on_save(file));
        event.is_some()
    }

    /// Scans again, if that is due.
    fn scan_differs(&mut self) -> bool {
        let has_failed = self.listener.as_ref().is_some_and(Listener::has_failed);
        let pause = if has_failed || self.listener.is_none() {
            POLL_INTERVAL
        } else {
            (self.scan_time * PAUSE_PER_SCAN).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)
        };
        if self.scanned_at.elapsed() < pause {
            return false;
        }
        if has_failed {
            self.listen_afresh();
        }
        let start = Instant::now();
        let differs = self.scan.again().differs_from(&self.scan);
        (self.scan_time, self.scanned_at) = (start.elapsed(), Instant::now());
        differs
    }

    fn listen_afresh(&mut self) {
        // The old watches go first, since the system allows only so many.
        self.listener = None;
        if !self.poll {
            self.listener = Listener::new().ok();
            self.listener.take_if(|listener| listener.watch(&self.scan).is_err());
        }
    }
}
