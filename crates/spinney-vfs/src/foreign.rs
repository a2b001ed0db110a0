use crate::AssetPath;
use crate::path::{is_absolute, split};

/// No mod is deeper, and each guess costs as much as it is long.
const MAX_PARTS: usize = 64;

/// The mod-relative paths that a path from any machine may stand for, likeliest first.
///
/// A relative path is followed from the file `written_in`, if there is one, and then from the
/// mod's folder. Any other path loses its leading folders: first those up to `content/MOD/`,
/// then one at a time. A bare file name is never left over that way, since it could be any file.
///
/// No file is read, so the answer is the same on every machine.
pub fn mod_relative(written: &str, written_in: Option<&AssetPath>) -> Vec<AssetPath> {
    let written = without_scheme(written);
    let (climbs, parts) = split(written);
    let absolute = is_absolute(written);
    let mut guesses = Vec::new();
    if !absolute && !parts.is_empty() {
        guesses.extend(written_in.and_then(|file| file.sibling(written).ok()));
        guesses.extend(AssetPath::new(written).ok());
    }
    if absolute || climbs > 0 {
        let after_drive = usize::from(parts.first().is_some_and(|part| part.ends_with(':')));
        // A home folder is never part of a guess, which reports and the shared cache would repeat.
        let is_home = |part: &&str| {
            ["users", "home", "documents and settings"].contains(&&*part.to_lowercase())
        };
        let first = after_drive + if parts.get(after_drive).is_some_and(is_home) { 2 } else { 0 };
        let starts = mod_starts(&parts).chain(first..parts.len().saturating_sub(1));
        let starts = starts.filter(|at| at + MAX_PARTS >= parts.len());
        guesses.extend(starts.filter_map(|at| AssetPath::new(&parts.get(at..)?.join("/")).ok()));
    }
    let mut distinct = Vec::new();
    for guess in guesses {
        if !distinct.contains(&guess) {
            distinct.push(guess);
        }
    }
    distinct
}

/// `file:///C:/a` and `\\?\C:\a` both stand for `C:/a`.
fn without_scheme(written: &str) -> &str {
    let rest = ["file:///", r"\\?\"].iter().find_map(|scheme| written.strip_prefix(scheme));
    let with_drive = rest.filter(|rest| is_absolute(rest));
    with_drive.or(written.strip_prefix("file:").filter(|rest| is_absolute(rest))).unwrap_or(written)
}

/// Where the mod's own files start in Source 2's layouts, `content/MOD` and
/// `content/GAME_addons/MOD`.
fn mod_starts(parts: &[&str]) -> impl Iterator<Item = usize> {
    let folders = parts.windows(2).enumerate().rev();
    folders.filter(|(_, pair)| pair[0].eq_ignore_ascii_case("content")).filter_map(|(at, pair)| {
        let start = at + if pair[1].to_ascii_lowercase().ends_with("_addons") { 3 } else { 2 };
        (start + 1 < parts.len()).then_some(start)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn guesses(written: &str) -> Vec<String> {
        let source = AssetPath::new("models/car.fbx").unwrap();
        mod_relative(written, Some(&source)).iter().map(AssetPath::to_string).collect()
    }

    #[test]
    fn a_source_2_path_starts_after_the_mod() {
        assert_eq!(guesses(r"D:\Dev\content\mymod\materials\a.png")[0], "materials/a.png");
        assert_eq!(guesses("E:/Content/csgo_addons/de_x/materials/a.png")[0], "materials/a.png");
    }

    #[test]
    fn another_absolute_path_loses_one_folder_at_a_time() {
        assert_eq!(guesses(r"C:\art\materials\a.png"), ["art/materials/a.png", "materials/a.png"]);
    }

    #[test]
    fn every_way_that_windows_writes_a_path_gives_the_same_guesses() {
        for written in [
            r"c:/art\materials/a.png",
            r"\\?\C:\art\materials\a.png",
            r"\art\materials\a.png",
            r"\\art\materials\a.png",
            "file:///C:/art/materials/a.png",
            "file://art/materials/a.png",
        ] {
            assert_eq!(guesses(written), ["art/materials/a.png", "materials/a.png"], "{written}");
        }
    }

    #[test]
    fn an_endless_path_gives_few_guesses() {
        assert_eq!(guesses(&"/a".repeat(40_000)).len(), MAX_PARTS - 1);
    }

    #[test]
    fn a_relative_path_starts_at_its_file_and_then_at_the_mod() {
        assert_eq!(guesses(r"maps\a.png"), ["models/maps/a.png", "maps/a.png"]);
        assert_eq!(guesses("../../../maps/a.png"), ["maps/a.png"]);
        assert!(guesses("").is_empty());
    }
}
