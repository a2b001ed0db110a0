//! Warnings about what is valid, and can have no effect.

use std::collections::{BTreeSet, HashMap};

use spinney_text::nearest;
use spinney_vegetation::Lint;

use crate::file;
use crate::node::Node;

/// Each with its offset in the text.
pub(super) fn warnings(
    file: &file::World,
    root: Node<'_>,
    lints: Vec<Lint>,
) -> Vec<(usize, String)> {
    let areas: HashMap<&str, Node<'_>> =
        root.get("area").each(&file.area).map(|(area, at)| (&*area.name, at)).collect();
    let mut warnings = unknown_tags(file, root);
    for lint in lints {
        match lint {
            Lint::UnreachableDescriptor { area, descriptor } => {
                let at = areas[&*area];
                let own = at
                    .get("descriptors")
                    .items()
                    .find(|it| it.get("name").as_str() == Some(&descriptor));
                let message = format!(
                    "area `{area}` never plants `{descriptor}`, since an earlier descriptor always wins; \
give them a `weight`, or the area a `selector`"
                );
                warnings.push((own.unwrap_or(at).offset, message));
            }
            Lint::BlockerOffTheGround { area, is_above } => {
                let side = if is_above { "above" } else { "below" };
                let message = format!(
                    "blocker `{area}` lies {side} all of its ground, and blocks nothing; a `path` blocks at any height"
                );
                warnings.push((areas[&*area].get("shape").offset, message));
            }
            _ => {}
        }
    }
    warnings
}

fn unknown_tags(file: &file::World, root: Node<'_>) -> Vec<(usize, String)> {
    let mut given: BTreeSet<&str> = file.host_tags.iter().map(String::as_str).collect();
    given.extend(file.surface.iter().flat_map(|it| &it.tags).map(String::as_str));
    given.extend(file.surface_modifier.iter().flat_map(|it| &it.tags).map(String::as_str));

    let mut asked = Vec::new();
    root.visit_tables(&mut |path, table| {
        // Those two give their own `tags`.
        let gives = path.len() == 2 && matches!(table.key, "surface" | "surface_modifier");
        for key in ["include", "exclude", "snap_tags", "tags"].into_iter().filter(|_| !gives) {
            asked.extend(table.get(key).items().filter_map(|it| Some((it.offset, it.as_str()?))));
        }
    });
    asked.sort_unstable();
    let mut seen = BTreeSet::new();
    asked.retain(|(_, tag)| !given.contains(tag) && seen.insert(*tag));
    let warn = |(offset, tag): (usize, &str)| {
        // Comparing with every tag would take the square of their number.
        let advice = match nearest(tag, given.iter().take(256)) {
            Some(likely) => format!("did you mean `{likely}`?"),
            None => "if the game's own ground does, list it in `host_tags`".to_owned(),
        };
        (offset, format!("nothing gives the tag `{tag}`; {advice}"))
    };
    asked.into_iter().map(warn).collect()
}
