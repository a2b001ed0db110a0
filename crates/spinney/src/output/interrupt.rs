//! Removes unfinished files when the program is told to stop.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::{fs, io};

static DRAFTS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
static OWNS_SIGNALS: AtomicBool = AtomicBool::new(false);

/// Allows a signal handler. Only the command line calls this: a Python program that calls
/// `convert` keeps its own handlers.
pub(crate) fn own_signals() {
    OWNS_SIGNALS.store(true, Ordering::Relaxed);
}

/// The files to remove. A signal waits while this is held, so make a draft and list it in one hold.
pub(super) fn drafts() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    static LISTENING: Once = Once::new();
    if OWNS_SIGNALS.load(Ordering::Relaxed) {
        // Without a handler, a signal still ends the program.
        LISTENING.call_once(|| _ = listen());
    }
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn remove_drafts_and(end: impl FnOnce()) {
    // Held until the end, so that no new draft is made.
    let drafts = drafts();
    for draft in drafts.iter() {
        _ = fs::remove_file(draft);
    }
    end();
}

#[cfg(unix)]
fn listen() -> io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    std::thread::spawn(move || {
        for signal in &mut signals {
            // Dying of the signal, and not exiting, is what stops a shell's loop too.
            remove_drafts_and(|| _ = signal_hook::low_level::emulate_default_handler(signal));
        }
    });
    Ok(())
}

#[cfg(windows)]
fn listen() -> io::Result<()> {
    const STATUS_CONTROL_C_EXIT: i32 = 0xC000_013A_u32.cast_signed();
    ctrlc::set_handler(|| remove_drafts_and(|| std::process::exit(STATUS_CONTROL_C_EXIT)))
        .map_err(io::Error::other)
}
