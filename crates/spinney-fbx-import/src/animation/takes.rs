//! Finds a file's takes: animation stacks or, before version 7000, `Take` records.

use rustc_hash::FxHashMap;
use spinney_fbx::{Document, Graph, Object, Record, Text, Value};

use super::clock::Clock;
use super::curve::{Curve, Key};
use super::layers::{BlendMode, Blending, Driver, Layer, Target};
use super::{keys, old_keys, tangents};
use crate::cost::Meter;
use crate::user_properties::is_on;
use crate::{Error, channels, parallel};

pub(crate) struct Take<'a> {
    pub(super) name: String,
    pub(super) clock: Clock,
    /// The first tick and the last.
    pub(super) span: [i64; 2],
    pub(super) layers: Vec<Layer<'a>>,
}

impl<'a> Take<'a> {
    /// Takes the first of `spans` that has a length, or else the span of the keys.
    fn new(
        name: Text<'_>,
        clock: Clock,
        spans: &[Option<[i64; 2]>],
        layers: Vec<Layer<'a>>,
    ) -> Self {
        let mut take = Self { name: name.to_string(), clock, span: [0; 2], layers };
        let stated = spans.iter().flatten().copied().find(|[start, stop]| start < stop);
        let of_keys = || {
            take.curves()
                .map(|(_, curve)| curve.span())
                .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
        };
        // A quarter of the range each way is years, and leaves room for any sum of two ticks.
        take.span = stated
            .or_else(of_keys)
            .unwrap_or_default()
            .map(|tick| tick.clamp(i64::MIN / 4, i64::MAX / 4));
        take
    }

    pub(super) fn curves(&self) -> impl Iterator<Item = (Target<'a>, &Curve)> {
        let drivers = self.layers.iter().flat_map(|layer| &layer.drivers);
        drivers.flat_map(|(&target, driver)| {
            driver.curves.iter().flatten().map(move |curve| (target, curve))
        })
    }
}

pub(crate) fn read<'a>(
    document: &'a Document<'a>,
    graph: &'a Graph<'a>,
    meter: &Meter,
) -> Result<Vec<Take<'a>>, Error> {
    let clock = Clock::read(document);
    let records: Vec<Record<'a>> = document
        .record("Takes")
        .into_iter()
        .flat_map(|takes| takes.children_named("Take"))
        .collect();
    let stacks: Vec<_> = graph.objects().filter(|object| object.is("AnimationStack")).collect();
    if stacks.is_empty() {
        return records.iter().map(|&record| old_take(record, graph, clock)).collect();
    }
    // Of two records with one name, the first counts.
    let named = |&record: &Record<'a>| Some((record.text()?.to_bytes(), stated_spans(record)));
    let spans_by_name: FxHashMap<_, _> = records.iter().rev().filter_map(named).collect();
    let take = |stack: Object<'a>| {
        let properties = stack.properties();
        let span = |start: &str, stop: &str| {
            Some([properties.integer(start).unwrap_or(0), properties.integer(stop).unwrap_or(0)])
        };
        let [local, reference] =
            spans_by_name.get(&stack.name().to_bytes()).copied().unwrap_or_default();
        let spans = [
            span("LocalStart", "LocalStop"),
            span("ReferenceStart", "ReferenceStop"),
            local,
            reference,
        ];
        Ok(Take::new(stack.name(), clock, &spans, layers(stack, clock, meter)?))
    };
    stacks.into_iter().map(take).collect()
}

fn stated_spans(take: Record<'_>) -> [Option<[i64; 2]>; 2] {
    ["LocalTime", "ReferenceTime"].map(|name| {
        let mut ticks = take.child(name)?.values().map_while(Value::as_i64);
        Some([ticks.next()?, ticks.next()?])
    })
}

