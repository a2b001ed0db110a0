//! Gives a scene's images their bytes, in the formats and channels that glTF asks for.

mod codec;
mod dds;
mod pack;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::fmt::Display;

use spinney_scene::{Budget, Image, ImageId, Limit, Material, Warning, WarningKind};

use crate::{Imported, Link, LinkKind, LinkedFiles};

pub(crate) use codec::{SIGNATURE_BYTES, has_signature};

pub(crate) fn load(imported: &mut Imported, files: &mut dyn LinkedFiles, mut budget: Budget) {
    let scene = &mut imported.scene;
    let maps = scene.materials().flat_map(|(_, material)| Material::maps(material));
    let shown: BTreeSet<ImageId> = maps.map(|map| map.image).collect();
    // Every file adds to the budget, so all are fetched before any is decoded.
    let fetched: Vec<_> =
        shown.iter().map(|&id| fetch(&mut scene[id], files, &mut budget)).collect();
    for (id, fetched) in shown.into_iter().zip(fetched) {
        imported.warnings.extend(fetched.and_then(|()| convert(&mut scene[id], &budget)).err());
    }
    pack::all(scene, &budget, &mut imported.warnings);
}

fn fetch(
    image: &mut Image,
    files: &mut dyn LinkedFiles,
    budget: &mut Budget,
) -> Result<(), Warning> {
    if image.data.is_some() || image.paths.is_empty() {
        return Ok(());
    }
    budget.claim(Limit::UnpackedBytes, 0).map_err(|excess| left_out(image, excess))?;
    let missing = |what: &str| warning(WarningKind::MissingFile, image, what);
    let bytes = (files.read(Link { kind: LinkKind::Texture, paths: &image.paths }))
        .map_err(|error| missing(&format!("cannot be read: {error}")))?
        .ok_or_else(|| missing("was not found"))?;
    budget.add_linked_file(&bytes).map_err(|excess| left_out(image, excess))?;
    image.data = Some(bytes.into());
    Ok(())
}

/// Leaves the image with a PNG, a JPEG or nothing. A model may link any file at all, and what is
/// no image must not travel on inside the result.
fn convert(image: &mut Image, budget: &Budget) -> Result<(), Warning> {
    let Some(bytes) = image.data.take() else { return Ok(()) };
    image.data = Some(codec::portable(bytes, budget).map_err(|cause| left_out(image, cause))?);
    Ok(())
}

fn left_out(image: &Image, cause: impl Display) -> Warning {
    warning(WarningKind::Unsupported, image, &format!("was left out: {cause}"))
}

fn warning(kind: WarningKind, image: &Image, what: &str) -> Warning {
    let path = image.paths.first().unwrap_or(&image.name);
    Warning::new(kind, format!("texture \"{path}\" {what}").replace(char::is_control, "?"))
}
