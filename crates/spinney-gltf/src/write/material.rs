//! Materials, with their textures, samplers and images.

use std::collections::HashMap;
use std::sync::Arc;

use gltf::json::material as pbr;
use gltf::json::texture::{Info, MagFilter, MinFilter, Sampler, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index, extensions};
use serde_json::{Map, Value as Json, json};
use slotmap::SecondaryMap;
use spinney_scene::{
    AlphaMode, Filter, ImageChannel, ImageId, Material, MaterialId, TextureMap, UvTransform,
    WarningKind, Wrap,
};

use super::Writer;
use crate::extras::{properties_to_json, to_extras};
use crate::home_folders::without_private_metadata;

pub(super) const BASIS: &str = "KHR_texture_basisu";

/// An image and its sampler: the wrapping, then the filters that magnify and that minify.
type TextureKey = (ImageId, [Wrap; 2], Filter, (Filter, Option<Filter>));

#[derive(Default)]
pub(super) struct Written {
    matte: Option<Index<json::Material>>,
    materials: SecondaryMap<MaterialId, Index<json::Material>>,
    uv_sets_needed: SecondaryMap<MaterialId, usize>,
    images: SecondaryMap<ImageId, Option<Index<json::Image>>>,
    images_by_content: HashMap<Arc<[u8]>, Index<json::Image>>,
    textures: HashMap<TextureKey, Index<json::Texture>>,
}

impl Written {
    pub(super) fn uv_sets_needed(&self, id: MaterialId) -> usize {
        self.uv_sets_needed[id]
    }
}

/// What the references to all kinds of texture have in common.
pub(super) struct Reference {
    index: Index<json::Texture>,
    tex_coord: u32,
    extensions: Option<Map<String, Json>>,
}

impl Reference {
    pub(super) fn into_info(self) -> Info {
        let extensions = (self.extensions)
            .map(|others| extensions::texture::Info { others, texture_transform: None });
        Info { index: self.index, tex_coord: self.tex_coord, extensions, extras: None }
    }
}

