//! The record of a search for a material, which `explain` shows.

use serde::Serialize;
use spinney_material::Resolution;
use spinney_vfs::RootKind;

/// The search for one engine material.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MaterialSearch {
    /// The material's name in the source, or an override as it was written.
    pub name: String,
    /// For an override, the path of its node.
    pub node: Option<String>,
    /// In the order tried. Each is looked for in CONTENT, and then in GAME.
    pub candidates: Vec<Candidate>,
    /// The engine material, or `None` for a miss.
    pub path: Option<String>,
}

/// A material file that was looked for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// Which of the four steps proposed it; 5 is the match by file name.
    pub step: u8,
    /// Its mod-relative path.
    pub path: String,
    /// Where it is, if anywhere.
    pub found_in: Option<Place>,
    /// The root that has it, as an index into [`roots`](crate::explain::Explanation::roots).
    pub root: Option<usize>,
    /// The roots that were searched for it, likewise.
    pub looked_in: Vec<usize>,
    /// What the settings put in its place. It was then not looked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remapped_to: Option<String>,
}

/// Where materials are kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Place {
    /// A content folder.
    Content,
    /// A game folder or archive, which has them compiled.
    Game,
}

impl Place {
    pub(crate) fn of(kind: RootKind) -> Self {
        match kind {
            RootKind::Content => Self::Content,
            RootKind::Game => Self::Game,
        }
    }
}

impl MaterialSearch {
    pub(crate) fn new(name: &str, node: Option<String>, resolution: &Resolution) -> Self {
        let candidates = resolution.trail.iter().map(|attempt| Candidate {
            step: attempt.step.number(),
            path: attempt.path.to_string(),
            found_in: attempt.found_in.map(Place::of),
            root: attempt.root,
            looked_in: attempt.looked_in.clone(),
            remapped_to: attempt.remapped_to.clone(),
        });
        let path = resolution.answer.as_ref().map(|answer| answer.path.clone());
        Self { name: name.into(), node, candidates: candidates.collect(), path }
    }
}
