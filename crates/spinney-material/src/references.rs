//! The files that a material refers to, through any number of parents.

use std::collections::HashSet;
use std::io;

use spinney_vfs::{AssetPath, File, Recorder, RootKind, mod_relative};

use crate::Warning;
use crate::formats::{Link, links};

/// The outcome of [`references`].
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct References {
    /// Each file once: the material's own, then its parent's, and so on.
    pub files: Vec<Reference>,
    /// Materials that could not be read, and cycles of parents.
    pub warnings: Vec<Warning>,
}

/// A file that a material refers to.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Reference {
    /// Spelled as on disk; for a missing file, the likeliest path.
    pub path: AssetPath,
    /// What it is to the material.
    pub kind: ReferenceKind,
    /// Whether CONTENT has it.
    pub exists: bool,
}

/// What a [`Reference`] is to its material.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ReferenceKind {
    /// An image.
    Texture,
    /// The material that it inherits from.
    Parent,
    /// O3DE's `.materialtype`.
    Type,
}

/// Lists what a `.vmat` or `.material` in CONTENT refers to. Any other material refers to nothing.
///
/// `read` gives a file's bytes, so that the caller can hash the very bytes that were used.
pub fn references(
    material: &AssetPath,
    files: &Recorder<'_>,
    read: &mut dyn FnMut(&File) -> io::Result<Vec<u8>>,
) -> References {
    let mut found = References::default();
    let (mut visited, mut listed) = (HashSet::new(), HashSet::new());
    let mut next = files.find(RootKind::Content, material);
    while let Some(material) = next.take() {
        if !visited.insert(material.path.clone()) {
            found.warnings.push(Warning::ParentCycle(material.path.to_string()));
            break;
        }
        let links = links(&material, read).unwrap_or_else(|cause| {
            found.warnings.push(Warning::Unreadable { path: material.path.to_string(), cause });
            Vec::new()
        });
        for Link { kind, written, may_be_beside } in links {
            let candidates = mod_relative(&written, may_be_beside.then_some(&material.path));
            let file = candidates.iter().find_map(|path| files.find(RootKind::Content, path));
            if let Some(path) = file.as_ref().map(|file| &file.path).or(candidates.first()) {
                let reference = Reference { path: path.clone(), kind, exists: file.is_some() };
                found.files.extend(listed.insert(reference.clone()).then_some(reference));
            }
            if kind == ReferenceKind::Parent {
                next = file;
            }
        }
    }
    found
}
