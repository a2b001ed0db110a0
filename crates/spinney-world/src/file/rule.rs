//! Filters, modifiers and selectors.

use serde::Serialize;

use super::*;

tables!(
    #[cfg_attr(feature = "schema", schemars(tag = "kind", rename = "Filter"))]
    pub(crate) enum FilterKind {
        /// Tests the point's height.
        Altitude {
            /// In meters.
            #[serde(default = "range::<0, 128>")]
            range: Range,
            /// Gives the heights, in place of `range`.
            shape: Option<ShapeKind>,
            /// Before or after modifiers. The spawner's `filter_stage` by default.
            stage: Option<Stage>,
            /// Whether a descriptor may replace these values. As its spawner says by default.
            allow_overrides: Option<bool>,
        },
        /// Tests the ground's slope.
        Slope {
            /// In degrees.
            #[serde(default = "range::<0, 180>")]
            range: Range,
            /// Before or after modifiers. The spawner's `filter_stage` by default.
            stage: Option<Stage>,
            /// Whether a descriptor may replace these values. As its spawner says by default.
            allow_overrides: Option<bool>,
        },
        /// Tests a gradient.
        Distribution {
            /// A gradient's name, a table or a number.
            gradient: Gradient,
            /// The values that pass.
            #[serde(default = "significant")]
            range: Range,
            /// Before or after modifiers. The spawner's `filter_stage` by default.
            stage: Option<Stage>,
        },
        /// Passes at random.
        Chance {
            /// The probability: a gradient's name, a table or a number.
            gradient: Gradient,
            /// Before or after modifiers. The spawner's `filter_stage` by default.
            stage: Option<Stage>,
        },
        /// Tests a shape.
        ShapeIntersection {
            /// Points inside pass.
            shape: ShapeKind,
            /// Before or after modifiers. The spawner's `filter_stage` by default.
            stage: Option<Stage>,
        },
        /// Tests the point's tags.
        SurfaceMask {
            /// If any is listed, a point needs one.
            #[serde(default)]
            include: Vec<String>,
            /// A point must have none.
            #[serde(default)]
            exclude: Vec<String>,
            /// The weights at which an included tag counts.
            #[serde(default = "significant")]
            include_weight: Range,
            /// The weights at which an excluded tag counts.
            #[serde(default = "significant")]
            exclude_weight: Range,
            /// Before or after modifiers. The spawner's `filter_stage` by default.
            stage: Option<Stage>,
            /// Whether a descriptor may replace these values. As its spawner says by default.
            allow_overrides: Option<bool>,
        },
        /// Tests the height above a tagged surface.
        SurfaceDepth {
            /// The surfaces to measure from.
            tags: Vec<String>,
            /// Meters above such a surface; negative is below.
            #[serde(default = "range::<-1000, 1000>")]
            range: Range,
            /// Before or after modifiers. The spawner's `filter_stage` by default.
            stage: Option<Stage>,
            /// Whether a descriptor may replace these values. As its spawner says by default.
            allow_overrides: Option<bool>,
        },
        /// Keeps instances apart. Runs last.
        DistanceBetween {
            /// Meters, or "mesh" for half the diagonal of the asset's box.
            #[cfg_attr(feature = "schema", schemars(extend("default" = 0)))]
            radius: Option<Radius>,
            /// The radius to assume for other plants. By default each keeps its own.
            other_radius: Option<Radius>,
            /// Whether a descriptor may replace these values. As its spawner says by default.
            allow_overrides: Option<bool>,
        },
    }

    #[cfg_attr(feature = "schema", schemars(untagged))]
    pub(crate) enum Radius {
        Number(#[cfg_attr(feature = "schema", schemars(range(min = 0)))] f64),
        String(NamedRadius),
    }

    pub(crate) enum NamedRadius {
        Mesh,
    }

    pub(crate) struct Modifier {
        #[cfg_attr(feature = "schema", schemars(flatten))]
        pub(crate) kind: ModifierKind,
        /// Whether a descriptor may replace these values. As its spawner says by default.
        pub(crate) allow_overrides: Option<bool>,
    }

    #[cfg_attr(feature = "schema", schemars(tag = "kind"))]
    pub(crate) enum ModifierKind {
        /// Moves the instance.
        Position {
            #[cfg_attr(feature = "schema", schemars(flatten))]
            rest: Offsets,
            /// Whether it lands on the ground again.
            #[serde(default = "yes")]
            snap: bool,
            /// Surfaces to land on, beside those with the point's tags.
            #[serde(default)]
            snap_tags: Vec<String>,
            /// Picks from the range. Random if absent or empty.
            gradient: Option<AxisGradients>,
        },
        /// Sets its rotation.
        Rotation {
            #[cfg_attr(feature = "schema", schemars(flatten))]
            rest: Angles,
            /// Picks from the range. Random if absent or empty.
            gradient: Option<AxisGradients>,
        },
        /// Multiplies its scale.
        Scale {
            /// The result is at least 0.01.
            #[serde(default = "range::<1, 1>")]
            range: Range,
            /// Picks from the range. Random if absent or empty.
            gradient: Option<Gradient>,
        },
        /// Leans it with the ground.
        SlopeAlignment {
            /// 0 is upright, and 1 is along the normal.
            #[serde(default = "range::<1, 1>")]
            #[cfg_attr(feature = "schema", schemars(inner(range(min = 0, max = 1))))]
            range: Range,
            /// Picks from the range. Random if absent or empty.
            gradient: Option<Gradient>,
        },
    }

    #[cfg_attr(feature = "schema", schemars(untagged))]
    pub(crate) enum AxisGradients {
        List([Gradient; 3]),
        Other(Gradient),
    }

    pub(crate) struct Selector {
        /// Picks from the total weight. Random by default.
        pub(crate) gradient: Option<Gradient>,
        /// Lines descriptors up by weight.
        #[serde(default)]
        pub(crate) sort: Sort,
    }

    pub(crate) struct Descriptor {
        /// Its instances bear it.
        pub(crate) name: String,
        /// A source model or a built one. The name by default; empty leaves a gap.
        pub(crate) asset: Option<FileName>,
        /// Its share of the points, 1 by default. Once one descriptor has it, its area chooses by weight.
        #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
        pub(crate) weight: Option<f64>,
        /// What `radius = "mesh"` gives. By default the asset is measured.
        #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
        pub(crate) mesh_radius: Option<f64>,
        /// Its own, in place of that of an `altitude` filter.
        pub(crate) altitude: Option<Range>,
        /// Its own, in place of that of a `slope` filter.
        pub(crate) slope: Option<Range>,
        /// Its own, in place of that of a `surface_mask` filter.
        pub(crate) surface_mask: Option<TagOverride>,
        /// Its own, in place of that of a `surface_depth` filter.
        pub(crate) surface_depth: Option<Depth>,
        /// Its own, in place of that of a `distance_between` filter.
        pub(crate) radius: Option<Radius>,
        /// Its own, in place of that of a `position` modifier.
        pub(crate) position: Option<Offsets>,
        /// Its own, in place of that of a `rotation` modifier.
        pub(crate) rotation: Option<Angles>,
        /// Its own, in place of that of a `scale` modifier.
        pub(crate) scale: Option<Range>,
        /// Its own, in place of that of a `slope_alignment` modifier.
        #[cfg_attr(feature = "schema", schemars(inner(range(min = 0, max = 1))))]
        pub(crate) slope_alignment: Option<Range>,
    }

    #[derive(Default)]
    #[serde(default)]
    pub(crate) struct TagOverride {
        /// What becomes of the filter's lists.
        pub(crate) mode: TagMode,
        /// If any is listed, a point needs one.
        pub(crate) include: Vec<String>,
        /// A point must have none.
        pub(crate) exclude: Vec<String>,
    }

    #[derive(Default, Serialize)]
    pub(crate) enum TagMode {
        #[default]
        Replace,
        Extend,
    }

    pub(crate) struct Depth {
        /// The surfaces to measure from.
        pub(crate) tags: Vec<String>,
        /// Meters above such a surface; negative is below.
        #[serde(default = "range::<-1000, 1000>")]
        pub(crate) range: Range,
    }

    pub(crate) struct Offsets {
        /// The least offset on each axis.
        #[serde(default = "least_offsets")]
        pub(crate) min: Vector,
        /// The greatest offset on each axis.
        #[serde(default = "greatest_offsets")]
        pub(crate) max: Vector,
    }

    pub(crate) struct Angles {
        /// The least angle about each axis.
        #[serde(default = "least_angles")]
        pub(crate) min: Vector,
        /// The greatest angle about each axis.
        #[serde(default = "greatest_angles")]
        pub(crate) max: Vector,
    }
);

fn least_offsets() -> Vector {
    [-0.3, 0.0, -0.3]
}

fn greatest_offsets() -> Vector {
    [0.3, 0.0, 0.3]
}

fn least_angles() -> Vector {
    [0.0, -180.0, 0.0]
}

fn greatest_angles() -> Vector {
    [0.0, 180.0, 0.0]
}
