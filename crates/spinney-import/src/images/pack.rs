//! Moves opacity into the color's alpha, and metalness and roughness into one image.

use std::collections::HashMap;

use image::imageops::{self, FilterType};
use image::{Rgba, RgbaImage};
use spinney_scene::{
    AlphaMode, Budget, Image, ImageChannel, ImageId, Limit, Material, Scene, TextureMap, Warning,
    WarningKind,
};

use super::codec::{self, Fault};

pub(super) fn all(scene: &mut Scene, budget: &Budget, warnings: &mut Vec<Warning>) {
    // Unlike glTF, FBX has no way to say that a color's alpha counts.
    let guesses_alpha = scene.source.format.starts_with("FBX");
    let ids: Vec<_> = scene.materials().map(|(id, _)| id).collect();
    let mut packer = Packer { scene, budget, packed: HashMap::new(), coverages: HashMap::new() };
    for id in ids {
        let mut material = packer.scene[id].clone();
        let results = [
            ("opacity", packer.opacity(&mut material, guesses_alpha)),
            ("metalness", packer.drop_misplaced_metalness(&mut material)),
            ("metalness and roughness", packer.metal_roughness(&mut material)),
        ];
        let lost = results
            .into_iter()
            .filter_map(|(maps, result)| Some(format!("the {maps} map, as {}", result.err()?)));
        let lost: Vec<_> = lost.collect();
        if !lost.is_empty() {
            let message = format!("material {:?}: left out {}", material.name, lost.join("; "));
            warnings.push(Warning::new(WarningKind::Unsupported, message));
        }
        packer.scene[id] = material;
    }
}

#[derive(Debug, thiserror::Error)]
enum Loss {
    #[error("its UV set or placement differs from the {0} map's")]
    Placement(&'static str),
    #[error(transparent)]
    Image(#[from] Fault),
}

/// Where one channel of a packed image comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Plane {
    image: ImageId,
    channel: ImageChannel,
    inverted: bool,
}

impl Plane {
    fn of(map: TextureMap) -> Self {
        Self { image: map.image, channel: map.channel, inverted: map.inverted }
    }

    fn read(self, Rgba([red, green, blue, alpha]): Rgba<u8>) -> u8 {
        let value = match self.channel {
            ImageChannel::Red => red,
            ImageChannel::Green => green,
            ImageChannel::Blue => blue,
            ImageChannel::Alpha => alpha,
            _ => ((u16::from(red) + u16::from(green) + u16::from(blue)) / 3) as u8,
        };
        if self.inverted { !value } else { value }
    }
}

/// What an image's alpha does to a surface.
#[derive(Clone, Copy, PartialEq)]
enum Coverage {
    Solid,
    CutOut,
    Soft,
}

impl Coverage {
    fn of(pixels: &RgbaImage) -> Self {
        let count = |test: fn(u8) -> bool| pixels.pixels().filter(|pixel| test(pixel[3])).count();
        let (clear, solid) = (count(|alpha| alpha < 26), count(|alpha| alpha > 229));
        let between = count(|alpha| (26..=229).contains(&alpha));
        if count(|alpha| alpha < 250) == 0 {
            Self::Solid
        // A leaf's antialiased edge is smaller than both the leaf and the gap around it.
        } else if between < solid.min(clear) {
            Self::CutOut
        } else {
            Self::Soft
        }
    }
}

struct Packer<'a> {
    scene: &'a mut Scene,
    budget: &'a Budget,
    packed: HashMap<[Option<Plane>; 4], ImageId>,
    coverages: HashMap<ImageId, Coverage>,
}

