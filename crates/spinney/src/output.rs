//! Everything that leaves the program: files, results and diagnostics.

mod file;
mod interrupt;
mod target;

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Context;
use clap::builder::styling::AnsiColor;
use serde::Serialize;
use spinney_pipeline::Diagnostic;
use spinney_text::{is_terminal_code, printable};

pub(crate) use self::file::{Draft, write_file};
pub(crate) use self::interrupt::{discard_drafts_on_signal, own_signals, remove_on_signal};
pub(crate) use self::target::{Refusal, spare_foreign_file, spare_inputs};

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
    print_escaped(&serde_json::to_string_pretty(&Versioned { version: JSON_VERSION, result })?)
}

pub(crate) fn print_json_line(result: &impl Serialize) -> anyhow::Result<()> {
    print_escaped(&serde_json::to_string(&Versioned { version: JSON_VERSION, result })?)
}

/// `serde_json` escapes only the control codes below the space. The others can stand only in a
/// string, where an escape means the same.
pub(crate) fn print_escaped(json: &str) -> anyhow::Result<()> {
    print(|stdout| {
        let mut written = 0;
        for (at, code) in json.char_indices().filter(|&(_, it)| it != '\n' && is_terminal_code(it))
        {
            write!(stdout, "{}\\u{:04x}", &json[written..at], u32::from(code))?;
            written = at + code.len_utf8();
        }
        writeln!(stdout, "{}", &json[written..])
    })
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

/// A traceback keeps its lines. They are indented, so that none passes for a message of its own.
fn plain_lines(message: impl Display) -> String {
    message.to_string().lines().map(printable).collect::<Vec<_>>().join("\n  ")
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
