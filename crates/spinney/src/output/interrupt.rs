//! Removes unfinished files when the program is told to stop.

use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Once, OnceLock};

use spinney_deps::Draft;

static OWNS_SIGNALS: AtomicBool = AtomicBool::new(false);
static TEMPORARY_FOLDER: OnceLock<PathBuf> = OnceLock::new();

/// Allows a signal handler. Only the command line calls this: a Python program that calls
/// `convert` keeps its own handlers.
pub(crate) fn own_signals() {
    OWNS_SIGNALS.store(true, Ordering::Relaxed);
}

pub(crate) fn discard_drafts_on_signal() {
    static LISTENING: Once = Once::new();
    if OWNS_SIGNALS.load(Ordering::Relaxed) {
        // Without a handler, a signal still ends the program.
        LISTENING.call_once(|| _ = listen());
    }
}

/// For the one temporary folder of a command that runs until it is interrupted.
pub(crate) fn remove_on_signal(folder: PathBuf) {
    _ = TEMPORARY_FOLDER.set(folder);
    discard_drafts_on_signal();
}

fn clean_up(exit: impl FnOnce()) {
    Draft::discard_all(|| {
        if let Some(folder) = TEMPORARY_FOLDER.get() {
            _ = std::fs::remove_dir_all(folder);
        }
        exit();
    });
}

#[cfg(unix)]
fn listen() -> io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    std::thread::spawn(move || {
        for signal in &mut signals {
            // Dying of the signal, and not exiting, is what stops a shell's loop too.
            clean_up(|| _ = signal_hook::low_level::emulate_default_handler(signal));
        }
    });
    Ok(())
}

#[cfg(windows)]
fn listen() -> io::Result<()> {
    const STATUS_CONTROL_C_EXIT: i32 = 0xC000_013A_u32.cast_signed();
    ctrlc::set_handler(|| clean_up(|| std::process::exit(STATUS_CONTROL_C_EXIT)))
        .map_err(io::Error::other)
}
