//! A scene's pictures, each opened once, and the textures that have been made of them.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;
use spinney_scene::{
    Budget, Image, ImageChannel, ImageId, MaterialId, Scene, TextureMap, Warning, WarningKind,
};

use crate::coverage::Coverage;
use crate::encoding::{Encoding, Finish, Role, TextureFormat};
use crate::glossiness::Conversion;
use crate::picture::Picture;
use crate::recipe::{Operation, Plane, Source};
use crate::sheets::Sheets;
use crate::{Error, Recipe, bump};

/// Decides how textures are stored, and where.
pub trait Maker: Sync {
    /// For a texture of the pictures in these files. An embedded picture has none.
    fn encoding(&self, _files: &[&str]) -> Encoding {
        Encoding::default()
    }

    /// Makes a texture, or finds one that was made before. It is called on several threads.
    ///
    /// # Errors
    ///
    /// Those of [`Recipe::make`].
    fn make(&self, recipe: &Recipe) -> Result<Made, Error>;
}

/// Keeps each texture in the scene, as PNG or JPEG.
#[derive(Debug, Clone, Copy)]
pub struct Embedder;

impl Maker for Embedder {
    fn make(&self, recipe: &Recipe) -> Result<Made, Error> {
        recipe.make().map(Made::Embedded)
    }
}

/// Where a texture is.
#[derive(Debug, Clone)]
pub enum Made {
    /// In the model.
    Embedded(Arc<[u8]>),
    /// In a file of its own, at this path from the model.
    Linked(String),
}

/// A texture that a material wants, in terms of the scene's images.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Order {
    images: Vec<ImageId>,
    operation: Operation,
    /// Whether the first image is to be encoded as sRGB.
    needs_srgb: bool,
    finish: Option<Finish>,
}

impl Order {
    pub(crate) fn copy(image: ImageId) -> Self {
        Self { images: vec![image], operation: Operation::Copy, needs_srgb: false, finish: None }
    }

    pub(crate) fn from_glossiness(maps: [Option<TextureMap>; 2], conversion: Conversion) -> Self {
        let images = maps.into_iter().flatten().map(|map| map.image).collect();
        Self {
            images,
            operation: Operation::FromGlossiness(conversion),
            needs_srgb: false,
            finish: None,
        }
    }

    /// Each of the four channels is the one that its map reads.
    pub(crate) fn pack(maps: [Option<TextureMap>; 4]) -> Self {
        let mut images = Vec::new();
        let mut plane = |map: TextureMap| {
            let source = images.iter().position(|&it| it == map.image).unwrap_or(images.len());
            images.extend((source == images.len()).then_some(map.image));
            Plane { source, channel: map.channel, inverted: map.inverted }
        };
        let planes = maps.map(|map| map.map(&mut plane));
        Self { images, operation: Operation::Pack(planes), needs_srgb: false, finish: None }
    }
}

pub(crate) struct Library<'a> {
    pub(crate) scene: &'a mut Scene,
    budget: &'a Budget,
    maker: &'a dyn Maker,
    /// `None` for an image that is missing or unsound.
    pictures: HashMap<ImageId, Option<Arc<Picture>>>,
    coverages: HashMap<(ImageId, ImageChannel, bool), Coverage>,
    textures: HashMap<Order, Option<ImageId>>,
    /// The images that now hold a texture in place of their picture.
    replaced: HashSet<ImageId>,
    /// Found when first asked for.
    sheets: Option<Sheets>,
    pub(crate) warnings: Vec<Warning>,
}

impl<'a> Library<'a> {
    pub(crate) fn new(scene: &'a mut Scene, budget: &'a Budget, maker: &'a dyn Maker) -> Self {
        let (pictures, coverages, textures, replaced, warnings) = Default::default();
        Self {
            scene,
            budget,
            maker,
            pictures,
            coverages,
            textures,
            replaced,
            sheets: None,
            warnings,
        }
    }

    /// The map, if its picture is there and looks sound.
    pub(crate) fn usable(&mut self, map: Option<TextureMap>) -> Option<TextureMap> {
        map.filter(|map| self.picture(map.image).is_some())
    }

    /// The order, for a texture whose first image gives its colors.
    pub(crate) fn as_color(&mut self, order: Order) -> Order {
        let needs_srgb = self.picture(order.images[0]).is_some_and(|it| it.is_linear);
        Order { needs_srgb, ..order }
    }

    /// The order, in the form that the maker wants. A picture that is stored as it is has no role,
    /// so that all its uses share it.
    pub(crate) fn finished(&mut self, order: Order, role: Role, has_mips: bool) -> Order {
        let Some(recipe) = self.recipe(&order) else { return order };
        let encoding = self.maker.encoding(&recipe.files().collect::<Vec<_>>());
        let is_plain = encoding.format == TextureFormat::Source;
        let is_unchanged = is_plain && encoding.size(recipe.size().into()) == recipe.size().into();
        let finish = Finish { encoding, role, has_mips: has_mips && !is_plain };
        Order { finish: (!is_unchanged).then_some(finish), ..order }
    }