fn layers<'a>(stack: Object<'a>, clock: Clock, meter: &Meter) -> Result<Vec<Layer<'a>>, Error> {
    let mut layers = Vec::new();
    for (place, object) in stack.sources("AnimationLayer").enumerate() {
        meter.claim_object(object)?;
        let properties = object.properties();
        if properties.integer("Mute").is_some_and(is_on) {
            continue;
        }
        let nodes: Vec<_> = object.sources("AnimationCurveNode").collect();
        let bytes = nodes.iter().map(|&node| claim_driver(node, meter)).sum::<Result<_, _>>()?;
        let decoded = parallel::map(bytes, &nodes, |&node| driver(node, clock));
        let mut layer = Layer::default();
        for (node, driver) in nodes.iter().zip(decoded) {
            let targets = node.outgoing().filter_map(|link| {
                Some((link.destination.index(), link.destination_property?.raw()))
            });
            let targets: Vec<_> = targets.collect();
            let driver = driver?;
            let key_count: usize = driver.curves.iter().flatten().map(|it| it.keys().len()).sum();
            meter.claim(targets.len().max(1), key_count * size_of::<Key>())?;
            for (driver, target) in std::iter::repeat_n(driver, targets.len()).zip(targets) {
                layer.drivers.entry(target).or_insert(driver);
            }
        }

        let weight_node = object
            .incoming()
            .find(|link| link.destination_property.is_some_and(|name| name == "Weight"));
        weight_node.map(|link| claim_driver(link.source, meter)).transpose()?;
        let mut weight_percent =
            weight_node.map(|link| driver(link.source, clock)).transpose()?.unwrap_or_default();
        weight_percent.defaults[0] = properties.number("Weight");
        layer.blending = (place > 0).then(|| Blending {
            mode: match properties.integer("BlendMode") {
                Some(1) => BlendMode::Override,
                Some(2) => BlendMode::PassThrough,
                _ => BlendMode::Add,
            },
            weight_percent,
            turns_by_quaternion: properties.integer("RotationAccumulationMode").unwrap_or(0) == 0,
            scales_by_product: properties.integer("ScaleAccumulationMode").unwrap_or(0) == 0,
        });
        layers.push(layer);
    }
    Ok(layers)
}

/// Pays for reading a node's curves, and returns their stored size.
fn claim_driver(node: Object<'_>, meter: &Meter) -> Result<usize, Error> {
    meter.claim_object(node)?;
    meter.claim(node.outgoing().len() + 1, size_of::<Driver>())?;
    let curves = node.incoming().map(|link| link.source).filter(|it| it.is("AnimationCurve"));
    curves.map(|curve| meter.claim_object(curve)).sum()
}

fn driver(node: Object<'_>, clock: Clock) -> Result<Driver, Error> {
    let axis = |name: Text<'_>| component(name.raw().strip_prefix(b"d|").unwrap_or(name.raw()));
    let mut driver = Driver::default();
    for property in node.properties().iter() {
        if let Some(default) = property.values().next().and_then(Value::as_f64) {
            driver.defaults[axis(property.name())] = Some(default);
        }
    }
    for link in node.incoming().filter(|link| link.source.is("AnimationCurve")) {
        let record = link.source.record();
        let keys = tangents::resolve(&keys::read(record)?, clock.ticks_per_second);
        let place = &mut driver.curves[axis(link.destination_property.unwrap_or_default())];
        *place = place.take().or(Curve::new(keys, record));
    }
    Ok(driver)
}

fn component(name: &[u8]) -> usize {
    match name {
        b"Y" => 1,
        b"Z" => 2,
        _ => 0,
    }
}

fn old_take<'a>(take: Record<'a>, graph: &'a Graph<'a>, clock: Clock) -> Result<Take<'a>, Error> {
    let mut layer = Layer::default();
    for holder in take.children() {
        let Some(object) = holder.values().next().and_then(|label| graph.find(label)) else {
            continue;
        };
        for (property, channel) in channels::of(holder) {
            let mut driver = Driver::default();
            for (axis, leaf) in channels::components(channel) {
                driver.defaults[axis] = leaf.child("Default").and_then(Record::number);
                let keys = tangents::resolve(&old_keys::read(leaf)?, clock.ticks_per_second);
                driver.curves[axis] = Curve::new(keys, leaf);
            }
            layer.drivers.insert((object.index(), property), driver);
        }
    }
    Ok(Take::new(take.text().unwrap_or_default(), clock, &stated_spans(take), vec![layer]))
}