impl Writer<'_> {
    pub(super) fn material(&mut self, id: MaterialId) -> Index<json::Material> {
        if let Some(&index) = self.materials.materials.get(id) {
            return index;
        }
        let material = &self.scene[id];
        let maps = [
            material.base_color_map,
            self.packed_metal_roughness(material),
            material.normal_map,
            material.occlusion_map,
            material.emissive_map,
        ];
        let references = maps.map(|map| self.reference(&map?));
        let needed = references.iter().flatten().map(|used| used.tex_coord as usize + 1).max();
        self.materials.uv_sets_needed.insert(id, needed.unwrap_or(0));
        let [base_color, metal_roughness, normal, occlusion, emissive] = references;

        let factor = |written: &Option<Reference>, map: Option<TextureMap>| {
            written.as_ref().and(map).and_then(|map| map.factor)
        };
        let factors = [
            factor(&metal_roughness, material.metallic_map).map_or(material.metallic, |f| f.x),
            factor(&metal_roughness, material.roughness_map).map_or(material.roughness, |f| f.x),
            material.occlusion_strength,
        ];
        let color = factor(&base_color, material.base_color_map)
            .map_or(material.base_color, |color| color.extend(material.base_color.w));
        let glow = factor(&emissive, material.emissive_map).unwrap_or(material.emissive);
        let [metallic, roughness, strength] = self.finite(factors, [0.0, 1.0, 1.0]).map(fraction);
        let color = self.finite(color.to_array(), [1.0; 4]).map(fraction);
        let [scale] = self.finite([material.normal_scale], [1.0]);
        let (alpha_mode, cutoff) = match material.alpha_mode {
            AlphaMode::Mask { cutoff } => (pbr::AlphaMode::Mask, Some(fraction(cutoff.max(0.0)))),
            AlphaMode::Blend => (pbr::AlphaMode::Blend, None),
            _ => (pbr::AlphaMode::Opaque, None),
        };
        let mut others = Map::new();
        let glow = self.finite(glow.to_array(), [0.0; 3]);
        let brightest = glow.into_iter().fold(1.0, f32::max);
        if brightest > 1.0 {
            let name = self.uses("KHR_materials_emissive_strength");
            others.insert(name, json!({ "emissiveStrength": brightest }));
        }
        if material.unlit {
            others.insert(self.uses("KHR_materials_unlit"), json!({}));
        }
        for effect in &material.extensions {
            let (object, uv_sets) = self.effect(effect);
            others.insert(self.uses(&effect.name), object);
            let needed = &mut self.materials.uv_sets_needed[id];
            *needed = uv_sets.max(*needed);
        }

        let index = self.root.push(json::Material {
            name: Some(material.name.clone()),
            alpha_mode: Valid(alpha_mode),
            alpha_cutoff: cutoff.map(pbr::AlphaCutoff),
            double_sided: material.double_sided,
            pbr_metallic_roughness: pbr::PbrMetallicRoughness {
                base_color_factor: pbr::PbrBaseColorFactor(color),
                base_color_texture: base_color.map(Reference::into_info),
                metallic_factor: pbr::StrengthFactor(metallic),
                roughness_factor: pbr::StrengthFactor(roughness),
                metallic_roughness_texture: metal_roughness.map(Reference::into_info),
                extensions: None,
                extras: None,
            },
            normal_texture: normal.map(|map| pbr::NormalTexture {
                index: map.index,
                scale,
                tex_coord: map.tex_coord,
                extensions: (map.extensions)
                    .map(|others| extensions::material::NormalTexture { others }),
                extras: None,
            }),
            occlusion_texture: occlusion.map(|map| pbr::OcclusionTexture {
                index: map.index,
                strength: pbr::StrengthFactor(strength),
                tex_coord: map.tex_coord,
                extensions: (map.extensions)
                    .map(|others| extensions::material::OcclusionTexture { others }),
                extras: None,
            }),
            emissive_texture: emissive.map(Reference::into_info),
            emissive_factor: pbr::EmissiveFactor(glow.map(|glow| fraction(glow / brightest))),
            extensions: (!others.is_empty()).then(|| material_extensions(others)),
            extras: to_extras(&properties_to_json(&material.properties)),
        });
        self.materials.materials.insert(id, index);
        index
    }

    /// Stands in for no material, which glTF would draw as metal.
    pub(super) fn matte_material(&mut self) -> Index<json::Material> {
        *self.materials.matte.get_or_insert_with(|| {
            let mut material =
                json::Material { name: Some("default".to_owned()), ..json::Material::default() };
            material.pbr_metallic_roughness.metallic_factor = pbr::StrengthFactor(0.0);
            self.root.push(material)
        })
    }

    /// The one image that holds metalness and roughness. Maps that glTF has no place for are reported.
    fn packed_metal_roughness(&mut self, material: &Material) -> Option<TextureMap> {
        let as_roughness = |mut map: TextureMap| {
            map.channel = ImageChannel::Green;
            map.factor = material.roughness_map.and_then(|roughness| roughness.factor);
            map
        };
        let packed = (material.metallic_map)
            .filter(|metal| metal.channel == ImageChannel::Blue && !metal.inverted)
            .filter(|&metal| material.roughness_map == Some(as_roughness(metal)));
        let loose = [material.metallic_map, material.roughness_map]
            .map(|map| map.filter(|_| packed.is_none()));
        let mut left_out = loose.into_iter().chain([material.opacity_map]).flatten();
        if left_out.any(|map| self.scene[map.image].data.is_some()) {
            let message = format!(
                "material {:?}: separate metalness, roughness and opacity maps were left out",
                material.name
            );
            self.warn(WarningKind::Unsupported, message);
        }
        packed
    }

    pub(super) fn reference(&mut self, map: &TextureMap) -> Option<Reference> {
        let index = self.texture(map)?;
        let extensions = (map.transform != UvTransform::IDENTITY).then(|| {
            let UvTransform { offset, rotation_radians, scale } = map.transform;
            let transform = json!({
                "offset": self.finite(offset.to_array(), [0.0; 2]),
                "rotation": self.finite([rotation_radians], [0.0])[0],
                "scale": self.finite(scale.to_array(), [1.0; 2]),
            });
            Map::from_iter([(self.uses("KHR_texture_transform"), transform)])
        });
        Some(Reference { index, tex_coord: map.uv_set as u32, extensions })
    }

    fn texture(&mut self, map: &TextureMap) -> Option<Index<json::Texture>> {
        let minify =
            map.min_filter.map_or((map.filter, Some(map.filter)), |it| (it.pixels, it.mipmaps));
        let key = (map.image, map.wrap, map.filter, minify);
        if let Some(&index) = self.materials.textures.get(&key) {
            return Some(index);
        }
        let source = self.image(map.image)?;
        let [wrap_s, wrap_t] = map.wrap.map(|wrap| match wrap {
            Wrap::Clamp => Valid(WrappingMode::ClampToEdge),
            Wrap::Mirror => Valid(WrappingMode::MirroredRepeat),
            _ => Valid(WrappingMode::Repeat),
        });
        let magnify =
            if map.filter == Filter::Nearest { MagFilter::Nearest } else { MagFilter::Linear };
        let minify = match minify {
            (Filter::Nearest, None) => MinFilter::Nearest,
            (_, None) => MinFilter::Linear,
            (Filter::Nearest, Some(Filter::Nearest)) => MinFilter::NearestMipmapNearest,
            (Filter::Nearest, Some(_)) => MinFilter::NearestMipmapLinear,
            (_, Some(Filter::Nearest)) => MinFilter::LinearMipmapNearest,
            _ => MinFilter::LinearMipmapLinear,
        };
        let sampler = Some(self.root.push(Sampler {
            mag_filter: Some(Valid(magnify)),
            min_filter: Some(Valid(minify)),
            wrap_s,
            wrap_t,
            ..Sampler::default()
        }));
        let mut texture =
            json::Texture { name: None, sampler, source, extensions: None, extras: None };
        if self.scene[map.image].is_basis {
            let mut extensions = json::extensions::texture::Texture::default();
            extensions.others.insert(self.uses(BASIS), json!({ "source": source }));
            texture.extensions = Some(extensions);
            // The index that the library leaves out.
            texture.source = Index::new(u32::MAX);
        }
        let index = self.root.push(texture);
        self.materials.textures.insert(key, index);
        Some(index)
    }

    /// An image without bytes is skipped in silence: whoever looked for them has said so.
    fn image(&mut self, id: ImageId) -> Option<Index<json::Image>> {
        if let Some(&index) = self.materials.images.get(id) {
            return index;
        }
        let image = &self.scene[id];
        // Some exporters name an image by the path that it had.
        let name = image.name.rsplit(['/', '\\']).next().map(str::to_owned);
        if let Some(uri) = &image.uri {
            let linked = json::Image {
                name,
                uri: Some(uri.clone()),
                buffer_view: None,
                mime_type: image.is_basis.then(|| json::image::MimeType("image/ktx2".into())),
                extensions: None,
                extras: None,
            };
            let index = Some(self.root.push(linked));
            self.materials.images.insert(id, index);
            return index;
        }
        let bytes = image.data.as_ref()?;
        if let Some(&index) = self.materials.images_by_content.get(bytes) {
            self.materials.images.insert(id, Some(index));
            return Some(index);
        }
        let mime_type = match **bytes {
            [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
            [0xFF, 0xD8, 0xFF, ..] => Some("image/jpeg"),
            _ => None,
        };
        if mime_type.is_none() {
            let message =
                format!("image {:?} is neither PNG nor JPEG and was left out", image.name);
            self.warn(WarningKind::Unsupported, message);
        }
        let index = mime_type.map(|mime_type| {
            let view =
                self.push_view(without_private_metadata(bytes).iter().map(|&byte| [byte]), None);
            self.root.push(json::Image {
                name,
                buffer_view: Some(view),
                mime_type: Some(json::image::MimeType(mime_type.to_owned())),
                uri: None,
                extensions: None,
                extras: None,
            })
        });
        self.materials.images_by_content.extend(index.map(|index| (Arc::clone(bytes), index)));
        self.materials.images.insert(id, index);
        index
    }
}

/// The struct gains a field for each feature of `gltf` that any crate in the program turns on.
#[allow(clippy::needless_update)]
fn material_extensions(others: Map<String, Json>) -> extensions::material::Material {
    extensions::material::Material { others, ..Default::default() }
}

fn fraction(factor: f32) -> f32 {
    factor.clamp(0.0, 1.0)
}
