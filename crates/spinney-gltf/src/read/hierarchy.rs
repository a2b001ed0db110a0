//! Which nodes are read, and where each hangs.

use glam::{DAffine3, DMat4, DQuat, DVec4};
use serde_json::Value as Json;
use spinney_scene::{Content, LodGroup, LodThresholds, Node, NodeId, Transform};

use super::{Field, ReadErrorKind, Reader, Result, label};
use crate::extras::from_extras;

const COVERAGE_KEY: &str = "MSFT_screencoverage";

/// The links between the file's nodes, by index. No node is reached by two links.
struct Links {
    /// A node's parent, or for a coarser level its finest.
    above: Vec<Option<usize>>,
    children: Vec<Vec<usize>>,
    coarser: Vec<Vec<usize>>,
}

impl<'a> Reader<'a> {
    /// Adds the nodes, still empty, and returns the id of each that is in the scene.
    pub(super) fn read_hierarchy(&mut self) -> Result<Vec<Option<NodeId>>> {
        let fields: Vec<_> = self.root.list("nodes")?.collect();
        let listed = self.listed_roots(fields.len())?;
        let links = self.links(&fields, listed.as_deref().unwrap_or_default())?;
        let tops = tops(&links, &fields)?;
        let mut roots = listed.unwrap_or_else(|| (0..fields.len()).collect());

        let mut ids = vec![None; fields.len()];
        let mut skin_is_seen = vec![false; self.root.list("skins")?.len()];
        let mut next = 0;
        while let Some(top) = roots.get(next).map(|&root| tops[root]) {
            next += 1;
            let mut pending = Vec::from_iter(ids[top].is_none().then_some((top, None)));
            while let Some((index, mut parent)) = pending.pop() {
                let (field, coarser) = (fields[index], &links.coarser[index]);
                if !coarser.is_empty() {
                    parent = Some(self.scene.add_node(parent, lod_group(field, coarser.len())?));
                }
                let node = self.node(index, field)?;
                let id = self.scene.add_node(parent, node);
                ids[index] = Some(id);
                pending.extend(coarser.iter().rev().map(|&level| (level, parent)));
                pending.extend(links.children[index].iter().rev().map(|&child| (child, Some(id))));
                // Some exporters leave the skeleton out of the scene.
                if let Some(skin) = field.get("skin") {
                    let index = skin.index(skin_is_seen.len(), "skins")?;
                    if !std::mem::replace(&mut skin_is_seen[index], true) {
                        for joint in skin.follow("skins")?.list("joints")? {
                            roots.push(joint.index(fields.len(), "nodes")?);
                        }
                    }
                }
            }
        }
        for index in (0..fields.len()).filter(|&index| ids[index].is_none() && tops[index] == index)
        {
            let node = label("node", index, fields[index].name()?);
            self.left_out(format!("{node}, which is not in the default scene,"));
        }
        Ok(ids)
    }

    /// The roots of the default scene, unless the file has no scenes.
    fn listed_roots(&mut self, node_count: usize) -> Result<Option<Vec<usize>>> {
        let scenes: Vec<_> = self.root.list("scenes")?.collect();
        if scenes.is_empty() {
            return Ok(None);
        }
        let chosen = self.root.optional("scene", |it| it.index(scenes.len(), "scenes"))?;
        let chosen = chosen.unwrap_or(0);
        for (index, scene) in scenes.iter().enumerate().filter(|it| it.0 != chosen) {
            let scene = label("scene", index, scene.name()?);
            self.left_out(format!("{scene}, which is not the default,"));
        }
        self.scene.name = scenes[chosen].name()?.to_owned();
        scenes[chosen].list("nodes")?.map(|it| it.index(node_count, "nodes").map(Some)).collect()
    }

