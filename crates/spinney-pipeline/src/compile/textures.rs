//! Gives the drawn materials their textures: embedded, or as products that models share.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use spinney_gltf::without_private_metadata;
use spinney_scene::{Budget, MaterialId, Scene, Warning};
use spinney_texture::{Error, Made, Recipe};
use spinney_vfs::AssetPath;

use crate::Product;
use crate::compile::findings::TextureReport;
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
    fn provide(&self, path: &str, make: &MakeTexture<'_>) -> Result<(), Error>;
}

/// For questions about a source, which need no texture's bytes.
pub(crate) struct Unmade;

impl TextureSink for Unmade {
    fn provide(&self, _: &str, _: &MakeTexture<'_>) -> Result<(), Error> {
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
    fn provide(&self, path: &str, make: &MakeTexture<'_>) -> Result<(), Error> {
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
    pub(crate) source: &'a AssetPath,
    pub(crate) settings: &'a TextureSettings,
    /// `None` embeds every texture as it is, whatever the settings.
    pub(crate) sink: Option<&'a dyn TextureSink>,
    pub(crate) budget: Budget,
    pub(crate) linked: Mutex<BTreeMap<String, Vec<String>>>,
}

impl Textures<'_> {
    pub(crate) fn prepare(&self, scene: &mut Scene, materials: &[MaterialId]) -> Vec<Warning> {
        spinney_texture::prepare(scene, materials, &self.budget, &|recipe| self.make(recipe))
    }

    pub(crate) fn reports(&self) -> Vec<TextureReport> {
        let report = |(path, mut pictures): (String, Vec<String>)| {
            pictures.sort();
            pictures.dedup();
            TextureReport { path, pictures }
        };
        self.linked.lock().clone().into_iter().map(report).collect()
    }

    fn make(&self, recipe: &Recipe) -> Result<Made, Error> {
        let Some(sink) = self.sink.filter(|_| self.settings.shared) else {
            return recipe.make().map(Made::Embedded);
        };
        let name = &recipe.fingerprint().to_hex()[..NAME_DIGITS];
        let path = format!("{FOLDER}/{name}.{}", recipe.extension());
        sink.provide(&path, &|| Ok(without_private_metadata(&recipe.make()?).into_owned()))?;
        let uri = "../".repeat(self.source.as_str().matches('/').count()) + &path;
        self.linked.lock().entry(path).or_default().extend(recipe.files().map(str::to_owned));
        Ok(Made::Linked(uri))
    }
}
