use std::fmt;

/// Why an area left a point free.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Refusal {
    /// The point is outside a shape.
    #[non_exhaustive]
    OutsideShape {
        /// The blender that handed the shape down, or `None` for the area's own.
        blender: Option<String>,
    },
    /// The point failed a filter.
    #[non_exhaustive]
    Filter {
        /// The blender that handed the filter down, or `None` for the area's own.
        blender: Option<String>,
        /// Its place among that area's filters, counted from 1.
        number: usize,
        /// Its kind, spelled as in a world file, or the name that a host gave it.
        kind: &'static str,
    },
    /// The point failed a descriptor's own value, for which the area has no filter.
    #[non_exhaustive]
    OwnValue {
        /// The kind of filter that it stands for.
        kind: &'static str,
    },
    /// A blocker covers the point of a row.
    Blocked,
    /// The spawner has no descriptor that it may use.
    NoDescriptor,
    /// The mesh blocker's mesh does not cover the point.
    NotUnderMesh,
    /// The modifiers gave a position, rotation or scale that is not finite.
    Overflow,
    /// A host's own area left the point.
    Declined,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OutsideShape { blender: None } => f.write_str("outside its shape"),
            Self::OutsideShape { blender: Some(name) } => {
                write!(f, "outside the shape of blender `{name}`")
            }
            Self::Filter { blender: None, number, kind } => write!(f, "filter {number} ({kind})"),
            Self::Filter { blender: Some(name), number, kind } => {
                write!(f, "filter {number} ({kind}) of blender `{name}`")
            }
            Self::OwnValue { kind } => write!(f, "its descriptor's own value ({kind})"),
            Self::Blocked => f.write_str("under a blocker"),
            Self::NoDescriptor => f.write_str("no descriptor"),
            Self::NotUnderMesh => f.write_str("not under its mesh"),
            Self::Overflow => f.write_str("modifiers out of range"),
            Self::Declined => f.write_str("declined by the host"),
        }
    }
}
