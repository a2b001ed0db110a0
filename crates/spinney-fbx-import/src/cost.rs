//! What reading a file costs, claimed against its limits before the work is done.
//!
//! An array may inflate a thousandfold, and any object may be linked any number of times. So each
//! *use* of a thing is paid for. The prices are rough, and allow for writing the scene out again.

use spinney_fbx::{Document, Encoding, Graph, Object, Record, Value};
use spinney_scene::{Budget, Limit};

use crate::Error;

/// Passing over a record or a link, which takes time and no memory.
pub(crate) const STEP_BYTES: usize = 4;
/// An accessor and its view in a GLB file, before any data.
pub(crate) const ACCESSOR_BYTES: usize = 768;
const RECORD_BYTES: usize = 64;
const NUMBER_BYTES: usize = 8;

pub(crate) struct Meter {
    budget: Budget,
    file_bytes: usize,
}

impl Meter {
    pub(crate) fn new(budget: Budget, file_bytes: usize) -> Self {
        Self { budget, file_bytes }
    }

    pub(crate) fn claim(&self, count: usize, item_bytes: usize) -> Result<(), Error> {
        Ok(self.budget.claim(Limit::UnpackedBytes, count.saturating_mul(item_bytes))?)
    }

    pub(crate) fn claim_samples(&self, count: usize) -> Result<(), Error> {
        Ok(self.budget.claim(Limit::AnimationSamples, count)?)
    }

    /// Finding an error's place takes a pass over the file, which adds up if errors are forgiven.
    pub(crate) fn claim_forgiven_error(&self) -> Result<(), Error> {
        self.claim(self.file_bytes / 8, 1)
    }

    pub(crate) fn check_nodes(&self, count: usize) -> Result<(), Error> {
        Ok(self.budget.check(Limit::Nodes, count)?)
    }

    /// Fails, at `record`, if the size of one thing is past a limit.
    pub(crate) fn check(&self, limit: Limit, size: usize, record: Record<'_>) -> Result<(), Error> {
        self.budget.check(limit, size).map_err(|excess| Error::limit_at(record, excess))
    }

    /// Pays for a look at every object through each of its links, and at its template.
    pub(crate) fn claim_links(
        &self,
        document: &Document<'_>,
        graph: &Graph<'_>,
    ) -> Result<(), Error> {
        let steps = graph.objects().fold(0_usize, |steps, object| {
            let size = object.record().descendants().len() + object.incoming().len();
            steps.saturating_add(size.saturating_mul(object.outgoing().len()))
        });
        self.claim(steps, STEP_BYTES)?;
        let definitions = document.records().filter(|record| record.is("Definitions"));
        let longest =
            definitions.flat_map(Record::descendants).map(|it| it.raw_values().len()).max();
        self.claim(graph.objects().len(), longest.unwrap_or(0).saturating_mul(STEP_BYTES))
    }

    /// Pays for one reading of an object, less any embedded file. Returns its stored size.
    pub(crate) fn claim_object(&self, object: Object<'_>) -> Result<usize, Error> {
        self.claim_with(object.record(), object.incoming().len() * 4 * STEP_BYTES)
    }

    /// The same for a record.
    pub(crate) fn claim_record(&self, record: Record<'_>) -> Result<usize, Error> {
        self.claim_with(record, 0)
    }

    fn claim_with(&self, top: Record<'_>, mut cost: usize) -> Result<usize, Error> {
        let is_binary = top.document().encoding() != Encoding::Ascii;
        let mut stored = 0;
        for record in top.descendants().chain([top]) {
            let values = if record.is("Content") { &[] } else { record.raw_values() };
            stored += values.len();
            cost = cost.saturating_add(RECORD_BYTES + record.name().len() + values.len());
            // Text has no way to be compressed.
            if is_binary && let Some(Value::Array { declared_len }) = record.values().next() {
                self.check(Limit::ArrayLength, declared_len, record)?;
                cost = cost.saturating_add(declared_len.saturating_mul(NUMBER_BYTES));
            }
        }
        self.claim(cost, 1).map(|()| stored)
    }
}
