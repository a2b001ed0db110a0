//! Gives a scene's images their bytes.

use std::collections::BTreeSet;

use spinney_scene::{ImageId, Material, Warning, WarningKind};

use crate::{Imported, Link, LinkKind, LinkedFiles};

pub(crate) fn load(imported: &mut Imported, files: &mut dyn LinkedFiles) {
    let scene = &mut imported.scene;
    let maps = scene.materials().flat_map(|(_, material)| Material::maps(material));
    let shown: BTreeSet<ImageId> = maps.map(|map| map.image).collect();
    for id in shown {
        let image = &mut scene[id];
        let Some(path) = image.paths.first().filter(|_| image.data.is_none()) else { continue };
        let cause = match files.read(Link { kind: LinkKind::Texture, paths: &image.paths }) {
            Ok(Some(bytes)) => {
                image.data = Some(bytes.into());
                continue;
            }
            Ok(None) => "was not found".to_owned(),
            Err(error) => format!("cannot be read: {error}"),
        };
        let message = format!("texture \"{}\" {cause}", path.replace(char::is_control, "?"));
        imported.warnings.push(Warning::new(WarningKind::MissingFile, message));
    }
}
