//! Decides which textures each material needs: opacity goes into the color's alpha, and
//! metalness and roughness into one image.

use std::collections::HashMap;

use glam::Vec3;
use spinney_scene::{
    AlphaMode, Budget, ImageChannel, ImageId, MapUsage, Material, MaterialId, PropertyMap, Scene,
    TextureMap, Value, Warning, WarningKind,
};

use crate::coverage::Coverage;
use crate::encoding::Role;
use crate::glossiness::{Conversion, Output};
use crate::library::{Library, Order};
use crate::{Embedder, Maker};

/// The property of a material, and so the key of its glTF `extras`, that keeps the paths of the
/// pictures that were not found. Its own keys are such as `color_map`.
pub const MISSING_TEXTURES: &str = "missing_textures";

/// Gives every material its textures, as PNG or JPEG bytes in the scene.
pub fn embed(scene: &mut Scene, budget: &Budget) -> Vec<Warning> {
    let materials: Vec<MaterialId> = scene.materials().map(|(id, _)| id).collect();
    prepare(scene, &materials, budget, &Embedder)
}

/// Points these materials' maps, which show pictures as an importer found them, at the textures
/// that `maker` gives.
pub fn prepare(
    scene: &mut Scene,
    materials: &[MaterialId],
    budget: &Budget,
    maker: &dyn Maker,
) -> Vec<Warning> {
    for &id in materials {
        scene[id].properties = with_missing_textures(scene, &scene[id]);
    }
    let mut last_users = HashMap::<ImageId, MaterialId>::new();
    for &id in materials {
        last_users.extend(scene[id].maps().map(|map| (map.image, id)));
    }
    let mut library = Library::new(scene, budget, maker);
    for &id in materials {
        let material = library.scene[id].clone();
        let images: Vec<ImageId> = material.maps().map(|map| map.image).collect();
        let mut plan = Plan { library: &mut library, material, color: None, metal_roughness: None };
        plan.opacity(id);
        plan.warn_if_invisible();
        plan.bump();
        plan.metal_roughness();
        plan.specular_glossiness();
        library.scene[id] = plan.carry_out();
        for image in images {
            if last_users.get(&image) == Some(&id) {
                last_users.remove(&image);
                library.close(image);
            }
        }
    }
    library.warnings
}

fn with_missing_textures(scene: &Scene, material: &Material) -> PropertyMap {
    let maps = [
        ("color_map", material.base_color_map),
        ("emissive_map", material.emissive_map),
        ("metallic_map", material.metallic_map),
        ("normal_map", material.normal_map.or(material.bump_map)),
        ("occlusion_map", material.occlusion_map),
        ("opacity_map", material.opacity_map),
        ("roughness_map", material.roughness_map),
    ];
    let mut missing = Vec::new();
    for (key, image) in maps.into_iter().filter_map(|(key, map)| Some((key, &scene[map?.image]))) {
        let Some(path) = image.paths.first().filter(|_| image.data.is_none()) else { continue };
        let path = path.replace('\\', "/");
        // Folders that are not below the model's are the artist's own, and no one else's business.
        let is_foreign =
            path.starts_with(['/', '~']) || path.contains(':') || path.starts_with("../../../../");
        let kept = if is_foreign { path.rsplit('/').next().unwrap_or_default() } else { &path };
        missing.push((key, Value::from(kept)));
    }
    let entry = (!missing.is_empty())
        .then(|| (MISSING_TEXTURES, Value::Map(missing.into_iter().collect())));
    material.properties.iter().map(|(key, value)| (key, value.clone())).chain(entry).collect()
}

/// One material, with the maps that need more than a copy of their picture.
struct Plan<'l, 'a> {
    library: &'l mut Library<'a>,
    material: Material,
    color: Option<Order>,
    metal_roughness: Option<Order>,
}

