//! Everything that leaves the program: files, results and diagnostics.

use std::fmt::Display;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use serde::Serialize;
use spinney_pipeline::Diagnostic;
use tempfile::TempPath;

/// Writes a whole file or nothing.
pub fn write_file(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> anyhow::Result<()> {
    let mut draft = Draft::create(path)?;
    draft.write(fill)?;
    draft.publish()
}

/// A file that is written beside its place and renamed into it. If dropped, it leaves nothing.
pub(crate) struct Draft {
    path: PathBuf,
    writer: BufWriter<fs::File>,
    temporary: Option<TempPath>,
}

impl Draft {
    pub(crate) fn create(path: &Path) -> anyhow::Result<Self> {
        let (file, temporary) = Self::open(path).with_context(|| cannot_write(path))?;
        Ok(Self { path: path.to_owned(), writer: BufWriter::new(file), temporary })
    }

    pub(crate) fn write(
        &mut self,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        fill(&mut self.writer)
            .and_then(|()| self.writer.flush())
            .with_context(|| cannot_write(&self.path))
    }

    pub(crate) fn publish(self) -> anyhow::Result<()> {
        let Self { path, writer, temporary } = self;
        drop(writer);
        let renamed =
            temporary.map_or(Ok(()), |temporary| temporary.persist(&path).map_err(io::Error::from));
        renamed.with_context(|| cannot_write(&path))
    }

    fn open(path: &Path) -> io::Result<(fs::File, Option<TempPath>)> {
        // A rename would replace a device or a pipe, such as `/dev/stdout`, with a plain file.
        if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            return Ok((fs::OpenOptions::new().write(true).open(path)?, None));
        }
        let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        // `create_new` gives the usual permissions, where a temporary file's are private.
        let made = tempfile::Builder::new()
            .prefix(".spinney-")
            .make_in(folder, |draft| fs::File::create_new(draft))?;
        let (file, temporary) = made.into_parts();
        Ok((file, Some(temporary)))
    }
}

fn cannot_write(path: &Path) -> String {
    format!("{}: cannot write", path.display())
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
        serde_json::to_writer_pretty(&mut *stdout, result)?;
        writeln!(stdout)
    })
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

pub(crate) fn diagnostic(source: Option<&str>, diagnostic: &Diagnostic) {
    let line = source.map_or_else(|| diagnostic.to_string(), |it| format!("{it}: {diagnostic}"));
    if diagnostic.is_error() { error(line) } else { warning(line) }
}

pub(crate) fn warning(message: impl Display) {
    note(format_args!("warning: {message}"));
}

pub(crate) fn error(message: impl Display) {
    note(format_args!("error: {message}"));
}
