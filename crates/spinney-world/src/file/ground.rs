//! Surfaces, and the shapes and meshes that they share with areas.

use super::*;

tables!(
    pub(crate) struct Surface {
        #[cfg_attr(feature = "schema", schemars(flatten))]
        pub(crate) kind: SurfaceKind,
        /// Its points carry these at weight 1.
        #[serde(default)]
        pub(crate) tags: Vec<String>,
    }

    #[cfg_attr(feature = "schema", schemars(tag = "kind"))]
    pub(crate) enum SurfaceKind {
        /// y = height + a·x + b·z, without end.
        Plane {
            /// At the origin.
            #[serde(default)]
            height: f64,
            /// `[a, b]`: the rise for each meter of X and of Z.
            #[serde(default)]
            slope: [f64; 2],
        },
        /// The top of a shape.
        Shape {
            /// No tube, path or compound, and turned about Y only.
            shape: ShapeKind,
        },
        /// A gray picture or raw heights, bilinear. `{x}` and `{y}` in the name join tiles.
        #[cfg_attr(feature = "schema", schemars(extend(
            "examples" = [{ "kind": "heightmap", "file": "hills.png", "min": [0, 0], "max": [256, 256], "range": [0, 60] }],
        )))]
        Heightmap {
            #[cfg_attr(feature = "schema", schemars(flatten))]
            rest: Picture,
            /// The heights of black and of white. Without it, floats are meters.
            range: Option<Range>,
            /// Whether neighboring tiles have their edge rows in common.
            #[serde(default = "yes")]
            shared_edges: bool,
        },
        /// The highest triangle of either facing.
        Mesh {
            /// The triangles.
            mesh: Mesh,
        },
    }

    pub(crate) struct SurfaceModifier {
        /// The tags to add.
        pub(crate) tags: Vec<String>,
        /// Where. Everywhere by default.
        pub(crate) shape: Option<ShapeKind>,
        /// The tags' weight. It may not use a `surface_mask`.
        #[cfg_attr(feature = "schema", schemars(extend("default" = 1)))]
        pub(crate) gradient: Option<Gradient>,
        /// The weights at which the tags are added.
        #[serde(default = "significant")]
        pub(crate) range: Range,
    }

    #[cfg_attr(feature = "schema", schemars(tag = "kind", rename = "Shape"))]
    pub(crate) enum ShapeKind {
        /// Owns its low X and Z faces only.
        Box {
            /// Its sides.
            #[cfg_attr(feature = "schema", schemars(inner(range(min = 0))))]
            size: Vector,
            #[cfg_attr(feature = "schema", schemars(flatten))]
            rest: Placement,
        },
        /// A ball.
        Sphere {
            /// In meters.
            #[serde(default = "one::<f64>")]
            #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
            radius: f64,
            #[cfg_attr(feature = "schema", schemars(flatten))]
            rest: Placement,
        },
        /// Stands along Y.
        Cylinder {
            /// In meters.
            #[serde(default = "one::<f64>")]
            #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
            radius: f64,
            /// Half lies below the center.
            #[serde(default = "one::<f64>")]
            #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
            height: f64,
            #[cfg_attr(feature = "schema", schemars(flatten))]
            rest: Placement,
        },
        /// Stands along Y.
        Capsule {
            /// In meters.
            #[serde(default = "one::<f64>")]
            #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
            radius: f64,
            /// Includes the caps.
            #[serde(default = "one::<f64>")]
            #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
            height: f64,
            #[cfg_attr(feature = "schema", schemars(flatten))]
            rest: Placement,
        },
        /// An outline, filled even-odd.
        PolygonPrism {
            /// Corners, as `[x, z]`.
            #[cfg_attr(feature = "schema", schemars(length(min = 3)))]
            points: Vec<[f64; 2]>,
            /// Rises from y = 0.
            #[serde(default = "one::<f64>")]
            #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
            height: f64,
            #[cfg_attr(feature = "schema", schemars(flatten))]
            rest: Placement,
        },
        /// All that is near a line in space.
        Tube {
            /// The line, as `[x, y, z]`.
            #[cfg_attr(feature = "schema", schemars(length(min = 2)))]
            points: Vec<Vector>,
            /// In meters.
            #[serde(default = "one::<f64>")]
            #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
            radius: f64,
            #[cfg_attr(feature = "schema", schemars(flatten))]
            rest: Placement,
        },
        /// All that is near some lines as seen from above, at any height.
        #[cfg_attr(feature = "schema", schemars(extend(
            "anyOf" = [{ "required": ["points"] }, { "required": ["file"] }],
            "examples" = [{ "kind": "path", "points": [[0, 0], [10, 0]] }],
        )))]
        Path {
            #[cfg_attr(feature = "schema", schemars(flatten))]
            rest: Lines,
            /// From edge to edge.
            #[serde(default = "one::<f64>")]
            #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
            width: f64,
        },
        /// A union.
        Compound {
            /// Its parts, in world space.
            #[cfg_attr(feature = "schema", schemars(length(min = 1)))]
            shapes: Vec<ShapeKind>,
        },
    }

    #[cfg_attr(feature = "schema", schemars(transform = crate::schema::file_or_vertices))]
    pub(crate) struct Mesh {
        /// A source model or a built one. Only its finest level counts.
        pub(crate) file: Option<FileName>,
        /// The model to draw, if `file` is the plain triangles of a built world.
        pub(crate) model: Option<FileName>,
        /// Positions, in place of a file.
        pub(crate) vertices: Option<Vec<Vector>>,
        /// Indices, counterclockwise from outside.
        pub(crate) triangles: Option<Vec<[u32; 3]>>,
        /// Applies first.
        #[serde(default = "one::<f64>")]
        #[cfg_attr(feature = "schema", schemars(extend("exclusiveMinimum" = 0)))]
        pub(crate) scale: f64,
        /// Degrees `[x, y, z]`, turning about Y, then Z, then X.
        #[serde(default)]
        pub(crate) rotation: Vector,
        /// Applies last.
        #[serde(default)]
        pub(crate) translation: Vector,
    }

    pub(crate) struct Lines {
        /// Corners, as `[x, z]`.
        #[cfg_attr(feature = "schema", schemars(length(min = 2)))]
        pub(crate) points: Option<Vec<[f64; 2]>>,
        /// GeoJSON or a model with lines, in place of `points`.
        pub(crate) file: Option<FileName>,
        /// Whether a curve runs through the corners.
        #[serde(default)]
        pub(crate) smooth: bool,
        /// Whether the last corner is joined to the first.
        #[serde(default)]
        pub(crate) closed: bool,
        #[cfg_attr(feature = "schema", schemars(flatten))]
        pub(crate) rest: Placement,
    }

    pub(crate) struct Placement {
        /// Where its origin lies.
        #[serde(default)]
        pub(crate) center: Vector,
        /// Degrees `[x, y, z]`, turning about Y, then Z, then X.
        #[serde(default)]
        pub(crate) rotation: Vector,
    }

    pub(crate) struct Picture {
        /// A picture, or raw values in `.r16`, `.raw` or `.r32`, relative to the world file.
        #[cfg_attr(feature = "schema", schemars(example = &"hills.png"))]
        pub(crate) file: FileName,
        /// The `[x, z]` of the first pixel's corner.
        #[cfg_attr(feature = "schema", schemars(extend("examples" = [[0, 0]])))]
        pub(crate) min: [f64; 2],
        /// The `[x, z]` of the opposite corner.
        #[cfg_attr(feature = "schema", schemars(extend("examples" = [[256, 256]])))]
        pub(crate) max: [f64; 2],
        /// The columns and rows of a raw file that is not square.
        pub(crate) size: Option<[u32; 2]>,
    }
);
