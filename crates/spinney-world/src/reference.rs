//! The files that a world names, found without opening any.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::file::{self, AreaKind, Radius};
use crate::host::locate;
use crate::node::Node;

/// A file that a world names.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Reference {
    /// The path that the host will be asked for.
    pub path: PathBuf,
    /// What it will be asked for.
    pub need: Need,
}

/// What loading a world needs of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Need {
    /// [`Host::bytes`](crate::Host::bytes), for a heightmap or a mask.
    Bytes,
    /// [`Host::triangles`](crate::Host::triangles), for a surface or a blocker.
    Triangles,
    /// [`Host::bounds`](crate::Host::bounds), for a plant whose radius is its mesh's.
    Bounds,
    /// Nothing: it is a plant's asset, which only the host draws. It need not be a file.
    Nothing,
}

pub(crate) fn list(file: &file::World, root: Node<'_>, folder: &Path) -> Vec<Reference> {
    let mut found = BTreeSet::new();
    let mut add = |name: &str, need| {
        found.insert(Reference { path: locate(folder, name), need });
    };
    // Names of gradients are the user's own, so the search starts below them.
    let mut pending: Vec<Node<'_>> = root.get("gradient").entries().collect();
    pending.extend(["surface", "surface_modifier", "area"].map(|key| root.get(key)));
    while let Some(node) = pending.pop() {
        if let Some(name) = node.get("file").as_str() {
            add(name, if node.has("kind") { Need::Bytes } else { Need::Triangles });
        }
        pending.extend(node.items().chain(node.entries()));
    }

    let mut pending = Vec::new();
    for area in &file.area {
        if let AreaKind::Spawner { rest, .. } | AreaKind::Blender { rest, .. } = &area.kind {
            pending.push((&rest.descriptors, &rest.lists));
        }
    }
    let (measures_all, mut seen) = (file.measures_all_assets(), BTreeSet::new());
    while let Some((descriptors, lists)) = pending.pop() {
        for descriptor in descriptors {
            let asset = descriptor.asset.as_ref().map_or(&descriptor.name, |asset| &asset.0);
            let is_measured = measures_all || matches!(descriptor.radius, Some(Radius::String(_)));
            if !asset.is_empty() {
                add(asset, if is_measured { Need::Bounds } else { Need::Nothing });
            }
        }
        for name in lists {
            if let Some(list) = file.list.get(name)
                && seen.insert(name)
            {
                pending.push((&list.descriptors, &list.lists));
            }
        }
    }
    found.into_iter().collect()
}
