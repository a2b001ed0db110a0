//! The JSON itself. O3DE's editor leaves out every field that has its default value.

use std::collections::HashSet;
use std::mem::discriminant;

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::Diagnostic;
use crate::key::MAX_NAME_BYTES;

const RENDER_GROUP: &str = "07B356B7-3635-40B5-878A-FAC4EFD5AD86";
const PHYSICS_GROUP: &str = "5B03C8E6-8CEE-4DA0-A7FA-CD88689DD45B";
const LOD_RULE: &str = "6E796AC8-1484-4909-860A-6D3F22A7346F";

pub(super) enum Entry {
    Render(Group<RenderFields>),
    Physics(Group<PhysicsFields>),
    Script(String),
    Other(String),
}

pub(super) struct Group<Fields> {
    pub(super) name: String,
    /// What messages call it.
    pub(super) label: String,
    pub(super) fields: Fields,
    pub(super) rules: Vec<(String, GroupRule)>,
}

pub(super) enum GroupRule {
    Lod(LodRule),
    Tangents(TangentsRule),
    Coordinates(CoordinateRule),
    Advanced(AdvancedRule),
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct RenderFields {
    pub(super) node_selection_list: Selection,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a list of selected and unselected nodes")]
pub(super) struct Selection {
    pub(super) selected_nodes: Vec<Text>,
    pub(super) unselected_nodes: Vec<Text>,
}

/// In a list, the editor writes the empty string as `{}`.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string")]
pub(super) enum Text {
    Given(String),
    Empty {},
}

impl Text {
    pub(super) fn as_str(&self) -> &str {
        if let Self::Given(text) = self { text } else { "" }
    }
}

/// One of `COUNT` choices, by number.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "u64")]
pub(super) struct Choice<const COUNT: u64>(pub(super) u64);

impl<const COUNT: u64> TryFrom<u64> for Choice<COUNT> {
    type Error = String;

    fn try_from(number: u64) -> Result<Self, String> {
        let fault = || format!("expected a number from 0 to {}, found {number}", COUNT - 1);
        (number < COUNT).then_some(Self(number)).ok_or_else(fault)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct PhysicsFields {
    pub(super) node_selection_list: Selection,
    #[serde(rename = "export method")]
    pub(super) method: Choice<3>,
    pub(super) primitive_asset_params: Primitive,
    pub(super) decompose_meshes: bool,
    pub(super) convex_decomposition_params: Decomposition,
    pub(super) physics_material_slots: Slots,
    /// Older releases wrote this and the next in place of the slots.
    pub(super) material_slots: Vec<Text>,
    pub(super) physics_materials: Vec<Text>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Primitive {
    pub(super) primitive_shape_target: Choice<4>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Decomposition {
    pub(super) max_convex_hulls: Option<u32>,
    pub(super) max_num_vertices_per_convex_hull: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Slots {
    pub(super) slots: Vec<Slot>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Slot {
    pub(super) name: String,
    pub(super) material_asset: Asset,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Asset {
    pub(super) asset_hint: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct LodRule {
    pub(super) node_selection_list: Vec<Selection>,
    pub(super) is_auto_lod_generation_enabled: bool,
    pub(super) auto_lod_generation_settings: Generation,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Generation {
    #[serde(alias = "targetError")]
    pub(super) target_error: Option<f64>,
    #[serde(alias = "indexThreshold")]
    pub(super) index_threshold: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TangentsRule {
    pub(super) tangent_space: Option<Choice<2>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct AdvancedRule {
    pub(super) use_custom_normals: Option<bool>,
    pub(super) vertex_color_stream_name: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct CoordinateRule {
    pub(super) target_coordinate_system: Choice<2>,
    pub(super) use_advanced_data: bool,
    pub(super) origin_node_name: Option<String>,
    pub(super) translation: Option<[f64; 3]>,
    pub(super) rotation: Option<Rotation>,
    pub(super) scale: Option<f64>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged, expecting = "expected a quaternion, three angles, or yaw, pitch and roll")]
pub(super) enum Rotation {
    Quaternion([f64; 4]),
    Degrees([f64; 3]),
    Named { yaw: f64, pitch: f64, roll: f64 },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with a list of `values`")]
struct File<'a> {
    #[serde(default, borrow)]
    values: Vec<&'a RawValue>,
}

/// The fields that say how to read the rest of a group or rule.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object with a `$type`")]
struct Header<'a> {
    #[serde(rename = "$type")]
    kind: String,
    #[serde(default, deserialize_with = "name")]
    name: String,
    #[serde(default, borrow)]
    rules: Rules<'a>,
    #[serde(default)]
    script_filename: String,
    #[serde(default)]
    remove_materials: bool,
    #[serde(default)]
    max_weights_per_vertex: Option<u32>,
    #[serde(default)]
    create_procedural_prefab: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(expecting = "an object with a list of `rules`")]
struct Rules<'a> {
    #[serde(default, borrow)]
    rules: Vec<&'a RawValue>,
}

/// Each of a group's colliders repeats its name.
fn name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let too_long = || serde::de::Error::custom(format!("the name is over {MAX_NAME_BYTES} bytes"));
    Some(String::deserialize(deserializer)?)
        .filter(|it| it.len() <= MAX_NAME_BYTES)
        .ok_or_else(too_long)
}

impl Header<'_> {
    fn has_guid(&self, guid: &str) -> bool {
        self.kind.to_ascii_uppercase().contains(guid)
    }

    /// Whether the editor added this entry by itself, and it asks for nothing more than a build does.
    fn is_editors_own(&self) -> bool {
        match self.class() {
            "ImportGroup" => true,
            "PrefabGroup" => {
                self.create_procedural_prefab == Some(false) || self.name.ends_with(".procprefab")
            }
            _ => self.rules.rules.iter().any(|rule| {
                serde_json::from_str::<Header<'_>>(rule.get())
                    .is_ok_and(|rule| rule.class() == "ProceduralMeshGroupRule")
            }),
        }
    }

    fn class(&self) -> &str {
        let class = self.kind.rsplit('}').next().unwrap_or_default().trim();
        if class.is_empty() { &self.kind } else { class }
    }
}

pub(super) fn parse(json: &str) -> Result<Vec<Entry>, Diagnostic> {
    if json.trim_start().starts_with('<') {
        let fix = "this is the XML form of Lumberyard and early O3DE, and only JSON is read; \
                   to convert it, open the model in O3DE's Scene Settings, change any setting and \
                   save; or delete the sidecar to build with the default rules";
        return Err(Diagnostic::error(format!("line 1, column 1: {fix}")));
    }
    let json = &*without_comments(json);
    let mut entries = Vec::new();
    for value in read::<File<'_>>(json, json)?.values {
        let text = value.get();
        let header: Header<'_> = read(json, text)?;
        entries.push(match header.class() {
            _ if header.is_editors_own() => continue,
            _ if header.has_guid(RENDER_GROUP) => Entry::Render(group(json, text, header, "mesh")?),
            _ if header.has_guid(PHYSICS_GROUP) => {
                Entry::Physics(group(json, text, header, "physics")?)
            }
            "ScriptProcessorRule" if header.script_filename.is_empty() => continue,
            "ScriptProcessorRule" => Entry::Script(header.script_filename),
            class if header.name.is_empty() => Entry::Other(class.to_owned()),
            class => Entry::Other(format!("{class} {:?}", header.name)),
        });
    }
    Ok(entries)
}

/// Comments become spaces and keep their line breaks, so that errors keep their places.
fn without_comments(json: &str) -> String {
    let mut bytes = json.as_bytes().to_vec();
    // What cannot be stripped is no JSON either, and the parser says where.
    json_strip_comments::strip_slice(&mut bytes).ok();
    for (at, _) in json.match_indices('\n') {
        bytes[at] = b'\n';
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

fn group<'a, Fields: Deserialize<'a>>(
    json: &str,
    text: &'a str,
    header: Header<'_>,
    kind: &str,
) -> Result<Group<Fields>, Diagnostic> {
    let mut rules = Vec::new();
    for text in header.rules.rules.iter().map(|rule| rule.get()) {
        let header: Header<'_> = read(json, text)?;
        let rule = match header.class() {
            class if class == "LodRule" || header.has_guid(LOD_RULE) => {
                GroupRule::Lod(read(json, text)?)
            }
            "TangentsRule" => GroupRule::Tangents(read(json, text)?),
            "CoordinateSystemRule" => GroupRule::Coordinates(read(json, text)?),
            "StaticMeshAdvancedRule" => GroupRule::Advanced(read(json, text)?),
            // These ask for nothing but what happens anyway.
            "CommentRule" | "UnmodifiableRule" | "BlendShapeRule" => continue,
            "SkinRule" if header.max_weights_per_vertex.is_none() => continue,
            "MaterialRule" if !header.remove_materials => continue,
            _ => GroupRule::Other,
        };
        rules.push((header.class().to_owned(), rule));
    }
    // Of two rules of a kind, the later counts.
    let mut kinds = HashSet::new();
    rules.reverse();
    rules.retain(|(_, rule)| matches!(rule, GroupRule::Other) || kinds.insert(discriminant(rule)));
    rules.reverse();
    let label = format!("{kind} group {:?}", header.name);
    Ok(Group { name: header.name, label, fields: read(json, text)?, rules })
}

/// `part` is a slice of `whole`, in which errors are placed.
fn read<'a, T: Deserialize<'a>>(whole: &str, part: &'a str) -> Result<T, Diagnostic> {
    serde_json::from_str(part).map_err(|error| {
        let before = &whole[..part.as_ptr().addr() - whole.as_ptr().addr()];
        let line = before.matches('\n').count() + error.line().max(1);
        let indent = before.rsplit('\n').next().filter(|_| error.line() <= 1).map_or(0, str::len);
        let column = (indent + error.column()).max(1);
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        Diagnostic::error(format!("line {line}, column {column}: {cause}"))
    })
}
