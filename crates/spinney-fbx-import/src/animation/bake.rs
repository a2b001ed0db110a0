//! One take as the channels of a clip.

use std::collections::BTreeSet;

use glam::{DQuat, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};
use spinney_fbx::Graph;
use spinney_scene::{
    Animation, Channel, Interpolation, NodeId, Track, Transform, Warning, WarningKind,
};

use super::curve::Curve;
use super::layers::{Animated, Quantity, Target};
use super::reduce::{Sampled, Scale, Translation};
use super::takes::Take;
use super::targets::{Targets, VISIBILITY};
use super::timeline::{Inputs, Keys, weight};
use crate::cost::{ACCESSOR_BYTES, Meter};
use crate::deform::BlendChannel;
use crate::inherit::{self, InheritMode, Scales};
use crate::models::Model;
use crate::nodes::Placed;
use crate::pose::Part;
use crate::space::Space;
use crate::{Error, parallel};

/// The scene that a take plays on. The slices have an entry for each model.
pub(crate) struct Stage<'s> {
    pub(crate) graph: &'s Graph<'s>,
    pub(crate) space: &'s Space,
    pub(crate) models: &'s [Model<'s>],
    pub(crate) placed: &'s [Placed],
    pub(crate) blend_channels: &'s [Vec<BlendChannel<'s>>],
    pub(crate) targets: &'s Targets<'s>,
    pub(crate) meter: &'s Meter,
}

fn animated_part<'t>(take: &'t Take<'t>, model: &Model<'_>, part: Part) -> Animated<'t> {
    let quantity = match part {
        Part::Rotation => Quantity::Rotation(model.pose.order),
        Part::Scaling => Quantity::Scale,
        _ => Quantity::Plain,
    };
    Animated::new(
        &take.layers,
        (model.object.index(), part.name().as_bytes()),
        model.pose[part],
        quantity,
    )
}

/// For each model, whether any take gives it a scale that differs between its axes.
pub(crate) fn uneven_scales(
    takes: &[Take<'_>],
    models: &[Model<'_>],
    targets: &Targets<'_>,
    meter: &Meter,
) -> Result<Vec<bool>, Error> {
    let mut uneven = vec![false; models.len()];
    for take in takes {
        let driven = targets.driven_by(take, meter)?;
        claim_visits(take, driven.len(), meter)?;
        for index in driven {
            let scale = animated_part(take, &models[index], Part::Scaling);
            if uneven[index] || !scale.leaves_rest() {
                continue;
            }
            let key_count: usize = scale.curves().map(|curve| curve.keys().len()).sum();
            meter.claim_samples(key_count.saturating_mul(weight(scale.effort())) / 4)?;
            let pairs = scale.curves().flat_map(|curve| curve.keys().windows(2));
            uneven[index] = pairs
                .flat_map(|pair| [pair[0].tick, pair[0].tick.midpoint(pair[1].tick)])
                .chain(take.span)
                .any(|tick| inherit::is_uneven(scale.value(tick)));
        }
    }
    Ok(uneven)
}

/// Pays for asking each of a take's layers about each of `count` things that it may move.
fn claim_visits(take: &Take<'_>, count: usize, meter: &Meter) -> Result<(), Error> {
    meter.claim(count, 96 + 32 * take.layers.len())
}

/// The clip, unless the take moves nothing.
pub(crate) fn bake<'s>(
    take: &'s Take<'s>,
    stage: &'s Stage<'s>,
    warnings: &mut Vec<Warning>,
) -> Result<Option<Animation>, Error> {
    let baker = Baker::new(take, stage)?;
    // A key costs about as much to bake as this many bytes do to decode.
    let work = take.curves().map(|(_, curve)| 64 * curve.keys().len()).sum();
    let baked = parallel::map(work, &baker.moved, |&index| {
        let mut baked = Baked::default();
        baker.transforms(index, &mut baked)?;
        baker.visibility(index, &mut baked)?;
        baker.morph_weights(index, &mut baked)?;
        stage.meter.claim(baked.channels.len(), 3 * ACCESSOR_BYTES)?;
        Ok::<_, Error>(baked)
    });

    let mut clip = Animation::default();
    clip.name.clone_from(&take.name);
    for (&index, baked) in baker.moved.iter().zip(baked) {
        let baked = baked?;
        if baked.is_coarse {
            let message = format!(
                "take {:?} needs too many samples, so it does not meet every frame",
                take.name
            );
            warnings.push(
                Warning::new(WarningKind::Unsupported, message)
                    .at_node(stage.models[index].object.name().to_str()),
            );
        }
        clip.channels.extend(baked.channels);
    }
    warnings.extend(baker.left_out());
    // A take that moves only what a scene cannot hold still has its name and its length.
    if let (true, Some(first), Some(_)) =
        (clip.channels.is_empty(), stage.placed.first(), take.curves().next())
    {
        let inputs = Inputs { take, curves: Vec::new(), angles: Vec::new(), effort: 0 };
        let mut baked = Baked::default();
        baked.translation(
            first.node,
            inputs.sample(stage.meter, &|_| Translation(baker.transform_at_rest(0).translation))?,
        );
        clip.channels = baked.channels;
    }
    Ok((!clip.channels.is_empty()).then_some(clip))
}

struct Baker<'s> {
    take: &'s Take<'s>,
    stage: &'s Stage<'s>,
    /// The models that the take may move, in order.
    moved: Vec<usize>,
    /// The models whose scale from above it changes.
    carried_moves: FxHashSet<usize>,
    /// The own scale of each model whose effective scale it changes.
    scales: FxHashMap<usize, Animated<'s>>,
}

