//! Files that appear whole or not at all.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use tempfile::TempPath;

use super::{interrupt, target};

/// Writes a whole file or nothing.
pub(crate) fn write_file(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> anyhow::Result<()> {
    let mut draft = Draft::create(path)?;
    draft.write(fill)?;
    draft.publish()
}

/// A file that is written beside its place and renamed into it. If dropped or interrupted, it
/// leaves nothing. A symbolic link stays, and the file that it leads to is replaced.
pub(crate) struct Draft {
    path: PathBuf,
    writer: BufWriter<fs::File>,
    /// The draft, and the real path of its place.
    temporary: Option<(TempPath, PathBuf)>,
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
        let Some((temporary, place)) = temporary else { return Ok(()) };
        let mut drafts = interrupt::drafts();
        drafts.remove(&*temporary);
        temporary.persist(place).map_err(io::Error::from).with_context(|| cannot_write(&path))
    }

    fn open(path: &Path) -> io::Result<(fs::File, Option<(TempPath, PathBuf)>)> {
        // A rename would replace a device or a pipe, such as `/dev/stdout`, with a plain file.
        if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            return Ok((fs::OpenOptions::new().write(true).open(path)?, None));
        }
        let place = target::resolve(path)?;
        let folder = place.parent().ok_or(io::ErrorKind::IsADirectory)?;
        fs::create_dir_all(folder)?;
        let mut drafts = interrupt::drafts();
        // `create_new` gives the usual permissions, where a temporary file's are private.
        let made = tempfile::Builder::new()
            .prefix(".spinney-")
            .make_in(folder, |draft| fs::File::create_new(draft))?;
        let (file, temporary) = made.into_parts();
        drafts.insert(temporary.to_path_buf());
        Ok((file, Some((temporary, place))))
    }
}

fn cannot_write(path: &Path) -> String {
    format!("{}: cannot write", path.display())
}
