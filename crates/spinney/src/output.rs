//! Everything that leaves the program: files, results and diagnostics.

mod file;

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Context;
use clap::builder::styling::AnsiColor;
use serde::Serialize;
use spinney_pipeline::Diagnostic;

pub(crate) use self::file::Draft;
pub use self::file::write_file;

const JSON_VERSION: u32 = 1;

#[derive(Serialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    result: T,
}

static IS_QUIET: AtomicBool = AtomicBool::new(false);

pub(crate) fn set_quiet(is_quiet: bool) {
    IS_QUIET.store(is_quiet, Ordering::Relaxed);
}

/// Whether to leave out progress and summaries.
pub(crate) fn is_quiet() -> bool {
    IS_QUIET.load(Ordering::Relaxed)
}

/// Writes a result to standard output. A reader that has seen enough is no failure.
pub(crate) fn print(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let mut writer = BufWriter::new(io::stdout().lock());
    match fill(&mut writer).and_then(|()| writer.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

pub(crate) fn print_json(result: &impl Serialize) -> anyhow::Result<()> {
    print(|stdout| {
        serde_json::to_writer_pretty(&mut *stdout, &Versioned { version: JSON_VERSION, result })?;
        writeln!(stdout)
    })
}

pub(crate) fn print_json_line(result: &impl Serialize) -> anyhow::Result<()> {
    let line = serde_json::to_string(&Versioned { version: JSON_VERSION, result })?;
    print(|stdout| writeln!(stdout, "{line}"))
}

/// Writes an account of work done to standard output.
pub(crate) fn summary(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    if is_quiet() { Ok(()) } else { print(fill) }
}

/// Reports progress.
pub(crate) fn note(message: impl Display) {
    if !is_quiet() {
        tell(plain_lines(message));
    }
}

/// Reports a mistake in the command line, with the exit status that clap gives to one.
pub(crate) fn wrong_usage(message: impl Display) -> ExitCode {
    error(message);
    ExitCode::from(2)
}

pub(crate) fn diagnostic(source: Option<&str>, diagnostic: &Diagnostic) {
    let line = source.map_or_else(|| diagnostic.to_string(), |it| format!("{it}: {diagnostic}"));
    if diagnostic.is_error() { error(line) } else { warning(line) }
}

pub(crate) fn warning(message: impl Display) {
    labeled("warning", AnsiColor::Yellow, message);
}

pub(crate) fn error(message: impl Display) {
    labeled("error", AnsiColor::Red, message);
}

/// Text from a file must not reach the terminal as control codes, or turn a line around.
pub(crate) fn plain(text: &str) -> String {
    let is_override = |it| matches!(it, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    text.replace(|it: char| it.is_control() || is_override(it), "\u{FFFD}")
}

/// A traceback keeps its lines. They are indented, so that none passes for a message of its own.
fn plain_lines(message: impl Display) -> String {
    message.to_string().lines().map(plain).collect::<Vec<_>>().join("\n  ")
}

fn labeled(label: &str, color: AnsiColor, message: impl Display) {
    let style = color.on_default().bold();
    tell(format_args!("{style}{label}:{style:#} {}", plain_lines(message)));
}

/// Colors reach only a terminal, and only without `NO_COLOR`.
fn tell(line: impl Display) {
    // With standard error closed, there is nobody left to tell.
    let _ = writeln!(anstream::stderr().lock(), "{line}");
}
