//! Reads a model file.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Deref;
use std::path::Path;

use memmap2::MmapMut;
use rayon::prelude::*;

/// Most of the time goes to the system's finding fresh memory, which threads do side by side.
const PIECE_BYTES: usize = 4 << 20;

/// [`fs::read`], on several threads if the file is large.
pub(crate) fn whole_file(path: &Path) -> io::Result<Box<dyn Deref<Target = [u8]>>> {
    let file = File::open(path)?;
    let before = file.metadata()?;
    let len = usize::try_from(before.len()).unwrap_or(0);
    if len < 2 * PIECE_BYTES {
        let mut bytes = Vec::with_capacity(len);
        // Through `take`, the system is not asked for the size again.
        file.take(u64::MAX).read_to_end(&mut bytes)?;
        return Ok(Box::new(bytes));
    }
    let mut bytes = MmapMut::map_anon(len)?;
    // Large pages take a fraction of the time to find. The system is free to refuse them.
    #[cfg(target_os = "linux")]
    let _ = bytes.advise(memmap2::Advice::HugePage);
    let read = bytes.par_chunks_mut(PIECE_BYTES).enumerate().try_for_each(|(index, piece)| {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start((index * PIECE_BYTES) as u64))?;
        file.read_exact(piece)
    });
    // The pieces of a file that was replaced meanwhile do not belong together.
    let stamp = |file: &fs::Metadata| (file.len(), file.modified().ok());
    if read.is_ok() && stamp(&fs::metadata(path)?) == stamp(&before) {
        Ok(Box::new(bytes))
    } else {
        Ok(Box::new(fs::read(path)?))
    }
}
