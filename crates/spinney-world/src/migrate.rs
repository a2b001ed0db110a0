//! From version 1 to 2: adds the keys that say what version 1 did by default.
//!
//! Nothing else knows of versions, so both plant by the same code.

use std::collections::BTreeSet;

use toml::Spanned;
use toml::de::DeValue;

use crate::file::{Radius, ShapeKind};
use crate::node::{Node, Step};
use crate::{de, resolve};

const OWN_VALUES: [&str; 9] = [
    "altitude",
    "slope",
    "surface_mask",
    "surface_depth",
    "radius",
    "position",
    "rotation",
    "scale",
    "slope_alignment",
];

/// Gives a key of a table a value, which is TOML, or removes it.
#[derive(Debug)]
pub(crate) struct Edit {
    pub(crate) table: Vec<Step>,
    pub(crate) key: &'static str,
    pub(crate) value: Option<String>,
}

#[derive(Default)]
pub(crate) struct Migration {
    pub(crate) edits: Vec<Edit>,
    /// One for each default that has changed, at the offset of its first use.
    pub(crate) warnings: Vec<(usize, String)>,
}

impl Migration {
    /// `root` must have been read as a world.
    pub(crate) fn of(root: Node<'_>) -> Self {
        let mut migration = Self::default();
        root.visit_tables(&mut |path, table| migration.rule(path, table));
        migration.spawners(root);

        migration.warnings.sort();
        let mut seen = BTreeSet::new();
        migration.warnings.retain(|(_, message)| seen.insert(message.clone()));
        migration
    }

    /// Each new value has the place of its table.
    pub(crate) fn apply<'a>(&'a self, document: &mut DeValue<'a>) {
        for Edit { table: path, key, value } in &self.edits {
            let (mut table, mut span) = (&mut *document, 0..0);
            for step in path {
                let child = match (table, step) {
                    (DeValue::Table(entries), Step::Key(key)) => entries.get_mut(key.as_str()),
                    (DeValue::Array(items), Step::Index(index)) => items.get_mut(*index),
                    _ => None,
                };
                let child = child.expect("the path was found in this document");
                span = child.span();
                table = child.get_mut();
            }
            if let (DeValue::Table(entries), Some(value)) = (table, value) {
                let value = DeValue::parse(value).expect("an edit's value is TOML").into_inner();
                entries
                    .insert(Spanned::new(span.clone(), (*key).into()), Spanned::new(span, value));
            }
        }
    }

    fn rule(&mut self, path: &[Step], table: Node<'_>) {
        let kind = table.get("kind").as_str();
        if matches!(kind, Some("random" | "perlin")) {
            self.add(path, table, ("seed", "0"), "all noise without a seed is alike");
        }
        if kind == Some("perlin") {
            self.add(
                path,
                table,
                ("offset", "[0, 0]"),
                "`perlin` is constant where its lattice meets the grid",
            );
        }
        if kind == Some("distance_between") {
            let radius = match de::read(table.get("radius")) {
                Ok(Radius::Number(meters)) => format!("{meters:?}"),
                Ok(Radius::String(_)) => "\"mesh\"".to_owned(),
                Err(_) => "0".to_owned(),
            };
            self.add(
                path,
                table,
                ("other_radius", &radius),
                "a plant's radius serves for its neighbors too",
            );
        }
        let uses_height = table.get("use_height").value.and_then(DeValue::as_bool) == Some(true);
        if kind == Some("shape_falloff")
            && !uses_height
            && let Some(height) = mid_height(table.get("shape"))
        {
            let flaw = "`shape_falloff` is measured at mid-height, and misses what climbs";
            self.add(path, table, ("at_height", &format!("{height:?}")), flaw);
        }
    }

    /// Where it is not sure what a spawner inherits, it adds a key, which then changes nothing.
    fn spawners(&mut self, root: Node<'_>) {
        let areas = || root.get("area").items();
        let blenders = || areas().filter(|it| it.get("kind").as_str() == Some("blender"));
        let listed: BTreeSet<&str> =
            blenders().flat_map(|it| it.get("areas").items()).filter_map(Node::as_str).collect();
        let in_lists = root
            .get("list")
            .entries()
            .map(|list| Traits::of(list, Traits::default()))
            .fold(Traits::default(), Traits::or);
        let handed_down =
            blenders().map(|it| Traits::of(it, in_lists)).fold(Traits::default(), Traits::or);
        let anywhere =
            areas().map(|it| Traits::of(it, in_lists)).fold(Traits::default(), Traits::or);

        for (index, area) in areas().enumerate() {
            if !matches!(area.get("kind").as_str(), None | Some("spawner")) {
                continue;
            }
            let mut traits = Traits::of(area, in_lists);
            if area.get("name").as_str().is_some_and(|name| listed.contains(name)) {
                traits = traits.or(handed_down);
            }
            let path = [Step::Key("area".to_owned()), Step::Index(index)];
            if traits.has_spacing {
                self.add(&path, area, ("order", "\"rows\""), "`distance_between` plants in rows");
            }
            if traits.has_weights {
                self.add(
                    &path,
                    area,
                    ("selector", "{ gradient = 0 }"),
                    "weights need a `selector`",
                );
            }
            // A spacing filter also reads the radii of other areas' descriptors.
            if traits.has_own_values || traits.has_spacing && anywhere.has_own_values {
                self.add(
                    &path,
                    area,
                    ("allow_overrides", "false"),
                    "a descriptor's own values need `allow_overrides`",
                );
            }
        }
    }

    fn add(
        &mut self,
        path: &[Step],
        table: Node<'_>,
        (key, value): (&'static str, &str),
        flaw: &str,
    ) {
        if !table.has(key) {
            self.edits.push(Edit { table: path.to_vec(), key, value: Some(value.to_owned()) });
            let message = format!(
                "in version 1, {flaw}; run `spinney upgrade`, and delete the `{key}` that it adds"
            );
            self.warnings.push((table.offset, message));
        }
    }
}

