//! The values that several tables have, and the defaults that serde can name only as functions.

use std::path::Path;

use serde::Serialize;
use spinney_vegetation as vegetation;

/// Mirrors enums of the vegetation system. The first variant is the default.
macro_rules! choices {
    ($($name:ident { $first:ident, $($other:ident),* })*) => {$(
        tables!(
            #[derive(Clone, Copy, Default, Serialize)]
            pub(crate) enum $name { #[default] $first, $($other),* }
        );

        impl From<$name> for vegetation::$name {
            fn from(choice: $name) -> Self {
                match choice { $name::$first => Self::$first, $($name::$other => Self::$other),* }
            }
        }
    )*};
}

choices! {
    CellValue { Random, Distance }
    Order { Hashed, Rows }
    MixOp { Average, Initialize, Normal, Multiply, Add, Subtract, Min, Max, Screen, Overlay }
    Sampling { Point, Bilinear }
    SnapMode { Corner, Center }
    Sort { None, Ascending, Descending }
    Stage { Pre, Post }
    Wrap { Repeat, Clamp, Zero }
}

pub(crate) type Vector = [f64; 3];

tables!(
    #[derive(Clone, Copy, Serialize)]
    #[serde(try_from = "[f64; 2]", into = "[f64; 2]")]
    #[cfg_attr(feature = "schema", schemars(inline))]
    pub(crate) struct Range(pub(crate) vegetation::Range);

    // A path from the world file's folder, as it was typed.
    #[serde(try_from = "String")]
    #[cfg_attr(feature = "schema", schemars(inline))]
    pub(crate) struct FileName(pub(crate) String);
);

impl TryFrom<[f64; 2]> for Range {
    type Error = String;

    fn try_from([low, high]: [f64; 2]) -> Result<Self, String> {
        let range = vegetation::Range::new(low, high).map(Self);
        range.map_err(|_| format!("must have its low end first, not [{low}, {high}]"))
    }
}

impl From<Range> for [f64; 2] {
    fn from(Range(range): Range) -> Self {
        [range.low(), range.high()]
    }
}

impl TryFrom<String> for FileName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        spinney_text::toml::locate(&name, Path::new("")).map(|_| Self(name))
    }
}

pub(super) fn range<const LOW: i32, const HIGH: i32>() -> Range {
    Range(vegetation::Range::new(LOW.into(), HIGH.into()).expect("a default is in order"))
}

pub(super) fn significant() -> Range {
    Range(vegetation::Range::SIGNIFICANT)
}

pub(super) fn one<T: From<u8>>() -> T {
    T::from(1)
}

pub(super) fn percent<const PERCENT: u8>() -> f64 {
    f64::from(PERCENT) / 100.0
}

pub(super) fn yes() -> bool {
    true
}
