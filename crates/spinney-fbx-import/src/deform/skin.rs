//! Skins: which bones move which points, and where each bone stood when it was bound.

use glam::{DAffine3, DMat4};
use rustc_hash::FxHashMap;
use spinney_fbx::{Graph, Object, Record};
use spinney_scene::{Influences, Warning, WarningKind};

use crate::Error;
use crate::cost::{ACCESSOR_BYTES, Meter};
use crate::geometry::{Context, array};
use crate::models::Model;

/// Every vertex pays for the point that has the most, and past this many the rest weigh next to nothing.
const MOST_INFLUENCES: usize = 128;

/// What skins need to know of a file's models.
pub(crate) struct Bones {
    /// By object, its place in the list of models.
    places: FxHashMap<usize, usize>,
    /// By object, its world matrix in a bind pose.
    bind_poses: FxHashMap<usize, DAffine3>,
}

impl Bones {
    pub(crate) fn new(
        graph: &Graph<'_>,
        models: &[Model<'_>],
        meter: &Meter,
    ) -> Result<Self, Error> {
        let poses =
            graph.objects().filter(|object| object.is("Pose") && object.subtype() == "BindPose");
        let mut bind_poses = FxHashMap::default();
        for entry in poses.flat_map(|pose| pose.record().children_named("PoseNode")) {
            let model = entry.child("Node").and_then(|node| graph.find(node.values().next()?));
            let Some(model) = model else { continue };
            meter.claim_record(entry)?;
            match matrix(entry, "Matrix") {
                Ok(found) => bind_poses.extend(found.map(|matrix| (model.index(), matrix))),
                Err(_) => meter.claim_forgiven_error()?,
            }
        }
        let places = models.iter().map(|model| model.object.index()).zip(0..).collect();
        Ok(Self { places, bind_poses })
    }
}

/// One bone of a skin.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Binding {
    /// Its place in the list of models.
    pub(crate) bone: usize,
    /// From the mesh's node to the bone, in the file's units, if the cluster says.
    pub(crate) bone_from_node: Option<DAffine3>,
    /// The bone's world matrix when it was bound, if anything says.
    pub(crate) world_from_bone: Option<DAffine3>,
}

pub(crate) struct Weights {
    pub(crate) bindings: Vec<Binding>,
    /// Point, joint and weight; by point, and then the heaviest first.
    entries: Vec<(u32, u16, f64)>,
    set_count: usize,
}

impl Weights {
    pub(crate) fn decode(
        holder: Object<'_>,
        Context { bones, meter, .. }: &Context<'_>,
        warnings: &mut Vec<Warning>,
    ) -> Result<Option<Self>, Error> {
        let mut warn =
            |kind: WarningKind, message: String| warnings.push(Warning::new(kind, message));
        let mut skins = holder.sources("Deformer").filter(|deformer| deformer.subtype() == "Skin");
        let skin = skins.next();
        if skins.next().is_some() {
            warn(
                WarningKind::Unsupported,
                "the mesh has several skins, and only the first was kept".to_owned(),
            );
        }
        let method = skin.and_then(|skin| skin.record().child("SkinningType")?.text());
        if method.is_some_and(|method| method == "DualQuaternion" || method == "Blend") {
            warn(
                WarningKind::Unsupported,
                "dual quaternion skinning became linear skinning".to_owned(),
            );
        }

        let mut weights = Self { bindings: Vec::new(), entries: Vec::new(), set_count: 1 };
        let mut joints = FxHashMap::default();
        let mut unsound = 0;
        // Before version 6000, the clusters are the model's own `Link` records.
        for cluster in
            skin.into_iter().flat_map(|skin| skin.sources("Deformer")).chain(holder.sources("Link"))
        {
            meter.claim_object(cluster)?;
            let record = cluster.record();
            let Some(bone) = cluster.sources("Model").next().map(Object::index) else { continue };
            let joint = *joints.entry(bone).or_insert(weights.bindings.len());
            // One number stays free for the points that no bone moves.
            let number = u16::try_from(joint).ok().filter(|&number| number < u16::MAX);
            let number = number.ok_or_else(|| {
                Error::at(record, format!("the skin has more than {joint} bones"))
            })?;
            if joint == weights.bindings.len() {
                weights.bindings.push(Binding {
                    bone: bones.places[&bone],
                    bone_from_node: matrix(record, "Transform")?,
                    world_from_bone: matrix(record, "TransformLink")?
                        .or(bones.bind_poses.get(&bone).copied()),
                });
            }
            let (points, shares): (Vec<i32>, Vec<f64>) =
                (array(record, "Indexes")?, array(record, "Weights")?);
            unsound += points.len().abs_diff(shares.len());
            for (point, share) in points.into_iter().zip(shares) {
                let is_sound = point >= 0 && (-1e-6..1e30).contains(&share);
                unsound += usize::from(!is_sound);
                weights.entries.extend((is_sound && share > 0.0).then_some((
                    point as u32,
                    number,
                    share,
                )));
            }
        }
        if unsound > 0 {
            warn(
                WarningKind::Repaired,
                format!(
                    "{unsound} skin weights are negative, not finite or without a point, and were dropped"
                ),
            );
        }
        let most = weights.sort();
        if most > MOST_INFLUENCES {
            warn(
                WarningKind::Unsupported,
                format!(
                    "a point has {most} bones, of which the heaviest {MOST_INFLUENCES} were kept"
                ),
            );
        }
        Ok((!weights.bindings.is_empty()).then_some(weights))
    }

