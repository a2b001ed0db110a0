//! Materials, with their textures, samplers and images.

use glam::{Vec3, Vec4};
use spinney_scene::{
    AlphaMode, Filter, Image, ImageChannel, ImageId, Material, MaterialId, MinFilter, TextureMap,
    UvTransform, Wrap,
};

use super::uri::{self, Uri};
use super::{Field, Reader, Result, label};
use crate::extras::from_extras;

/// The writer supplies every set up to the one that a material samples, so that must be few.
const MOST_UV_SETS: usize = 32;

/// The extensions that give a texture an image in another format, the least lossy first.
pub(super) const IMAGE_SOURCES: [&str; 3] =
    ["EXT_texture_webp", "MSFT_texture_dds", "KHR_texture_basisu"];

impl<'a> Reader<'a> {
    pub(super) fn read_materials(&mut self) -> Result<Vec<MaterialId>> {
        let images = self.root.list("images")?.enumerate();
        let images: Vec<_> =
            images.map(|(index, image)| self.image(index, image)).collect::<Result<_>>()?;
        self.root.list("materials")?.map(|material| self.material(material, &images)).collect()
    }

    fn image(&mut self, index: usize, field: Field<'a>) -> Result<Option<ImageId>> {
        let name = field.name()?;
        let mut image = Image::default();
        image.name = name.to_owned();
        match (field.optional("uri", Field::text)?.map(uri::parse), field.get("bufferView")) {
            (_, Some(view)) => {
                let bytes = self.buffers.view(view.follow("bufferViews")?)?;
                self.buffers.claim(field, bytes.len(), 1)?;
                image.data = Some(bytes.into());
            }
            (Some(Ok(Uri::Data(bytes))), _) => image.data = Some(bytes.into()),
            (Some(Ok(Uri::Path(path))), _) => {
                if name.is_empty() {
                    image.name = path.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
                }
                image.paths.push(path);
            }
            (Some(Err(_)) | None, _) => {
                self.left_out(format!("{}, which has no sound data,", label("image", index, name)));
                return Ok(None);
            }
        }
        if let Some(bytes) = image.data.as_deref().filter(|_| !name.is_empty()) {
            image.paths.push(file_name(name, bytes));
        }
        Ok(Some(self.scene.add_image(image)))
    }

    fn material(&mut self, field: Field<'a>, images: &[Option<ImageId>]) -> Result<MaterialId> {
        let mut material = Material::new(field.name()?);
        material.properties = from_extras(field.extras(), &[]);
        let mut map = |owner: Field<'a>, key: &str, channel: ImageChannel| -> Result<_> {
            let map = owner.optional(key, |info| self.texture(info, images, channel))?;
            Ok(map.flatten())
        };
        material.metallic = 1.0;
        if let Some(pbr) = field.get("pbrMetallicRoughness") {
            material.base_color =
                Vec4::from(pbr.or("baseColorFactor", Field::singles, [1.0; 4])?);
            material.metallic = pbr.or("metallicFactor", Field::single, 1.0)?;
            material.roughness = pbr.or("roughnessFactor", Field::single, 1.0)?;
            material.base_color_map = map(pbr, "baseColorTexture", ImageChannel::Gray)?;
            material.metallic_map = map(pbr, "metallicRoughnessTexture", ImageChannel::Blue)?;
            material.roughness_map = map(pbr, "metallicRoughnessTexture", ImageChannel::Green)?;
        }
        material.normal_map = map(field, "normalTexture", ImageChannel::Gray)?;
        material.occlusion_map = map(field, "occlusionTexture", ImageChannel::Red)?;
        material.emissive_map = map(field, "emissiveTexture", ImageChannel::Gray)?;

