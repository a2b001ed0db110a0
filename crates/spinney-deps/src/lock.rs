//! Keeps two builds out of one output folder.

use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{fs, process};

/// A lease that is not renewed for this long was left by a build that died.
const LEASE_TERM: Duration = Duration::from_secs(10);

/// Held until it is dropped.
#[derive(Debug)]
pub(crate) enum Lock {
    /// The system releases it when a process dies.
    System { _file: fs::File },
    /// For a file system that has no locks, as some network shares do not.
    Lease { _lease: Lease },
}

impl Lock {
    pub(crate) fn take(path: &Path, before_waiting: &dyn Fn()) -> io::Result<Self> {
        let file = fs::File::options().create(true).write(true).truncate(false).open(path)?;
        let attempt = file.try_lock();
        Self::after(attempt, file, path, before_waiting)
    }

    fn after(
        attempt: Result<(), fs::TryLockError>,
        file: fs::File,
        path: &Path,
        before_waiting: &dyn Fn(),
    ) -> io::Result<Self> {
        match attempt {
            Ok(()) => {}
            Err(fs::TryLockError::WouldBlock) => {
                before_waiting();
                file.lock()?;
            }
            Err(fs::TryLockError::Error(_)) => {
                let lease = Lease::take(path.with_file_name("lease"), LEASE_TERM, before_waiting)?;
                return Ok(Self::Lease { _lease: lease });
            }
        }
        Ok(Self::System { _file: file })
    }
}

/// A file that only one process can create, and that its holder keeps changing.
#[derive(Debug)]
pub(crate) struct Lease {
    path: PathBuf,
    renewer: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Lease {
    fn take(path: PathBuf, term: Duration, before_waiting: &dyn Fn()) -> io::Result<Self> {
        // Changes are timed by this machine's clock alone, as the holder's may differ.
        let mut last_change: Option<(Vec<u8>, Instant)> = None;
        let mut file = loop {
            match fs::File::create_new(&path) {
                Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {}
                created => break created?,
            }
            let content = fs::read(&path).unwrap_or_default();
            if last_change.is_none() {
                before_waiting();
            }
            match &last_change {
                Some((seen, since)) if *seen == content && since.elapsed() > term => {
                    // Another waiter may have been quicker.
                    if let Err(cause) = fs::remove_file(&path)
                        && cause.kind() != io::ErrorKind::NotFound
                    {
                        return Err(cause);
                    }
                    last_change = Some((Vec::new(), Instant::now()));
                }
                Some((seen, _)) if *seen == content => {}
                _ => last_change = Some((content, Instant::now())),
            }
            thread::sleep(term / 50);
        };
        let (stop, stopped) = mpsc::channel();
        let renewer = thread::Builder::new().spawn(move || {
            for count in 0_u64.. {
                // A renewal that fails is made up for by the next.
                _ = (file.rewind())
                    .and_then(|()| writeln!(file, "{} {count}", process::id()))
                    .and_then(|()| file.sync_data());
                if stopped.recv_timeout(term / 10) != Err(RecvTimeoutError::Timeout) {
                    break;
                }
            }
        })?;
        Ok(Self { path, renewer: Some((stop, renewer)) })
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some((stop, renewer)) = self.renewer.take() {
            drop(stop);
            _ = renewer.join();
        }
        // If this fails, the lease runs out.
        _ = fs::remove_file(&self.path);
    }
}

#[cfg(test)]
mod tests {
    use std::cell::{Cell, RefCell};

    use super::*;

    #[test]
    fn without_system_locks_a_second_build_still_waits_for_the_first() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("lock");
        let take = |before_waiting: &dyn Fn()| {
            let refusal = Err(fs::TryLockError::Error(io::ErrorKind::Unsupported.into()));
            Lock::after(refusal, fs::File::create(&path).unwrap(), &path, before_waiting).unwrap()
        };
        let first = RefCell::new(Some(take(&|| panic!("nobody holds it"))));
        let second = take(&|| drop(first.take()));
        assert!(first.borrow().is_none() && folder.path().join("lease").exists());
        drop(second);
        assert!(!folder.path().join("lease").exists());
    }

    #[test]
    fn the_lease_of_a_build_that_died_runs_out() {
        let folder = tempfile::tempdir().unwrap();
        let (path, waits) = (folder.path().join("lease"), Cell::new(0));
        fs::write(&path, "1 7").unwrap();
        Lease::take(path, Duration::from_millis(20), &|| waits.set(waits.get() + 1)).unwrap();
        assert_eq!(waits.get(), 1);
    }
}
