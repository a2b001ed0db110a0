//! Turns what was found of a source into its row of a report.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::Path;

use spinney_deps::Store;
use spinney_material::{Catalog, Options};
use spinney_vfs::Vfs;

use super::{Report, SourceReport, Status};
use crate::Diagnostic;
use crate::build::exports;
use crate::build::job::JobKind;
use crate::compile::findings::Findings;
use crate::error::Error;

/// Adds the warnings that depend on files which the source itself does not.
pub(crate) struct Reporter<'a> {
    vfs: &'a Vfs,
    materials: &'a Options,
    catalog: OnceCell<Catalog>,
    out: &'a Path,
    /// Only the model that made a texture has seen its bytes, so the output folder is asked.
    texture_sizes: RefCell<HashMap<String, u64>>,
}

impl<'a> Reporter<'a> {
    pub(crate) fn new(vfs: &'a Vfs, materials: &'a Options, out: &'a Path) -> Self {
        Self { vfs, materials, catalog: OnceCell::new(), out, texture_sizes: RefCell::default() }
    }

    /// For a texture that is not in the output folder.
    pub(crate) fn set_texture_size(&self, path: &str, bytes: usize) {
        self.texture_sizes.borrow_mut().insert(path.to_owned(), bytes as u64);
    }

    pub(crate) fn row(
        &self,
        source: String,
        status: Status,
        reason: Option<String>,
        mut products: Vec<String>,
        findings: Findings,
    ) -> SourceReport {
        let old_exports = exports::warnings(&source, &findings, self.vfs);
        let Findings {
            materials,
            mut textures,
            mut disk_bytes,
            embedded_gpu_bytes: mut gpu_bytes,
            dependencies,
            mut diagnostics,
            unresolved,
            ..
        } = findings;
        diagnostics.extend(self.misses(&unresolved).into_iter().chain(old_exports));
        diagnostics.extend(name_warning(&source, &products).filter(|_| status != Status::Removed));
        products.sort();
        for texture in &mut textures {
            let size = |path: &String| self.out.join(path).metadata().map_or(0, |it| it.len());
            texture.disk_bytes = *self
                .texture_sizes
                .borrow_mut()
                .entry(texture.path.clone())
                .or_insert_with_key(size);
            disk_bytes += texture.disk_bytes;
            gpu_bytes += texture.gpu_bytes;
        }
        SourceReport {
            source,
            status,
            reason,
            products,
            materials,
            textures,
            disk_bytes,
            gpu_bytes,
            dependencies,
            diagnostics,
        }
    }

    pub(crate) fn misses(&self, names: &[String]) -> Vec<Diagnostic> {
        let catalog = || self.catalog.get_or_init(|| Catalog::new(self.vfs, self.materials));
        names.iter().map(|name| miss_warning(name, catalog())).collect()
    }
}

impl Report {
    /// The sources whose products are whole in an output folder, as they were when built. Each
    /// counts as fresh: the sources themselves are not looked at, and need not be there.
    ///
    /// # Errors
    ///
    /// If the build's state cannot be read.
    pub fn stored(out: &Path) -> Result<Self, Error> {
        let store = Store::read(out)?;
        let (vfs, materials) = (Vfs::new(), Options::default());
        let reporter = Reporter::new(&vfs, &materials, out);
        let row = |source: String| match store.status(&source, &|input| input.fingerprint) {
            spinney_deps::Status::Fresh(done) => {
                Some(reporter.row(source, Status::Fresh, None, done.products, done.summary))
            }
            spinney_deps::Status::Stale(_) => None,
        };
        Ok(Self::of(JobKind::Model.jobs(&store).into_iter().filter_map(row).collect()))
    }
}

/// On every system, since products that are built on one are used on others.
fn name_warning(source: &str, products: &[String]) -> Option<Diagnostic> {
    // The others only add an ending to the source's name.
    let own_names = products.iter().map(String::as_str).filter(|it| !it.starts_with(source));
    let objection =
        [source].into_iter().chain(own_names).find_map(spinney_disk::windows_objection)?;
    Some(Diagnostic::warning(format!(
        "{objection}, so these products cannot be used there; rename it"
    )))
}

fn miss_warning(name: &str, catalog: &Catalog) -> Diagnostic {
    let fix = match catalog.suggest(name).as_slice() {
        [] => format!("name it by its path, or set `{}`", spinney_material::PATH_PROPERTY),
        namesakes => format!("did you mean `{}`?", namesakes.join("` or `")),
    };
    Diagnostic::warning(format!("material {name:?} matches no material file; {fix}"))
}