impl<'s> Baker<'s> {
    fn new(take: &'s Take<'s>, stage: &'s Stage<'s>) -> Result<Self, Error> {
        let (moved, carried_moves, scales) = Default::default();
        let mut baker = Self { take, stage, moved, carried_moves, scales };
        let mut pending = stage.targets.driven_by(take, stage.meter)?;
        // Parents come before their children in the list of models.
        while let Some(index) = pending.pop_first() {
            claim_visits(take, 1 + stage.blend_channels[index].len(), stage.meter)?;
            let model = &stage.models[index];
            let is_carried = model.parent.is_some_and(|parent| {
                let carried = baker.carried_moves.contains(&parent);
                model.inherit.passes(carried, baker.scales.contains_key(&parent))
            });
            if is_carried {
                baker.carried_moves.insert(index);
            }
            let scale = animated_part(take, model, Part::Scaling);
            if is_carried || scale.leaves_rest() {
                baker.scales.insert(index, scale);
                pending.extend(stage.targets.unusual_children(index));
            }
            baker.moved.push(index);
        }
        Ok(baker)
    }

    fn transform_at_rest(&self, index: usize) -> Transform {
        let (model, placed) = (&self.stage.models[index], &self.stage.placed[index]);
        let (_, own) =
            placed.above.place(model.inherit, model.pose.local(), placed.helper.is_some());
        self.stage.space.transform(own, model.parent.is_none())
    }

    /// The ancestors whose animated scales reach a model other than by the usual product, the
    /// highest first.
    fn scaling_ancestors(&self, model: &Model<'_>) -> Vec<usize> {
        let parent = model.parent.filter(|&parent| {
            model.inherit != InheritMode::Usual && self.scales.contains_key(&parent)
        });
        let above = |&below: &usize| {
            self.stage.models[below].parent.filter(|_| self.carried_moves.contains(&below))
        };
        let mut ancestors: Vec<usize> = std::iter::successors(parent, above).collect();
        ancestors.reverse();
        ancestors
    }

