//! Clips.

use std::collections::HashSet;

use glam::{Quat, Vec3};
use spinney_scene::{Animation, Channel, Interpolation, NodeId, Track};

use super::accessor::Accessor;
use super::node::Holders;
use super::{Field, ReadErrorKind, Reader, Result, label};

/// About what a channel without keys takes, by the time that it is written again.
const CHANNEL_BYTES: usize = 2048;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
    Visibility,
}

impl<'a> Reader<'a> {
    pub(super) fn read_animations(
        &mut self,
        nodes: &[Option<NodeId>],
        holders: &[Holders],
    ) -> Result<()> {
        for (index, field) in self.root.list("animations")?.enumerate() {
            let mut clip = Animation::default();
            clip.name = field.name()?.to_owned();
            let label = label("clip", index, &clip.name);
            let mut seen = HashSet::new();
            let mut unread = Vec::new();
            for channel in field.list("channels")? {
                let target = Self::target(channel.need("target")?, nodes.len(), &mut unread)?;
                let Some((node, property)) = target else { continue };
                // A node outside the scene has been reported already.
                let Some(id) = nodes[node] else { continue };
                let (ids, width) = match property {
                    Property::Weights => (&holders[node].nodes[..], holders[node].morph_count),
                    _ => (&[id][..], 1),
                };
                if width == 0 {
                    self.left_out(format!("{label}: a channel of weights without morph targets"));
                } else if !seen.insert((node, property)) {
                    self.left_out(format!("{label}: a second channel for one target"));
                } else {
                    let sampler = channel.need("sampler")?.follow_in(field, "samplers")?;
                    for &id in ids {
                        clip.channels.extend(self.channel(sampler, id, property, width)?);
                    }
                }
            }
            match unread[..] {
                [] => {}
                [only] => self.left_out(format!("{label}: the channel for {only:?}")),
                [first, ..] => self.left_out(format!(
                    "{label}: the animation of {first:?} and {} more",
                    unread.len() - 1
                )),
            }
            if mend_times(&mut clip) {
                self.repaired(format!("{label}: key times were moved so that they rise from 0"));
            }
            self.scene.animations.push(clip);
        }
        Ok(())
    }

    /// What a channel animates. The path of anything that is no node's goes to `unread`.
    fn target(
        target: Field<'a>,
        count: usize,
        unread: &mut Vec<&'a str>,
    ) -> Result<Option<(usize, Property)>> {
        let pointer = target.extension("KHR_animation_pointer").map(|it| it.need("pointer"));
        let whole = pointer.unwrap_or_else(|| target.need("path"))?.text()?;
        let (node, path) = match whole.strip_prefix("/nodes/").and_then(|it| it.split_once('/')) {
            Some((node, path)) => (node.parse::<usize>().ok(), path),
            None => (target.optional("node", Field::count)?, whole),
        };
        let property = match path {
            "translation" => Some(Property::Translation),
            "rotation" => Some(Property::Rotation),
            "scale" => Some(Property::Scale),
            "weights" => Some(Property::Weights),
            "extensions/KHR_node_visibility/visible" => Some(Property::Visibility),
            _ => None,
        };
        match node.zip(property) {
            Some((index, _)) if index >= count => {
                Err(target.error(ReadErrorKind::Index { index, count, list: "nodes" }))
            }
            None => {
                unread.push(whole);
                Ok(None)
            }
            found => Ok(found),
        }
    }

    /// `width` is the number of output elements that make one value.
    fn channel(
        &self,
        sampler: Field<'a>,
        node: NodeId,
        property: Property,
        width: usize,
    ) -> Result<Option<Channel>> {
        let mut interpolation = match sampler.or("interpolation", Field::text, "LINEAR")? {
            "STEP" => Interpolation::Step,
            "LINEAR" => Interpolation::Linear,
            "CUBICSPLINE" => Interpolation::Cubic,
            _ => {
                return Err(sampler.need("interpolation")?.expected("STEP, LINEAR or CUBICSPLINE"));
            }
        };
        self.buffers.claim(sampler, 1, CHANNEL_BYTES)?;
        let input = Accessor::<1>::open(sampler.need("input")?, self.buffers)?;
        let times = input.floats(input.all(), |[time]| time)?;
        let is_cubic = interpolation == Interpolation::Cubic;
        // One key makes no curve, and a switch has no slopes.
        let steps = property == Property::Visibility || is_cubic && times.len() == 1;
        if steps {
            interpolation = Interpolation::Step;
        }
        let output = Output {
            reader: self,
            reference: sampler.need("output")?,
            count: times.len().saturating_mul(width).saturating_mul(if is_cubic { 3 } else { 1 }),
            width,
            drops_slopes: is_cubic && steps,
        };
        let track = match property {
            Property::Translation => Track::Translation(output.values(Vec3::from)?),
            Property::Rotation => Track::Rotation(output.values(Quat::from_array)?),
            Property::Scale => Track::Scale(output.values(Vec3::from)?),
            Property::Weights => Track::MorphWeights(output.values(|[weight]| weight)?),
            Property::Visibility => Track::Visibility(output.values(|[shown]| shown != 0.0)?),
        };
        Ok((!times.is_empty()).then(|| Channel::new(node, interpolation, times, track)))
    }
}

/// A sampler's output, and what it should hold.
struct Output<'r, 'a> {
    reader: &'r Reader<'a>,
    reference: Field<'a>,
    count: usize,
    width: usize,
    drops_slopes: bool,
}

impl Output<'_, '_> {
    fn values<const N: usize, T: Copy>(&self, make: fn([f32; N]) -> T) -> Result<Vec<T>> {
        let accessor =
            Accessor::open(self.reference, self.reader.buffers)?.with_count(self.count)?;
        let values = accessor.floats(accessor.all(), make)?;
        if !self.drops_slopes {
            return Ok(values);
        }
        Ok(values.chunks(self.width).skip(1).step_by(3).flatten().copied().collect())
    }
}

/// Delays a clip that starts before 0, and puts a key that is not after the one before it just
/// after, which keeps the jump that a repeated time stands for. Tells whether anything moved.
fn mend_times(clip: &mut Animation) -> bool {
    let times = clip.channels.iter().flat_map(|channel| &channel.times_seconds);
    let start = times.copied().fold(0.0, f32::min);
    let mut moved = false;
    for channel in &mut clip.channels {
        let mut earliest = 0.0_f32;
        for time in &mut channel.times_seconds {
            let mended = (*time - start).max(earliest);
            moved |= mended != *time;
            (*time, earliest) = (mended, mended.next_up());
        }
    }
    moved
}
