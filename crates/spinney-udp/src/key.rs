use std::ops::RangeInclusive;
use std::sync::LazyLock;

use spinney_scene::Value;

use crate::value::{count, has_decimal_comma, number, switch, text, vector};
use crate::{Error, Shape, Tangents, VertexColors};

/// The coarsest level that a property may name.
const COARSEST_LEVEL: u8 = 4;

/// How many levels a switch asks for.
const USUAL_GENERATED_LEVELS: u16 = 3;

/// A name or a key may be repeated for every node below the one that has it.
pub(crate) const MAX_NAME_BYTES: usize = 1024;

/// A tetrahedron has the fewest.
pub(crate) const HULL_VERTICES: RangeInclusive<u16> = 4..=255;
pub(crate) const HULLS: RangeInclusive<u16> = 1..=1024;
pub(crate) const IMPOSTOR_SIZES: RangeInclusive<u16> = 32..=4096;

/// A property that the rules act on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Key {
    Material,
    Lod,
    LodGenerate,
    LodRatio,
    LodError,
    LodFoliage,
    LodImpostor,
    LodImpostorSize,
    Tangents,
    VertexColors,
    Omit,
    Collision,
    PhysicsVisible,
    PhysicsName,
    PhysicsMaterial,
    MaxVertices,
    MaxHulls,
    Scale,
    Rotation,
    Translation,
    Origin,
    Component,
}

const KEYS: [(Key, &str); 22] = [
    (Key::Material, "o3de.default.material"),
    (Key::Lod, "o3de.default.lod"),
    (Key::LodGenerate, "o3de.default.lod.generate"),
    (Key::LodRatio, "o3de.default.lod.ratio"),
    (Key::LodError, "o3de.default.lod.error"),
    (Key::LodFoliage, "o3de.default.lod.foliage"),
    (Key::LodImpostor, "o3de.default.lod.impostor"),
    (Key::LodImpostorSize, "o3de.default.lod.impostor_size"),
    (Key::Tangents, "o3de.default.tangents"),
    (Key::VertexColors, "o3de.default.vertex_colors"),
    (Key::Collision, "o3de.default.physics.collision"),
    (Key::PhysicsVisible, "o3de.default.physics.visible"),
    (Key::Omit, "o3de.default.omit"),
    (Key::PhysicsName, "o3de.default.physics.name"),
    (Key::PhysicsMaterial, "o3de.default.physics.material"),
    (Key::MaxVertices, "o3de.default.physics.max_vertices"),
    (Key::MaxHulls, "o3de.default.physics.max_hulls"),
    (Key::Scale, "o3de.default.coordinate.scale"),
    (Key::Rotation, "o3de.default.coordinate.rotation"),
    (Key::Translation, "o3de.default.coordinate.translation"),
    (Key::Origin, "o3de.default.coordinate.origin"),
    (Key::Component, "o3de.entity.component"),
];

static NORMALIZED: LazyLock<[String; KEYS.len()]> =
    LazyLock::new(|| KEYS.map(|(_, name)| normalize(name)));

/// A key's value, once it is known to be good.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Setting {
    Text(String),
    Level(u8),
    Tangents(Tangents),
    VertexColors(VertexColors),
    /// `None` is a switch that is off.
    Collision(Option<Shape>),
    Switch(bool),
    Count(u16),
    Number(f64),
    Vector([f64; 3]),
}

/// The form in which all spellings of a key are equal.
///
/// Maya allows no dots in a name, and escapes those that it imports. Houdini exports a parameter's
/// label, which has spaces. It and Modo export only what starts with `FBX_`.
pub(crate) fn normalize(spelling: &str) -> String {
    let folded = spelling.trim().to_lowercase().replace("fbxasc046", ".").replace(['_', ' '], ".");
    folded.strip_prefix("fbx.").unwrap_or(&folded).to_owned()
}

/// Whether a key is addressed to the rules, known to them or not.
pub(crate) fn is_reserved(spelling: &str) -> bool {
    normalize(spelling).starts_with("o3de.")
}

impl Key {
    pub(crate) fn parse(spelling: &str) -> Result<Self, Error> {
        let (wanted, known) = (normalize(spelling), || KEYS.into_iter().zip(&*NORMALIZED));
        let found = known().find(|&(_, it)| *it == wanted && spelling.len() <= MAX_NAME_BYTES);
        found.map(|((key, _), _)| key).ok_or_else(|| {
            // Without the start that all keys share, which would make every one seem alike.
            let end = |key: &str| {
                key.trim_start_matches("o3de.").trim_start_matches("default.").to_owned()
            };
            let likeliest =
                spinney_text::nearest(&end(&wanted), NORMALIZED.iter().map(|it| end(it)));
            let nearest =
                known().find(|(_, it)| Some(end(it)) == likeliest).map(|((_, name), _)| name);
            Error::UnknownKey { key: spelling.into(), nearest }
        })
    }

