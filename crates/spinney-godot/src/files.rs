//! Reads a built world through Godot's files.

use std::path::Path;

use godot::classes::FileAccess;
use spinney_vegetation::glam::DVec3;
use spinney_world::{Host, HostError, WorldFile};

const ADVICE: &str =
    "list the world under `worlds` in spinney.toml, and use what the build makes of it";

struct Files;

pub(crate) fn load(path: &str) -> Result<WorldFile, HostError> {
    let bytes = Files.bytes(Path::new(path)).map_err(|cause| format!("{path}: {cause}"))?;
    let file = spinney_world::from_bytes(&bytes, Path::new(path), &mut Files)?;
    let mut assets = file.world.areas.iter().flat_map(|area| &area.descriptors).map(|it| &it.asset);
    if let Some(asset) =
        assets.find(|it| spinney_draw::is_model(it) && spinney_draw::prefab_of(it).is_none())
    {
        return Err(format!("{path}: {asset} is no built model; {ADVICE}").into());
    }
    Ok(file)
}

/// A `Path` knows nothing of `res://`, and drops its second slash from a parent.
pub(crate) fn godot_path(path: &Path) -> String {
    let text = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    match text.split_once(':') {
        Some((scheme @ ("res" | "user"), rest)) => {
            format!("{scheme}://{}", rest.trim_start_matches('/'))
        }
        _ => text,
    }
}

impl Host for Files {
    fn bytes(&mut self, path: &Path) -> Result<Vec<u8>, HostError> {
        let path = godot_path(path);
        if !FileAccess::file_exists(&path) {
            return Err("there is no such file".into());
        }
        Ok(FileAccess::get_file_as_bytes(&path).to_vec())
    }

    fn triangles(&mut self, _: &Path) -> Result<Vec<[DVec3; 3]>, HostError> {
        Err(ADVICE.into())
    }
}