    /// Merges repeats, and returns the most joints that any point has.
    fn sort(&mut self) -> usize {
        self.entries.sort_by_key(|&(point, joint, _)| (point, joint));
        self.entries.dedup_by(|later, kept| {
            let is_repeat = (later.0, later.1) == (kept.0, kept.1);
            kept.2 += if is_repeat { later.2 } else { 0.0 };
            is_repeat
        });
        let mut most = 1;
        for of_point in self.entries.chunk_by_mut(|a, b| a.0 == b.0) {
            of_point.sort_by(|a, b| b.2.total_cmp(&a.2));
            most = most.max(of_point.len());
        }
        self.set_count = most.min(MOST_INFLUENCES).div_ceil(4);
        most
    }

    /// The joint, one past the bones, of the points that no bone moves.
    pub(crate) fn spare_joint(&self) -> u16 {
        self.bindings.len() as u16
    }

    pub(super) fn influence_sets(
        &self,
        points: &[u32],
        meter: &Meter,
    ) -> Result<Vec<Vec<Influences>>, Error> {
        meter.claim(self.set_count, points.len() * size_of::<Influences>() + 2 * ACCESSOR_BYTES)?;
        let mut sets = vec![vec![Influences::default(); points.len()]; self.set_count];
        for (vertex, &point) in points.iter().enumerate() {
            let first = self.entries.partition_point(|entry| entry.0 < point);
            let own = self.entries[first..]
                .iter()
                .take_while(|entry| entry.0 == point)
                .take(4 * self.set_count);
            let total: f64 = own.clone().map(|entry| entry.2).sum();
            sets[0][vertex].joints[0] =
                own.clone().next().map_or(self.spare_joint(), |entry| entry.1);
            // The heaviest takes what the others leave, so that the rounded sum is 1 too.
            let mut left = 1.0;
            for (place, &(_, joint, share)) in own.enumerate().skip(1) {
                let (set, weight) = (&mut sets[place / 4][vertex], (share / total) as f32);
                if weight > 0.0 {
                    (set.joints[place % 4], set.weights[place % 4]) = (joint, weight);
                    left -= f64::from(weight);
                }
            }
            sets[0][vertex].weights[0] = left as f32;
        }
        Ok(sets)
    }
}

fn matrix(parent: Record<'_>, name: &str) -> Result<Option<DAffine3>, Error> {
    let numbers: Vec<f64> = array(parent, name)?;
    Ok(numbers.first_chunk().map(|numbers| DAffine3::from_mat4(DMat4::from_cols_array(numbers))))
}
