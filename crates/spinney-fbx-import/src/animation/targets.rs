//! Which models a take can move, so that it need not visit the others.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::layers::Target;
use super::takes::Take;
use crate::Error;
use crate::cost::Meter;
use crate::deform::BlendChannel;
use crate::inherit::InheritMode;
use crate::models::Model;
use crate::pose::Part;

pub(super) const VISIBILITY: &[u8] = b"Visibility";

/// An index from what takes drive to places in the list of models.
#[derive(Default)]
pub(crate) struct Targets<'a> {
    by_object: FxHashMap<usize, usize>,
    /// The instances of a mesh share its blend channels.
    by_blend_channel: FxHashMap<Target<'a>, Vec<usize>>,
    aliases: FxHashSet<Target<'a>>,
    /// For each model, the children that inherit its scale in an unusual mode.
    unusual_children: Vec<Vec<usize>>,
}

impl<'a> Targets<'a> {
    pub(crate) fn new(models: &[Model<'_>], blend_channels: &[Vec<BlendChannel<'a>>]) -> Self {
        let mut targets =
            Self { unusual_children: vec![Vec::new(); models.len()], ..Self::default() };
        for (index, (model, channels)) in models.iter().zip(blend_channels).enumerate() {
            targets.by_object.insert(model.object.index(), index);
            if let Some(parent) = model.parent.filter(|_| model.inherit != InheritMode::Usual) {
                targets.unusual_children[parent].push(index);
            }
            for channel in channels {
                targets.by_blend_channel.entry(channel.driver).or_default().push(index);
                targets.aliases.insert(channel.alias);
            }
        }
        targets
    }

    /// The models that the take drives, or whose blend channels it drives.
    pub(super) fn driven_by(
        &self,
        take: &Take<'a>,
        meter: &Meter,
    ) -> Result<BTreeSet<usize>, Error> {
        let mut driven = BTreeSet::new();
        for target in take.layers.iter().flat_map(|layer| layer.drivers.keys()) {
            driven.extend(self.by_object.get(&target.0));
            if let Some(instances) = self.by_blend_channel.get(target) {
                meter.claim(instances.len(), size_of::<usize>())?;
                driven.extend(instances);
            }
        }
        Ok(driven)
    }

    pub(super) fn unusual_children(&self, model: usize) -> &[usize] {
        &self.unusual_children[model]
    }

    /// Whether a clip has a track for this property.
    pub(super) fn has_track(&self, target: Target<'a>) -> bool {
        let (object, name) = target;
        let is_of_model =
            name == VISIBILITY || Part::ALL.iter().any(|part| part.name().as_bytes() == name);
        (is_of_model && self.by_object.contains_key(&object))
            || self.by_blend_channel.contains_key(&target)
            || self.aliases.contains(&target)
    }
}
