//! The formats of `spinney.toml` and of a source's sidecar.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use spinney_udp::{Conventions, Options};
use toml::Spanned;

pub(crate) use self::globs::Exclusion;
use self::globs::OneOrMore;
use self::materials::MaterialsTable;
pub(crate) use self::meshes::MeshesTable;
use self::repairs::{Repair, RepairTable};
pub(crate) use self::rules::PathRule;
use self::rules::RuleTable;
use self::text::Text;
pub(crate) use self::textures::TextureSettings;
use self::textures::{TextureTable, TexturesTable};
use crate::error::ErrorKind;
use crate::project::{CacheMode, Project, is_address};

mod globs;
mod materials;
mod meshes;
pub(crate) mod repairs;
mod rules;
mod text;
mod textures;

pub(crate) fn project(bytes: &[u8], folder: &Path) -> Result<Project, ErrorKind> {
    let text = Text::new(bytes)?;
    let file: ProjectFile = text.parse()?;
    let locate = |path: &Spanned<String>| text.locate(path.get_ref(), path.span().start, folder);
    let locate_all = |paths: &Option<Spanned<OneOrMore>>| -> Result<Vec<_>, _> {
        let each = paths.iter().flat_map(|all| all.get_ref().iter().map(|it| (it, all.span())));
        each.map(|(path, at)| text.locate(path, at.start, folder)).collect()
    };
    let mut project = Project::new(folder, folder.join("out"));
    let mut content = locate_all(&file.content)?.into_iter();
    project.content = content.next().unwrap_or(project.content);
    project.libraries = content.collect();
    project.out = file.out.as_ref().map_or(Ok(project.out), locate)?;
    project.game = locate_all(&file.game)?;
    project.scripts = locate_all(&file.scripts)?;
    project.worlds = locate_all(&file.worlds)?;
    if let Some(list) = &file.worlds {
        check_worlds(&project.worlds).map_err(|cause| text.fault(list.span().start, cause))?;
    }
    let locate_cache = |it: &Spanned<String>| {
        let place = PathBuf::from(it.get_ref().trim());
        if is_address(&place) { Ok(place) } else { locate(it) }
    };
    project.cache = file.cache.as_ref().map(locate_cache).transpose()?;
    project.cache_mode = file.cache_mode;
    project.textures = TextureSettings::read(&text, &file.textures, &file.texture)?;
    project.meshes = file.meshes;
    project.resolves_materials = file.materials.resolve.unwrap_or(true);
    project.materials = file.materials.into_options(&text)?;
    for (glob, at) in
        file.exclude.iter().flat_map(|all| all.get_ref().iter().map(|it| (it, all.span())))
    {
        project.exclusions.push(Exclusion::new(glob).map_err(|cause| text.fault(at.start, cause))?);
    }
    project.repairs = repairs::read(&text, &file.material, Project::FILE_NAME)?;
    project.conventions = file.conventions.over(project.conventions);
    for (name, value) in &file.limits {
        let set = project.limits.set(name, *value.get_ref());
        set.map_err(|unknown| text.fault(value.span().start, unknown))?;
    }
    project.rules = rules::read(&text, &file.rule, Project::FILE_NAME)?;
    Ok(project)
}

/// A world's product has its file name.
fn check_worlds(worlds: &[PathBuf]) -> Result<(), String> {
    let mut taken = BTreeSet::from([Project::FILE_NAME.to_owned()]);
    for name in worlds.iter().map(|it| it.file_name().unwrap_or_default().to_string_lossy()) {
        if !name.ends_with(".toml") {
            return Err(format!("the name of the world {name:?} must end in .toml"));
        }
        if !taken.insert(spinney_text::fold(&name)) {
            return Err(format!(
                "a world is built under its file name, and {name:?} is taken; rename it"
            ));
        }
    }
    Ok(())
}

