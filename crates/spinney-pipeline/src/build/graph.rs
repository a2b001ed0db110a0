//! Which source depends on which file, as a build would find it now. Nothing is written.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;
use spinney_deps::{Status, Store};
use spinney_disk::Resolve;
use spinney_material::source_name;
use spinney_text::fold;
use spinney_vfs::{AssetPath, RootKind, Vfs};

use crate::build::sources::{is_source, search};
use crate::build::{Build, status};
use crate::compile::findings::{Dependency, TextureReport};
use crate::compile::inputs::Inputs;
use crate::compile::textures::Unmade;
use crate::error::{Error, ErrorKind};

/// The files that one source depends on, besides itself and the settings.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SourceDependencies {
    /// Its path in the content folder.
    pub source: String,
    /// False if it has errors, which may hide more.
    pub complete: bool,
    /// Those that were looked for and not found too.
    pub dependencies: Vec<Dependency>,
    /// The shared textures that its model links.
    pub textures: Vec<TextureReport>,
}

/// A fresh source answers from the build's state, and any other is built in memory.
///
/// A path may be that of a file on disk, or relative to the content folder. Each method fails if
/// the content folder or the build's state cannot be read.
impl Build<'_> {
    /// What every source depends on.
    pub fn dependency_graph(&self) -> Result<Vec<SourceDependencies>, Error> {
        let content = &self.project.content;
        std::fs::read_dir(content).map_err(|cause| Error::new(content, ErrorKind::Read(cause)))?;
        let vfs = self.project.sources_vfs();
        let store = Store::read(&self.project.out)?;
        self.examine(
            &search(self.project, &vfs, vfs.walk_first(RootKind::Content), &store).sources,
            &vfs,
            &store,
        )
    }

    /// What the source at `path` depends on. It is an error if there is none.
    pub fn dependencies(&self, path: &Path) -> Result<SourceDependencies, Error> {
        let vfs = self.project.sources_vfs();
        let found = self.mod_relative(path).and_then(|it| vfs.find(RootKind::Content, &it));
        let source = found.map(|file| file.path).filter(is_source);
        let source = source
            .ok_or_else(|| Error::new(path, ErrorKind::NoSource(self.project.content.clone())))?;
        Ok(self.examine(&[source], &vfs, &Store::read(&self.project.out)?)?.remove(0))
    }

    /// The sources that a change to `path` could rebuild, each with just that dependency.
    /// The file need not exist. For a shared texture, they are the sources whose models link it.
    pub fn dependents(&self, path: &Path) -> Result<Vec<SourceDependencies>, Error> {
        let real = path.resolve().ok().filter(|real| real.is_file());
        let affects_all = real.is_some() && self.shared_files().any(|it| it.resolve().ok() == real);
        let wanted = self.mod_relative(path).map(|it| fold(&source_name(it.as_str())));
        let is_wanted = |other: &str| Some(fold(&source_name(other))) == wanted;
        let mut rows = self.dependency_graph()?;
        rows.retain_mut(|row| {
            row.dependencies.retain(|dependency| is_wanted(&dependency.path));
            row.textures.retain(|it| {
                path.ends_with(&it.path) || it.pictures.iter().any(|it| is_wanted(it))
            });
            affects_all
                || is_wanted(&row.source)
                || !(row.dependencies.is_empty() && row.textures.is_empty())
        });
        Ok(rows)
    }

    /// What every source depends on: the settings, scripts, archives and each `gameinfo.gi`.
    pub(crate) fn shared_files(&self) -> impl Iterator<Item = PathBuf> {
        let scripts = self.builders.iter().flat_map(|builder| builder.scripts());
        let scripts = scripts.map(|script| self.project.content.join(script.path()));
        self.project.watched_paths().into_iter().chain(scripts).filter(|path| path.is_file())
    }

    /// A path within any of the project's roots, or else the path as it is.
    fn mod_relative(&self, path: &Path) -> Option<AssetPath> {
        let project = self.project;
        let roots: Vec<_> =
            ([&project.content].into_iter().chain(&project.libraries).chain(&project.game))
                .filter_map(|root| root.resolve().ok())
                .collect();
        // With the content folder as the current one, both readings are the same.
        let whole = std::path::absolute(path)
            .ok()
            .filter(|it| it.exists() || !project.content.join(path).exists());
        let within = whole.as_deref().and_then(|whole| {
            let is_root = |above: &&Path| above.resolve().is_ok_and(|real| roots.contains(&real));
            whole.strip_prefix(whole.ancestors().find(is_root)?).ok()
        });
        AssetPath::new(&within.unwrap_or(path).to_string_lossy()).ok()
    }

    fn examine(
        &self,
        sources: &[AssetPath],
        vfs: &Vfs,
        store: &Store,
    ) -> Result<Vec<SourceDependencies>, Error> {
        self.check_scripts()?;
        let examine = |source: &AssetPath| {
            let (complete, findings) =
                match status(store, source, &self.settings(source), vfs, store.hashes()) {
                    Status::Fresh(done) => (true, done.summary),
                    Status::Stale(_) => {
                        let (products, findings) =
                            self.compiler(source, &Inputs::new(vfs)).products(&Unmade);
                        (products.is_some(), findings)
                    }
                };
            SourceDependencies {
                source: source.to_string(),
                complete,
                dependencies: findings.dependencies,
                textures: findings.textures,
            }
        };
        Ok(sources.par_iter().map(examine).collect())
    }
}