    fn links(&mut self, fields: &[Field<'a>], roots: &[usize]) -> Result<Links> {
        let count = fields.len();
        let lists = vec![Vec::new(); count];
        let mut links = Links { above: vec![None; count], children: lists.clone(), coarser: lists };
        for (index, field) in fields.iter().enumerate() {
            for child in field.list("children")? {
                let node = child.index(count, "nodes")?;
                if links.above[node].replace(index).is_some() {
                    return Err(child.error(ReadErrorKind::SecondParent { node }));
                }
                links.children[index].push(node);
            }
        }
        let mut is_root = vec![false; count];
        roots.iter().for_each(|&root| is_root[root] = true);
        for (index, field) in fields.iter().enumerate() {
            let Some(levels) = field.extension("MSFT_lod") else { continue };
            for level in levels.list("ids")? {
                let level = level.index(count, "nodes")?;
                if is_root[level] || links.above[level].is_some() {
                    let node = label("node", index, field.name()?);
                    self.left_out(format!("{node}: a level of detail that is also used elsewhere"));
                } else {
                    links.above[level] = Some(index);
                    links.coarser[index].push(level);
                }
            }
        }
        Ok(links)
    }

    fn node(&mut self, index: usize, field: Field<'a>) -> Result<Node> {
        let mut node = Node::new(field.name()?);
        node.properties = from_extras(field.extras(), &[COVERAGE_KEY]);
        if let Some(visibility) = field.extension("KHR_node_visibility") {
            node.visible = visibility.or("visible", Field::switch, true)?;
        }
        let matrix =
            field.optional("matrix", Field::doubles)?.map(|it| DMat4::from_cols_array(&it));
        // Some exporters write an identity matrix beside the real transform.
        if let Some(matrix) = matrix.filter(|&matrix| matrix != DMat4::IDENTITY) {
            let matrix = DAffine3::from_mat4(matrix);
            node.transform = Transform::from_affine(&matrix);
            let tolerance = node.transform.scale.abs().max_element() * 1e-3;
            if !node.transform.to_affine().abs_diff_eq(matrix, tolerance) {
                let node = label("node", index, &node.name);
                self.left_out(format!("{node}: the shear of its matrix"));
            }
        } else {
            node.transform = Transform {
                translation: field.or("translation", Field::doubles, [0.0; 3])?.into(),
                rotation: rotation(field.or("rotation", Field::doubles, [0.0, 0.0, 0.0, 1.0])?),
                scale: field.or("scale", Field::doubles, [1.0; 3])?.into(),
            };
        }
        Ok(node)
    }
}

pub(super) fn rotation(components: [f64; 4]) -> DQuat {
    DQuat::from_vec4(DVec4::from(components).normalize_or(DVec4::W))
}

/// The root of each node's tree.
fn tops(links: &Links, fields: &[Field<'_>]) -> Result<Vec<usize>> {
    let mut tops = vec![None; fields.len()];
    let roots = (0..fields.len()).filter(|&node| links.above[node].is_none());
    let mut pending: Vec<_> = roots.map(|root| (root, root)).collect();
    while let Some((node, top)) = pending.pop() {
        tops[node] = Some(top);
        let below = links.children[node].iter().chain(&links.coarser[node]);
        pending.extend(below.map(|&below| (below, top)));
    }
    let Some(stray) = tops.iter().position(Option::is_none) else {
        return Ok(tops.into_iter().flatten().collect());
    };
    // The stray may only hang from the cycle, but this many steps up end within it.
    let within = (0..fields.len()).fold(stray, |node, _| links.above[node].unwrap_or(node));
    Err(fields[within].error(ReadErrorKind::Cycle))
}

/// The group that takes the place of a node with `MSFT_lod`, and holds it and its coarser levels.
fn lod_group(finest: Field<'_>, switches: usize) -> Result<Node> {
    let coverages = finest.extras().and_then(|extras| extras[COVERAGE_KEY].as_array());
    let fractions: Option<Vec<f64>> =
        coverages.and_then(|it| it.get(..switches)?.iter().map(Json::as_f64).collect());
    let mut group = LodGroup::default();
    group.thresholds = fractions.map(LodThresholds::ScreenFraction);
    group.cull_screen_fraction =
        coverages.and_then(|it| it.get(switches)?.as_f64()).filter(|&it| it > 0.0);
    let mut node = Node::new(format!("{}.levels", finest.name()?));
    node.content = Content::LodGroup(group);
    Ok(node)
}
