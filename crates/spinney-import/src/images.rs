//! Gives a scene's images their bytes, in the formats and channels that glTF asks for.

mod codec;
mod dds;
mod pack;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use spinney_scene::{Image, ImageId, Material, Warning, WarningKind};

use crate::{Imported, Link, LinkKind, LinkedFiles};

pub(crate) fn load(imported: &mut Imported, files: &mut dyn LinkedFiles) {
    let scene = &mut imported.scene;
    let maps = scene.materials().flat_map(|(_, material)| Material::maps(material));
    let shown: BTreeSet<ImageId> = maps.map(|map| map.image).collect();
    for id in shown {
        let image = &mut scene[id];
        imported.warnings.extend(fetch(image, files).and_then(|()| convert(image)).err());
    }
    pack::all(scene, &mut imported.warnings);
}

fn fetch(image: &mut Image, files: &mut dyn LinkedFiles) -> Result<(), Warning> {
    if image.data.is_some() || image.paths.is_empty() {
        return Ok(());
    }
    match files.read(Link { kind: LinkKind::Texture, paths: &image.paths }) {
        Ok(Some(bytes)) => {
            image.data = Some(bytes.into());
            Ok(())
        }
        Ok(None) => Err(warning(WarningKind::MissingFile, image, "was not found")),
        Err(error) => {
            Err(warning(WarningKind::MissingFile, image, &format!("cannot be read: {error}")))
        }
    }
}

/// Leaves the image with a PNG, a JPEG or nothing. A model may link any file at all, and what is
/// no image must not travel on inside the result.
fn convert(image: &mut Image) -> Result<(), Warning> {
    let Some(bytes) = image.data.take() else { return Ok(()) };
    let portable = codec::portable(bytes);
    image.data = Some(portable.map_err(|cause| {
        warning(WarningKind::Unsupported, image, &format!("was left out: {cause}"))
    })?);
    Ok(())
}

fn warning(kind: WarningKind, image: &Image, what: &str) -> Warning {
    let path = image.paths.first().unwrap_or(&image.name);
    Warning::new(kind, format!("texture \"{path}\" {what}").replace(char::is_control, "?"))
}
