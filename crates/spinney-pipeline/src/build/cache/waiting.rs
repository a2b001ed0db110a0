//! Threads that wait for a remote cache, so that its latency does not add up.

use std::sync::{Arc, OnceLock};

use parking_lot::{Condvar, Mutex};
use rayon::{ThreadPool, ThreadPoolBuilder};

const THREADS: usize = 64;

/// The threads start when they are first needed. If they cannot, the caller does the work.
#[derive(Default)]
pub(super) struct Waiting {
    threads: OnceLock<Option<ThreadPool>>,
    spawned: Arc<(Mutex<usize>, Condvar)>,
}

impl Waiting {
    pub(super) fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match self.threads() {
            Some(threads) => threads.install(work),
            None => work(),
        }
    }

    /// Waits while every thread is busy, so that no queue grows.
    pub(super) fn spawn(&self, work: impl FnOnce() + Send + 'static) {
        let Some(threads) = self.threads() else { return work() };
        let (count, ended) = &*self.spawned;
        let mut count = count.lock();
        ended.wait_while(&mut count, |count| *count >= THREADS);
        *count += 1;
        let spawned = Arc::clone(&self.spawned);
        threads.spawn(move || {
            work();
            *spawned.0.lock() -= 1;
            spawned.1.notify_all();
        });
    }

    pub(super) fn finish(&self) {
        let (count, ended) = &*self.spawned;
        ended.wait_while(&mut count.lock(), |count| *count > 0);
    }

    fn threads(&self) -> Option<&ThreadPool> {
        self.threads
            .get_or_init(|| ThreadPoolBuilder::new().num_threads(THREADS).build().ok())
            .as_ref()
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        self.finish();
    }
}
