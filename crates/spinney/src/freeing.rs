//! Freeing a large result takes long, and nothing has to wait for it.

use std::thread;

/// With fewer, starting a thread takes longer.
const LEAST_PARTS: usize = 1000;

pub(crate) fn free_aside(parts: usize, value: impl Send + 'static) {
    if parts >= LEAST_PARTS {
        // With no thread to be had, it is freed here after all.
        _ = thread::Builder::new().spawn(move || drop(value));
    }
}