    /// What the channel that a map reads would do as opacity.
    pub(crate) fn coverage(&mut self, map: TextureMap) -> Option<Coverage> {
        let key = (map.image, map.channel, map.inverted);
        if !self.coverages.contains_key(&key) {
            let picture = self.picture(map.image)?;
            let coverage = if map.channel == ImageChannel::Alpha && !picture.may_have_alpha {
                Coverage::Solid
            } else {
                let plane = Plane { source: 0, channel: map.channel, inverted: map.inverted };
                let pixels = picture.claim(self.budget).and_then(|()| picture.pixels());
                let pixels = pixels.map_err(|cause| self.reject(map.image, &cause)).ok()?;
                Coverage::of(pixels.pixels().map(|&pixel| plane.read(pixel)))
            };
            self.coverages.insert(key, coverage);
        }
        Some(self.coverages[&key])
    }

    /// Whether a picture is a normal map. `None` if it cannot be read.
    pub(crate) fn holds_normals(&mut self, image: ImageId) -> Option<bool> {
        let picture = self.picture(image)?;
        let pixels = picture.claim(self.budget).and_then(|()| picture.pixels());
        pixels.map(bump::holds_normals).map_err(|cause| self.reject(image, &cause)).ok()
    }

    /// Whether a material is drawn on cards or other sheets, and not on closed solids alone.
    pub(crate) fn is_on_sheets(&mut self, material: MaterialId) -> bool {
        self.sheets.get_or_insert_with(|| Sheets::of(self.scene)).have(material)
    }

    /// Makes the textures that are new, side by side.
    pub(crate) fn make<'o>(&mut self, orders: impl Iterator<Item = &'o Order>) {
        let mut pending = Vec::new();
        for order in orders {
            if let Entry::Vacant(place) = self.textures.entry(order.clone()) {
                place.insert(None);
                // In order, so that the same texture goes past a limit in every run.
                let recipe = self.recipe(order);
                pending.extend(recipe.map(|it| (order, it.claim(self.budget).map(|()| it))));
            }
        }
        let maker = self.maker;
        let made: Vec<_> = (pending.into_par_iter())
            .map(|(order, recipe)| (order, recipe.and_then(|it| maker.make(&it))))
            .collect();
        for (order, made) in made {
            let image = made.map(|made| self.add(order, made));
            let image = image.map_err(|cause| self.warn(&order.images, &cause)).ok();
            self.textures.insert(order.clone(), image);
        }
    }

    /// The image that holds a texture, unless it could not be made.
    pub(crate) fn texture(&self, order: &Order) -> Option<ImageId> {
        *self.textures.get(order)?
    }

    /// Frees a picture's pixels. A model may link any file at all, and what glTF does not take
    /// must not travel on inside the scene.
    pub(crate) fn close(&mut self, image: ImageId) {
        let is_portable = self.pictures.remove(&image).flatten().is_some_and(|it| it.is_portable());
        if !is_portable && !self.replaced.contains(&image) {
            self.scene[image].data = None;
        }
    }

    fn picture(&mut self, image: ImageId) -> Option<Arc<Picture>> {
        if !self.pictures.contains_key(&image) {
            let opened = self.scene[image].data.clone().map(|it| Picture::open(it, self.budget));
            let opened = opened.and_then(|it| it.map_err(|cause| self.reject(image, &cause)).ok());
            self.pictures.insert(image, opened.map(Arc::new));
        }
        self.pictures[&image].clone()
    }

    fn recipe(&mut self, order: &Order) -> Option<Recipe> {
        let mut sources = Vec::new();
        for &image in &order.images {
            sources.push(Source {
                picture: self.picture(image)?,
                file: self.scene[image].file.clone(),
                needs_srgb: order.needs_srgb && sources.is_empty(),
            });
        }
        Some(Recipe { sources, operation: order.operation, finish: order.finish })
    }

    fn add(&mut self, order: &Order, made: Made) -> ImageId {
        let first = order.images[0];
        let id = if order.operation == Operation::Copy && self.replaced.insert(first) {
            first
        } else {
            let names: Vec<_> =
                order.images.iter().map(|&id| format!("{:.200}", self.scene[id].name)).collect();
            let mut image = Image::default();
            image.name = names.join("+");
            self.scene.add_image(image)
        };
        let image = &mut self.scene[id];
        image.is_basis = order.finish.is_some_and(|it| it.encoding.format == TextureFormat::Basis);
        match made {
            Made::Embedded(bytes) => image.data = Some(bytes),
            Made::Linked(uri) => (image.data, image.uri) = (None, Some(uri)),
        }
        id
    }

    fn reject(&mut self, image: ImageId, cause: &Error) {
        self.pictures.insert(image, None);
        self.warn(&[image], cause);
    }

    fn warn(&mut self, images: &[ImageId], cause: &Error) {
        let images = images.iter().map(|&id| &self.scene[id]);
        let paths: Vec<&str> =
            images.map(|it| it.paths.first().unwrap_or(&it.name).as_str()).collect();
        let message = format!("texture \"{}\" was left out: {cause}", paths.join("\" with \""));
        let warning = Warning::new(WarningKind::Unsupported, spinney_text::printable(&message));
        if self.warnings.last() != Some(&warning) {
            self.warnings.push(warning);
        }
    }
}
