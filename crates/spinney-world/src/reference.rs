//! The files that a world names, found without opening any.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::data::{geojson, has_extension, triangles};
use crate::file::{self, Radius};
use crate::host::locate;
use crate::node::Node;
use crate::resolve::is_pattern;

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
    /// [`Host::bytes`](crate::Host::bytes), for a heightmap, a mask, a list or other data.
    Bytes,
    /// [`Host::exists`](crate::Host::exists) and bytes, for the tiles that `{x}` and `{y}` in the
    /// path stand for. A built world has none.
    Tiles,
    /// [`Host::lines`](crate::Host::lines), for a path.
    Lines,
    /// [`Host::triangles`](crate::Host::triangles), for a surface or a blocker.
    Triangles,
    /// [`Host::bounds`](crate::Host::bounds), for a plant whose radius is its mesh's.
    Bounds,
    /// Nothing: it is a plant's asset or the ground's model, which only the host draws. An asset need
    /// not be a file.
    Nothing,
}

pub(crate) fn list(file: &file::World, root: Node<'_>, folder: &Path) -> Vec<Reference> {
    let mut found = BTreeSet::new();
    let mut add = |name: &str, need| {
        found.insert(Reference { path: locate(folder, name), need });
    };
    root.visit_tables(&mut |_, table| {
        let Some(name) = table.get("file").as_str() else { return };
        let is = |extensions: &[&str]| has_extension(Path::new(name), extensions);
        add(
            name,
            match table.get("kind").as_str() {
                None if !is(&[triangles::EXTENSION]) => Need::Triangles,
                Some("path") if !is(&geojson::EXTENSIONS) => Need::Lines,
                Some("heightmap") if is_pattern(name) => Need::Tiles,
                _ => Need::Bytes,
            },
        );
        if let Some(model) = table.get("model").as_str() {
            add(model, Need::Nothing);
        }
    });
    if let Some(list) = &file.removed {
        add(&list.0, Need::Bytes);
    }

    let mut pending: Vec<_> = file.area.iter().map(|area| area.kind.descriptors()).collect();
    let (measures_all, mut seen) = (file.measures_all_assets(), BTreeSet::new());
    while let Some((descriptors, lists)) = pending.pop() {
        for descriptor in descriptors {
            let asset = descriptor.asset.as_ref().map_or(&descriptor.name, |asset| &asset.0);
            let is_asked = measures_all || matches!(descriptor.radius, Some(Radius::String(_)));
            let is_measured = is_asked && descriptor.mesh_radius.is_none();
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