    /// Whether the key means something only on a node that has a mesh.
    pub(crate) fn needs_mesh(self) -> bool {
        matches!(self, Self::Material | Self::Tangents | Self::VertexColors)
    }

    /// Whether the key speaks of a node with all below it, so that a file needs it only once.
    pub(crate) fn covers_subtree(self) -> bool {
        matches!(
            self,
            Self::Scale | Self::Rotation | Self::Translation | Self::Origin | Self::Component
        )
    }

    fn takes_fractions(self) -> bool {
        matches!(
            self,
            Self::LodRatio | Self::LodError | Self::Scale | Self::Rotation | Self::Translation
        )
    }

    /// Reads a value, or blames the key as it was spelled.
    pub(crate) fn read_as(self, spelling: &str, value: &Value) -> Result<Setting, Error> {
        self.read(value).map_err(|expected| Error::Value {
            key: spelling.into(),
            value: value.to_string(),
            expected: if self.takes_fractions() && has_decimal_comma(value) {
                format!("{expected}; write a decimal point, not a comma")
            } else {
                expected.into()
            },
        })
    }

    /// Reads a value, or says what was expected.
    pub(crate) fn read(self, value: &Value) -> Result<Setting, &'static str> {
        let word = text(value).unwrap_or_default().to_lowercase();
        let name = |expected| match text(value).ok_or(expected)? {
            long if long.len() > MAX_NAME_BYTES => Err("at most 1024 bytes long"),
            name => Ok(Setting::Text(name.into())),
        };
        match self {
            Self::Material => name("a material's path"),
            Self::PhysicsName | Self::PhysicsMaterial | Self::Origin | Self::Component => {
                name("a name, as text")
            }
            Self::Lod => (0..=COARSEST_LEVEL)
                .find(|&level| number(value) == Some(level.into()))
                .map(Setting::Level)
                .ok_or("a whole number from 0 to 4"),
            Self::LodGenerate => count(value, 0..=COARSEST_LEVEL.into())
                .or_else(|| Some(if switch(value)? { USUAL_GENERATED_LEVELS } else { 0 }))
                .map(Setting::Count)
                .ok_or("true, false or a whole number from 0 to 4"),
            Self::LodRatio => (number(value).filter(|&it| it > 0.0 && it < 1.0))
                .map(Setting::Number)
                .ok_or("a number above 0 and below 1"),
            Self::LodError => (number(value).filter(|&it| it > 0.0 && it <= 1.0))
                .map(Setting::Number)
                .ok_or("a number above 0 and at most 1"),
            Self::LodImpostorSize => count(value, IMPOSTOR_SIZES)
                .map(Setting::Count)
                .ok_or("a whole number from 32 to 4096"),
            Self::LodFoliage | Self::LodImpostor | Self::PhysicsVisible | Self::Omit => {
                switch(value).map(Setting::Switch).ok_or("true or false")
            }
            Self::MaxVertices => count(value, HULL_VERTICES)
                .map(Setting::Count)
                .ok_or("a whole number from 4 to 255"),
            Self::MaxHulls => {
                count(value, HULLS).map(Setting::Count).ok_or("a whole number from 1 to 1024")
            }
            Self::Tangents => match word.as_str() {
                "mikkt" => Ok(Setting::Tangents(Tangents::Mikkt)),
                "source" => Ok(Setting::Tangents(Tangents::Source)),
                "none" => Ok(Setting::Tangents(Tangents::None)),
                _ => Err("`mikkt`, `source` or `none`"),
            },
            Self::VertexColors => match word.as_str() {
                "tint" => Ok(Setting::VertexColors(VertexColors::Tint)),
                "srgb" => Ok(Setting::VertexColors(VertexColors::Srgb)),
                "data" => Ok(Setting::VertexColors(VertexColors::Data)),
                "none" => Ok(Setting::VertexColors(VertexColors::None)),
                _ => Err("`tint`, `srgb`, `data` or `none`"),
            },
            Self::Collision => Ok(Setting::Collision(match (switch(value), word.as_str()) {
                (Some(false), _) => None,
                (Some(true), _) | (_, "mesh") => Some(Shape::Mesh),
                (_, "convex") => Some(Shape::Convex),
                (_, "decompose") => Some(Shape::Decompose),
                (_, "box") => Some(Shape::Box),
                (_, "sphere") => Some(Shape::Sphere),
                (_, "capsule") => Some(Shape::Capsule),
                (_, "trunk") => Some(Shape::Trunk),
                _ => {
                    return Err(
                        "true, false, `mesh`, `convex`, `decompose`, `box`, `sphere`, `capsule` or `trunk`",
                    );
                }
            })),
            Self::Scale => {
                number(value).filter(|&it| it > 0.0).map(Setting::Number).ok_or("a number above 0")
            }
            Self::Rotation => vector(value).map(Setting::Vector).ok_or("three angles in degrees"),
            Self::Translation => {
                vector(value).map(Setting::Vector).ok_or("three lengths in meters")
            }
        }
    }
}
