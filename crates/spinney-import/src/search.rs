//! The order in which a texture is looked for, which is the same for every command.

use spinney_vfs::mod_relative;

/// The files around a model. Each method ignores letter case.
pub trait TextureFolders {
    /// What stands for a file that was found.
    type File;

    /// The file at a path as the model writes it, which may be absolute or climb with `..`.
    fn as_written(&mut self, path: &str) -> Option<Self::File>;

    /// The file at this path below the model's folder.
    fn below_model(&mut self, path: &str) -> Option<Self::File>;
}

/// Looks for the texture that a model gives these `paths` for. `model_stem` is the model's file
/// name without its extension.
///
/// It tries each path as written; then ever shorter ends of them below the model's folder; then
/// the file name beside the model, in `MODEL.fbm` and in `textures`.
pub fn find_texture<F: TextureFolders>(
    folders: &mut F,
    paths: &[String],
    model_stem: &str,
) -> Option<F::File> {
    if let Some(found) = paths.iter().find_map(|path| folders.as_written(path)) {
        return Some(found);
    }
    let mut places = Vec::new();
    for path in paths {
        let ends =
            mod_relative(path, None).into_iter().chain(mod_relative(&format!("/{path}"), None));
        places.extend(ends.map(|end| end.to_string()));
    }
    for name in paths.iter().filter_map(|path| path.rsplit(['/', '\\']).next()) {
        if !matches!(name, "" | "." | "..") {
            places.extend([
                name.to_owned(),
                format!("{model_stem}.fbm/{name}"),
                format!("textures/{name}"),
            ]);
        }
    }
    places.iter().find_map(|place| folders.below_model(place))
}
