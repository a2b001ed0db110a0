//! Gradients: by name, as a table, or as a bare number.

use serde::Serialize;

use super::*;

tables!(
    #[cfg_attr(feature = "schema", schemars(untagged))]
    pub(crate) enum Gradient {
        Table(Box<GradientKind>),
        String(String),
        Number(f64),
    }

    #[cfg_attr(feature = "schema", schemars(tag = "kind", inline))]
    pub(crate) enum GradientKind {
        /// The same everywhere.
        Constant {
            /// Clamped to 0..1.
            #[serde(default = "one::<f64>")]
            value: f64,
        },
        /// White noise.
        Random {
            /// Joins the world's seed. By default it comes from the gradient's name or place.
            seed: Option<i64>,
        },
        /// Smooth noise around 0.5.
        Perlin {
            /// Joins the world's seed. By default it comes from the gradient's name or place.
            seed: Option<i64>,
            /// Cells to the meter in the first octave.
            #[serde(default = "one::<f64>")]
            frequency: f64,
            /// Each has twice the frequency of the last.
            #[serde(default = "one::<u32>")]
            #[cfg_attr(feature = "schema", schemars(range(min = 1, max = 16)))]
            octaves: u32,
            /// Each octave's weight, relative to the last.
            #[serde(default = "one::<f64>")]
            #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
            persistence: f64,
            /// Shifts the lattice, on which the noise is constant, by this many cells.
            #[serde(default = "perlin_offset")]
            offset: [f64; 2],
        },
        /// Voronoi cells.
        Cells {
            /// About how wide each is, in meters.
            #[serde(default = "ten")]
            #[cfg_attr(feature = "schema", schemars(extend("exclusiveMinimum" = 0)))]
            size: f64,
            /// Joins the world's seed.
            #[serde(default)]
            seed: i64,
            /// A random value for each cell, or the distance to its center.
            #[serde(default)]
            value: CellValue,
        },
        /// 1 near the plants of some areas, falling to 0.
        Proximity {
            /// Their names. They must be on an earlier grid.
            #[cfg_attr(feature = "schema", schemars(length(min = 1)))]
            areas: Vec<String>,
            /// The distances at which it is 1 and 0.
            #[serde(default = "range::<0, 5>")]
            range: Range,
        },
        /// A picture whose pixels tile a rectangle.
        Image {
            #[cfg_attr(feature = "schema", schemars(flatten))]
            rest: Picture,
            /// Gray serves r, g and b.
            #[serde(default)]
            channel: Channel,
            /// What lies outside the rectangle.
            #[serde(default)]
            wrap: Wrap,
            /// Whether pixels blend.
            #[serde(default)]
            sampling: Sampling,
        },
        /// Where the highest ground lies in a range.
        Altitude {
            /// In meters.
            #[serde(default = "range::<0, 128>")]
            range: Range,
            /// Gives the heights, in place of `range`.
            shape: Option<ShapeKind>,
        },
        /// Where the highest ground's slope lies in a range.
        Slope {
            /// In degrees.
            #[serde(default = "range::<0, 20>")]
            range: Range,
            /// Only `smoothstep` takes a band's keys.
            #[serde(default)]
            ramp: Ramp,
            #[cfg_attr(feature = "schema", schemars(flatten))]
            rest: Band,
        },
        /// The largest weight of some tags.
        SurfaceMask {
            /// The tags to look for.
            tags: Vec<String>,
        },
        /// 1 inside a shape, fading outside.
        ShapeFalloff {
            /// Where it is 1.
            shape: ShapeKind,
            /// The distance at which it is 0.
            #[serde(default = "one::<f64>")]
            #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
            width: f64,
            /// Measures from the point's own height, and not from above.
            #[serde(default)]
            use_height: bool,
            /// Measures at this height, and not from above.
            at_height: Option<f64>,
        },
        /// 1 minus the input.
        Invert {
            /// A gradient's name, a table or a number.
            input: Gradient,
        },
        /// 0 or 1.
        Threshold {
            /// A gradient's name, a table or a number.
            input: Gradient,
            /// An input above this gives 1.
            #[serde(default = "percent::<50>")]
            threshold: f64,
        },
        /// Maps one range onto another.
        Levels {
            /// A gradient's name, a table or a number.
            input: Gradient,
            /// The range of the input.
            #[serde(default = "range::<0, 1>")]
            from: Range,
            /// The curve is the power 1/mid.
            #[serde(default = "one::<f64>")]
            #[cfg_attr(feature = "schema", schemars(range(min = 0.01, max = 10)))]
            mid: f64,
            /// The range of the result.
            #[serde(default = "range::<0, 1>")]
            to: Range,
        },
        /// A soft band of the input's values.
        Smoothstep {
            /// A gradient's name, a table or a number.
            input: Gradient,
            #[cfg_attr(feature = "schema", schemars(flatten))]
            rest: Band,
        },
        /// 0 or 1, by a Bayer matrix.
        Dither {
            /// A gradient's name, a table or a number.
            input: Gradient,
            /// The side of the matrix.
            #[cfg_attr(feature = "schema", schemars(extend("enum" = [4, 8], "default" = 4)))]
            pattern: Option<i64>,
            /// The grid's by default.
            #[cfg_attr(feature = "schema", schemars(extend("exclusiveMinimum" = 0)))]
            points_per_meter: Option<f64>,
            /// Shifts the matrix, in cells.
            #[serde(default)]
            offset: [i64; 2],
        },
        /// Blends layers, starting from 0.
        Mixer {
            /// In order.
            layers: Vec<Layer>,
        },
    }

    pub(crate) struct Layer {
        /// A gradient's name, a table or a number.
        pub(crate) input: Gradient,
        /// Combines the result so far with the input.
        #[serde(default)]
        pub(crate) op: MixOp,
        /// How far the result moves toward that.
        #[serde(default = "one::<f64>")]
        #[cfg_attr(feature = "schema", schemars(range(min = 0, max = 1)))]
        pub(crate) opacity: f64,
    }

    #[derive(Clone, Copy, Default, Serialize)]
    pub(crate) enum Channel {
        #[default]
        R,
        G,
        B,
        A,
    }

    #[derive(Default, Serialize)]
    pub(crate) enum Ramp {
        #[default]
        Down,
        Up,
        Smoothstep,
    }

    pub(crate) struct Band {
        /// The middle of the smoothstep's band.
        #[serde(default = "percent::<50>")]
        pub(crate) midpoint: f64,
        /// The width of the smoothstep's band.
        #[serde(default = "percent::<50>")]
        #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
        pub(crate) width: f64,
        /// How far inward the band's edges fade.
        #[serde(default = "percent::<25>")]
        #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
        pub(crate) strength: f64,
    }
);

fn perlin_offset() -> [f64; 2] {
    spinney_vegetation::Gradient::PERLIN_OFFSET.into()
}

fn ten() -> f64 {
    10.0
}
