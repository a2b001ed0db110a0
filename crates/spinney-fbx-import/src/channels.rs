//! `Channel` records. They hold animation before version 7000, and before 6000 the rest pose too.

use glam::DVec3;
use rustc_hash::FxHashMap;
use spinney_fbx::{Document, Object, Record, Text};

/// Each channel of a model or of its entry in a take, with the property that it stands for.
pub(crate) fn of(holder: Record<'_>) -> impl Iterator<Item = (&[u8], Record<'_>)> {
    let name = |channel: Record<'_>, is: &str| channel.text().is_some_and(|name| name == is);
    let (groups, plain): (Vec<_>, Vec<_>) =
        holder.children_named("Channel").partition(|&channel| name(channel, "Transform"));
    let transforms = groups
        .into_iter()
        .flat_map(|group| group.children_named("Channel"))
        .filter_map(|channel| {
            let property: &[u8] = match channel.text()?.raw() {
                b"T" => b"Lcl Translation",
                b"R" => b"Lcl Rotation",
                b"S" => b"Lcl Scaling",
                _ => return None,
            };
            Some((property, channel))
        });
    transforms.chain(plain.into_iter().filter_map(|channel| {
        let name = channel.text()?.raw();
        Some((name.strip_suffix(b" (Shape)").unwrap_or(name), channel))
    }))
}

/// The leaves of a channel, each with its place in a vector. A single number is its own leaf.
pub(crate) fn components(channel: Record<'_>) -> impl Iterator<Item = (usize, Record<'_>)> {
    let own = channel.child("Channel").is_none().then_some(channel);
    (0..3).zip(channel.children_named("Channel").chain(own))
}

/// The default of each component of each property.
type Defaults<'a> = FxHashMap<&'a [u8], [Option<f64>; 3]>;

/// Before version 6000, a model's rest values are only its channels' defaults: in the model, or
/// else in a take.
pub(crate) struct RestValues<'a> {
    is_legacy: bool,
    /// By the model's label.
    in_takes: FxHashMap<Option<&'a [u8]>, Defaults<'a>>,
}

impl<'a> RestValues<'a> {
    pub(crate) fn new(document: &'a Document<'a>) -> Self {
        let is_legacy = document.version() < 6000;
        let takes = document.record("Takes").filter(|_| is_legacy).into_iter();
        let mut in_takes = FxHashMap::default();
        for entry in takes.flat_map(Record::children).flat_map(|it| it.children_named("Model")) {
            add_defaults(entry, in_takes.entry(entry.text().map(Text::raw)).or_default());
        }
        Self { is_legacy, in_takes }
    }

    /// A function from a property's name, and its value so far, to its value at rest.
    pub(crate) fn of(&self, model: Object<'a>) -> impl Fn(&str, DVec3) -> DVec3 {
        let (mut own, mut in_takes) = (Defaults::default(), None);
        if self.is_legacy {
            add_defaults(model.record(), &mut own);
            in_takes = self.in_takes.get(&model.record().text().map(Text::raw));
        }
        move |property, otherwise| {
            let name = property.as_bytes();
            let found = own.get(name).or_else(|| in_takes?.get(name)).copied().unwrap_or_default();
            DVec3::from_array([0, 1, 2].map(|axis| found[axis].unwrap_or(otherwise[axis])))
        }
    }
}

/// Of two channels for one property, the first counts.
fn add_defaults<'a>(holder: Record<'a>, defaults: &mut Defaults<'a>) {
    for (property, channel) in of(holder) {
        let mut values = [None; 3];
        for (axis, leaf) in components(channel) {
            values[axis] = leaf.child("Default").and_then(Record::number);
        }
        defaults.entry(property).or_insert(values);
    }
}
