//! Gives a scene's images their bytes, in the formats and channels that glTF asks for.

mod codec;
mod dds;
mod pack;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap};
use std::fmt::Display;
use std::io;

use spinney_scene::{Budget, Image, ImageId, Limit, Material, Scene, Warning, WarningKind};

use crate::{Imported, Link, LinkKind, LinkedFiles};

pub(crate) use codec::{SIGNATURE_BYTES, has_signature};

pub(crate) fn load(imported: &mut Imported, files: &mut dyn LinkedFiles, mut budget: Budget) {
    let scene = &mut imported.scene;
    let shown = distinct_images(scene, files);
    // Every file adds to the budget, so all are fetched before any is decoded.
    let fetched: Vec<_> = shown
        .iter()
        .map(|&(id, is_identified)| fetch(&mut scene[id], is_identified, files, &mut budget))
        .collect();
    for ((id, _), fetched) in shown.into_iter().zip(fetched) {
        imported.warnings.extend(fetched.and_then(|()| convert(&mut scene[id], &budget)).err());
    }
    pack::all(scene, &budget, &mut imported.warnings);
}

/// Points all maps of one file at one image. Gives the images that are then shown, and whether each
/// is known to be a file that no other is.
fn distinct_images(scene: &mut Scene, files: &mut dyn LinkedFiles) -> Vec<(ImageId, bool)> {
    let maps = scene.materials().flat_map(|(_, material)| Material::maps(material));
    let shown: BTreeSet<ImageId> = maps.map(|map| map.image).collect();
    let mut first_of_file = HashMap::new();
    let mut first_of_image = HashMap::new();
    let mut distinct = Vec::new();
    for id in shown {
        let Image { paths, data, .. } = &scene[id];
        let is_linked = data.is_none() && !paths.is_empty();
        let file =
            if is_linked { files.identify(Link { kind: LinkKind::Texture, paths }) } else { None };
        let is_identified = file.is_some();
        let first = file.map_or(id, |file| *first_of_file.entry(file).or_insert(id));
        first_of_image.insert(id, first);
        if first == id {
            distinct.push((id, is_identified));
        }
    }
    for id in scene.materials().map(|(id, _)| id).collect::<Vec<_>>() {
        for map in scene[id].maps_mut().flatten() {
            map.image = first_of_image[&map.image];
        }
    }
    distinct
}

fn fetch(
    image: &mut Image,
    is_identified: bool,
    files: &mut dyn LinkedFiles,
    budget: &mut Budget,
) -> Result<(), Warning> {
    if image.data.is_some() || image.paths.is_empty() {
        return Ok(());
    }
    budget.claim(Limit::UnpackedBytes, 0).map_err(|excess| left_out(image, excess))?;
    let missing = |what: &str| warning(WarningKind::MissingFile, image, what);
    let bytes = (files.read(Link { kind: LinkKind::Texture, paths: &image.paths }))
        .map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => missing(&format!("was not found: {error}")),
            _ => missing(&format!("cannot be read: {error}")),
        })?
        .ok_or_else(|| missing("was not found"))?;
    if is_identified {
        budget.add_input(bytes.len());
    } else {
        budget.add_linked_file(&bytes).map_err(|excess| left_out(image, excess))?;
    }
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
    Warning::new(kind, spinney_text::printable(&format!("texture \"{path}\" {what}")))
}
