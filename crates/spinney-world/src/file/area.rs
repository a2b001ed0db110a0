//! Areas, and the lists of descriptors that they share.

use super::*;

tables!(
    pub(crate) struct Area {
        #[cfg_attr(feature = "schema", schemars(flatten))]
        pub(crate) kind: AreaKind,
        /// Unique. It seeds the area's random values.
        pub(crate) name: String,
        /// A `[grid.NAME]`. Without one, a blocker is on every grid and any other area on `default`.
        pub(crate) grid: Option<String>,
        /// Higher goes first.
        #[serde(default = "one::<u32>")]
        pub(crate) layer: u32,
        /// Higher goes first within a layer. 10000 for blockers by default, and 0 for others.
        #[cfg_attr(feature = "schema", schemars(range(max = 10_000)))]
        pub(crate) priority: Option<u32>,
        /// Where it may claim points. Everywhere by default.
        pub(crate) shape: Option<ShapeKind>,
        /// A point must pass them all.
        #[serde(default)]
        pub(crate) filters: Vec<FilterKind>,
        /// Whether it takes the rules of its blenders.
        #[serde(default = "yes")]
        pub(crate) inherit: bool,
        /// A muted area has no turn of its own.
        #[serde(default)]
        pub(crate) muted: bool,
    }

    #[cfg_attr(feature = "schema", schemars(tag = "kind"))]
    pub(crate) enum AreaKind {
        /// Plants.
        Spawner {
            #[cfg_attr(feature = "schema", schemars(flatten))]
            rest: Spawning,
            /// In which it visits points. It matters under `distance_between`.
            #[serde(default)]
            order: Order,
        },
        /// Plants along the lines of its `shape`, which is a path.
        #[cfg_attr(feature = "schema", schemars(extend(
            "allOf" = [{ "required": ["shape"] }],
            "examples" = [{
                "kind": "row", "name": "a", "spacing": 5, "shape": { "kind": "path", "points": [[0, 0], [10, 0]] },
            }],
        )))]
        Row {
            #[cfg_attr(feature = "schema", schemars(flatten))]
            rest: Spawning,
            /// The meters from one point to the next.
            #[cfg_attr(feature = "schema", schemars(extend("exclusiveMinimum" = 0)))]
            spacing: f64,
            /// A row for each, this far to the right of the line.
            #[cfg_attr(feature = "schema", schemars(length(min = 1), extend("default" = [0])))]
            offsets: Option<Vec<f64>>,
        },
        /// Plants exactly what it lists.
        #[cfg_attr(feature = "schema", schemars(extend(
            "anyOf" = [{ "required": ["instances"] }, { "required": ["file"] }],
            "examples" = [{ "kind": "placed", "name": "a", "descriptors": [{ "name": "a" }], "instances": [] }],
        )))]
        Placed {
            #[cfg_attr(feature = "schema", schemars(flatten))]
            rest: List,
            /// The plants.
            instances: Option<Vec<Instance>>,
            /// A list as `scatter` writes it, in place of `instances`.
            file: Option<FileName>,
            /// The room that others with `distance_between` leave each.
            #[cfg_attr(feature = "schema", schemars(extend("default" = 0)))]
            radius: Option<Radius>,
        },
        /// Keeps points bare.
        Blocker {},
        /// Keeps the points under a mesh bare.
        MeshBlocker {
            /// What blocks.
            mesh: Mesh,
            /// The share of its height that blocks.
            #[serde(default = "range::<0, 1>")]
            #[cfg_attr(feature = "schema", schemars(inner(range(min = 0, max = 1))))]
            height_range: Range,
        },
        /// Runs other areas.
        Blender {
            #[cfg_attr(feature = "schema", schemars(flatten))]
            rest: Planting,
            /// Their names, in order.
            areas: Vec<String>,
            /// Whether it hands its rules down.
            #[serde(default = "yes")]
            propagate: bool,
        },
    }

    #[derive(Default)]
    #[serde(default)]
    pub(crate) struct List {
        /// What to plant.
        pub(crate) descriptors: Vec<Descriptor>,
        /// The names of lists whose descriptors follow.
        pub(crate) lists: Vec<String>,
    }

    pub(crate) struct Instance {
        /// The name of one of the area's.
        pub(crate) descriptor: String,
        /// Where it stands, whatever the ground.
        pub(crate) position: Vector,
        /// Degrees `[x, y, z]`, turning about Y, then Z, then X.
        #[serde(default)]
        pub(crate) rotation: Vector,
        /// The same on all axes.
        #[serde(default = "one::<f64>")]
        #[cfg_attr(feature = "schema", schemars(extend("exclusiveMinimum" = 0)))]
        pub(crate) scale: f64,
    }

    pub(crate) struct Spawning {
        #[cfg_attr(feature = "schema", schemars(flatten))]
        pub(crate) rest: Planting,
        /// The default `stage` of its filters.
        #[serde(default)]
        pub(crate) filter_stage: Stage,
        /// Whether a descriptor with an empty asset may claim.
        #[serde(default = "yes")]
        pub(crate) allow_empty: bool,
        /// Whether descriptors' own values count. A filter or a modifier may say otherwise.
        #[serde(default = "yes")]
        pub(crate) allow_overrides: bool,
    }

    pub(crate) struct Planting {
        /// What to plant.
        #[serde(default)]
        pub(crate) descriptors: Vec<Descriptor>,
        /// The names of lists whose descriptors follow.
        #[serde(default)]
        pub(crate) lists: Vec<String>,
        /// Chooses by weight. Without one or any weight, the first descriptor to pass wins.
        pub(crate) selector: Option<Selector>,
        /// `position` runs first, then the rest as listed.
        #[serde(default)]
        pub(crate) modifiers: Vec<Modifier>,
    }
);

impl AreaKind {
    pub(crate) fn planting(&self) -> Option<&Planting> {
        match self {
            Self::Spawner { rest, .. } | Self::Row { rest, .. } => Some(&rest.rest),
            Self::Blender { rest, .. } => Some(rest),
            _ => None,
        }
    }

    /// Its own descriptors, and the names of its lists.
    pub(crate) fn descriptors(&self) -> (&[Descriptor], &[String]) {
        match (self, self.planting()) {
            (Self::Placed { rest, .. }, _) => (&rest.descriptors, &rest.lists),
            (_, Some(planting)) => (&planting.descriptors, &planting.lists),
            _ => (&[], &[]),
        }
    }
}
