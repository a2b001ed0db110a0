//! Outlasts the moment for which a virus scanner, an indexer or an engine holds a file open.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;
use std::{io, thread};

/// The pauses double from 1 ms, so these add up to two seconds.
const PAUSES: u32 = 11;

/// After this many refusals have lasted, the cause is no passing one, and waiting for each of a
/// thousand files would only delay the error.
const LASTING_REFUSALS: u32 = 3;

/// Windows' `ERROR_SHARING_VIOLATION` and `ERROR_LOCK_VIOLATION`.
const FILE_IN_USE: [i32; 2] = [32, 33];

#[derive(Debug, Default)]
pub(crate) struct Retry {
    lasting_refusals: AtomicU32,
}

impl Retry {
    pub(crate) fn run(&self, action: impl FnMut() -> io::Result<()>) -> io::Result<()> {
        self.run_pausing(action, thread::sleep)
    }

    fn run_pausing(
        &self,
        mut action: impl FnMut() -> io::Result<()>,
        mut pause: impl FnMut(Duration),
    ) -> io::Result<()> {
        if self.lasting_refusals.load(Ordering::Relaxed) < LASTING_REFUSALS {
            for step in 0..PAUSES {
                match action() {
                    Err(cause) if may_pass(&cause) => pause(Duration::from_millis(1 << step)),
                    result => return result,
                }
            }
            self.lasting_refusals.fetch_add(1, Ordering::Relaxed);
        }
        action()
    }
}

fn may_pass(cause: &io::Error) -> bool {
    matches!(cause.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::ResourceBusy)
        || (cfg!(windows) && cause.raw_os_error().is_some_and(|it| FILE_IN_USE.contains(&it)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether an action that is refused so many times succeeds, and after how many pauses.
    fn check(retry: &Retry, kind: io::ErrorKind, refusals: u32) -> (bool, u32) {
        let (mut calls, mut pauses) = (0, 0);
        let action = || {
            calls += 1;
            if calls > refusals { Ok(()) } else { Err(kind.into()) }
        };
        (retry.run_pausing(action, |_| pauses += 1).is_ok(), pauses)
    }

    #[test]
    fn only_a_refusal_that_may_pass_is_waited_for() {
        let retry = Retry::default();
        assert_eq!(check(&retry, io::ErrorKind::PermissionDenied, 4), (true, 4));
        assert_eq!(check(&retry, io::ErrorKind::StorageFull, 1), (false, 0));
        for _ in 0..LASTING_REFUSALS {
            assert_eq!(check(&retry, io::ErrorKind::PermissionDenied, 99), (false, PAUSES));
        }
        assert_eq!(check(&retry, io::ErrorKind::PermissionDenied, 99), (false, 0));
    }
}
