//! The write-ahead list of the files that each job may have in the output folder.
//!
//! Records and products are never flushed, so a power cut can keep a product and lose its record.
//! A path is therefore flushed here before its file is made, and is dropped only after the file's
//! removal is flushed.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use crate::files::{if_present, sync_folder, write_file};
use crate::record::is_product_path;
use crate::{Error, ErrorKind};

/// A job, and the sorted paths of its products. Each is a line of JSON; a job's last line counts.
pub(crate) type Line = (String, Vec<String>);

#[derive(Debug, Default)]
pub(crate) struct Journal {
    path: PathBuf,
    pub(crate) jobs: BTreeMap<String, Vec<String>>,
    /// How many lines the file has, superseded ones included.
    lines: usize,
}

impl Journal {
    pub(crate) fn load(path: PathBuf) -> Result<Self, Error> {
        let bytes = if_present(fs::read(&path), &path)?.unwrap_or_default();
        let mut journal = Self { path, ..Self::default() };
        for line in String::from_utf8_lossy(&bytes).lines() {
            // A line that a power cut tore was not flushed, so none of its files was made.
            let Ok((job, mut paths)) = serde_json::from_str::<Line>(line) else { continue };
            paths.retain(|path| is_product_path(path));
            journal.apply((job, paths));
        }
        Ok(journal)
    }

    /// Lists these paths besides those that their jobs have, and flushes once if any is new.
    pub(crate) fn add<'a, P: Iterator<Item = &'a String>>(
        &mut self,
        jobs: impl Iterator<Item = (&'a str, P)>,
    ) -> Result<(), Error> {
        let mut lines = Vec::new();
        for (job, paths) in jobs {
            let known = self.jobs.get(job).map_or(&[][..], Vec::as_slice);
            let mut all: Vec<String> =
                paths.filter(|path| known.binary_search(path).is_err()).cloned().collect();
            if !all.is_empty() {
                all.extend_from_slice(known);
                all.sort();
                lines.push((job.to_owned(), all));
            }
        }
        if lines.is_empty() {
            return Ok(());
        }
        let flushed = self.append(&lines).and_then(|file| file.sync_data());
        flushed.map_err(Error::at(&self.path, ErrorKind::Write))?;
        if self.lines == 0 {
            // The names of the journal and of the state folder are new too.
            self.path.ancestors().skip(1).take(2).for_each(sync_folder);
        }
        lines.into_iter().for_each(|line| self.apply(line));
        Ok(())
    }

    /// Gives jobs fewer paths. That needs no flush: if it is lost, the journal lists too much.
    pub(crate) fn shrink(&mut self, lines: Vec<Line>) -> Result<(), Error> {
        if lines.is_empty() {
            return Ok(());
        }
        self.append(&lines).map_err(Error::at(&self.path, ErrorKind::Write))?;
        lines.into_iter().for_each(|line| self.apply(line));
        if self.lines > 4 * self.jobs.len() + 64 {
            let text = text(&self.jobs.clone().into_iter().collect::<Vec<_>>());
            write_file(&self.path, &text)?;
            self.path.parent().into_iter().for_each(sync_folder);
            self.lines = self.jobs.len();
        }
        Ok(())
    }

    fn apply(&mut self, (job, paths): Line) {
        self.lines += 1;
        if paths.is_empty() {
            self.jobs.remove(&job);
        } else {
            self.jobs.insert(job, paths);
        }
    }

    fn append(&self, lines: &[Line]) -> io::Result<fs::File> {
        let mut file = fs::File::options().create(true).append(true).open(&self.path)?;
        file.write_all(&text(lines))?;
        Ok(file)
    }
}

/// Each line starts with the line break, which ends a torn line before it.
fn text(lines: &[Line]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for line in lines {
        bytes.push(b'\n');
        serde_json::to_writer(&mut bytes, line).expect("strings have a JSON form");
    }
    bytes
}
