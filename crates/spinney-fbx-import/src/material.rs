//! Materials, each imported once however many models use it.

mod classic;
mod links;
mod physical;
mod shaders;
mod texture;

use glam::Vec3;
use rustc_hash::FxHashMap;
use spinney_fbx::{Document, Graph, Object, Record};
use spinney_scene::{
    AlphaMode, Guesses, ImageChannel, Material, MaterialId, TextureMap, Warning, WarningKind,
};

use self::texture::{Images, Maps};
use crate::cost::{Meter, STEP_BYTES};
use crate::{Error, Imported, geometry, source, user_properties};

pub(crate) struct Materials<'a> {
    imported: FxHashMap<usize, MaterialId>,
    images: Images<'a>,
    meter: &'a Meter,
    /// From 2.8 on, Blender packs its own shader into the properties of Phong's.
    is_blender_pbr: bool,
}

impl<'a> Materials<'a> {
    pub(crate) fn new(document: &'a Document<'a>, graph: &'a Graph<'a>, meter: &'a Meter) -> Self {
        Self {
            imported: FxHashMap::default(),
            images: Images::new(graph),
            meter,
            is_blender_pbr: source::blender_version(document).is_some_and(|found| found >= (2, 80)),
        }
    }

    /// The material of each of a model's slots.
    pub(crate) fn of_model(
        &mut self,
        model: Object<'a>,
        geometry: Record<'a>,
        output: &mut Imported,
    ) -> Result<Vec<Option<MaterialId>>, Error> {
        let mut slots = Vec::new();
        for (slot, object) in model.sources("Material").enumerate() {
            if !self.imported.contains_key(&object.index()) {
                let steps = model.incoming().len() + geometry.descendants().len();
                self.meter.claim(steps, STEP_BYTES)?;
                let mut textures = links::of_material(object);
                textures.extend(links::through_layers(model, geometry, slot, self.meter)?);
                let uv_set_names = geometry::uv_set_names(geometry);
                let maps =
                    Maps::new(&textures, &uv_set_names, &mut self.images, self.meter, output)?;
                let material = self.read(object, &maps, &mut output.warnings)?;
                self.imported.insert(object.index(), output.scene.add_material(material));
            }
            slots.push(Some(self.imported[&object.index()]));
        }
        Ok(slots)
    }

    fn read(
        &self,
        object: Object<'_>,
        maps: &Maps,
        warnings: &mut Vec<Warning>,
    ) -> Result<Material, Error> {
        for implementation in object.destinations("Implementation") {
            self.meter.claim_record(implementation.record())?;
        }
        let properties = object.properties();
        let mut material = Material::new(object.name().to_str());
        material.properties = user_properties::read(&properties);
        material.guesses = Guesses::ALL;
        let mut lost = Vec::new();
        match shaders::identify(object, &properties) {
            Some(shader) => lost = physical::apply(shader, &properties, maps, &mut material),
            None => warnings.extend(classic::apply(
                object,
                &properties,
                maps,
                self.is_blender_pbr,
                &mut material,
            )),
        }
        split_shared_map(&mut material);
        lost.extend(maps.left_out());
        if !lost.is_empty() {
            let message = format!("material {:?}: left out {}", material.name, lost.join(", "));
            warnings.push(Warning::new(WarningKind::Unsupported, message));
        }
        material.source_images = maps.images(material.base_color_map);
        Ok(material)
    }
}

/// In FBX a texture replaces the value that it is linked to, and only a weight remains.
fn replacing(mut map: TextureMap, weight: f32) -> TextureMap {
    map.factor = Some(Vec3::splat(weight));
    map
}

fn set_opacity(material: &mut Material, opacity: f32, map: Option<TextureMap>) {
    material.base_color.w = opacity.clamp(0.0, 1.0);
    if opacity < 0.999 {
        material.alpha_mode = AlphaMode::Blend;
    }
    material.opacity_map = map.map(|map| replacing(map, 1.0));
    material.opacity_map.iter_mut().for_each(|map| map.channel = ImageChannel::Alpha);
}

/// FBX cannot name a channel. One image for both metalness and roughness is packed as glTF's are.
fn split_shared_map(material: &mut Material) {
    if let (Some(metal), Some(rough)) = (&mut material.metallic_map, &mut material.roughness_map)
        && metal.image == rough.image
    {
        (metal.channel, rough.channel) = (ImageChannel::Blue, ImageChannel::Green);
    }
}
