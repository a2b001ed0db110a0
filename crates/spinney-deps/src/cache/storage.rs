//! Where a cache keeps its entries.

use std::fmt::Debug;
use std::io::{self, Read};
use std::path::PathBuf;
use std::time::SystemTime;

/// Files by name, for a [`Cache`](crate::Cache). Names have `/` between their parts.
///
/// An error's text is shown to users and stored in reports, so it must hold no secret.
pub trait Storage: Debug + Send + Sync {
    /// Where a name is, for messages.
    fn locate(&self, name: &str) -> PathBuf;

    /// The files in the folder of one key. One that is not there has none.
    fn list(&self, folder: &str) -> io::Result<Vec<Stored>>;

    /// The files of every key below a folder. It also deletes what dead writers left there.
    fn sweep(&self, folder: &str) -> io::Result<Vec<Stored>>;

    /// A file's content, or [`io::ErrorKind::NotFound`] if it has gone since it was listed.
    fn open(&self, file: &Stored) -> io::Result<Box<dyn Read + '_>>;

    /// Makes a file of these parts appear whole.
    fn write(&self, name: &str, parts: &[&[u8]]) -> io::Result<()>;

    /// Deletes a file. It may have gone already.
    fn remove(&self, name: &str) -> io::Result<()>;

    /// Makes now the time at which a file was last used.
    fn mark_used(&self, name: &str) -> io::Result<()>;
}

/// A file of a [`Storage`].
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stored {
    /// When it was last written or marked.
    pub used: SystemTime,
    /// Its whole name.
    pub name: String,
    /// Its size.
    pub bytes: u64,
}
