//! Areas, and the lists of descriptors that they share.

use super::*;

tables!(
    pub(crate) struct Area {
        #[cfg_attr(feature = "schema", schemars(flatten))]
        pub(crate) kind: AreaKind,
        /// Unique. It seeds the area's random values.
        pub(crate) name: String,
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
            rest: Planting,
            /// The default `stage` of its filters.
            #[serde(default)]
            filter_stage: Stage,
            /// Whether a descriptor with an empty asset may claim.
            #[serde(default = "yes")]
            allow_empty: bool,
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

    pub(crate) struct Planting {
        /// What to plant.
        #[serde(default)]
        pub(crate) descriptors: Vec<Descriptor>,
        /// The names of lists whose descriptors follow.
        #[serde(default)]
        pub(crate) lists: Vec<String>,
        /// Chooses by weight. Without one, the first descriptor to pass wins.
        pub(crate) selector: Option<Selector>,
        /// `position` runs first, then the rest as listed.
        #[serde(default)]
        pub(crate) modifiers: Vec<Modifier>,
    }
);
