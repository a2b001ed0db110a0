//! Builds one source on its own, for a host that decides for itself when to.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use spinney_vfs::{AssetPath, Probe, RootKind, Vfs};

use crate::builtin::{MODEL_ENDING, PHYSICS_ENDING};
use crate::compile::Compiler;
use crate::inputs::Inputs;
use crate::project::real_path;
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
        spinney_deps::write_products(out, &self.products)?;
        let physics = format!("{}.{PHYSICS_ENDING}", self.report.source);
        let is_obsolete =
            self.report.status != Status::Failed && !self.report.products.contains(&physics);
        let physics = out.join(physics);
        if is_obsolete && physics.is_file() {
            let kind = |cause| ErrorKind::Output(spinney_deps::ErrorKind::Remove(cause));
            fs::remove_file(&physics).map_err(|cause| Error::new(&physics, kind(cause)))?;
        }
        Ok(())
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
        let folders = self.absent.iter().filter_map(|it| it.ancestors().find(|it| it.is_dir()));
        self.present.extend(folders.map(Path::to_owned).collect::<BTreeSet<_>>());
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

        let scripts = self.builders.iter().flat_map(|builder| builder.scripts());
        let scripts = scripts.map(|script| self.project.content.join(script.path()));
        // Of the roots, those that are files: archives and `gameinfo.gi`.
        let shared = self.project.watched_paths().into_iter().chain(scripts);
        let mut present: BTreeSet<PathBuf> = shared.filter(|path| path.is_file()).collect();
        let mut absent = BTreeSet::new();
        for probe in inputs.recorder.into_probes() {
            absent.extend(missed_places(&probe, &vfs));
            present.extend(probe.found.as_ref().and_then(|it| it.location()).map(Path::to_owned));
        }
        let [present, absent] = [present, absent].map(Vec::from_iter);
        Ok(Compiled { report, products, present, absent })
    }
}

fn missed_places(probe: &Probe, vfs: &Vfs) -> Vec<PathBuf> {
    let before = probe.found.as_ref().map_or(vfs.roots().len(), |file| file.root);
    let roots = vfs.roots()[..before].iter().filter(|root| root.kind() == probe.kind);
    let folders = roots.map(|root| root.location()).filter(|location| !location.is_file());
    folders.map(|folder| folder.join(probe.path.as_str())).collect()
}

/// A file's path in the content folder, spelled as on disk.
pub(crate) fn source_path(file: &Path, content: &Path, vfs: &Vfs) -> Result<AssetPath, Error> {
    let unreadable = |cause| Error::new(file, ErrorKind::Read(cause));
    if fs::metadata(file).map_err(unreadable)?.is_dir() {
        return Err(unreadable(io::ErrorKind::IsADirectory.into()));
    }
    // Links below the content folder are not resolved: a linked model belongs where its link is.
    let (root, whole) = (real_path(content)?, std::path::absolute(file).map_err(unreadable)?);
    let top = whole.ancestors().find(|above| above.canonicalize().is_ok_and(|it| it == root));
    let relative = top.and_then(|top| whole.strip_prefix(top).ok());
    let source = relative
        .and_then(|relative| AssetPath::new(&relative.to_string_lossy()).ok())
        .ok_or_else(|| Error::new(file, ErrorKind::OutsideContent(content.to_owned())))?;
    Ok(vfs.find(RootKind::Content, &source).map_or(source, |found| found.path))
}
