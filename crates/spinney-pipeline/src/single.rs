//! Builds one source on its own, for a host that decides for itself when to.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::arrivals::{folders_of_arrival, missed_places, places_of_namesakes};
use crate::builtin::{MODEL_ENDING, PHYSICS_ENDING};
use crate::compile::Compiler;
use crate::inputs::Inputs;
use crate::paths::source_path;
use crate::report::Reporter;
use crate::{Build, Diagnostic, Error, ErrorKind, Product, SourceReport, Status, depfile};

/// What [`Build::compile`] made of a source.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Compiled {
    /// Its row, as a build would report it.
    pub report: SourceReport,
    /// Its products. A source that failed has none.
    pub products: Vec<Product>,
    /// The files that shaped the result: the source, all that it depends on, and the settings.
    pub present: Vec<PathBuf>,
    /// The places where a file was looked for and not found. One that arrives may change the result.
    pub absent: Vec<PathBuf>,
}

impl Compiled {
    /// Writes the products where a build would, and deletes a physics file that the source no
    /// longer has. It keeps no state, and does nothing for a source that failed.
    ///
    /// # Errors
    ///
    /// If a file cannot be written.
    pub fn write(&self, out: &Path) -> Result<(), Error> {
        // The model goes last: a build system takes its time for that of them all.
        let model = format!("{}.{MODEL_ENDING}", self.report.source);
        let write = |it: &Product| spinney_deps::write_products(out, std::slice::from_ref(it));
        let (model, others): (Vec<_>, Vec<_>) =
            self.products.iter().partition(|it| it.path == model);
        others.into_iter().try_for_each(write)?;
        let physics = format!("{}.{PHYSICS_ENDING}", self.report.source);
        let is_obsolete =
            self.report.status != Status::Failed && !self.report.products.contains(&physics);
        let physics = out.join(physics);
        if is_obsolete && physics.is_file() {
            let kind = |cause| ErrorKind::Output(spinney_deps::ErrorKind::Remove(cause));
            fs::remove_file(&physics).map_err(|cause| Error::new(&physics, kind(cause)))?;
        }
        Ok(model.into_iter().try_for_each(write)?)
    }

    /// A Make-style depfile, in which the model in `out` depends on [`Compiled::present`].
    pub fn depfile(&self, out: &Path) -> String {
        let model = out.join(format!("{}.{MODEL_ENDING}", self.report.source));
        // A build system knows a generated file by its path from where it runs.
        let here = std::env::current_dir().and_then(fs::canonicalize).unwrap_or_default();
        let nearby = self.present.iter().map(|path| match path.strip_prefix(&here) {
            Ok(below) if below == "" => Path::new("."),
            below => below.unwrap_or(path),
        });
        depfile::text(&model, nearby)
    }

    /// Adds to [`Compiled::present`] the folder that each absent file would arrive in. A build
    /// system then notices an arrival, and also any other file that comes or goes there.
    #[must_use]
    pub fn with_folders_of_absent(mut self) -> Self {
        let folders = self.absent.iter().flat_map(|it| folders_of_arrival(it));
        self.present.extend(folders.collect::<BTreeSet<_>>());
        self
    }
}

impl Build<'_> {
    /// Builds the source in `file` in memory. It uses neither the output folder nor the cache.
    ///
    /// # Errors
    ///
    /// If the file is missing or outside the content folder. The source's own errors are in its row.
    pub fn compile(&self, file: &Path) -> Result<Compiled, Error> {
        self.check_scripts()?;
        let vfs = self.project.sources_vfs();
        let source = source_path(file, &self.project.content, &vfs)?;
        let inputs = Inputs::new(&vfs);
        let (products, mut findings) = Compiler::new(self, &source, &inputs).products();
        let faults = vfs.errors().into_iter();
        findings.diagnostics.extend(faults.map(|it| Diagnostic::warning(it.to_string())));

        let status = if products.is_some() { Status::Built } else { Status::Failed };
        let products = products.unwrap_or_default();
        let paths = products.iter().map(|product| product.path.clone()).collect();
        let reporter = Reporter::new(&vfs, &self.project.materials);
        let report = reporter.row(source.to_string(), status, None, paths, findings);

        let mut present: BTreeSet<PathBuf> = self.shared_files().collect();
        let mut absent = BTreeSet::new();
        for place in places_of_namesakes(&inputs.recorder.file_names(), &vfs) {
            if place.is_file() { &mut present } else { &mut absent }.insert(place);
        }
        for probe in inputs.recorder.into_probes() {
            absent.extend(missed_places(&probe, &vfs));
            present.extend(probe.found.as_ref().and_then(|it| it.location()).map(Path::to_owned));
        }
        let [present, absent] = [present, absent].map(Vec::from_iter);
        Ok(Compiled { report, products, present, absent })
    }
}
