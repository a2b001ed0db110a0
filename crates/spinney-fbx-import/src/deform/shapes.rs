//! Blend shapes. Each shape, in-betweens too, becomes one morph target.

use std::cell::LazyCell;

use glam::{DAffine3, DVec3, Vec3};
use spinney_fbx::{Object, Record};
use spinney_scene::{MorphOffsets, Warning, WarningKind};

use crate::Error;
use crate::cost::{ACCESSOR_BYTES, Meter, STEP_BYTES};
use crate::geometry::{Context, array, normal_matrix};

/// About what a vertex takes for each target that moves it.
const MOVED_VERTEX_BYTES: usize = 32;

/// One slider, which moves through one or more targets.
#[derive(Debug, Clone)]
pub(crate) struct BlendChannel<'a> {
    /// The object and the property that animate it.
    pub(crate) driver: (usize, &'a [u8]),
    /// The mesh's property of the channel's name. Blender animates it too, with the same keys.
    pub(crate) alias: (usize, &'a [u8]),
    /// Its value at rest.
    pub(crate) percent: f64,
    /// Where each of its targets is reached, in rising order.
    stops: Vec<f64>,
}

impl BlendChannel<'_> {
    pub(crate) fn target_count(&self) -> usize {
        self.stops.len()
    }

    /// The weight of each target. The two around `percent` share it, and the mesh itself stands at 0.
    pub(crate) fn weights(&self, percent: f64) -> impl Iterator<Item = f64> {
        let base = self.stops.partition_point(|&stop| stop < 0.0);
        let stop = move |place: usize| match place.cmp(&base) {
            std::cmp::Ordering::Less => self.stops[place],
            std::cmp::Ordering::Equal => 0.0,
            std::cmp::Ordering::Greater => self.stops[place - 1],
        };
        // Beyond the ends, the end segments go on.
        let upper =
            (1..self.stops.len()).find(|&place| percent <= stop(place)).unwrap_or(self.stops.len());
        let length = stop(upper) - stop(upper - 1);
        let share = if length > 0.0 { (percent - stop(upper - 1)) / length } else { 0.0 };
        (0..=self.stops.len()).filter(move |&place| place != base).map(move |place| match place {
            _ if place == upper => share,
            _ if place + 1 == upper => 1.0 - share,
            _ => 0.0,
        })
    }
}

#[derive(Default)]
pub(crate) struct Shapes<'a> {
    pub(crate) channels: Vec<BlendChannel<'a>>,
    /// Of all the channels' targets, in order.
    pub(crate) names: Vec<String>,
    offsets: Vec<Vec<Offset>>,
}

#[derive(Clone, Copy)]
struct Offset {
    point: u32,
    position: Vec3,
    normal: Vec3,
}

impl<'a> Shapes<'a> {
    pub(crate) fn decode(
        holder: Object<'a>,
        scene_from_file: DAffine3,
        context: &Context<'_>,
        warnings: &mut Vec<Warning>,
    ) -> Result<Self, Error> {
        let mut shapes = Self::default();
        let deformers =
            holder.sources("Deformer").filter(|deformer| deformer.subtype() == "BlendShape");
        for channel in deformers.flat_map(|deformer| deformer.sources("Deformer")) {
            shapes.add_channel(holder, channel, scene_from_file, context, warnings)?;
        }
        if !shapes.channels.is_empty() {
            return Ok(shapes);
        }
        // Up to version 7100 the shapes lie in the mesh, each driven by a property of its name.
        let properties = LazyCell::new(|| holder.properties());
        for shape in holder.record().children_named("Shape") {
            let name = shape.text().unwrap_or_default();
            let percent = properties.number(&name.to_str()).unwrap_or(0.0);
            shapes.channels.push(BlendChannel {
                driver: (holder.index(), name.raw()),
                alias: (holder.index(), name.raw()),
                percent,
                stops: vec![100.0],
            });
            shapes.names.push(name.to_string());
            shapes.offsets.push(offsets(shape, scene_from_file, warnings)?);
        }
        Ok(shapes)
    }

