//! Finds the files that a model links to, in the content folder.

use spinney_import::{Imported, Link, LinkKind, Options};
use spinney_vfs::{AssetPath, mod_relative};

use crate::DependencyKind;
use crate::inputs::Inputs;

/// Imports a model, and makes it depend on each file that it links to.
pub(crate) fn import(
    bytes: &[u8],
    source: &AssetPath,
    inputs: &Inputs<'_>,
    options: &Options,
) -> Result<Imported, spinney_import::Error> {
    let mut read = |link: Link<'_>| {
        let found = match link.kind {
            LinkKind::Texture => {
                inputs.depend(DependencyKind::Texture, &anywhere(source, link.paths))
            }
            _ => inputs.depend(DependencyKind::Buffer, &as_written(source, link.paths)),
        };
        found.map(|file| inputs.read(&file)).transpose()
    };
    spinney_import::import_with(bytes, &mut read, options)
}

/// A texture's mod-relative path, or every likely one if the texture is missing.
pub(crate) fn paths(source: &AssetPath, written: &[String], inputs: &Inputs<'_>) -> Vec<AssetPath> {
    let found = inputs.find(&anywhere(source, written));
    found.map_or_else(|| as_written(source, written), |file| vec![file.path])
}

fn as_written(source: &AssetPath, written: &[String]) -> Vec<AssetPath> {
    written.iter().flat_map(|path| mod_relative(path, Some(source))).collect()
}

/// Adds the places where textures end up when an artist hands them over with the model.
fn anywhere(source: &AssetPath, written: &[String]) -> Vec<AssetPath> {
    let mut places = as_written(source, written);
    let stem = source.without_extension().rsplit('/').next().unwrap_or_default();
    let ends = written.iter().flat_map(|path| mod_relative(path, None)).map(|end| end.to_string());
    let names = written.iter().filter_map(|path| path.rsplit(['/', '\\']).next());
    let nearby = (names.filter(|name| !name.is_empty())).flat_map(|name| {
        [name.to_owned(), format!("{stem}.fbm/{name}"), format!("textures/{name}")]
    });
    places.extend(ends.chain(nearby).filter_map(|path| source.sibling(&path).ok()));
    places
}
