//! The formats of `spinney.toml` and of a source's sidecar.

use std::fmt::Display;
use std::path::Path;

use glob::{MatchOptions, Pattern};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use spinney_scene::Value;
use spinney_udp::{Conventions, Options, UserRule};
use toml::Spanned;

use self::materials::MaterialsTable;
use crate::{CacheMode, ErrorKind, Project};

mod materials;

/// The latest version of both formats.
const VERSION: u32 = 1;

/// A user's rule, and the sources that it is for.
#[derive(Debug, Clone)]
pub(crate) struct PathRule {
    /// Empty for every source.
    paths: Vec<Pattern>,
    pub(crate) rule: UserRule,
}

impl PathRule {
    pub(crate) fn covers(&self, source: &str) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let source = source.to_lowercase();
        self.paths.is_empty() || self.paths.iter().any(|path| path.matches_with(&source, options))
    }
}

pub(crate) fn project(bytes: &[u8], folder: &Path) -> Result<Project, ErrorKind> {
    let text = Text::new(bytes)?;
    let file: ProjectFile = text.parse()?;
    let locate = |path: &str| folder.join(path.replace('\\', "/")).components().collect();
    let mut project = Project::new(folder, folder.join("out"));
    let mut content = file.content.iter().flat_map(OneOrMore::iter).map(locate);
    project.content = content.next().unwrap_or(project.content);
    project.libraries = content.collect();
    project.out = file.out.as_deref().map_or(project.out, locate);
    project.game = file.game.iter().flat_map(OneOrMore::iter).map(locate).collect();
    project.scripts = file.scripts.iter().flat_map(OneOrMore::iter).map(locate).collect();
    project.cache = file.cache.as_deref().map(locate);
    project.cache_mode = file.cache_mode;
    project.materials = file.materials.into_options(&text)?;
    project.conventions = file.conventions.over(project.conventions);
    project.rules = text.rules(&file.rule, Project::FILE_NAME)?;
    Ok(project)
}

/// The sidecar's own rules, and the project's `conventions` as it changes them.
pub(crate) fn sidecar(
    bytes: &[u8],
    file_name: &str,
    conventions: Conventions,
) -> Result<Options, ErrorKind> {
    let text = Text::new(bytes)?;
    let file: SidecarFile = text.parse()?;
    if let Some(entry) = file.rule.iter().find(|entry| entry.get_ref().path.is_some()) {
        return Err(text.fault(entry.span().start, "a sidecar is for one source; remove `path`"));
    }
    let mut options = Options::default();
    options.conventions = file.conventions.over(conventions);
    options.rules = text.rules(&file.rule, file_name)?.into_iter().map(|it| it.rule).collect();
    Ok(options)
}

#[derive(Deserialize)]
struct Versioned {
    version: Option<Spanned<u32>>,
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
    content: Option<OneOrMore>,
    /// The folders, VPK archives and `gameinfo.gi` files of compiled materials, in the order of
    /// search.
    game: Option<OneOrMore>,
    /// The folder for the products. The default is `out`.
    out: Option<String>,
    /// Python scene builders, in order. A project that has any is built by `python -m spinney`.
    scripts: Option<OneOrMore>,
    /// A folder of products that is shared with other checkouts and machines.
    cache: Option<String>,
    /// What builds do with the cache. The default is `read-write`.
    cache_mode: CacheMode,
    materials: MaterialsTable,
    conventions: ConventionsTable,
    /// Rules that set keys as if the artist had. Of two, the later wins.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<RuleTable>"))]
    rule: Vec<Spanned<RuleTable>>,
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

/// Sets keys on the nodes that meet all its conditions.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct RuleTable {
    /// Globs for the source's path in the content folder. A sidecar takes none.
    path: Option<OneOrMore>,
    /// Globs for a node's name, or its path of names from the root.
    node: Option<OneOrMore>,
    /// A key that the node or its mesh has.
    property: Option<String>,
    /// The value that `property` has: a switch, a number, or a glob for text.
    #[cfg_attr(feature = "schema", schemars(with = "Option<serde_json::Value>"))]
    value: Option<toml::Value>,
    /// The `o3de.*` keys to set, with their values.
    #[cfg_attr(feature = "schema", schemars(with = "serde_json::Map<String, serde_json::Value>"))]
    set: toml::Table,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a string or a list of strings")]
enum OneOrMore {
    One(String),
    More(Vec<String>),
}

impl OneOrMore {
    fn iter(&self) -> impl Iterator<Item = &str> {
        let items = match self {
            Self::One(item) => std::slice::from_ref(item),
            Self::More(items) => items,
        };
        items.iter().map(String::as_str)
    }
}

struct Text<'a>(&'a str);