impl Plan<'_, '_> {
    fn opacity(&mut self, id: MaterialId) {
        let color = self.library.usable(self.material.base_color_map);
        let Some(mut opacity) = self.library.usable(self.material.opacity_map) else {
            if self.material.opacity_map.is_some() {
                self.show_if_invisible();
            }
            // On a closed solid, such alpha is usually gloss.
            if let Some(color) = color
                && self.material.guesses.alpha
                && self.material.alpha_mode == AlphaMode::Opaque
                && self.library.coverage(reading(color, ImageChannel::Alpha))
                    == Some(Coverage::CutOut)
                && (self.material.opacity_map.is_some() || self.library.is_on_sheets(id))
            {
                self.cut_out();
            }
            return;
        };
        self.material.opacity_map = None;
        let is_in_color = color.is_some_and(|color| color.image == opacity.image);
        if is_in_color {
            opacity = reading(opacity, ImageChannel::Alpha);
        } else if color.is_some_and(|color| !coincide(color, opacity)) {
            self.show_if_invisible();
            return self.leave_out("opacity", "color");
        } else if opacity.channel == ImageChannel::Alpha
            && self.library.coverage(reading(opacity, ImageChannel::Alpha)) == Some(Coverage::Solid)
        {
            opacity.channel = ImageChannel::Gray;
        }
        let Some(coverage) = self.library.coverage(opacity) else {
            return self.show_if_invisible();
        };
        if !is_in_color {
            let [red, green, blue] = [ImageChannel::Red, ImageChannel::Green, ImageChannel::Blue]
                .map(|channel| color.map(|color| reading(color, channel)));
            let order = Order::pack([red, green, blue, Some(opacity)]);
            self.color = Some(if color.is_some() { self.library.as_color(order) } else { order });
            let mut map = color.unwrap_or(opacity);
            map.factor = color.and_then(|color| color.factor);
            self.material.base_color_map = Some(map);
        }
        // A map with no factor comes from a source that has stated its own mode.
        let Some(factor) = opacity.factor else { return };
        match coverage {
            Coverage::Solid => return self.show_if_invisible(),
            Coverage::CutOut => self.cut_out(),
            Coverage::Soft => self.material.alpha_mode = AlphaMode::Blend,
        }
        self.material.base_color.w = factor.x;
    }

    /// Under a map, tools leave the plain opacity at 0. It means nothing if the map does nothing.
    fn show_if_invisible(&mut self) {
        if self.material.guesses.alpha && self.material.base_color.w <= 0.0 {
            self.material.base_color.w = 1.0;
            self.material.alpha_mode = AlphaMode::Opaque;
        }
    }

    fn warn_if_invisible(&mut self) {
        let Material { guesses, base_color, alpha_mode, .. } = self.material;
        if guesses.alpha && base_color.w <= 0.0 && alpha_mode == AlphaMode::Blend {
            self.warn("it is invisible, as its opacity is 0");
        }
    }

    fn bump(&mut self) {
        let Some(bump) = self.material.bump_map.take() else { return };
        if self.material.normal_map.is_some() {
            return;
        }
        if self.library.holds_normals(bump.image) == Some(false) {
            self.warn("left out the bump map, as it holds heights; bake a normal map from it");
        } else {
            self.material.normal_map = Some(bump);
        }
    }

    fn metal_roughness(&mut self) {
        let mut metal = self.library.usable(self.material.metallic_map);
        let rough = self.library.usable(self.material.roughness_map);
        // One image has one placement, and roughness shows more than metalness does.
        if metal.zip(rough).is_some_and(|(metal, rough)| !coincide(metal, rough)) {
            metal = None;
            self.leave_out("metalness", "roughness");
        }
        let Some(map) = rough.or(metal) else { return };
        let is_in_place = |source: Option<TextureMap>, channel: ImageChannel| {
            source.is_some_and(|it| {
                (it.image, it.channel, it.inverted) == (map.image, channel, false)
            })
        };
        if !(is_in_place(rough, ImageChannel::Green) && is_in_place(metal, ImageChannel::Blue)) {
            self.metal_roughness = Some(Order::pack([None, rough, metal, None]));
        }
        // A channel with no source is full, so that the plain value shows through.
        let packed = |channel: ImageChannel, source: Option<TextureMap>| {
            let mut map = reading(map, channel);
            map.factor = source.and_then(|source| source.factor);
            Some(map)
        };
        self.material.metallic_map = packed(ImageChannel::Blue, metal);
        self.material.roughness_map = packed(ImageChannel::Green, rough);
    }

