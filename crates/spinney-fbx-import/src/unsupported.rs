//! Names what a file holds and a scene cannot.

use std::collections::BTreeMap;

use spinney_fbx::{Graph, Object};
use spinney_scene::{Warning, WarningKind};

pub(crate) fn report(graph: &Graph<'_>, warnings: &mut Vec<Warning>) {
    let mut by_kind: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for object in graph.objects() {
        if let Some(kind) = kind(object) {
            by_kind.entry(kind).or_default().push(format!("{:?}", object.name()));
        }
    }
    for (kind, names) in by_kind {
        let message = format!("{kind} were left out: {}", list(names.iter()).unwrap_or_default());
        warnings.push(Warning::new(WarningKind::Unsupported, message));
    }
}

fn kind(object: Object<'_>) -> Option<&'static str> {
    let is_surface = |object: Object<'_>| {
        matches!(
            object.subtype().raw(),
            b"Nurb" | b"Nurbs" | b"NurbsCurve" | b"NurbsSurface" | b"TrimNurbsSurface" | b"Patch"
        )
    };
    let is_aimed = || {
        object
            .incoming()
            .any(|link| link.destination_property.is_some_and(|name| name == "LookAtProperty"))
    };
    match object.record().name() {
        b"Model" if is_surface(object) || object.sources("Geometry").any(is_surface) => {
            Some("NURBS and patches")
        }
        b"Model" if is_aimed() => Some("aim targets"),
        b"Constraint" => Some("constraints"),
        b"Deformer" if object.subtype() == "VertexCacheDeformer" => Some("vertex caches"),
        b"Audio" => Some("sounds"),
        _ => None,
    }
}

/// The first few of some names, and how many more there are.
pub(crate) fn list<'a>(names: impl ExactSizeIterator<Item = &'a String>) -> Option<String> {
    const SHOWN: usize = 4;
    let count = names.len();
    let shown = names.take(SHOWN).map(String::as_str).collect::<Vec<_>>().join(", ");
    match count {
        0 => None,
        1..=SHOWN => Some(shown),
        _ => Some(format!("{shown} and {} more", count - SHOWN)),
    }
}
