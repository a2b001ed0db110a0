//! Everything that leaves the program: files, results and diagnostics.

use std::fmt::Display;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Context;

/// Writes a whole file or nothing: `fill` writes beside `path`, and a rename puts it in place.
pub(crate) fn write_file(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> anyhow::Result<()> {
    replace(path, fill).with_context(|| format!("{}: cannot write", path.display()))
}

fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let write = |file: &fs::File| {
        let mut writer = BufWriter::new(file);
        fill(&mut writer)?;
        writer.flush()
    };
    // A rename would replace a device or a pipe, such as `/dev/stdout`, with a plain file.
    if fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir()) {
        return write(&fs::OpenOptions::new().write(true).open(path)?);
    }
    let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // `create_new` gives the usual permissions, where a temporary file's are private.
    let draft = (tempfile::Builder::new().prefix(".spinney-"))
        .make_in(folder, |draft| fs::File::create_new(draft))?;
    write(draft.as_file())?;
    draft.persist(path)?;
    Ok(())
}

/// Writes a result to standard output. A reader that has seen enough is no failure.
pub(crate) fn print(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let mut writer = BufWriter::new(io::stdout().lock());
    match fill(&mut writer).and_then(|()| writer.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Reports progress or a summary.
pub(crate) fn note(message: impl Display) {
    // With standard error closed, there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{message}");
}

/// Reports a mistake in the command line, with the exit status that clap gives to one.
pub(crate) fn wrong_usage(message: impl Display) -> ExitCode {
    error(message);
    ExitCode::from(2)
}

/// Text from a file must not reach the terminal as control codes.
pub(crate) fn plain(text: &str) -> String {
    text.replace(char::is_control, "\u{FFFD}")
}

pub(crate) fn warning(message: impl Display) {
    note(format_args!("warning: {message}"));
}

pub(crate) fn error(message: impl Display) {
    note(format_args!("error: {message}"));
}
