//! The physically based shaders of Maya and 3ds Max: how to tell each, and what it calls things.

use spinney_fbx::{Object, Properties};

/// One input of a shader. Names lack the shader's prefix, and an empty one names nothing.
#[derive(Clone, Copy)]
pub(super) struct Input {
    /// The property that holds the plain value.
    pub(super) value: &'static str,
    /// The property that a texture is linked to.
    pub(super) map: &'static str,
    /// The properties that multiply both.
    pub(super) weights: &'static [&'static str],
}

const fn input(value: &'static str, map: &'static str) -> Input {
    Input { value, map, weights: &[] }
}

const NONE: Input = input("", "");

impl Input {
    const fn times(self, weights: &'static [&'static str]) -> Self {
        Self { weights, ..self }
    }
}

/// The inputs that make a surface glass.
#[derive(Clone, Copy)]
pub(super) struct Transmission {
    pub(super) prefix: &'static str,
    pub(super) weight: Input,
    /// The color of the light that passes, where the shader keeps it apart from the base color.
    pub(super) color: Input,
    pub(super) ior: &'static str,
}

pub(super) struct Shader {
    pub(super) prefix: &'static str,
    pub(super) color: Input,
    pub(super) metalness: Input,
    pub(super) roughness: Input,
    /// The value is the map's strength, here and for occlusion.
    pub(super) normal: Input,
    /// Whether that input is a bump slot, in which artists put heights as often as normals.
    pub(super) takes_heights: bool,
    pub(super) occlusion: Input,
    pub(super) emission: Input,
    pub(super) opacity: Input,
    pub(super) transmission: Option<Transmission>,
    /// Effects that are left out, each on when its property is above 0.
    pub(super) effects: &'static [&'static str],
}

const STINGRAY: Shader = Shader {
    prefix: "Maya|",
    color: input("base_color", "TEX_color_map"),
    metalness: input("metallic", "TEX_metallic_map"),
    roughness: input("roughness", "TEX_roughness_map"),
    normal: input("", "TEX_normal_map"),
    takes_heights: false,
    occlusion: input("", "TEX_ao_map"),
    emission: input("emissive", "TEX_emissive_map").times(&["emissive_intensity"]),
    opacity: input("opacity", "TEX_mask_map"),
    transmission: None,
    effects: &[],
};

/// Arnold's shader has the same inputs.
const STANDARD_SURFACE: Shader = Shader {
    prefix: "Maya|",
    color: input("baseColor", "baseColor").times(&["base"]),
    metalness: input("metalness", "metalness"),
    roughness: input("specularRoughness", "specularRoughness"),
    normal: input("", "normalCamera"),
    takes_heights: true,
    occlusion: NONE,
    emission: input("emissionColor", "emissionColor").times(&["emission"]),
    opacity: input("opacity", "opacity"),
    transmission: Some(Transmission {
        prefix: "Maya|",
        weight: input("transmission", "transmission"),
        color: input("transmissionColor", "transmissionColor"),
        ior: "specularIOR",
    }),
    effects: &[
        "Maya|subsurface",
        "Maya|sheen",
        "Maya|coat",
        "Maya|specularAnisotropy",
        "Maya|thinFilmThickness",
    ],
};

const PHYSICAL: Shader = Shader {
    prefix: "3dsMax|Parameters|",
    color: input("base_color", "base_color_map").times(&["base_weight"]),
    metalness: input("metalness", "metalness_map"),
    roughness: input("roughness", "roughness_map"),
    normal: input("bump_map_amt", "bump_map"),
    takes_heights: true,
    occlusion: NONE,
    emission: input("emit_color", "emit_color_map").times(&["emission"]),
    opacity: input("", "cutout_map"),
    transmission: Some(Transmission {
        prefix: "3dsMax|Parameters|",
        weight: input("transparency", "transparency_map"),
        color: input("trans_color", "trans_color_map"),
        ior: "trans_ior",
    }),
    effects: &[
        "3dsMax|Parameters|scattering",
        "3dsMax|Parameters|coating",
        "3dsMax|Parameters|sheen",
        "3dsMax|Parameters|thin_film",
    ],
};

