use std::fmt;

use spinney_vfs::{AssetPath, RootKind};

/// The outcome of [`resolve`](crate::resolve).
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resolution {
    /// The material, or `None` if every step failed.
    pub answer: Option<Answer>,
    /// Every candidate that was tried, in order.
    pub trail: Vec<Attempt>,
    /// Doubts about the answer.
    pub warnings: Vec<Warning>,
}

/// The engine material that a query stands for.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer {
    /// The material's source path, spelled as on disk if it exists.
    pub path: String,
    /// The step that gave it.
    pub step: Step,
}

/// One of the ways to find a material.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Step {
    /// The explicit path.
    Path = 1,
    /// The material's name.
    Name = 2,
    /// A texture's path.
    Texture = 3,
    /// A texture's path without its suffix.
    TextureStem = 4,
    /// An earlier candidate's file name, in any folder, if the options ask for it.
    FileName = 5,
}

impl Step {
    /// The step's place in the order, from 1.
    pub fn number(self) -> u8 {
        self as u8
    }
}

/// One candidate, looked for in CONTENT and then in GAME.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attempt {
    /// The step that proposed it.
    pub step: Step,
    /// The material's source path.
    pub path: AssetPath,
    /// Where it was found, or `None` for a miss.
    pub found_in: Option<RootKind>,
    /// The root that has it, by its place in [`Vfs::roots`](spinney_vfs::Vfs::roots).
    pub root: Option<usize>,
    /// The roots that were searched, likewise.
    pub looked_in: Vec<usize>,
    /// What a remap put in its place. It was then not looked for.
    pub remapped_to: Option<String>,
}

/// A doubt about an answer.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// The explicit or remapped path, which is used anyway, names no material.
    MissingFile(String),
    /// The answer comes from this name, which is the material's without Blender's `.001`.
    DuplicateNumberIgnored(String),
    /// These materials have the same file name, so none was chosen by it.
    Ambiguous(Vec<String>),
    /// This material is its own ancestor.
    ParentCycle(String),
    /// What a material refers to is unknown.
    #[non_exhaustive]
    Unreadable {
        /// The material.
        path: String,
        /// What is wrong with it, and where.
        cause: String,
    },
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MissingFile(path) => {
                write!(formatter, "`{path}` is in no content or game folder, but is used as given")
            }
            Self::DuplicateNumberIgnored(name) => {
                write!(formatter, "taken for a duplicate of `{name}`; merge or rename the two")
            }
            Self::Ambiguous(paths) => {
                write!(formatter, "could be `{}`; remap it to one", paths.join("` or `"))
            }
            Self::ParentCycle(path) => write!(formatter, "`{path}` is among its own parents"),
            Self::Unreadable { path, cause } => {
                write!(formatter, "{path}: {cause}; the files that it refers to are not tracked")
            }
        }
    }
}
