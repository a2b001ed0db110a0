//! Reads a prefab as an engine must: an old reader of new data.

use std::fmt;

use serde::Deserialize;
use serde_json::Value;

use crate::{Prefab, Shape};

const COMPONENT_TYPES: [&str; 4] = ["mesh", "collider", "socket", "custom"];

/// Why some bytes are no prefab.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// They are not JSON, or not of the prefab's form.
    Json(serde_json::Error),
    /// A later release wrote them, in this version of the format.
    Version(u64),
    /// The entity of this index has a parent that does not come before it.
    Parent(usize),
}

impl Prefab {
    /// Reads a prefab. Components of a type or shape that this release does not know are skipped.
    ///
    /// # Errors
    ///
    /// If the bytes are no prefab, or one of a later version.
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
        let mut json: Value = serde_json::from_slice(bytes).map_err(Error::Json)?;
        if let Some(version) = json["version"].as_u64()
            && !(1..=Self::VERSION.into()).contains(&version)
        {
            return Err(Error::Version(version));
        }
        for entity in json.get_mut("entities").and_then(Value::as_array_mut).into_iter().flatten() {
            if let Some(Value::Array(components)) = entity.get_mut("components") {
                components.retain(|component| !is_unknown(component));
            }
        }
        let prefab = Self::deserialize(json).map_err(Error::Json)?;
        for (index, entity) in prefab.entities.iter().enumerate() {
            if entity.parent.is_some_and(|parent| parent >= index) {
                return Err(Error::Parent(index));
            }
        }
        Ok(prefab)
    }
}

fn is_unknown(component: &Value) -> bool {
    match (component["type"].as_str(), &component["shape"]) {
        (Some("collider"), shape @ Value::String(_)) => Shape::deserialize(shape).is_err(),
        (Some(kind), _) => !COMPONENT_TYPES.contains(&kind),
        (None, _) => false,
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Json(cause) => write!(formatter, "not a prefab: {cause}"),
            Self::Version(found) => write!(
                formatter,
                "prefab version {found} is unknown to this release, which reads up to {}",
                Prefab::VERSION
            ),
            Self::Parent(index) => {
                write!(formatter, "entities[{index}]: its parent does not come before it")
            }
        }
    }
}

impl std::error::Error for Error {}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Entity;

    fn read(edit: impl FnOnce(&mut Value)) -> Result<Prefab, String> {
        let mut prefab = Prefab::new("a.fbx", "a.fbx.glb");
        prefab.entities.push(Entity::new("a"));
        let mut json = json!(prefab);
        edit(&mut json);
        Prefab::parse(json.to_string().as_bytes()).map_err(|error| error.to_string())
    }

    #[test]
    fn unknown_types_and_shapes_are_skipped() {
        let components = json!([
            { "type": "cloth" },
            { "type": "collider", "shape": "cone", "node": 0 },
            { "type": "collider", "shape": "convex", "node": 0, "later": 1 },
        ]);
        let prefab = read(|json| json["entities"][0]["components"] = components).unwrap();
        assert_eq!(prefab.entities[0].components.len(), 1);
    }

    #[test]
    fn a_later_version_a_bad_parent_and_a_broken_component_are_refused() {
        assert!(read(|json| json["version"] = json!(2)).unwrap_err().contains("version 2"));
        assert!(
            read(|json| json["entities"][0]["parent"] = json!(0))
                .unwrap_err()
                .contains("entities[0]")
        );
        let broken = read(|json| json["entities"][0]["components"] = json!([{ "type": "mesh" }]));
        assert!(broken.unwrap_err().contains("lods"));
    }
}