const OPEN_PBR: Shader = Shader {
    metalness: input("base_metalness", "base_metalness_map"),
    roughness: input("specular_roughness", "specular_roughness_map"),
    emission: input("emission_color", "emission_color_map")
        .times(&["emission_weight", "emission_luminance"]),
    opacity: input("geometry_opacity", "geometry_opacity_map"),
    transmission: Some(Transmission {
        prefix: "3dsMax|Parameters|",
        weight: input("transmission_weight", "transmission_weight_map"),
        color: input("transmission_color", "transmission_color_map"),
        ior: "specular_ior",
    }),
    effects: &[
        "3dsMax|Parameters|subsurface_weight",
        "3dsMax|Parameters|coat_weight",
        "3dsMax|Parameters|fuzz_weight",
        "3dsMax|Parameters|thin_film_weight",
        "3dsMax|Parameters|specular_roughness_anisotropy",
    ],
    ..PHYSICAL
};

const MAX_METAL: Shader = Shader {
    prefix: "3dsMax|main|",
    color: input("baseColor", "base_color_map"),
    metalness: input("metalness", "metalness_map"),
    roughness: input("roughness", "roughness_map"),
    normal: input("bump_map_amt", "norm_map"),
    takes_heights: false,
    occlusion: input("", "ao_map"),
    emission: input("emit_color", "emit_color_map"),
    opacity: input("", "opacity_map"),
    transmission: None,
    effects: &["3dsMax|settings|normal_flip_red", "3dsMax|settings|normal_flip_green"],
};

const MAX_SPECULAR: Shader = Shader {
    metalness: NONE,
    roughness: input("glossiness", "glossiness_map"),
    effects: &[
        "3dsMax|main|Specular",
        "3dsMax|settings|normal_flip_red",
        "3dsMax|settings|normal_flip_green",
    ],
    ..MAX_METAL
};

const MAX_GLTF: Shader = Shader {
    prefix: "3dsMax|main|",
    color: input("baseColor", "baseColorMap"),
    metalness: input("metalness", "metalnessMap"),
    roughness: input("roughness", "roughnessMap"),
    normal: input("normal", "normalMap"),
    takes_heights: false,
    occlusion: input("ambientOcclusion", "ambientOcclusionMap"),
    emission: input("emissionColor", "emissionMap"),
    opacity: input("", "AlphaMap"),
    transmission: Some(Transmission {
        prefix: "3dsMax|extension|",
        weight: input("transmission", "transmissionMap"),
        color: NONE,
        ior: "indexOfRefraction",
    }),
    effects: &[
        "3dsMax|extension|enableClearCoat",
        "3dsMax|extension|enableSheen",
        "3dsMax|extension|enableSpecular",
        "3dsMax|extension|enableVolume",
    ],
};

/// The material's shader, unless it has only Lambert's or Phong's properties that we know.
pub(super) fn identify(
    material: Object<'_>,
    properties: &Properties<'_>,
) -> Option<&'static Shader> {
    let maya = material.destinations("Implementation").find_map(|implementation| {
        match implementation.properties().text("RenderAPI")?.raw() {
            b"SFX_PBS_SHADER" => Some(&STINGRAY),
            b"ARNOLD_SHADER_ID" | b"OSL" => Some(&STANDARD_SURFACE),
            _ => None,
        }
    });
    // Other shaders of the same renderers share the API's name and none of the inputs.
    let has_color = |shader: &&Shader| {
        let names = [shader.color.value, shader.color.map];
        names.iter().any(|name| properties.get(&format!("{}{name}", shader.prefix)).is_some())
    };
    let class = |half: &str| properties.integer(half).map(|id| id as u32);
    maya.filter(has_color).or_else(|| {
        match (class("3dsMax|ClassIDa")?, class("3dsMax|ClassIDb")?) {
            (0x3d6b_1cec, 0xdead_c001) => Some(&PHYSICAL),
            (0xf155_1e33, 0x37fb_1337) => Some(&OPEN_PBR),
            (0xd00f_1e00, 0xbe77_e500) => Some(&MAX_METAL),
            (0xd00f_1e00, 0x01db_ad33) => Some(&MAX_SPECULAR),
            (0x3842_0192, 0x45fe_4e1b) => Some(&MAX_GLTF),
            _ => None,
        }
    })
}
