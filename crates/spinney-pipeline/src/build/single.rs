//! Builds one source on its own, for a host that decides for itself when to.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use spinney_disk::Resolve;
use spinney_prefab::ProductKind;

use crate::build::missing_files::{folders_to_watch, missed_places, places_of_file_names};
use crate::build::report::Reporter;
use crate::build::report::{SourceReport, Status};
use crate::build::{Build, depfile, folders};
use crate::compile::inputs::{Inputs, opened};
use crate::compile::textures::InMemory;
use crate::error::{Error, ErrorKind};
use crate::project::paths::source_path;
use crate::{Diagnostic, Product};

/// What [`Build::compile`] made of a source.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Compiled {
    /// Its row, as a build would report it.
    pub report: SourceReport,
    /// Its products, with the textures that its model links. A source that failed has none.
    pub products: Vec<Product>,
    /// What to watch: the source, all that it depends on and the settings, and the folders in which
    /// a file that was not found would arrive.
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
    /// If a file cannot be written. All are written before any is replaced.
    pub fn write(&self, out: &Path) -> Result<(), Error> {
        if self.report.status == Status::Failed {
            return Ok(());
        }
        let [model, physics] =
            [ProductKind::Model, ProductKind::Physics].map(|kind| kind.of(&self.report.source));
        let mut products: Vec<&Product> = self.products.iter().collect();
        // The model goes last: a build system takes its time for that of them all.
        products.sort_by_key(|product| product.path == model);
        let obsolete =
            Vec::from_iter(Some(physics).filter(|it| !self.report.products.contains(it)));
        spinney_deps::write_products(out, &products, &obsolete)?;
        // Placing the products changed their folder, on which the model itself may depend.
        let model = out.join(model);
        let touched = fs::File::options().write(true).open(&model);
        let touched = touched.and_then(|file| file.set_modified(SystemTime::now()));
        let kind = |cause| ErrorKind::Output(spinney_deps::ErrorKind::Write(cause));
        touched.map_err(|cause| Error::new(model, kind(cause)))
    }

    /// Writes a Make-style depfile, in which the model in `out` depends on [`Compiled::present`].
    /// It returns a warning for each file that could not be named in it.
    ///
    /// # Errors
    ///
    /// If `path` is one of the source's inputs or products, or cannot be written.
    pub fn write_depfile(&self, path: &Path, out: &Path) -> Result<Vec<Diagnostic>, Error> {
        let products: Vec<PathBuf> = self.products.iter().map(|it| out.join(&it.path)).collect();
        let real = |path: &Path| path.resolve().or_else(|_| std::path::absolute(path)).ok();
        let place = real(path);
        let mut in_use = self.present.iter().chain(&self.absent).chain(&products);
        if in_use.any(|other| real(other) == place) {
            return Err(Error::new(path, ErrorKind::DepfileInUse));
        }
        // A build system knows a generated file by its path from where it runs.
        let here = std::env::current_dir().and_then(|here| here.resolve()).unwrap_or_default();
        let nearby = self.present.iter().map(|path| match path.strip_prefix(&here) {
            Ok(below) if below == "" => Path::new("."),
            below => below.unwrap_or(path),
        });
        let model = out.join(ProductKind::Model.of(&self.report.source));
        let (text, unnamed) = depfile::text(&model, &nearby.collect::<Vec<_>>());
        spinney_deps::write_file(path, text.as_bytes())?;
        let warning = |file: &Path| {
            let file = file.display();
            Diagnostic::warning(format!(
                "a depfile cannot name {file}, so Ninja builds this model every time; rename it"
            ))
        };
        Ok(unnamed.into_iter().map(warning).collect())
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
        folders::check_destinations(self.project, std::slice::from_ref(&source))?;
        let inputs = Inputs::new(&vfs);
        let textures = InMemory::default();
        let (products, mut findings) = self.compiler(&source, &inputs).products(&textures);
        let faults = vfs.errors().into_iter();
        findings.diagnostics.extend(faults.map(|it| Diagnostic::warning(it.to_string())));

        let status = if products.is_some() { Status::Built } else { Status::Failed };
        let mut products = products.unwrap_or_default();
        let paths = products.iter().map(|product| product.path.clone()).collect();
        let reporter = Reporter::new(&vfs, &self.project.materials, &self.project.out);
        if status == Status::Built {
            for texture in textures.into_products() {
                reporter.set_texture_size(&texture.path, texture.bytes.len());
                products.push(texture);
            }
        }
        let report = reporter.row(source.to_string(), status, None, paths, findings);

        let mut present: BTreeSet<PathBuf> =
            self.shared_files().chain(inputs.outside_files()).collect();
        let mut absent = BTreeSet::new();
        for place in opened::paths(&report.dependencies, &self.project.content) {
            if place.exists() { &mut present } else { &mut absent }.insert(place);
        }
        for place in places_of_file_names(&inputs.recorder.file_names(), &vfs) {
            if place.is_file() { &mut present } else { &mut absent }.insert(place);
        }
        for probe in inputs.recorder.into_probes() {
            absent.extend(missed_places(&probe, &vfs));
            present.extend(probe.found.as_ref().and_then(|it| it.location()).map(Path::to_owned));
        }
        present.extend(absent.iter().flat_map(|place| folders_to_watch(place)));
        let [present, absent] = [present, absent].map(Vec::from_iter);
        Ok(Compiled { report, products, present, absent })
    }
}
