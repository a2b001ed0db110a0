//! Gives a scene's linked images the bytes of their files.

use std::collections::{BTreeSet, HashMap};
use std::io;

use spinney_scene::{
    Budget, Image, ImageId, Limit, LimitExceeded, Material, Scene, Warning, WarningKind,
};

use crate::{Link, LinkKind, LinkedFiles, udim};

/// Gives the images that a scene's materials show the bytes of their files, which may be anything.
/// Every file adds to the budget, so all are fetched before any is decoded.
pub fn fetch_images(
    scene: &mut Scene,
    files: &mut dyn LinkedFiles,
    budget: &mut Budget,
) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for id in shown_images(scene) {
        warnings.extend(keep_first_tile(&mut scene[id], files));
    }
    for id in distinct_images(scene, files) {
        warnings.extend(fetch(&mut scene[id], files, budget).err());
    }
    warnings
}

fn shown_images(scene: &Scene) -> BTreeSet<ImageId> {
    let maps = scene.materials().flat_map(|(_, material)| Material::maps(material));
    maps.map(|map| map.image).collect()
}

fn keep_first_tile(image: &mut Image, files: &mut dyn LinkedFiles) -> Option<Warning> {
    let text =
        "is a set of UDIM tiles, of which only the first is used; bake them into one picture";
    let firsts: Vec<String> = image.paths.iter().filter_map(|it| udim::first_tile(it)).collect();
    if !firsts.is_empty() {
        let warning = warning(WarningKind::Unsupported, image, text);
        image.paths = firsts;
        return Some(warning);
    }
    // The tile to the right of the first, and the one above it.
    let has_more = ["1002", "1011"].into_iter().any(|tile| {
        let paths: Vec<String> =
            image.paths.iter().filter_map(|it| udim::with_tile(it, tile)).collect();
        !paths.is_empty()
            && files.identify(Link { kind: LinkKind::Texture, paths: &paths }).is_some()
    });
    has_more.then(|| warning(WarningKind::Unsupported, image, text))
}

/// Points all maps of one file at one image. Gives the images that are then shown.
fn distinct_images(scene: &mut Scene, files: &mut dyn LinkedFiles) -> Vec<ImageId> {
    let mut first_of_file = HashMap::new();
    let mut first_of_image = HashMap::new();
    let mut distinct = Vec::new();
    for id in shown_images(scene) {
        let Image { paths, data, .. } = &scene[id];
        let is_linked = data.is_none() && !paths.is_empty();
        let file =
            if is_linked { files.identify(Link { kind: LinkKind::Texture, paths }) } else { None };
        if is_linked {
            scene[id].file = file.as_ref().map(|file| file.to_string_lossy().into_owned());
        }
        let first = file.map_or(id, |file| *first_of_file.entry(file).or_insert(id));
        first_of_image.insert(id, first);
        if first == id {
            distinct.push(id);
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
    if image.file.is_some() {
        budget.add_input(bytes.len());
    } else {
        budget.add_linked_file(&bytes).map_err(|excess| left_out(image, excess))?;
    }
    image.data = Some(bytes.into());
    Ok(())
}

fn left_out(image: &Image, cause: LimitExceeded) -> Warning {
    warning(WarningKind::Unsupported, image, &format!("was left out: {cause}"))
}

fn warning(kind: WarningKind, image: &Image, what: &str) -> Warning {
    let path = image.paths.first().unwrap_or(&image.name);
    Warning::new(kind, spinney_text::printable(&format!("texture \"{path}\" {what}")))
}