impl<'a> Text<'a> {
    fn new(bytes: &'a [u8]) -> Result<Self, ErrorKind> {
        str::from_utf8(bytes).map(Self).map_err(|error| {
            fault(bytes, error.valid_up_to(), "the text is not UTF-8; save it in that encoding")
        })
    }

    fn fault(&self, offset: usize, message: impl Display) -> ErrorKind {
        fault(self.0.as_bytes(), offset, message)
    }

    /// The version is judged first: a later format's new keys are no typing errors.
    fn parse<T: DeserializeOwned>(&self) -> Result<T, ErrorKind> {
        let malformed =
            |it: toml::de::Error| self.fault(it.span().map_or(0, |at| at.start), it.message());
        match toml::from_str::<Versioned>(self.0).map_err(malformed)?.version {
            Some(version) if !(1..=VERSION).contains(version.get_ref()) => {
                let found = version.get_ref();
                let message = format!(
                    "version {found} is unknown to this release, which reads up to {VERSION}"
                );
                Err(self.fault(version.span().start, message))
            }
            _ => toml::from_str(self.0).map_err(malformed),
        }
    }

    fn rules(
        &self,
        tables: &[Spanned<RuleTable>],
        file_name: &str,
    ) -> Result<Vec<PathRule>, ErrorKind> {
        let read = |(number, table): (usize, &Spanned<RuleTable>)| {
            rule(table.get_ref(), format!("rule {number} of {file_name}")).map_err(|cause| {
                self.fault(table.span().start, format_args!("rule {number}: {cause}"))
            })
        };
        (1..).zip(tables).map(read).collect()
    }
}

fn fault(bytes: &[u8], offset: usize, message: impl Display) -> ErrorKind {
    let line = 1 + bytes.iter().take(offset).filter(|&&byte| byte == b'\n').count();
    ErrorKind::Settings { line, message: message.to_string() }
}

fn rule(table: &RuleTable, label: String) -> Result<PathRule, Box<dyn std::error::Error>> {
    if [&table.path, &table.node].into_iter().flatten().any(|list| list.iter().next().is_none()) {
        return Err("an empty list matches nothing; leave the key out to match everything".into());
    }
    let mut paths = Vec::new();
    for glob in table.path.iter().flat_map(OneOrMore::iter) {
        let pattern = Pattern::new(glob.replace('\\', "/").to_lowercase().trim_start_matches("./"));
        paths.push(pattern.map_err(|error| format!("`{glob}` is not a pattern: {}", error.msg))?);
    }
    let mut rule = UserRule::new(label);
    for glob in table.node.iter().flat_map(OneOrMore::iter) {
        rule = rule.on_nodes(glob)?;
    }
    rule = match (&table.property, &table.value) {
        (Some(key), Some(value)) => rule.on_property_value(key, &property_value(value))?,
        (Some(key), None) => rule.on_property(key),
        (None, Some(_)) => return Err("`value` is that of a property; add `property`".into()),
        (None, None) => rule,
    };
    for (key, value) in flatten(&table.set) {
        rule = rule.set(&key, &property_value(value))?;
    }
    Ok(PathRule { paths, rule })
}

/// TOML reads a dotted key without quotes as nested tables.
fn flatten(table: &toml::Table) -> Vec<(String, &toml::Value)> {
    let mut pairs = Vec::new();
    for (key, value) in table {
        match value.as_table() {
            Some(inner) => pairs
                .extend(flatten(inner).into_iter().map(|(rest, it)| (format!("{key}.{rest}"), it))),
            None => pairs.push((key.clone(), value)),
        }
    }
    pairs
}

fn property_value(value: &toml::Value) -> Value {
    match value {
        toml::Value::String(text) => Value::String(text.clone()),
        toml::Value::Integer(number) => Value::I64(*number),
        toml::Value::Float(number) => Value::F64(*number),
        toml::Value::Boolean(switch) => Value::Bool(*switch),
        toml::Value::Array(items) => Value::List(items.iter().map(property_value).collect()),
        toml::Value::Datetime(_) | toml::Value::Table(_) => Value::Null,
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
    fn a_fault_gives_its_line_and_cause() {
        for (text, expected) in [
            ("\ncontnet = 'a'", "line 2: unknown field `contnet`"),
            ("new = 1\nversion = 2", "line 2: version 2 is unknown"),
            ("[materials]\ntexture_suffixes = ['']", "line 2: expected the end of a file name"),
            ("[materials.remap]\nA = 'x'\n'a.vmat' = 'y'", "line 3: `a.vmat` and `A` are one"),
            ("[materials.remap]\na = '../x'", "line 2: ../x: the path leaves"),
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
