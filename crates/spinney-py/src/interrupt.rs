//! Long work that Ctrl-C can interrupt. Python handles signals only on its main thread and between
//! bytecodes, so the work goes to another thread while this one keeps asking.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use pyo3::prelude::*;

const SIGNAL_INTERVAL: Duration = Duration::from_millis(30);
/// How long interrupted work gets to reach a good place to stop, before it is left to itself.
const GRACE: Duration = Duration::from_secs(1);
/// That of a main thread, where spawned threads get a quarter.
const STACK_BYTES: usize = 8 << 20;

/// Runs `work` without the GIL. Its flag is set on Ctrl-C, after which it must write nothing new.
pub(crate) fn interruptible<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(&AtomicBool) -> PyResult<T> + Send + 'static,
) -> PyResult<T> {
    let (must_stop, (sender, receiver)) = (Arc::new(AtomicBool::new(false)), channel());
    let flag = Arc::clone(&must_stop);
    // Not rayon's global pool, whose threads a forked child would wait for and does not have.
    let threads =
        rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().map_err(crate::error)?;
    std::thread::Builder::new().spawn(move || sender.send(threads.install(|| work(&flag))))?;
    py.detach(move || {
        loop {
            match receiver.recv_timeout(SIGNAL_INTERVAL) {
                Ok(result) => return result,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(crate::error("spinney panicked"));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            if let Err(interrupt) = Python::attach(|py| py.check_signals()) {
                must_stop.store(true, Ordering::Relaxed);
                let _ = receiver.recv_timeout(GRACE);
                return Err(interrupt);
            }
        }
    })
}