    fn add_channel(
        &mut self,
        holder: Object<'a>,
        channel: Object<'a>,
        scene_from_file: DAffine3,
        context: &Context<'_>,
        warnings: &mut Vec<Warning>,
    ) -> Result<(), Error> {
        context.meter.claim_object(channel)?;
        let record = channel.record();
        let full_weights: Vec<f64> = array(record, "FullWeights")?;
        let count = channel.sources("Geometry").count();
        // Blender fills `FullWeights` with a vertex group's weight for each offset instead.
        let is_blender = count == 1 && context.is_blender;
        let mut targets = Vec::new();
        for (place, shape) in channel.sources("Geometry").enumerate() {
            context.meter.claim_object(shape)?;
            context.meter.claim(1, ACCESSOR_BYTES + channel.name().raw().len())?;
            let mut offsets = offsets(shape.record(), scene_from_file, warnings)?;
            if is_blender && full_weights.len() == offsets.len() {
                offsets
                    .iter_mut()
                    .zip(&full_weights)
                    .for_each(|(offset, percent)| offset.position *= (percent / 100.0) as f32);
            }
            let stated =
                full_weights.get(place).copied().filter(|stop| !is_blender && stop.is_finite());
            targets.push((stated.unwrap_or(100.0 * (place + 1) as f64 / count as f64), offsets));
        }
        targets.sort_by(|a, b| a.0.total_cmp(&b.0));
        let Some(&(last, _)) = targets.last() else { return Ok(()) };

        // Maya puts the deformer's name in front: `blendShape1.Smile`. Blender's `.001` is no such thing.
        let full_name = channel.name().to_str();
        let name =
            full_name.split_once('.').filter(|_| !is_blender).map_or(&*full_name, |(_, name)| name);
        let (stops, offsets): (Vec<f64>, Vec<_>) = targets.into_iter().unzip();
        self.names.extend(
            stops
                .iter()
                .map(|&stop| if stop == last { name.to_owned() } else { format!("{name}@{stop}") }),
        );
        self.offsets.extend(offsets);
        let properties = channel.properties();
        let percent = (properties.own("DeformPercent").and(properties.number("DeformPercent")))
            .or_else(|| record.child("DeformPercent")?.number());
        self.channels.push(BlendChannel {
            driver: (channel.index(), b"DeformPercent"),
            alias: (holder.index(), channel.name().raw()),
            percent: percent.unwrap_or(0.0),
            stops,
        });
        Ok(())
    }

    /// The weight of each target at rest.
    pub(crate) fn weights(&self) -> Vec<f32> {
        let weights = self.channels.iter().flat_map(|channel| channel.weights(channel.percent));
        weights.map(|weight| weight as f32).collect()
    }

    /// Each target's offsets for vertices at these points.
    pub(super) fn morphs(&self, points: &[u32], meter: &Meter) -> Result<Vec<MorphOffsets>, Error> {
        let mut by_point: Vec<(u32, u32)> = points.iter().copied().zip(0..).collect();
        by_point.sort_unstable();
        let vertices_at = |point: u32| {
            let from = &by_point[by_point.partition_point(|&(other, _)| other < point)..];
            from.iter().take_while(move |&&(other, _)| other == point).map(|&(_, vertex)| vertex)
        };
        let morph = |offsets: &Vec<Offset>| {
            meter.claim(1, 2 * ACCESSOR_BYTES + offsets.len() * STEP_BYTES)?;
            let mut all_moved = (offsets.iter())
                .filter(|offset| offset.position != Vec3::ZERO || offset.normal != Vec3::ZERO)
                .flat_map(|offset| vertices_at(offset.point).map(move |vertex| (vertex, offset)));
            // A target may name one point again and again, so they are paid for as they come.
            let mut moved: Vec<(u32, &Offset)> = Vec::new();
            loop {
                let before = moved.len();
                moved.extend(all_moved.by_ref().take(points.len()));
                if moved.len() == before {
                    break;
                }
                meter.claim(moved.len() - before, MOVED_VERTEX_BYTES)?;
            }
            moved.sort_by_key(|&(vertex, _)| vertex);
            moved.dedup_by_key(|&mut (vertex, _)| vertex);
            let mut morph = MorphOffsets::default();
            morph.vertices = moved.iter().map(|&(vertex, _)| vertex).collect();
            morph.positions = moved.iter().map(|(_, offset)| offset.position).collect();
            if moved.iter().any(|(_, offset)| offset.normal != Vec3::ZERO) {
                morph.normals = moved.iter().map(|(_, offset)| offset.normal).collect();
            }
            Ok(morph)
        };
        self.offsets.iter().map(morph).collect()
    }
}

fn offsets(
    shape: Record<'_>,
    scene_from_file: DAffine3,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Offset>, Error> {
    let points: Vec<i32> = array(shape, "Indexes")?;
    let (positions, normals): (Vec<f64>, Vec<f64>) =
        (array(shape, "Vertices")?, array(shape, "Normals")?);
    let (positions, normals) = (positions.as_chunks().0, normals.as_chunks().0);
    if positions.len() != points.len() {
        let message =
            format!("a blend shape has {} offsets for {} points", positions.len(), points.len());
        warnings.push(Warning::new(WarningKind::Repaired, message));
    }
    let turn = normal_matrix(scene_from_file.matrix3);
    let offset = |(place, (point, &position)): (usize, (i32, &[f64; 3]))| {
        let normal = normals.get(place).copied().map_or(DVec3::ZERO, DVec3::from);
        Offset {
            point: point as u32,
            position: scene_from_file.transform_vector3(position.into()).as_vec3(),
            normal: ((turn * normal).normalize_or_zero() * normal.length()).as_vec3(),
        }
    };
    Ok(points.into_iter().zip(positions).enumerate().map(offset).collect())
}
