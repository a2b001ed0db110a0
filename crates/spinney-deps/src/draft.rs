//! Files that appear whole or not at all.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use parking_lot::Mutex;
use tempfile::TempPath;

use crate::retry::Retry;

pub(crate) const DRAFT_PREFIX: &str = ".spinney-";
/// As many as Linux follows.
const MOST_LINKS: usize = 40;

static LIVE_DRAFTS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// A file that is written under a temporary name, and then renamed. Dropping it deletes it.
#[derive(Debug)]
pub struct Draft {
    /// `None` once it is closed.
    file: Option<fs::File>,
    /// `None` for a device or a pipe, which is written directly.
    temporary: Option<Temporary>,
    pub(crate) destination: PathBuf,
}

#[derive(Debug)]
struct Temporary(TempPath);

impl Draft {
    /// Starts the file at `path`, making its folders. A symbolic link is written through.
    ///
    /// # Errors
    ///
    /// If the folder cannot be written to.
    pub fn create(path: &Path) -> io::Result<Self> {
        // A rename would replace a device or a pipe, such as `/dev/stdout`, with a plain file.
        if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            let file = fs::File::options().write(true).open(path)?;
            return Ok(Self { file: Some(file), temporary: None, destination: path.to_owned() });
        }
        Self::beside(Self::destination_of(path)?)
    }

    /// The file that a draft of `path` would replace. Unlike with `canonicalize`, it need not exist.
    ///
    /// # Errors
    ///
    /// If its symbolic links form a loop.
    pub fn destination_of(path: &Path) -> io::Result<PathBuf> {
        let mut links_left = MOST_LINKS;
        follow(&std::path::absolute(path)?, &mut links_left)
    }

    /// Puts the file in its place, and tries for two seconds while another program holds that.
    ///
    /// # Errors
    ///
    /// If the rename fails. The old file then stays.
    pub fn publish(self) -> io::Result<()> {
        self.publish_with(&Retry::default())
    }

    /// Deletes every draft of this process, and calls `exit` before another can be started.
    pub fn discard_all(exit: impl FnOnce()) {
        let drafts = LIVE_DRAFTS.lock();
        for draft in drafts.iter() {
            _ = fs::remove_file(draft);
        }
        exit();
    }

    /// A draft that replaces whatever has the name `destination`, even a link.
    pub(crate) fn beside(destination: PathBuf) -> io::Result<Self> {
        let folder = destination.parent().filter(|it| *it != "").unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        Self::in_folder(folder, destination.clone())
    }

    pub(crate) fn in_folder(folder: &Path, destination: PathBuf) -> io::Result<Self> {
        let mut live = LIVE_DRAFTS.lock();
        // `create_new` gives the usual permissions, where a temporary file's are private.
        let (file, path) = (tempfile::Builder::new().prefix(DRAFT_PREFIX))
            .make_in(folder, |path| fs::File::create_new(path))?
            .into_parts();
        live.insert(path.to_path_buf());
        Ok(Self { file: Some(file), temporary: Some(Temporary(path)), destination })
    }

    fn file(&self) -> io::Result<&fs::File> {
        self.file.as_ref().ok_or_else(|| io::Error::other("the draft is closed"))
    }

    /// Flushes the bytes to the disk.
    pub(crate) fn sync(&self) -> io::Result<()> {
        if self.temporary.is_some() { self.file()?.sync_data() } else { Ok(()) }
    }

    /// Frees the file's handle, since a job may have thousands of products.
    pub(crate) fn closed(self) -> Self {
        Self { file: None, ..self }
    }

    pub(crate) fn publish_with(self, retry: &Retry) -> io::Result<()> {
        let Self { file, temporary, destination } = self;
        drop(file);
        if let Some(mut temporary) = temporary {
            retry.run(|| fs::rename(&temporary.0, &destination))?;
            temporary.0.disable_cleanup(true);
        }
        Ok(())
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file()?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file()?.flush()
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        LIVE_DRAFTS.lock().remove(&*self.0);
    }
}

fn follow(path: &Path, links_left: &mut usize) -> io::Result<PathBuf> {
    let mut real = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            real.pop();
            continue;
        }
        real.push(part);
        if let Ok(destination) = fs::read_link(&real) {
            *links_left = links_left
                .checked_sub(1)
                .ok_or_else(|| io::Error::other("its symbolic links form a loop"))?;
            real.pop();
            real = follow(&real.join(destination), links_left)?;
        }
    }
    Ok(real)
}
