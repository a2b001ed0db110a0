use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use crate::{ImageId, MapUsage, MaterialExtension, PropertyMap, SpecularGlossiness};

/// A metal-roughness material. Colors are linear, and each map multiplies its factor.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// As the artist named it.
    pub name: String,
    /// What the artist attached to it.
    pub properties: PropertyMap,
    /// Red, green, blue and opacity.
    pub base_color: Vec4,
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0 to 1.
    pub roughness: f32,
    /// May exceed 1.
    pub emissive: Vec3,
    /// The strength of the normal map.
    pub normal_scale: f32,
    /// The strength of the occlusion map, from 0 to 1.
    pub occlusion_strength: f32,
    /// What opacity does.
    pub alpha_mode: AlphaMode,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// Whether lights are ignored.
    pub unlit: bool,
    /// What the source has no way to say, and is guessed from the pictures.
    pub guesses: Guesses,
    /// Color, with opacity in its alpha unless there is an `opacity_map`.
    pub base_color_map: Option<TextureMap>,
    /// Opacity, where the source keeps it apart from the color.
    pub opacity_map: Option<TextureMap>,
    /// Metalness.
    pub metallic_map: Option<TextureMap>,
    /// Roughness.
    pub roughness_map: Option<TextureMap>,
    /// Normals in tangent space.
    pub normal_map: Option<TextureMap>,
    /// Normals or heights, which only the pixels tell apart. A `normal_map` wins over it.
    pub bump_map: Option<TextureMap>,
    /// Ambient occlusion.
    pub occlusion_map: Option<TextureMap>,
    /// Emitted color.
    pub emissive_map: Option<TextureMap>,
    /// Further effects, each at most once.
    pub extensions: Vec<MaterialExtension>,
    /// Shading that is converted when the textures are made.
    pub specular_glossiness: Option<SpecularGlossiness>,
    /// Every image that the source links to the material, for any purpose, the color first.
    pub source_images: Vec<ImageId>,
}

impl Material {
    /// A white, rough, opaque material that is not metal.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            properties: PropertyMap::default(),
            base_color: Vec4::ONE,
            metallic: 0.0,
            roughness: 1.0,
            emissive: Vec3::ZERO,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha_mode: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
            guesses: Guesses::NONE,
            base_color_map: None,
            opacity_map: None,
            metallic_map: None,
            roughness_map: None,
            normal_map: None,
            bump_map: None,
            occlusion_map: None,
            emissive_map: None,
            extensions: Vec::new(),
            specular_glossiness: None,
            source_images: Vec::new(),
        }
    }

    /// The maps that are set.
    pub fn maps(&self) -> impl Iterator<Item = &TextureMap> {
        [
            &self.base_color_map,
            &self.opacity_map,
            &self.metallic_map,
            &self.roughness_map,
            &self.normal_map,
            &self.bump_map,
            &self.occlusion_map,
            &self.emissive_map,
        ]
        .into_iter()
        .chain(self.specular_glossiness.iter().map(|it| &it.map))
        .chain(self.extensions.iter().flat_map(|it| &it.maps).map(|it| &it.map))
        .flatten()
    }

    /// The UV set along which the material needs tangents, if it does.
    pub fn tangent_uv_set(&self) -> Option<usize> {
        let mut maps = self.extensions.iter().flat_map(|it| &it.maps);
        let normals =
            self.normal_map.or_else(|| maps.find(|it| it.usage == MapUsage::Normals)?.map);
        if let Some(normals) = normals {
            return Some(normals.uv_set);
        }
        let anisotropy = self.extensions.iter().find(|it| it.name == "KHR_materials_anisotropy")?;
        Some(anisotropy.maps.iter().find_map(|it| it.map).map_or(0, |map| map.uv_set))
    }

    /// Every map field, set or not.
    pub fn maps_mut(&mut self) -> impl Iterator<Item = &mut Option<TextureMap>> {
        [
            &mut self.base_color_map,
            &mut self.opacity_map,
            &mut self.metallic_map,
            &mut self.roughness_map,
            &mut self.normal_map,
            &mut self.bump_map,
            &mut self.occlusion_map,
            &mut self.emissive_map,
        ]
        .into_iter()
        .chain(self.specular_glossiness.iter_mut().map(|it| &mut it.map))
        .chain(self.extensions.iter_mut().flat_map(|it| &mut it.maps).map(|it| &mut it.map))
    }
}

