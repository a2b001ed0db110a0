//! A scene for people to read.

use std::collections::HashMap;
use std::io::{self, Write};

use spinney_import::Imported;
use spinney_scene::{Node, PropertyMap};
use spinney_text::printable;

use super::triangle_count;

/// Beyond this depth, more indentation would only make a long chain quadratic in size.
const DEEPEST_INDENT: usize = 40;

pub(super) fn describe(imported: &Imported, out: &mut dyn Write) -> io::Result<()> {
    let scene = &imported.scene;
    write!(out, "{}", scene.source.format)?;
    if let Some(creator) = &scene.source.creator {
        write!(out, ", written by {}", printable(creator))?;
    }
    writeln!(out)?;
    for file in &scene.source.authoring_files {
        writeln!(out, "authored in {}", printable(file))?;
    }

    writeln!(out, "\nnodes")?;
    let mut depths = HashMap::new();
    for id in scene.nodes() {
        let depth = scene.parent(id).map_or(1, |parent| depths[&parent] + 1);
        depths.insert(id, depth);
        let (node, indent) = (&scene[id], "  ".repeat(DEEPEST_INDENT.min(depth)));
        writeln!(out, "{indent}{} ({})", printable(&node.name), summary(imported, node))?;
        properties(out, &indent, &node.properties, "")?;
        if let Some(instance) = node.mesh() {
            properties(out, &indent, &scene[instance.mesh].properties, " (on the mesh)")?;
        }
    }

    if scene.materials().len() > 0 {
        writeln!(out, "\nmaterials")?;
    }
    for (_, material) in scene.materials() {
        writeln!(out, "  {}", printable(&material.name))?;
        for image in material.source_images.iter().map(|&id| &scene[id]) {
            writeln!(out, "    texture {}", printable(image.paths.first().unwrap_or(&image.name)))?;
        }
        properties(out, "  ", &material.properties, "")?;
    }

    if !scene.animations.is_empty() {
        writeln!(out, "\nanimations")?;
    }
    for animation in &scene.animations {
        let (seconds, channels) = (animation.duration_seconds(), animation.channels.len());
        writeln!(out, "  {} ({seconds:.2} s, {channels} channels)", printable(&animation.name))?;
    }
    Ok(())
}

fn summary(imported: &Imported, node: &Node) -> String {
    let scene = &imported.scene;
    let mut facts = vec![node.content.kind().replace('_', " ")];
    facts.extend((!node.visible).then(|| "hidden".to_owned()));
    if let Some(instance) = node.mesh() {
        let mesh = &scene[instance.mesh];
        facts.push(format!("{} triangles", triangle_count(imported, instance.mesh)));
        facts.extend(instance.skin.map(|skin| format!("{} joints", scene[skin].joints.len())));
        let morphs = mesh.morph_names.len();
        facts.extend((morphs > 0).then(|| format!("{morphs} morph targets")));
        facts
            .extend(instance.materials.iter().flatten().map(|&id| format!("{:?}", scene[id].name)));
    }
    facts.join(", ")
}

fn properties(out: &mut dyn Write, indent: &str, map: &PropertyMap, place: &str) -> io::Result<()> {
    map.iter().try_for_each(|(key, value)| {
        writeln!(out, "{indent}  - {} = {value}{place}", printable(key))
    })
}
