//! The `[[rule]]` tables of `spinney.toml` and of a sidecar.

use serde::Deserialize;
use spinney_scene::Value;
use spinney_text::Glob;
use spinney_udp::UserRule;
use toml::Spanned;

use super::Text;
use super::globs::{Globs, OneOrMore};
use crate::error::ErrorKind;

/// A user's rule, and the sources that it is for.
#[derive(Debug, Clone)]
pub(crate) struct PathRule {
    paths: Globs,
    pub(crate) rule: UserRule,
}

impl PathRule {
    pub(crate) fn covers(&self, source: &str) -> bool {
        self.paths.matches(source)
    }
}

/// Sets keys on the nodes that meet all its conditions.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct RuleTable {
    /// Globs for the source's path in the content folder. A sidecar takes none.
    pub(super) path: Option<OneOrMore>,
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

pub(super) fn read(
    text: &Text<'_>,
    tables: &[Spanned<RuleTable>],
    file_name: &str,
) -> Result<Vec<PathRule>, ErrorKind> {
    let read = |(number, table): (usize, &Spanned<RuleTable>)| {
        rule(table.get_ref(), format!("rule {number} of {file_name}"))
            .map_err(|cause| text.fault(table.span().start, format_args!("rule {number}: {cause}")))
    };
    (1..).zip(tables).map(read).collect()
}

fn rule(table: &RuleTable, label: String) -> Result<PathRule, Box<dyn std::error::Error>> {
    let paths = Globs::for_sources(table.path.as_ref())?;
    let nodes = Globs::new(table.node.as_ref(), Glob::for_paths)?;
    let mut rule = UserRule::new(label);
    for glob in nodes.written() {
        rule = rule.on_nodes(glob)?;
    }
    rule = match (&table.property, &table.value) {
        (Some(key), Some(value)) => rule.on_property_value(key, &property_value(value))?,
        (Some(key), None) => rule.on_property(key),
        (None, Some(_)) => return Err("`value` is that of a property; add `property`".into()),
        (None, None) => rule,
    };
    let rule = set_all(rule, "", &table.set)?;
    Ok(PathRule { paths, rule })
}

/// TOML reads a dotted key without quotes as nested tables.
fn set_all(
    rule: UserRule,
    prefix: &str,
    table: &toml::Table,
) -> Result<UserRule, spinney_udp::Error> {
    table.iter().try_fold(rule, |rule, (key, value)| match value.as_table() {
        Some(inner) if inner.is_empty() => Ok(rule),
        Some(inner) => set_all(rule, &format!("{prefix}{key}."), inner),
        None => rule.set(&format!("{prefix}{key}"), &property_value(value)),
    })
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