/// The sidecar's own rules and repairs, and the project's `conventions` as it changes them.
pub(crate) fn sidecar(
    bytes: &[u8],
    file_name: &str,
    conventions: Conventions,
) -> Result<(Options, Vec<Repair>), ErrorKind> {
    let text = Text::new(bytes)?;
    let file: SidecarFile = text.parse()?;
    let rules = file.rule.iter().filter(|it| it.get_ref().path.is_some()).map(Spanned::span);
    let repairs = file.material.iter().filter(|it| it.get_ref().path.is_some()).map(Spanned::span);
    if let Some(span) = rules.chain(repairs).next() {
        return Err(text.fault(span.start, "a sidecar is for one source; remove `path`"));
    }
    let mut options = Options::default();
    options.conventions = file.conventions.over(conventions);
    options.rules =
        rules::read(&text, &file.rule, file_name)?.into_iter().map(|it| it.rule).collect();
    Ok((options, repairs::read(&text, &file.material, file_name)?))
}

/// A game's folders and build settings.
#[derive(Deserialize, Default)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ProjectFile {
    /// The version of this format.
    #[serde(rename = "version")]
    _version: Option<u32>,
    /// The folder of sources, relative to this file. The default is this file's folder.
    /// In a list, the folders after the first supply materials and textures.
    #[cfg_attr(feature = "schema", schemars(with = "Option<OneOrMore>"))]
    content: Option<Spanned<OneOrMore>>,
    /// Globs for the models and folders in the content folder that are no sources.
    #[cfg_attr(feature = "schema", schemars(with = "Option<OneOrMore>"))]
    exclude: Option<Spanned<OneOrMore>>,
    /// The folders, VPK archives and `gameinfo.gi` files of compiled materials, in the order of
    /// search.
    #[cfg_attr(feature = "schema", schemars(with = "Option<OneOrMore>"))]
    game: Option<Spanned<OneOrMore>>,
    /// The folder for the products. The default is `out`.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    out: Option<Spanned<String>>,
    /// Python scene builders, in order. A project that has any is built by `python -m spinney`.
    #[cfg_attr(feature = "schema", schemars(with = "Option<OneOrMore>"))]
    scripts: Option<Spanned<OneOrMore>>,
    /// World files to build, so that a game needs only the output folder.
    #[cfg_attr(feature = "schema", schemars(with = "Option<OneOrMore>"))]
    worlds: Option<Spanned<OneOrMore>>,
    /// A folder of products that is shared with other checkouts and machines, or a bucket as
    /// `s3://BUCKET/PREFIX`.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    cache: Option<Spanned<String>>,
    /// What builds do with the cache. The default is `read-write`.
    cache_mode: CacheMode,
    materials: MaterialsTable,
    textures: TexturesTable,
    /// Other settings for some pictures.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<TextureTable>"))]
    texture: Vec<Spanned<TextureTable>>,
    meshes: MeshesTable,
    conventions: ConventionsTable,
    /// How much a model may ask for, by the names that a refusal gives.
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, u64>"))]
    limits: BTreeMap<String, Spanned<u64>>,
    /// Rules that set keys as if the artist had. Of two, the later wins.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<RuleTable>"))]
    rule: Vec<Spanned<RuleTable>>,
    /// Repairs of the models' own materials.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<RepairTable>"))]
    material: Vec<Spanned<RepairTable>>,
}

/// The settings of one source, which come after the project's.
#[derive(Deserialize, Default)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SidecarFile {
    /// The version of this format.
    #[serde(rename = "version")]
    _version: Option<u32>,
    conventions: ConventionsTable,
    /// Rules that set keys as if the artist had. Of two, the later wins.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<RuleTable>"))]
    rule: Vec<Spanned<RuleTable>>,
    /// Repairs of the models' own materials.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<RepairTable>"))]
    material: Vec<Spanned<RepairTable>>,
}

/// The sets of naming conventions. By default, all but Godot's are on.
#[derive(Deserialize, Default)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct ConventionsTable {
    /// `wall_lod1`, `wall_LOD_1` and `wall_phys`.
    o3de: Option<bool>,
    /// `wall_LOD1`.
    unity: Option<bool>,
    /// `UCX_`, `UBX_`, `USP_`, `UCP_` and `SOCKET_`.
    unreal: Option<bool>,
    /// The children of a LodGroup are levels.
    lod_group: Option<bool>,
    /// `-col`, `-convcol`, `-colonly`, `-convcolonly` and `-noimp`.
    godot: Option<bool>,
}

