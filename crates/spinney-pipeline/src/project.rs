//! A game's folders and settings.

pub(crate) mod paths;
pub(crate) mod settings;

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use spinney_scene::Limits;
use spinney_udp::{Conventions, UserRule};
use spinney_vfs::{AssetPath, RootKind, Vfs};

use self::paths::real_path;
use self::settings::repairs::Repair;
use self::settings::{Exclusion, MeshesTable, PathRule, TextureSettings};
use crate::error::{Error, ErrorKind};

/// A game's folders and build settings.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Project {
    /// Where the sources are. Paths in products and reports are relative to it.
    pub content: PathBuf,
    /// Further content folders, in order. They supply materials and textures, but no sources.
    pub libraries: Vec<PathBuf>,
    /// Where compiled materials are looked for, in order: folders, `*_dir.vpk` archives and
    /// `gameinfo.gi` files.
    pub game: Vec<PathBuf>,
    /// Where the products go.
    pub out: PathBuf,
    /// How the engine names its materials.
    pub materials: spinney_material::Options,
    /// The names that mean something.
    pub conventions: Conventions,
    /// How much a source may ask for.
    pub limits: Limits,
    /// Python scene builders. A [`Build`](crate::Build) refuses unless some builder runs scripts.
    pub scripts: Vec<PathBuf>,
    /// World files, each of which is built into the output folder under its own name.
    pub worlds: Vec<PathBuf>,
    /// A folder of products that is shared with other checkouts and machines, or with the feature
    /// `s3` a bucket, as `s3://BUCKET/PREFIX`.
    pub cache: Option<PathBuf>,
    /// What builds do with the cache.
    pub cache_mode: CacheMode,
    pub(crate) rules: Vec<PathRule>,
    pub(crate) repairs: Vec<Repair>,
    pub(crate) exclusions: Vec<Exclusion>,
    pub(crate) resolves_materials: bool,
    pub(crate) textures: TextureSettings,
    pub(crate) meshes: MeshesTable,
    /// `None` in a build, whose roots are the bound on linked files.
    pub(crate) linked_files: Option<spinney_import::BesideModel>,
    file: Option<PathBuf>,
}

/// What a build does with [`Project::cache`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum CacheMode {
    /// It takes products from the cache, and adds those that it builds.
    #[default]
    ReadWrite,
    /// It takes products, and changes nothing there.
    ReadOnly,
    /// It does not look at the cache.
    Off,
}

impl Project {
    /// The name of a project's settings file.
    pub const FILE_NAME: &str = "spinney.toml";

    /// A project with the default settings.
    pub fn new(content: impl Into<PathBuf>, out: impl Into<PathBuf>) -> Self {
        let (content, out) = (content.into(), out.into());
        Self {
            content,
            libraries: Vec::new(),
            game: Vec::new(),
            out,
            materials: Default::default(),
            conventions: Conventions::default(),
            limits: Limits::default(),
            scripts: Vec::new(),
            worlds: Vec::new(),
            cache: None,
            cache_mode: CacheMode::default(),
            rules: Vec::new(),
            repairs: Vec::new(),
            exclusions: Vec::new(),
            resolves_materials: true,
            textures: TextureSettings::default(),
            meshes: MeshesTable::default(),
            linked_files: None,
            file: None,
        }
    }

    /// Gives one model other bounds on its linked files than the roots. It is for
    /// [`Build::compile`](crate::Build::compile) of that model, and for no whole build.
    #[must_use]
    pub fn with_linked_files(self, files: spinney_import::BesideModel) -> Self {
        Self { linked_files: Some(files), ..self }
    }

    /// Sets `[materials] resolve`: whether a model's materials stand for those of an engine.
    #[must_use]
    pub fn with_resolved_materials(self, resolves_materials: bool) -> Self {
        Self { resolves_materials, ..self }
    }

    /// Whether a model's materials stand for those of an engine.
    pub fn resolves_materials(&self) -> bool {
        self.resolves_materials
    }

    /// Sets `[textures] shared`: whether each texture is a product that models link.
    #[must_use]
    pub fn with_shared_textures(mut self, shared: bool) -> Self {
        self.textures.shared = shared;
        self
    }

    /// Reads a settings file. The folders that it names are relative to it.
    ///
    /// # Errors
    ///
    /// If the file cannot be read or breaks its format.
    pub fn load(file: &Path) -> Result<Self, Error> {
        let folder = file.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        let bytes = fs::read(file).map_err(ErrorKind::Read);
        bytes
            .and_then(|bytes| settings::project(&bytes, folder))
            .map(|project| Self { file: Some(file.to_owned()), ..project })
            .map_err(|kind| Error::new(file, kind))
    }

    /// Reads the nearest settings file in `folder` or above it, if there is one.
    ///
    /// # Errors
    ///
    /// If the folder does not exist, or as for [`Project::load`].
    pub fn find(folder: &Path) -> Result<Option<Self>, Error> {
        let folder = real_path(folder)?;
        let mut files = folder.ancestors().map(|above| above.join(Self::FILE_NAME));
        files.find(|file| file.exists()).map(|file| Self::load(&file)).transpose()
    }

    /// [`Project::cache`], as it is named from any folder.
    ///
    /// # Errors
    ///
    /// If there is no current folder.
    pub fn absolute_cache(&self) -> std::io::Result<Option<PathBuf>> {
        let absolute =
            |it: &PathBuf| if is_address(it) { Ok(it.clone()) } else { std::path::absolute(it) };
        self.cache.as_ref().map(absolute).transpose()
    }

    /// The settings file that this was read from, if any.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// Every folder (with all below it) and file whose change can alter a build, the settings
    /// file included. Some may not exist. Ask again after a change: a `gameinfo.gi` adds to them.
    pub fn watched_paths(&self) -> Vec<PathBuf> {
        let vfs = self.vfs();
        let all = vfs.watched_paths().into_iter().chain(self.file.as_deref());
        all.map(Path::to_owned).chain(self.scripts.iter().cloned()).collect()
    }

    pub(crate) fn import_options(&self) -> spinney_import::Options {
        let mut options = spinney_import::Options::default();
        options.limits.clone_from(&self.limits);
        options
    }

    pub(crate) fn rules_for(&self, source: &AssetPath) -> Vec<UserRule> {
        self.rules
            .iter()
            .filter(|it| it.covers(source.as_str()))
            .map(|it| it.rule.clone())
            .collect()
    }

    pub(crate) fn repairs_for(&self, source: &AssetPath) -> Vec<&Repair> {
        self.repairs.iter().filter(|repair| repair.paths.matches(source.as_str())).collect()
    }

    /// [`Project::vfs`], less the output folder if it lies among the sources.
    pub(crate) fn sources_vfs(&self) -> Vfs {
        self.vfs().skipping_folder(&self.out)
    }

    /// A fresh view of the project's CONTENT and GAME roots.
    pub fn vfs(&self) -> Vfs {
        let content = [&self.content].into_iter().chain(&self.libraries);
        let content = content.fold(Vfs::new(), |vfs, it| vfs.with_root(RootKind::Content, it));
        self.game.iter().fold(content, |vfs, path| vfs.with_root(RootKind::Game, path))
    }
}

/// Whether a cache is named by a scheme such as `s3:`. One letter is a drive.
pub(crate) fn is_address(cache: &Path) -> bool {
    let text = cache.to_string_lossy();
    let scheme = text.split_once(':').filter(|(_, rest)| rest.starts_with(['/', '\\']));
    scheme.is_some_and(|(it, _)| it.len() > 1 && it.bytes().all(|it| it.is_ascii_alphanumeric()))
}
