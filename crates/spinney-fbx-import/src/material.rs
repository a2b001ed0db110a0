//! Materials, each imported once however many models use it.

mod classic;
mod links;
mod texture;

use rustc_hash::FxHashMap;
use spinney_fbx::{Document, Graph, Object, Record};
use spinney_scene::{Material, MaterialId};

use self::texture::{Images, Maps};
use crate::{Error, Imported, geometry, source, user_properties};

pub(crate) struct Materials<'a> {
    imported: FxHashMap<usize, MaterialId>,
    images: Images<'a>,
    /// From 2.8 on, Blender packs its own shader into the properties of Phong's.
    is_blender_pbr: bool,
}

impl<'a> Materials<'a> {
    pub(crate) fn new(document: &'a Document<'a>, graph: &'a Graph<'a>) -> Self {
        Self {
            imported: FxHashMap::default(),
            images: Images::new(graph),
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
                let mut textures = links::of_material(object);
                textures.extend(links::through_layers(model, geometry, slot)?);
                let maps = Maps::new(
                    &textures,
                    &geometry::uv_set_names(geometry),
                    &mut self.images,
                    output,
                );
                let properties = object.properties();
                let mut material = Material::new(object.name().to_str());
                material.properties = user_properties::read(&properties);
                classic::apply(object, &properties, &maps, self.is_blender_pbr, &mut material);
                material.source_images = maps.images(material.base_color_map);
                self.imported.insert(object.index(), output.scene.add_material(material));
            }
            slots.push(Some(self.imported[&object.index()]));
        }
        Ok(slots)
    }
}
