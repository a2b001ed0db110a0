use spinney_scene::{NodeId, Scene, Value};
use spinney_text::Glob;

use crate::key::{self, Key, Setting};
use crate::{Error, Shape, max, properties, value};

/// A user's own rule: it sets keys on the nodes that meet all its conditions.
///
/// With no condition, it sets the coordinate and component keys, and a trunk, on the root nodes, and the
/// other keys on every mesh node.
#[derive(Debug, Clone, PartialEq)]
pub struct UserRule {
    label: String,
    nodes: Vec<Glob>,
    property: Option<(String, Wanted)>,
    settings: Vec<(Key, Setting)>,
}

/// What a rule asks of a property's value.
#[derive(Debug, Clone, PartialEq)]
enum Wanted {
    Anything,
    Switch(bool),
    Number(f64),
    Text(Glob),
}

impl Wanted {
    fn is_met_by(&self, found: &Value) -> bool {
        match self {
            Self::Anything => true,
            Self::Switch(wanted) => value::switch(found) == Some(*wanted),
            Self::Number(wanted) => value::number(found) == Some(*wanted),
            Self::Text(glob) => {
                let text = value::text(found).map_or_else(|| found.to_string(), str::to_owned);
                glob.matches(&text)
            }
        }
    }
}

impl UserRule {
    /// A rule that sets nothing yet. A manifest cites it by `label`.
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), nodes: Vec::new(), property: None, settings: Vec::new() }
    }

    /// What a manifest calls this rule.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// Requires a node's name or path to match this glob, or another one given this way.
    /// Letter case is ignored.
    ///
    /// # Errors
    ///
    /// If the glob is malformed.
    pub fn on_nodes(mut self, glob: &str) -> Result<Self, Error> {
        self.nodes.push(Glob::for_paths(glob).map_err(Error::Pattern)?);
        Ok(self)
    }

    /// Requires a node or its mesh to have this property, in any of its spellings.
    #[must_use]
    pub fn on_property(mut self, key: &str) -> Self {
        self.property = Some((key::normalize(key), Wanted::Anything));
        self
    }

    /// Requires a node or its mesh to have this property with this value, in whichever type its
    /// tool writes it. Text is a glob, and letter case is ignored.
    ///
    /// # Errors
    ///
    /// If the value is not a switch, a finite number or a well-formed glob.
    pub fn on_property_value(mut self, key: &str, value: &Value) -> Result<Self, Error> {
        let wanted = match value {
            Value::Bool(switch) => Wanted::Switch(*switch),
            Value::String(glob) => Wanted::Text(Glob::for_text(glob).map_err(Error::Pattern)?),
            _ => Wanted::Number(value::number(value).ok_or_else(|| Error::Value {
                key: key.into(),
                value: value.to_string(),
                expected: "a switch, a number or text".into(),
            })?),
        };
        self.property = Some((key::normalize(key), wanted));
        Ok(self)
    }

    /// Sets a key, as if the artist had.
    ///
    /// # Errors
    ///
    /// If the key is unknown, or the value is not one that it takes.
    pub fn set(mut self, key: &str, value: &Value) -> Result<Self, Error> {
        let known = Key::parse(key)?;
        let setting = known.read_as(key, value)?;
        self.settings.retain(|(earlier, _)| *earlier != known);
        self.settings.push((known, setting));
        Ok(self)
    }

    /// How many globs and keys a node's path, and then its properties, are compared with. A long
    /// one counts as several.
    pub(crate) fn comparisons(&self) -> [usize; 2] {
        let weight = |bytes: usize| 1 + bytes / 16;
        let of_property = self.property.as_ref().map_or(0, |(_, wanted)| match wanted {
            Wanted::Text(glob) => weight(glob.bytes()),
            _ => 1,
        });
        [self.nodes.iter().map(|glob| weight(glob.bytes())).sum(), of_property]
    }

    /// What the rule sets on one node.
    pub(crate) fn settings_for(&self, scene: &Scene, node: NodeId) -> Vec<(Key, Setting)> {
        if scene[node].helper || !self.matches(scene, node) {
            return Vec::new();
        }
        let unconditional = self.nodes.is_empty() && self.property.is_none();
        let applies = |key: Key, setting: &Setting| {
            let is_trunk = *setting == Setting::Collision(Some(Shape::Trunk));
            if unconditional && (key.covers_subtree() || is_trunk) {
                scene.ancestors(node).all(|above| scene[above].helper)
            } else {
                scene[node].mesh().is_some() || !(unconditional || key.needs_mesh())
            }
        };
        self.settings.iter().filter(|(key, setting)| applies(*key, setting)).cloned().collect()
    }

    fn matches(&self, scene: &Scene, node: NodeId) -> bool {
        let named = |text: &str| self.nodes.iter().any(|it| it.matches(text));
        let has = |(name, wanted): &(String, Wanted)| {
            let layers = properties::layers(scene, node, max::guess_type);
            let winner = layers.iter().flatten().rfind(|(key, _)| key::normalize(key) == *name);
            winner.is_some_and(|(_, found)| wanted.is_met_by(found))
        };
        (self.nodes.is_empty() || named(&scene[node].name) || named(&scene.path(node)))
            && self.property.as_ref().is_none_or(has)
    }
}
