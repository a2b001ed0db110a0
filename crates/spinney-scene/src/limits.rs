//! How much a model file may ask for.

use std::fmt;
use std::str::FromStr;

macro_rules! limits {
    ($($(#[$doc:meta])* $field:ident, $variant:ident = $default:expr, $excess:literal;)*) => {
        /// How much a model file may ask for. The defaults are above what real files need.
        ///
        /// A *total* grows with the input: it is granted once, and once more for every 256 KiB of
        /// the model and the files that it links.
        ///
        /// ```
        /// let mut limits = spinney_scene::Limits::default();
        /// limits.set("nodes", 500)?;
        /// assert_eq!(limits.nodes, 500);
        /// # Ok::<(), spinney_scene::UnknownLimit>(())
        /// ```
        #[derive(Debug, Clone, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Limits {
            $($(#[$doc])* pub $field: u64,)*
        }

        /// One of the [`Limits`]. It displays as the name of its field, and parses from that.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Limit {
            $($(#[$doc])* $variant,)*
        }

        impl Default for Limits {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl Limits {
            /// The value of one limit.
            pub fn get(&self, limit: Limit) -> u64 {
                match limit {
                    $(Limit::$variant => self.$field,)*
                }
            }

            /// Changes the limit of this name.
            pub fn set(&mut self, name: &str, value: u64) -> Result<(), UnknownLimit> {
                match name.parse()? {
                    $(Limit::$variant => self.$field = value,)*
                }
                Ok(())
            }
        }

        impl Limit {
            /// Every limit.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The name of its field.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($field),)*
                }
            }

            fn describe_excess(self, allowed: u64) -> String {
                match self {
                    $(Self::$variant => format!($excess, allowed),)*
                }
            }
        }
    };
}

limits! {
    /// The depth of FBX records. JSON is held to it too, and never goes deeper than 127.
    nesting, Nesting = 256, "the data is nested more than {} deep";
    /// The nodes of a scene.
    nodes, Nodes = 10_000_000, "the scene has more than {} nodes";
    /// The numbers in an array of a binary FBX file, or the elements read from a glTF accessor.
    array_length, ArrayLength = 1 << 29, "the array has more than {} elements";
    /// The corners of one polygon.
    polygon_corners, PolygonCorners = 1 << 18, "a polygon has more than {} corners";
    /// A total: about the memory that a file's arrays, and all that it uses many times, unpack to.
    /// Work that takes no memory counts as well.
    unpacked_bytes, UnpackedBytes = 64 << 20, "the file unpacks to more than {} bytes";
    /// A total: the samples that are taken to bake the animation of an FBX file.
    animation_samples, AnimationSamples = 1 << 22, "the animation needs more than {} samples";
    /// The width and the height of an image.
    image_side, ImageSide = 16_384, "the image is more than {} pixels wide or high";
    /// A total: the pixels that are decoded or made, to convert images and to pack their channels.
    image_pixels, ImagePixels = 1 << 27, "the images unpack to more than {} pixels";
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Limit {
    type Err = UnknownLimit;

    fn from_str(name: &str) -> Result<Self, UnknownLimit> {
        let found = Self::ALL.iter().copied().find(|limit| limit.name() == name);
        found.ok_or_else(|| UnknownLimit { name: name.to_owned() })
    }
}

/// A name that no [`Limit`] has. Its message lists those that there are.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("unknown limit {name:?}; expected one of {}", known_names())]
#[non_exhaustive]
pub struct UnknownLimit {
    /// As it was given.
    pub name: String,
}

fn known_names() -> String {
    Limit::ALL.iter().map(|limit| format!("`{limit}`")).collect::<Vec<_>>().join(", ")
}

/// A file asks for more than one of the [`Limits`] allows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("{}; to allow that, raise the limit `{limit}` from {value}", limit.describe_excess(*allowed))]
#[non_exhaustive]
pub struct LimitExceeded {
    /// Which one.
    pub limit: Limit,
    /// What it was set to.
    pub value: u64,
    /// What that came to for this file. Only for a total is it more than `value`.
    pub allowed: u64,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_sets_its_own_limit() {
        for &limit in Limit::ALL {
            let mut limits = Limits::default();
            limits.set(limit.name(), 7).unwrap();
            let changed = Limit::ALL.iter().filter(|&&other| limits.get(other) == 7);
            assert_eq!(changed.collect::<Vec<_>>(), [&limit]);
        }
    }

    #[test]
    fn unknown_name_is_told_the_known_ones() {
        let message = Limits::default().set("node", 1).unwrap_err().to_string();
        assert!(
            message.starts_with("unknown limit \"node\"; expected one of `nesting`, `nodes`, ")
        );
    }
}
