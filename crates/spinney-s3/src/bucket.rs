//! The requests that a cache makes.

use std::collections::HashMap;
use std::io::{self, Read};
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};
use std::{env, fmt};

use futures_util::TryStreamExt;
use object_store::aws::AmazonS3;
use object_store::path::Path;
use object_store::{ObjectStore, ObjectStoreExt};
use spinney_deps::{Storage, Stored};
use tokio::runtime::Runtime;
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::faults::{describe, too_slow};
use crate::settings;

/// How long an answer, or the next piece of one, may take.
const PATIENCE: Duration = Duration::from_secs(5);
/// Of all transfers together.
const LEAST_BYTES_A_SECOND: f64 = 200e3;
/// Transfers wait for their share of this, which bounds the memory that overlapping them takes.
const MOST_BYTES_IN_FLIGHT: u32 = 128 << 20;

/// An object's time cannot be set. So a use writes an empty object, named as the entry with this ending.
const MARK: &str = ".used";

/// A prefix of a bucket, as a cache's storage.
pub struct Bucket {
    client: AmazonS3,
    name: String,
    prefix: Path,
    runtime: Background,
    room: Semaphore,
}

/// A runtime that is not waited for, since a look-up of a host's name cannot be cancelled.
struct Background(Option<Runtime>);

/// A share of the bytes in flight.
struct Transfer<'a> {
    _share: SemaphorePermit<'a>,
    /// How much longer it may be waited for. A reader's own pauses do not count.
    allowance: Duration,
}

/// An object as it arrives, so that no more is fetched than is read.
struct Download<Next> {
    next_piece: Next,
    piece: io::Cursor<Vec<u8>>,
}

impl Bucket {
    /// The prefix at `s3://BUCKET/PREFIX`, with credentials, region and endpoint from the `AWS_`
    /// variables. It makes no request yet.
    ///
    /// # Errors
    ///
    /// If the address or a variable is unusable.
    pub fn from_env(address: &str) -> io::Result<Self> {
        let (name, prefix) = settings::split(address)?;
        let variables = env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let builder = settings::builder(variables)?.with_bucket_name(&name);
        let unusable =
            "an AWS_ variable has a value that it does not take, or the system has no certificates";
        let client = builder.build().map_err(|_| settings::invalid(unusable))?;
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
        let room = Semaphore::new(MOST_BYTES_IN_FLIGHT as usize);
        Ok(Self { client, name, prefix, runtime: Background(Some(runtime)), room })
    }

    fn path(&self, name: &str) -> Path {
        self.prefix.parts().chain(Path::from(name).parts()).collect()
    }

    fn wait<T>(
        &self,
        patience: Duration,
        request: impl Future<Output = object_store::Result<T>>,
    ) -> io::Result<T> {
        let answer = self.runtime.block_on(async { tokio::time::timeout(patience, request).await });
        answer.map_err(|_| too_slow())?.map_err(describe)
    }

    fn start_transfer(&self, bytes: u64) -> io::Result<Transfer<'_>> {
        let share = bytes.min(MOST_BYTES_IN_FLIGHT.into()) as u32;
        let permit =
            self.runtime.block_on(self.room.acquire_many(share)).map_err(io::Error::other)?;
        let others = MOST_BYTES_IN_FLIGHT as usize - self.room.available_permits() - share as usize;
        // The size is the server's word, so it may be anything.
        let seconds = ((bytes as f64 + others as f64) / LEAST_BYTES_A_SECOND).min(86_400.0);
        Ok(Transfer { _share: permit, allowance: PATIENCE + Duration::from_secs_f64(seconds) })
    }

    /// The files below a folder, and the marks whose files have gone.
    fn files(&self, folder: &str) -> io::Result<(Vec<Stored>, Vec<String>)> {
        let (mut files, mut marks) = (Vec::new(), HashMap::<String, SystemTime>::new());
        let mut listing = self.client.list(Some(&self.path(folder)));
        while let Some(object) = self.wait(PATIENCE, listing.try_next())? {
            let Some(name) = object.location.prefix_match(&self.prefix) else { continue };
            let (name, used) = (String::from(Path::from_iter(name)), object.last_modified.into());
            match name.strip_suffix(MARK).filter(|_| object.size == 0) {
                Some(marked) => _ = marks.insert(marked.to_owned(), used),
                None => files.push(Stored { used, name, bytes: object.size }),
            }
        }
        for file in &mut files {
            file.used = marks.remove(&file.name).map_or(file.used, |marked| marked.max(file.used));
        }
        Ok((files, marks.into_keys().map(|name| name + MARK).collect()))
    }

    fn delete(&self, name: &str) -> io::Result<()> {
        match self.wait(PATIENCE, self.client.delete(&self.path(name))) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
            result => result,
        }
    }
}

impl Storage for Bucket {
    fn locate(&self, name: &str) -> PathBuf {
        format!("s3://{}/{}", self.name, self.path(name)).into()
    }

    fn list(&self, folder: &str) -> io::Result<Vec<Stored>> {
        Ok(self.files(folder)?.0)
    }

    fn sweep(&self, folder: &str) -> io::Result<Vec<Stored>> {
        let (files, marks) = self.files(folder)?;
        // An entry's name is a hash of 64 digits.
        let is_ours =
            |mark: &&String| mark.rsplit('/').next().is_some_and(|it| it.len() == 64 + MARK.len());
        marks.iter().filter(is_ours).try_for_each(|mark| self.delete(mark))?;
        Ok(files)
    }

    fn open(&self, file: &Stored) -> io::Result<Box<dyn Read + '_>> {
        let mut transfer = self.start_transfer(file.bytes)?;
        let mut pieces =
            self.wait(PATIENCE, self.client.get(&self.path(&file.name)))?.into_stream();
        let next_piece = move || {
            let piece = transfer.spend(|left| self.wait(left.min(PATIENCE), pieces.try_next()))?;
            Ok(piece.map(Vec::from))
        };
        Ok(Box::new(Download { next_piece, piece: io::Cursor::default() }))
    }

    fn write(&self, name: &str, parts: &[&[u8]]) -> io::Result<()> {
        let transfer = self.start_transfer(parts.iter().map(|part| part.len() as u64).sum())?;
        self.wait(transfer.allowance, self.client.put(&self.path(name), parts.concat().into()))
            .map(drop)
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        self.delete(name).and_then(|()| self.delete(&format!("{name}{MARK}")))
    }

    fn mark_used(&self, name: &str) -> io::Result<()> {
        self.write(&format!("{name}{MARK}"), &[])
    }
}

/// The client's own form would show its credentials.
impl fmt::Debug for Bucket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Bucket").field(&self.locate("")).finish()
    }
}

impl Transfer<'_> {
    fn spend<T>(&mut self, wait: impl FnOnce(Duration) -> T) -> T {
        let start = Instant::now();
        let result = wait(self.allowance);
        self.allowance = self.allowance.saturating_sub(start.elapsed());
        result
    }
}

impl Background {
    fn block_on<T>(&self, future: impl Future<Output = T>) -> T {
        self.0.as_ref().expect("only dropping takes it").block_on(future)
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

impl<Next: FnMut() -> io::Result<Option<Vec<u8>>>> Read for Download<Next> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.piece.position() == self.piece.get_ref().len() as u64 {
            let Some(piece) = (self.next_piece)()? else { return Ok(0) };
            self.piece = io::Cursor::new(piece);
        }
        self.piece.read(buffer)
    }
}
