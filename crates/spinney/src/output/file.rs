//! Files that appear whole or not at all.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::interrupt;

/// Writes a whole file or nothing.
pub(crate) fn write_file(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> anyhow::Result<()> {
    let mut draft = Draft::create(path)?;
    draft.write(fill)?;
    draft.publish()
}

/// An output that leaves nothing if it is dropped, or if the program is interrupted.
pub(crate) struct Draft {
    path: PathBuf,
    writer: BufWriter<spinney_deps::Draft>,
}

impl Draft {
    pub(crate) fn create(path: &Path) -> anyhow::Result<Self> {
        interrupt::discard_drafts_on_signal();
        let draft = spinney_deps::Draft::create(path).with_context(|| cannot_write(path))?;
        Ok(Self { path: path.to_owned(), writer: BufWriter::new(draft) })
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
        // `write` has flushed the buffer.
        let (draft, _) = self.writer.into_parts();
        draft.publish().with_context(|| cannot_write(&self.path))
    }
}

fn cannot_write(path: &Path) -> String {
    format!("{}: cannot write", path.display())
}