        let factor = |owner: Option<Field<'_>>, key: &str| {
            owner.map_or(Ok(1.0), |owner| owner.or(key, Field::single, 1.0))
        };
        material.normal_scale = factor(field.get("normalTexture"), "scale")?;
        material.occlusion_strength = factor(field.get("occlusionTexture"), "strength")?;
        material.emissive = Vec3::from(field.or("emissiveFactor", Field::singles, [0.0; 3])?)
            * factor(field.extension("KHR_materials_emissive_strength"), "emissiveStrength")?;
        material.alpha_mode = match field.or("alphaMode", Field::text, "OPAQUE")? {
            "OPAQUE" => AlphaMode::Opaque,
            "MASK" => AlphaMode::Mask { cutoff: field.or("alphaCutoff", Field::single, 0.5)? },
            "BLEND" => AlphaMode::Blend,
            _ => return Err(field.need("alphaMode")?.expected("OPAQUE, MASK or BLEND")),
        };
        material.double_sided = field.or("doubleSided", Field::switch, false)?;
        material.unlit = field.extension("KHR_materials_unlit").is_some();
        self.read_shading(field, images, &mut material)?;
        for image in material.maps().map(|map| map.image).collect::<Vec<_>>() {
            if !material.source_images.contains(&image) {
                material.source_images.push(image);
            }
        }
        Ok(self.scene.add_material(material))
    }

    pub(super) fn texture(
        &mut self,
        info: Field<'a>,
        images: &[Option<ImageId>],
        channel: ImageChannel,
    ) -> Result<Option<TextureMap>> {
        let index = info.need("index")?;
        let texture = index.follow("textures")?;
        let in_extension =
            || IMAGE_SOURCES.iter().find_map(|it| texture.extension(it)?.get("source"));
        let Some(source) = texture.get("source").or_else(in_extension) else {
            let texture = label("texture", index.count()?, texture.name()?);
            self.left_out(format!("{texture}, which has no source,"));
            return Ok(None);
        };
        let Some(image) = *source.pick(images, "images")? else { return Ok(None) };
        let mut map = TextureMap::new(image);
        map.channel = channel;
        let uv_set = |set: Field<'_>| set.index(MOST_UV_SETS, "possible UV sets");
        map.uv_set = info.or("texCoord", uv_set, 0)?;
        if let Some(transform) = info.extension("KHR_texture_transform") {
            map.uv_set = transform.or("texCoord", uv_set, map.uv_set)?;
            map.transform = UvTransform {
                offset: transform.or("offset", Field::singles, [0.0; 2])?.into(),
                rotation_radians: transform.or("rotation", Field::single, 0.0)?,
                scale: transform.or("scale", Field::singles, [1.0; 2])?.into(),
            };
        }
        if let Some(sampler) = texture.optional("sampler", |it| it.follow("samplers"))? {
            const NEAREST: usize = 9728;
            map.wrap = [
                sampler.or("wrapS", wrap, Wrap::Repeat)?,
                sampler.or("wrapT", wrap, Wrap::Repeat)?,
            ];
            if sampler.optional("magFilter", Field::count)? == Some(NEAREST) {
                map.filter = Filter::Nearest;
            }
            map.min_filter = sampler.optional("minFilter", Field::count)?.and_then(min_filter);
        }
        Ok(Some(map))
    }
}

fn min_filter(code: usize) -> Option<MinFilter> {
    let (pixels, mipmaps) = match code {
        9728 => (Filter::Nearest, None),
        9729 => (Filter::Linear, None),
        9984 => (Filter::Nearest, Some(Filter::Nearest)),
        9985 => (Filter::Linear, Some(Filter::Nearest)),
        9986 => (Filter::Nearest, Some(Filter::Linear)),
        9987 => (Filter::Linear, Some(Filter::Linear)),
        _ => return None,
    };
    Some(MinFilter { pixels, mipmaps })
}

fn wrap(code: Field<'_>) -> Result<Wrap> {
    match code.count()? {
        10497 => Ok(Wrap::Repeat),
        33071 => Ok(Wrap::Clamp),
        33648 => Ok(Wrap::Mirror),
        _ => Err(code.expected("a wrapping mode")),
    }
}

/// Exporters name an embedded image after its file, and Blender drops the extension.
fn file_name(name: &str, bytes: &[u8]) -> String {
    let known =
        ["png", "jpg", "jpeg", "tga", "bmp", "tif", "tiff", "dds", "psd", "exr", "webp", "ktx2"];
    match name.rsplit_once('.') {
        Some((_, end)) if known.contains(&end.to_ascii_lowercase().as_str()) => name.to_owned(),
        _ if bytes.starts_with(b"\xFF\xD8") => format!("{name}.jpg"),
        _ => format!("{name}.png"),
    }
}