/// The parts of a [`Material`] that its pictures may decide.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Guesses {
    /// Whether alpha in the color map may cut holes, though nothing says so.
    pub alpha: bool,
    /// Whether a material that turns out to be a cut-out is drawn from behind too.
    pub double_sided: bool,
    /// The cutoff of such a material.
    pub cutoff: f32,
}

impl Guesses {
    /// For a format that states it all, as glTF does.
    pub const NONE: Self = Self { alpha: false, double_sided: false, cutoff: 0.5 };
    /// For one that states none of it, as FBX.
    pub const ALL: Self = Self { alpha: true, double_sided: true, cutoff: 0.5 };
}

/// What a [`Material`]'s opacity does.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing.
    Opaque,
    /// It cuts holes.
    Mask {
        /// The least opacity that is drawn.
        cutoff: f32,
    },
    /// It blends the surface with what is behind.
    Blend,
}

/// How a material samples an image.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct TextureMap {
    /// The pixels.
    pub image: ImageId,
    /// Which of the mesh's UV sets addresses them.
    pub uv_set: usize,
    /// Applied to the UVs before sampling.
    pub transform: UvTransform,
    /// What lies beyond the image along U, and along V.
    pub wrap: [Wrap; 2],
    /// How pixels are magnified.
    pub filter: Filter,
    /// How they are minified. Without one, by `filter`, with mipmaps.
    pub min_filter: Option<MinFilter>,
    /// Where a map of single numbers keeps them. Colors and normals ignore this.
    pub channel: ImageChannel,
    /// Whether a map of single numbers holds 1 minus the value, as glossiness does for roughness.
    /// In a normal map, it says that green points down.
    pub inverted: bool,
    /// Stands in for the material's factor while the image is at hand. In many tools a texture
    /// replaces the color that it is linked to, which returns if the file is missing. A map of
    /// single numbers uses the first component.
    pub factor: Option<Vec3>,
}

impl TextureMap {
    /// The image, repeated over the first UV set.
    pub fn new(image: ImageId) -> Self {
        Self {
            image,
            uv_set: 0,
            transform: UvTransform::IDENTITY,
            wrap: [Wrap::Repeat; 2],
            filter: Filter::Linear,
            min_filter: None,
            channel: ImageChannel::Gray,
            inverted: false,
            factor: None,
        }
    }

    /// Whether the sampler reads smaller levels of the image. A palette's often does not.
    pub fn uses_mipmaps(&self) -> bool {
        self.min_filter.is_none_or(|filter| filter.mipmaps.is_some())
    }
}

/// How an image is minified.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct MinFilter {
    /// Between the pixels of one level.
    pub pixels: Filter,
    /// Between levels. Without one, only the full image is read.
    pub mipmaps: Option<Filter>,
}

/// A scale, then a rotation, then an offset, all about the image's top left corner.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct UvTransform {
    /// In image widths and heights.
    pub offset: Vec2,
    /// Counterclockwise as the image is seen, which takes +U toward -V.
    pub rotation_radians: f32,
    /// The number of repeats.
    pub scale: Vec2,
}

impl UvTransform {
    /// The transform that changes nothing.
    pub const IDENTITY: Self = Self { offset: Vec2::ZERO, rotation_radians: 0.0, scale: Vec2::ONE };
}

/// What lies beyond an image's edge.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The image again.
    Repeat,
    /// Its mirror image.
    Mirror,
    /// The edge's color.
    Clamp,
}

/// How an image is read between its pixels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// Smoothly.
    Linear,
    /// As blocks.
    Nearest,
}

/// The part of a pixel that holds a single number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ImageChannel {
    /// The red channel.
    Red,
    /// The green channel.
    Green,
    /// The blue channel.
    Blue,
    /// The alpha channel.
    Alpha,
    /// The brightness of the color.
    Gray,
}

/// An image file, embedded or linked.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Image {
    /// A name for people.
    pub name: String,
    /// The paths that the source gives for this one file, as written, a relative one first.
    /// They are untrusted, and may come from another machine.
    pub paths: Vec<String>,
    /// The file's bytes, once they are known.
    pub data: Option<Arc<[u8]>>,
    /// The file that a linked image was found in, as whoever found it names that.
    pub file: Option<String>,
    /// Where an exported model links the image, in place of embedding it: a relative URI.
    pub uri: Option<String>,
    /// Whether that file is a Basis texture, which only some readers take.
    pub is_basis: bool,
}