/// What an area or a list has.
#[derive(Clone, Copy, Default)]
struct Traits {
    has_spacing: bool,
    has_weights: bool,
    has_own_values: bool,
}

impl Traits {
    fn of(table: Node<'_>, in_lists: Self) -> Self {
        let any_has = |key: &'static str| table.get("descriptors").items().any(|it| it.has(key));
        let own = Self {
            has_spacing: table
                .get("filters")
                .items()
                .any(|it| it.get("kind").as_str() == Some("distance_between")),
            has_weights: any_has("weight"),
            has_own_values: OWN_VALUES.into_iter().any(any_has),
        };
        if table.has("lists") { own.or(in_lists) } else { own }
    }

    fn or(self, other: Self) -> Self {
        Self {
            has_spacing: self.has_spacing || other.has_spacing,
            has_weights: self.has_weights || other.has_weights,
            has_own_values: self.has_own_values || other.has_own_values,
        }
    }
}

/// `None` for a shape that is as wide there as it is from above.
fn mid_height(table: Node<'_>) -> Option<f64> {
    let kind: ShapeKind = de::read(table).ok()?;
    let is_tilted =
        de::read::<[f64; 3]>(table.get("rotation")).is_ok_and(|[x, _, z]| x != 0.0 || z != 0.0);
    let differs = match &kind {
        ShapeKind::Tube { points, .. } => {
            is_tilted || points.iter().any(|it| it[1] != points[0][1])
        }
        ShapeKind::Compound { .. } => true,
        _ => is_tilted,
    };
    let bounds =
        resolve::solid(&kind, table, &mut |_, at| Err(at.missing("points"))).ok()?.bounds();
    Some((bounds.min.y + bounds.max.y) / 2.0).filter(|height| differs && height.is_finite())
}
