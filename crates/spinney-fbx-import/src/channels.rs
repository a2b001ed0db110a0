//! `Channel` records. They hold animation before version 7000, and before 6000 the rest pose too.

use glam::DVec3;
use spinney_fbx::{Object, Record};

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

/// The rest value of a property of a model from before version 6000, which has it only as a
/// channel's default: in the model, or else in a take.
pub(crate) fn rest_value(model: Object<'_>, property: &[u8], otherwise: DVec3) -> DVec3 {
    let record = model.record();
    let takes = record.document().record("Takes").filter(|_| record.document().version() < 6000);
    let entries =
        takes.into_iter().flat_map(Record::children).flat_map(|take| take.children_named("Model"));
    let mut holders =
        [record].into_iter().chain(entries.filter(|entry| entry.text() == record.text()));
    let channel = holders.find_map(|holder| of(holder).find(|&(name, _)| name == property));
    let mut value = otherwise;
    for (axis, leaf) in channel.into_iter().flat_map(|(_, channel)| components(channel)) {
        value[axis] = leaf.child("Default").and_then(Record::number).unwrap_or(value[axis]);
    }
    value
}
