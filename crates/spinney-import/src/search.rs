//! The order in which a texture is looked for, which is the same for every command.

use std::cmp::Reverse;

use spinney_text::fold;
use spinney_vfs::mod_relative;

/// With `MODEL.fbm`, the names of the folders in which packs keep their pictures.
const TEXTURE_FOLDERS: [&str; 6] =
    ["textures", "texture", "tex", "maps", "materials", "sourceimages"];
/// How far above the model's folder a texture folder may be.
pub(crate) const LEVELS_ABOVE: usize = 3;
/// What may stand in for a picture of the same stem. Those that lose nothing come first.
const EXTENSIONS: [&str; 11] =
    ["png", "tga", "tif", "tiff", "bmp", "psd", "webp", "jpg", "jpeg", "dds", "ktx2"];

/// The files around a model. Each method ignores letter case.
pub trait TextureFolders {
    /// What stands for a file that was found.
    type File;

    /// The file at a path as the model writes it, which may be absolute or climb with `..`.
    fn as_written(&mut self, path: &str) -> Option<Self::File>;

    /// The file at this path below the model's folder.
    fn below_model(&mut self, path: &str) -> Option<Self::File>;

    /// The files of this name, with their paths from the model's folder. All that are in texture
    /// folders must be among them.
    fn named(&mut self, file_name: &str) -> Vec<(String, Self::File)>;

    /// False if no file anywhere has this name, which saves looking for it in many places.
    fn may_exist(&mut self, _file_name: &str) -> bool {
        true
    }
}

/// Looks for the texture that a model gives these `paths` for. `model_stem` is the model's file
/// name without its extension.
///
/// It tries each path as written; then ever shorter ends of them below the model's folder; then
/// the file name beside the model, and in the texture folders, the nearest first. If all that
/// fails, it does the same for the stem with the extensions of other formats.
pub fn find_texture<F: TextureFolders>(
    folders: &mut F,
    paths: &[String],
    model_stem: &str,
) -> Option<F::File> {
    if let Some(found) = find_exactly(folders, paths, model_stem) {
        return Some(found);
    }
    for extension in EXTENSIONS {
        let mut others: Vec<_> =
            paths.iter().filter_map(|path| with_extension(path, extension)).collect();
        others.retain(|path| folders.may_exist(file_name(path)));
        if let Some(found) = find_exactly(folders, &others, model_stem) {
            return Some(found);
        }
    }
    None
}

pub(crate) fn is_texture_folder(name: &str, model_stem: &str) -> bool {
    let name = fold(name);
    TEXTURE_FOLDERS.contains(&name.as_str()) || name.strip_suffix(".fbm") == Some(&fold(model_stem))
}

fn find_exactly<F: TextureFolders>(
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
    let named = || paths.iter().filter(|path| !matches!(file_name(path), "" | "." | ".."));
    for name in named().map(|path| file_name(path)) {
        places.extend([
            name.to_owned(),
            format!("{model_stem}.fbm/{name}"),
            format!("textures/{name}"),
        ]);
    }
    if let Some(found) = places.iter().find_map(|place| folders.below_model(place)) {
        return Some(found);
    }
    named().find_map(|path| {
        let found = folders.named(file_name(path)).into_iter();
        let ranked =
            found.filter_map(|(route, file)| Some((rank(&route, path, model_stem)?, route, file)));
        ranked.min_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1))).map(|(.., file)| file)
    })
}

/// The least is best, and `None` is in no texture folder. Of a pack's variants in `Red/` and
/// `Blue/`, that one wins whose folders end as those of the `written` path do.
fn rank(route: &str, written: &str, model_stem: &str) -> Option<(usize, Reverse<usize>, usize)> {
    let parts: Vec<&str> = route.split('/').collect();
    let climbs = parts.iter().take_while(|&&part| part == "..").count();
    let [folder, _, ..] = parts[climbs..] else { return None };
    let ends = parts.iter().rev().zip(written.rsplit(['/', '\\']));
    let alike = ends.take_while(|(found, written)| fold(found) == fold(written)).count();
    (climbs <= LEVELS_ABOVE && is_texture_folder(folder, model_stem)).then_some((
        climbs,
        Reverse(alike),
        parts.len(),
    ))
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// `None` if that is the path's own extension.
fn with_extension(path: &str, extension: &str) -> Option<String> {
    let (stem, own) = file_name(path).rsplit_once('.').unwrap_or((file_name(path), ""));
    let folder = &path[..path.len() - file_name(path).len()];
    (!stem.is_empty() && !own.eq_ignore_ascii_case(extension))
        .then(|| format!("{folder}{stem}.{extension}"))
}