    /// Maps that a repair has given are left as they are.
    fn specular_glossiness(&mut self) {
        let Some(shading) = self.material.specular_glossiness.take() else { return };
        let mut diffuse = self.library.usable(self.material.base_color_map);
        let specular = self.library.usable(shading.map);
        // The factor of a missing specular map is usually white, which would make all of it metal.
        let Some(placed) = specular.or(diffuse).filter(|_| specular == shading.map) else { return };
        let is_apart = diffuse.is_some_and(|diffuse| !coincide(diffuse, placed));
        if is_apart {
            diffuse = None;
            self.warn("its metals may look too dark, as the specular map's UV set or placement differs from the diffuse map's");
        }
        let factor = self.material.base_color.truncate();
        let order = |output: Output| {
            Order::from_glossiness(
                [diffuse, specular],
                Conversion::new(output, factor, diffuse.is_some(), &shading),
            )
        };
        let converted = |map: TextureMap, channel: ImageChannel, replaces_value: bool| {
            let mut map = reading(map, channel);
            map.factor = replaces_value.then_some(Vec3::ONE);
            Some(map)
        };
        // A diffuse map that is missing stays, since it still names the file.
        if self.color.is_none() && diffuse == self.material.base_color_map {
            self.color = Some(self.library.as_color(order(Output::BaseColor)));
            self.material.base_color_map =
                converted(diffuse.unwrap_or(placed), ImageChannel::Gray, true);
        }
        if self.material.metallic_map.or(self.material.roughness_map).is_none() {
            self.metal_roughness = Some(self.library.as_color(order(Output::MetalRoughness)));
            self.material.metallic_map =
                converted(placed, ImageChannel::Blue, shading.replaces_metallic);
            self.material.roughness_map =
                converted(placed, ImageChannel::Green, shading.replaces_roughness);
        }
    }

    /// A map whose picture is missing stays, since it still names the file.
    fn carry_out(self) -> Material {
        let Self { library, mut material, color, metal_roughness } = self;
        let mut copy_color =
            |map: Option<TextureMap>| Some(library.as_color(Order::copy(map?.image)));
        let color = color.or_else(|| copy_color(material.base_color_map));
        let emissive = copy_color(material.emissive_map);
        let flipped = material.normal_map.filter(|map| map.inverted).map(|map| {
            let mut green = map;
            green.channel = ImageChannel::Green;
            let [red, blue] = [ImageChannel::Red, ImageChannel::Blue].map(|it| reading(map, it));
            Order::pack([Some(red), Some(green), Some(blue), None])
        });
        let color_role = Role::of_base_color(&material);
        let mut slots = vec![
            (&mut material.base_color_map, color, color_role),
            (&mut material.metallic_map, metal_roughness.clone(), Role::Data),
            (&mut material.roughness_map, metal_roughness, Role::Data),
            (&mut material.normal_map, flipped, Role::Normals),
            (&mut material.occlusion_map, None, Role::Data),
            (&mut material.emissive_map, emissive, Role::Color),
        ];
        for it in material.extensions.iter_mut().flat_map(|extension| &mut extension.maps) {
            let colors = it.map.filter(|_| it.usage == MapUsage::Color);
            let role = match it.usage {
                MapUsage::Color => Role::Color,
                MapUsage::Data => Role::Data,
                MapUsage::Normals => Role::Normals,
            };
            slots.push((
                &mut it.map,
                colors.map(|map| library.as_color(Order::copy(map.image))),
                role,
            ));
        }
        let mut orders = Vec::new();
        for (slot, order, role) in slots {
            if let Some(map) = library.usable(*slot) {
                let order = order.unwrap_or_else(|| Order::copy(map.image));
                orders.push((slot, library.finished(order, role, map.uses_mipmaps())));
            }
        }
        library.make(orders.iter().map(|(_, order)| order));
        for (slot, order) in orders {
            *slot = slot.zip(library.texture(&order)).map(|(mut map, image)| {
                map.image = image;
                map
            });
        }
        material
    }

    /// Leaves are single sheets, and FBX does not say which materials are seen from behind.
    fn cut_out(&mut self) {
        self.material.alpha_mode = AlphaMode::Mask { cutoff: self.material.guesses.cutoff };
        self.material.double_sided |= self.material.guesses.double_sided;
    }

    fn leave_out(&mut self, map: &str, winner: &str) {
        self.warn(&format!(
            "left out the {map} map, as its UV set or placement differs from the {winner} map's"
        ));
    }

    fn warn(&mut self, text: &str) {
        let message = format!("material {:?}: {text}", self.material.name);
        self.library.warnings.push(Warning::new(WarningKind::Unsupported, message));
    }
}

fn reading(mut map: TextureMap, channel: ImageChannel) -> TextureMap {
    (map.channel, map.inverted) = (channel, false);
    map
}

fn coincide(a: TextureMap, b: TextureMap) -> bool {
    a.uv_set == b.uv_set && a.transform == b.transform
}
