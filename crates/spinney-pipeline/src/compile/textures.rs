//! Gives the drawn materials their textures: embedded, or as products that models share.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;
use spinney_gltf::without_private_metadata;
use spinney_scene::{Budget, MaterialId, Scene, Warning};
use spinney_texture::{Encoding, Error, Made, Maker, Recipe, TextureFormat};
use spinney_vfs::AssetPath;

use crate::Product;
use crate::compile::findings::{Findings, TextureReport};
use crate::project::settings::TextureSettings;

/// In the output folder.
const FOLDER: &str = "textures";
/// Of a recipe's hash, in hexadecimal.
const NAME_DIGITS: usize = 32;

/// Makes the bytes of one texture.
pub(crate) type MakeTexture<'a> = dyn Fn() -> Result<Vec<u8>, Error> + 'a;

/// Where shared textures go.
pub(crate) trait TextureSink: Sync {
    /// Sees to it that the product at `path` exists, and calls `make` only if it has to.
    /// `origin` is its first picture, or the model that embeds it.
    fn provide(&self, path: &str, origin: &str, make: &MakeTexture<'_>) -> Result<(), Error>;
}

/// For questions about a source, which need no texture's bytes.
pub(crate) struct Unmade;

impl TextureSink for Unmade {
    fn provide(&self, _: &str, _: &str, _: &MakeTexture<'_>) -> Result<(), Error> {
        Ok(())
    }
}

#[derive(Default)]
pub(crate) struct InMemory(Mutex<BTreeMap<String, Vec<u8>>>);

impl InMemory {
    pub(crate) fn into_products(self) -> impl Iterator<Item = Product> {
        self.0.into_inner().into_iter().map(|(path, bytes)| Product::new(path, bytes))
    }
}

impl TextureSink for InMemory {
    fn provide(&self, path: &str, _: &str, make: &MakeTexture<'_>) -> Result<(), Error> {
        let bytes = make()?;
        self.0.lock().insert(path.to_owned(), bytes);
        Ok(())
    }
}

/// Whether a path in the output folder is that of a shared texture.
pub(crate) fn is_texture_path(path: &str) -> bool {
    let name = path.strip_prefix(FOLDER).and_then(|rest| rest.strip_prefix('/')?.split_once('.'));
    name.is_some_and(|(hash, extension)| {
        hash.len() == NAME_DIGITS
            && hash.bytes().all(|digit| digit.is_ascii_hexdigit())
            && ["png", "jpg", "ktx2"].contains(&extension)
    })
}

/// The textures of one source.
pub(crate) struct Textures<'a> {
    source: &'a AssetPath,
    settings: &'a TextureSettings,
    /// `None` embeds every texture as it is, whatever the settings.
    pub(crate) sink: Option<&'a dyn TextureSink>,
    budget: Budget,
    made: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    /// By path.
    linked: BTreeMap<String, TextureReport>,
    /// The bytes on the GPU, by file. A model holds equal files once.
    embedded: HashMap<Arc<[u8]>, u64>,
    matched_rules: BTreeSet<String>,
}

impl<'a> Textures<'a> {
    pub(crate) fn new(
        source: &'a AssetPath,
        settings: &'a TextureSettings,
        sink: Option<&'a dyn TextureSink>,
        budget: Budget,
    ) -> Self {
        Self { source, settings, sink, budget, made: Mutex::default() }
    }

    pub(crate) fn prepare(&self, scene: &mut Scene, materials: &[MaterialId]) -> Vec<Warning> {
        spinney_texture::prepare(scene, materials, &self.budget, self)
    }

    pub(crate) fn report(self, findings: &mut Findings) {
        let Tally { linked, embedded, matched_rules } = self.made.into_inner();
        findings.textures = linked.into_values().collect();
        findings.embedded_gpu_bytes = embedded.values().sum();
        findings.matched_rules.extend(matched_rules);
    }
}

impl Maker for Textures<'_> {
    fn encoding(&self, files: &[&str]) -> Encoding {
        let own = [self.source.as_str()];
        let paths = if files.is_empty() { &own } else { files };
        self.made
            .lock()
            .matched_rules
            .extend(self.settings.rules_for(paths).map(|it| it.label.clone()));
        self.sink.map(|_| self.settings.encoding(paths)).unwrap_or_default()
    }

    fn make(&self, recipe: &Recipe) -> Result<Made, Error> {
        let is_shared = self.settings.shared || recipe.format() != TextureFormat::Source;
        let gpu_bytes = recipe.gpu_bytes();
        let Some(sink) = self.sink.filter(|_| is_shared) else {
            let bytes = recipe.make()?;
            self.made.lock().embedded.insert(Arc::clone(&bytes), gpu_bytes);
            return Ok(Made::Embedded(bytes));
        };
        let name = &recipe.fingerprint().to_hex()[..NAME_DIGITS];
        let path = format!("{FOLDER}/{name}.{}", recipe.extension());
        let origin = recipe.files().next().unwrap_or(self.source.as_str());
        sink.provide(
            &path,
            origin,
            &|| Ok(without_private_metadata(&recipe.make()?).into_owned()),
        )?;
        let uri = "../".repeat(self.source.as_str().matches('/').count()) + &path;

        let mut made = self.made.lock();
        let new =
            || TextureReport { path: path.clone(), pictures: Vec::new(), gpu_bytes, disk_bytes: 0 };
        let pictures = &mut made.linked.entry(path.clone()).or_insert_with(new).pictures;
        pictures.extend(recipe.files().map(str::to_owned));
        pictures.sort();
        pictures.dedup();
        Ok(Made::Linked(uri))
    }
}
