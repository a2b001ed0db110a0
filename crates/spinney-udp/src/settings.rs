use std::collections::{BTreeMap, HashMap};

use spinney_scene::{NodeId, Scene, Value};

use crate::key::{self, Key, Setting};
use crate::{Cause, Diagnostic, Error, Evaluation, UserRule, properties};

/// What each spelling has come to, since finding the nearest key to an unknown one is slow.
pub(crate) type Spellings = HashMap<String, Result<Key, Error>>;

/// The keys in force on one node, and where each came from.
#[derive(Debug, Default)]
pub(crate) struct Settings(BTreeMap<Key, (Setting, Cause)>);

impl Settings {
    /// Only the value that wins is judged, so a rule can mend a bad export.
    pub(crate) fn gather(
        scene: &Scene,
        node: NodeId,
        rules: &[UserRule],
        spellings: &mut Spellings,
        evaluation: &mut Evaluation,
    ) -> Self {
        let mut settings = BTreeMap::new();
        for (rule, matched) in rules.iter().zip(&mut evaluation.matched) {
            for (key, setting) in rule.settings_for(scene, node) {
                settings.insert(key, (setting, Cause::UserRule(rule.label().into())));
                *matched = true;
            }
        }

        let mut report =
            |it: Diagnostic| evaluation.diagnostics.push(it.at_node(&scene[node].name));
        let mut written = BTreeMap::new();
        let layers = properties::layers(scene, node, |text| text.into());
        for layer in &layers {
            let mut in_layer = BTreeMap::<Key, (&str, &Value)>::new();
            for (spelling, value) in layer.iter().filter(|it| key::is_reserved(&it.0)) {
                match *spellings.entry(spelling.to_string()).or_insert_with(|| Key::parse(spelling))
                {
                    Err(ref unknown) => report(Diagnostic::warning(unknown.to_string())),
                    Ok(key) => {
                        if let Some((other, lost)) = in_layer.insert(key, (spelling, value))
                            && key.read(lost) != key.read(value)
                        {
                            report(Diagnostic::warning(format!(
                                "`{other}` is {lost} and `{spelling}` is {value}, which wins; delete one"
                            )));
                        }
                    }
                }
            }
            written.append(&mut in_layer);
        }

        written.retain(|key, _| !settings.contains_key(key));
        for (key, (spelling, value)) in written {
            match key.read_as(spelling, value) {
                Err(error) => report(Diagnostic::error(error.to_string())),
                Ok(_) if key.needs_mesh() && scene[node].mesh().is_none() => {
                    report(Diagnostic::warning(format!(
                        "`{spelling}` is {value}, but does nothing on a node without a mesh; move it to the mesh"
                    )));
                }
                Ok(setting) => {
                    settings.insert(key, (setting, Cause::Property(spelling.into())));
                }
            }
        }
        Self(settings)
    }

    pub(crate) fn get(&self, key: Key) -> Option<&(Setting, Cause)> {
        self.0.get(&key)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Key, &Setting, &Cause)> {
        self.0.iter().map(|(key, (setting, cause))| (*key, setting, cause))
    }
}
