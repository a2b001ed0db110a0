//! A copy of every record in one file, which saves opening a file for each job.
//!
//! A store deletes it before its first change and writes it on closing, when the journal agrees with
//! the records. Its header describes the files that it was made from, which gives away a change by
//! a release that knows of no index.

use std::fs;
use std::sync::Arc;

use rayon::prelude::*;

use crate::record::{Record, Records};
use crate::sealed::{seal, unseal};
use crate::state::{BATCH_RECORDS, JOBS_FOLDER, JOURNAL_FILE, State};

pub(crate) const INDEX_FILE: &str = "index";

/// `None` if there is no index, or it is damaged or out of date.
pub(crate) fn read(state: &State) -> Option<Records> {
    let bytes = fs::read(state.path(INDEX_FILE)).ok()?;
    let batches: Vec<&[u8]> = postcard::from_bytes(unseal(&bytes, &header(state)?)?).ok()?;
    let read = |batch: &[u8]| {
        let records: Vec<Record> = postcard::from_bytes(batch).ok()?;
        let entry = |it: Record| it.is_usable().then(|| (it.job.clone(), Arc::new(it)));
        records.into_iter().map(entry).collect::<Option<Vec<_>>>()
    };
    let batches: Vec<_> = batches.into_par_iter().map(read).collect::<Option<_>>()?;
    Some(batches.into_iter().flatten().collect())
}

/// `None` if the records are too few to be worth it.
pub(crate) fn to_bytes(state: &State, records: &Records) -> Option<Vec<u8>> {
    if records.len() <= BATCH_RECORDS {
        return None;
    }
    let records: Vec<&Record> = records.values().map(Arc::as_ref).collect();
    let batches = records.chunks(BATCH_RECORDS).map(postcard::to_allocvec);
    let batches: Vec<Vec<u8>> = batches.collect::<Result<_, _>>().ok()?;
    postcard::to_extend(&batches, header(state)?).ok().map(seal)
}

fn header(state: &State) -> Option<Vec<u8>> {
    let stamp = |name: &str| {
        let found = fs::metadata(state.path(name)).ok()?;
        Some((found.len(), found.modified().ok()?))
    };
    let stamps = [stamp(JOBS_FOLDER)?, stamp(JOURNAL_FILE)?];
    postcard::to_extend(&stamps, b"spinney index 1\n".to_vec()).ok()
}