impl ConventionsTable {
    fn over(&self, mut sets: Conventions) -> Conventions {
        sets.o3de = self.o3de.unwrap_or(sets.o3de);
        sets.unity = self.unity.unwrap_or(sets.unity);
        sets.unreal = self.unreal.unwrap_or(sets.unreal);
        sets.lod_group = self.lod_group.unwrap_or(sets.lod_group);
        sets.godot = self.godot.unwrap_or(sets.godot);
        sets
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Project, String> {
        project(text.as_bytes(), Path::new("game")).map_err(|error| error.to_string())
    }

    #[test]
    fn a_version_1_file_opens_as_windows_saves_it() {
        let project = read(
            "\u{feff}version = 1\r\ncontent = 'art\\src'\r\ngame = 'mod'\r\nmaterials.extension = '.material'\r\n\
             [[rule]]\r\npath = 'Nature\\*.fbx'\r\nset.o3de.default.lod = 1\r\n",
        )
        .unwrap();
        assert_eq!([project.content, project.out], ["game/art/src", "game/out"].map(Path::new));
        assert_eq!(project.game, [Path::new("game/mod")]);
        assert_eq!(project.materials.extension, "material");
        assert!(project.rules[0].covers("nature/Pine.FBX"));
        assert!(!project.rules[0].covers("nature/old/pine.fbx"));
    }

    #[test]
    fn utf_16_is_read_and_a_code_page_refused() {
        let text = "\u{feff}\r\ncontent = 'café'".encode_utf16();
        let wide: Vec<u8> = text.flat_map(u16::to_le_bytes).collect();
        assert_eq!(project(&wide, Path::new("")).unwrap().content, Path::new("café"));
        let error = project(b"\ncontent = 'caf\xE9'", Path::new("")).unwrap_err().to_string();
        assert!(error.starts_with("line 2: the text is not UTF-8"), "{error}");
    }

    #[test]
    fn a_windows_path_in_double_quotes_gets_advice() {
        for path in [r"D:\Art", r"C:\Users", r"art\textures"] {
            let error = read(&format!("content = \"{path}\"")).unwrap_err();
            assert!(error.ends_with("in single quotes"), "{error}");
        }
    }

    #[test]
    fn pasted_lookalikes_are_named() {
        for text in ["out =\u{A0}'a'", "out\u{A0}= 'a'", "out = “a”"] {
            let error = read(text).unwrap_err();
            assert!(error.ends_with("curly quotes"), "{error}");
        }
    }

    #[test]
    fn a_fault_gives_its_line_and_cause() {
        for (text, expected) in [
            ("\ncontnet = 'a'", "line 2: unknown field `contnet`"),
            ("new = 1\nversion = 2", "line 2: version 2 is unknown"),
            ("[materials]\ntexture_suffixes = ['']", "line 2: expected the end of a file name"),
            ("[materials.remap]\nA = 'x'\n'a.vmat' = 'y'", "line 3: `a.vmat` and `A` are one"),
            ("[materials.remap]\na = '../x'", "line 2: ../x: the path leaves"),
            ("[limits]\nnode = 1", "line 2: unknown limit \"node\""),
            ("game = 1", "line 1: expected a string or a list"),
            ("\n[[rule]]\nset.o3de_default_lod = 9", "line 2: rule 1: `o3de_default_lod` is 9"),
            ("[[rule]]\nset.lod = 1", "line 1: rule 1: unknown key `lod`"),
            ("[conventions]\ngodto = true", "line 2: unknown field `godto`"),
            ("[[rule]]\nvalue = 1\nset = {}", "line 1: rule 1: `value` is that of a property"),
            ("[[rule]]\npath = []\nset = {}", "line 1: rule 1: an empty list"),
        ] {
            let error = read(text).unwrap_err();
            assert!(error.starts_with(expected), "{error}");
        }
    }
}