    fn transforms(&self, index: usize, baked: &mut Baked) -> Result<(), Error> {
        let Stage { models, placed, space, meter, .. } = *self.stage;
        // Once another thread has passed the limit, the rest is not worth starting.
        meter.claim_samples(0)?;
        let (model, place) = (&models[index], &placed[index]);
        let parts: Vec<(Part, Animated<'_>)> = (Part::ALL.into_iter())
            .map(|part| (part, animated_part(self.take, model, part)))
            .filter(|(_, animated)| animated.has_keys() || animated.leaves_rest())
            .collect();
        let ancestors = self.scaling_ancestors(model);
        let inherited_effort: usize =
            ancestors.iter().map(|&it| 1 + self.scales[&it].effort()).sum();
        meter.claim_samples(inherited_effort / 4)?;
        let scales_above = |tick: i64| -> Scales {
            let top = ancestors.first().map_or(place.above, |&top| placed[top].above);
            ancestors.iter().fold(top, |above, &ancestor| {
                above.below(
                    models[ancestor].inherit,
                    inherit::invertible(self.scales[&ancestor].value(tick)),
                )
            })
        };
        let inherited = || ancestors.iter().flat_map(|&ancestor| self.scales[&ancestor].curves());

        // Each track is sampled from just the parts that it depends on.
        let track = |depends: &dyn Fn(Part) -> bool, inherits: bool| {
            let used: Vec<_> = parts.iter().filter(|(part, _)| depends(*part)).collect();
            let curves = |only_angles: bool| -> Vec<&Curve> {
                let wanted = used.iter().filter(|(part, _)| !only_angles || part.is_angle());
                wanted.flat_map(|(_, animated)| animated.curves()).collect()
            };
            let own_effort: usize = used.iter().map(|(_, animated)| animated.effort()).sum();
            let effort = own_effort + if inherits { inherited_effort } else { 0 };
            let mut inputs =
                Inputs { take: self.take, curves: curves(false), angles: curves(true), effort };
            inputs.curves.extend(inherited().filter(|_| inherits));
            let is_needed = !used.is_empty() || (inherits && !ancestors.is_empty());
            let at = move |tick: i64| -> [Transform; 2] {
                let mut pose = model.pose;
                used.iter().for_each(|(part, animated)| pose[*part] = animated.value(tick));
                let above = if inherits { scales_above(tick) } else { place.above };
                let (helper, own) = above.place(
                    model.inherit,
                    place.dividable(pose.local()),
                    place.helper.is_some(),
                );
                let own = space.transform(own, model.parent.is_none());
                [helper.map_or(own, |helper| space.transform(helper, false)), own]
            };
            is_needed.then_some((inputs, at))
        };

        let has_pivots = model.pose.has_pivots() || parts.iter().any(|(part, _)| part.is_pivot());
        if let Some((inputs, at)) = track(&|part| part == Part::Translation || has_pivots, false) {
            baked.translation(
                place.helper.unwrap_or(place.node),
                inputs.sample(meter, &|tick| Translation(at(tick)[0].translation))?,
            );
        }
        if let Some((inputs, at)) = track(&Part::is_angle, false) {
            baked.rotation(place.node, inputs.sample(meter, &|tick| at(tick)[1].rotation)?);
        }
        let own_scale_inherits =
            place.helper.is_some() || model.inherit == InheritMode::Compensated;
        if let Some((inputs, at)) = track(&|part| part == Part::Scaling, own_scale_inherits) {
            baked.scale(place.node, inputs.sample(meter, &|tick| Scale(at(tick)[1].scale))?);
        }
        if let (Some(helper), Some((inputs, at))) = (place.helper, track(&|_| false, true)) {
            baked.scale(helper, inputs.sample(meter, &|tick| Scale(at(tick)[0].scale))?);
        }
        Ok(())
    }

    fn scalar(&self, target: Target<'s>, rest: f64) -> Animated<'s> {
        Animated::new(&self.take.layers, target, DVec3::new(rest, 0.0, 0.0), Quantity::Plain)
    }

    fn visibility(&self, index: usize, baked: &mut Baked) -> Result<(), Error> {
        let model = &self.stage.models[index];
        let animated = self.scalar((model.object.index(), VISIBILITY), model.is_visible.into());
        if model.is_visible == (animated.value(0).x != 0.0) && !animated.has_keys() {
            return Ok(());
        }
        let (curves, effort) = (animated.curves().collect(), animated.effort());
        let inputs = Inputs { take: self.take, curves, angles: Vec::new(), effort };
        let mut keys = inputs.sample(self.stage.meter, &|tick| animated.value(tick).x != 0.0)?;
        // Maya keys visibility along with everything else, and few players know this track.
        if keys.values.iter().any(|&visible| visible != model.is_visible) {
            keys.interpolation = Interpolation::Step;
            baked.add(self.stage.placed[index].node, keys, Track::Visibility);
        }
        Ok(())
    }

    fn morph_weights(&self, index: usize, baked: &mut Baked) -> Result<(), Error> {
        let channels = &self.stage.blend_channels[index];
        let percents: Vec<_> =
            channels.iter().map(|channel| self.scalar(channel.driver, channel.percent)).collect();
        if !percents.iter().any(|percent| percent.has_keys() || percent.leaves_rest()) {
            return Ok(());
        }
        let inputs = Inputs {
            take: self.take,
            curves: percents.iter().flat_map(Animated::curves).collect(),
            angles: Vec::new(),
            effort: (channels.iter().zip(&percents))
                .map(|(channel, percent)| channel.target_count().max(percent.effort()))
                .sum(),
        };
        let keys = inputs.sample(self.stage.meter, &|tick| -> Vec<f64> {
            channels
                .iter()
                .zip(&percents)
                .flat_map(|(channel, percent)| channel.weights(percent.value(tick).x))
                .collect()
        })?;
        baked.add(self.stage.placed[index].node, keys, |weights| {
            Track::MorphWeights(weights.into_iter().flatten().map(|weight| weight as f32).collect())
        });
        Ok(())
    }

    /// Names the properties that move in the take but have no track.
    fn left_out(&self) -> Option<Warning> {
        let Stage { graph, targets, .. } = *self.stage;
        let lost: BTreeSet<String> = (self.take.curves())
            .filter(|(target, curve)| !targets.has_track(*target) && !curve.is_constant())
            .filter(|&((object, _), _)| {
                graph.object(object).is_some_and(|object| !object.is("AnimationLayer"))
            })
            .map(|((_, property), _)| format!("{:?}", String::from_utf8_lossy(property)))
            .collect();
        let message = format!(
            "take {:?}: the animation of {} was left out",
            self.take.name,
            crate::unsupported::list(lost.iter())?
        );
        Some(Warning::new(WarningKind::Unsupported, message))
    }
}

/// The channels of one model.
#[derive(Default)]
struct Baked {
    channels: Vec<Channel>,
    is_coarse: bool,
}

impl Baked {
    fn add<T: Sampled>(
        &mut self,
        node: NodeId,
        keys: Keys<T>,
        track: impl FnOnce(Vec<T>) -> Track,
    ) {
        self.is_coarse |= keys.is_coarse;
        self.channels.push(Channel::new(
            node,
            keys.interpolation,
            keys.times_seconds,
            track(keys.values),
        ));
    }

    fn translation(&mut self, node: NodeId, keys: Keys<Translation>) {
        self.add(node, keys, |values| {
            Track::Translation(values.iter().map(|value| value.0.as_vec3()).collect())
        });
    }

    fn scale(&mut self, node: NodeId, keys: Keys<Scale>) {
        self.add(node, keys, |values| {
            Track::Scale(values.iter().map(|value| value.0.as_vec3()).collect())
        });
    }

    /// Keeps neighbors in one hemisphere, for players that do not look for the shorter way.
    fn rotation(&mut self, node: NodeId, keys: Keys<DQuat>) {
        let mut last = DQuat::IDENTITY;
        let follow = |rotation: DQuat| {
            last = if last.dot(rotation) < 0.0 { -rotation } else { rotation };
            last.as_quat()
        };
        self.add(node, keys, |values| Track::Rotation(values.into_iter().map(follow).collect()));
    }
}