impl Packer<'_> {
    fn opacity(&mut self, material: &mut Material, guesses_alpha: bool) -> Result<(), Loss> {
        let color = self.present(material.base_color_map);
        let Some(mut opacity) = self.present(material.opacity_map) else {
            if let Some(color) =
                color.filter(|_| guesses_alpha && material.alpha_mode == AlphaMode::Opaque)
                && self.coverage(color.image)? == Coverage::CutOut
            {
                cut_out(material);
            }
            return Ok(());
        };
        material.opacity_map = None;
        let in_color = color.is_some_and(|color| color.image == opacity.image);
        let image = if in_color {
            opacity.image
        } else {
            if color.is_some_and(|color| !coincide(color, opacity)) {
                return Err(Loss::Placement("color"));
            }
            if opacity.channel == ImageChannel::Alpha
                && self.coverage(opacity.image)? == Coverage::Solid
            {
                opacity.channel = ImageChannel::Gray;
            }
            let plane =
                |channel| color.map(|color| Plane { image: color.image, channel, inverted: false });
            let [red, green, blue] =
                [ImageChannel::Red, ImageChannel::Green, ImageChannel::Blue].map(plane);
            let image = self.pack([red, green, blue, Some(Plane::of(opacity))])?;
            let mut map = color.unwrap_or(opacity);
            (map.image, map.factor) = (image, color.and_then(|color| color.factor));
            material.base_color_map = Some(map);
            image
        };
        // A map with no factor comes from a source that has stated its own mode.
        let Some(factor) = opacity.factor else { return Ok(()) };
        match self.coverage(image)? {
            Coverage::Solid => return Ok(()),
            Coverage::CutOut => cut_out(material),
            Coverage::Soft => material.alpha_mode = AlphaMode::Blend,
        }
        material.base_color.w = factor.x;
        Ok(())
    }

    /// One image has one placement, and roughness shows more than metalness does.
    fn drop_misplaced_metalness(&self, material: &mut Material) -> Result<(), Loss> {
        match self.present(material.metallic_map).zip(self.present(material.roughness_map)) {
            Some((metal, rough)) if !coincide(metal, rough) => {
                material.metallic_map = None;
                Err(Loss::Placement("roughness"))
            }
            _ => Ok(()),
        }
    }

    fn metal_roughness(&mut self, material: &mut Material) -> Result<(), Loss> {
        let (metal, rough) =
            (self.present(material.metallic_map), self.present(material.roughness_map));
        let Some(mut map) = rough.or(metal) else { return Ok(()) };
        (material.metallic_map, material.roughness_map) = (None, None);
        let planes = [rough, metal].map(|map| map.map(Plane::of));
        let in_place = [ImageChannel::Green, ImageChannel::Blue]
            .map(|channel| Some(Plane { image: map.image, channel, inverted: false }));
        if planes != in_place {
            map.image = self.pack([None, planes[0], planes[1], None])?;
        }
        // A channel with no source is full, so that the plain value shows through.
        let reading = |channel, source: Option<TextureMap>| {
            let mut map = map;
            (map.channel, map.inverted) = (channel, false);
            map.factor = source.and_then(|source| source.factor);
            Some(map)
        };
        material.metallic_map = reading(ImageChannel::Blue, metal);
        material.roughness_map = reading(ImageChannel::Green, rough);
        Ok(())
    }

    /// An image of these channels, as wide and as high as the largest source.
    fn pack(&mut self, planes: [Option<Plane>; 4]) -> Result<ImageId, Fault> {
        if let Some(&id) = self.packed.get(&planes) {
            return Ok(id);
        }
        let mut ids: Vec<_> = planes.iter().flatten().map(|plane| plane.image).collect();
        ids.dedup();
        let sources = ids.iter().map(|&id| self.decode(id));
        let sources = sources.collect::<Result<Vec<_>, _>>()?;
        let (width, height) = (sources.iter()).fold((1, 1), |(width, height), source| {
            (source.width().max(width), source.height().max(height))
        });
        codec::claim_pixels((width, height), 1, self.budget)?;
        let mut pixels = RgbaImage::from_pixel(width, height, Rgba([u8::MAX; 4]));
        for (&id, mut source) in ids.iter().zip(sources) {
            if source.dimensions() != (width, height) {
                // Resizing goes by way of rows of floats.
                codec::claim_pixels((source.width(), height), 4, self.budget)?;
                source = imageops::resize(&source, width, height, FilterType::Triangle);
            }
            for (channel, plane) in planes.iter().enumerate() {
                let Some(plane) = plane.filter(|plane| plane.image == id) else { continue };
                for (pixel, &from) in pixels.pixels_mut().zip(source.pixels()) {
                    pixel[channel] = plane.read(from);
                }
            }
        }
        let mut image = Image::default();
        image.name = ids.iter().map(|&id| &*self.scene[id].name).collect::<Vec<_>>().join("+");
        let coverage = Coverage::of(&pixels);
        image.data = Some(codec::encode(pixels)?);
        let id = self.scene.add_image(image);
        self.coverages.insert(id, coverage);
        self.packed.insert(planes, id);
        Ok(id)
    }

    fn coverage(&mut self, id: ImageId) -> Result<Coverage, Fault> {
        if !self.coverages.contains_key(&id) {
            let has_alpha = self.scene[id].data.as_deref().is_some_and(codec::has_alpha_channel);
            let pixels = has_alpha.then(|| self.decode(id)).transpose()?;
            self.coverages.insert(id, pixels.as_ref().map_or(Coverage::Solid, Coverage::of));
        }
        Ok(self.coverages[&id])
    }

    fn present(&self, map: Option<TextureMap>) -> Option<TextureMap> {
        map.filter(|map| self.scene[map.image].data.is_some())
    }

    fn decode(&self, id: ImageId) -> Result<RgbaImage, Fault> {
        let Image { name, data, .. } = &self.scene[id];
        let bytes = data.as_deref().unwrap_or_default();
        // An image of few pixels may still be long, and be packed with many others.
        self.budget.claim(Limit::UnpackedBytes, name.len() + bytes.len())?;
        codec::decode(bytes, self.budget)
    }
}

fn coincide(a: TextureMap, b: TextureMap) -> bool {
    a.uv_set == b.uv_set && a.transform == b.transform
}

/// Leaves are single sheets, and FBX does not say which materials are seen from behind.
fn cut_out(material: &mut Material) {
    material.alpha_mode = AlphaMode::Mask { cutoff: 0.5 };
    material.double_sided = true;
}
