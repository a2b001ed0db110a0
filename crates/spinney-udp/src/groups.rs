//! Gathers drawn meshes into parts.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::Hash;

use spinney_scene::{Content, NodeId, Scene};

use crate::names::Name;
use crate::roles::{Mark, Role};
use crate::{Cause, Conventions};

/// The meshes that are levels of one thing, in scene order.
#[derive(Debug)]
pub(crate) struct Part {
    pub(crate) name: String,
    /// The node whose entity draws the part.
    pub(crate) anchor: NodeId,
    pub(crate) meshes: Vec<Drawn>,
}

#[derive(Debug)]
pub(crate) struct Drawn {
    pub(crate) node: NodeId,
    pub(crate) level: u8,
    pub(crate) cause: Cause,
    bearer: NodeId,
    bond: Bond,
}

/// What the levels of a part share.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Bond {
    LodGroup(NodeId),
    Stem(String),
    Parent(Option<NodeId>),
    Alone(NodeId),
}

pub(crate) fn gather(
    scene: &Scene,
    marks: &HashMap<NodeId, Mark>,
    conventions: Conventions,
) -> Vec<Part> {
    let mut parts = Vec::new();
    for mut meshes in partition(bind(scene, marks, conventions), |mesh| mesh.bond.clone()) {
        if let Bond::LodGroup(group) = meshes[0].bond
            && !matches!(scene[group].content, Content::LodGroup(_))
        {
            order_by_detail(scene, &mut meshes);
        }
        if !matches!(meshes[0].bond, Bond::Stem(_)) {
            parts.push(part(scene, meshes, conventions));
            continue;
        }
        // Copies of a prop share their stem, and differ in parent or in duplicate number.
        for copy in separate(meshes, |mesh| parent(scene, mesh.bearer)) {
            let copies =
                separate(copy, |mesh| Name::new(&scene[mesh.bearer].name, conventions).duplicate);
            parts.extend(copies.into_iter().map(|meshes| part(scene, meshes, conventions)));
        }
    }
    parts
}

fn bind(scene: &Scene, marks: &HashMap<NodeId, Mark>, conventions: Conventions) -> Vec<Drawn> {
    let stem = |node: NodeId| Name::new(&scene[node].name, conventions).stem().to_lowercase();
    let mut meshes = Vec::new();
    for node in scene.nodes().filter(|&node| scene[node].mesh().is_some()) {
        let (level, bearer, bond, cause) = match marks.get(&node).cloned() {
            None => (0, node, Bond::Alone(node), Cause::Default),
            Some(Mark { role: Role::Collider(_) | Role::Omitted, .. }) => continue,
            Some(Mark { role: Role::Level { level, lod_group }, bearer, cause }) => {
                let bond = match (lod_group, &cause) {
                    (Some(group), _) => Bond::LodGroup(group),
                    (None, Cause::Name(_)) if !stem(bearer).is_empty() => Bond::Stem(stem(bearer)),
                    (None, _) => Bond::Parent(parent(scene, bearer)),
                };
                (level, bearer, bond, cause)
            }
        };
        meshes.push(Drawn { node, level, cause, bearer, bond });
    }

    add_billboards(scene, &mut meshes, conventions);
    // `rock` is a level of the same part as `rock_lod1`, and level 0 if nothing marks it.
    let bonds: HashSet<Bond> = meshes.iter().map(|mesh| mesh.bond.clone()).collect();
    for mesh in
        meshes.iter_mut().filter(|mesh| matches!(mesh.bond, Bond::Alone(_) | Bond::Parent(_)))
    {
        if let Some(named) = bonds.get(&Bond::Stem(stem(mesh.bearer))) {
            mesh.bond = named.clone();
        }
    }

    // Where only the coarser levels are marked by property, level 0 is the mesh that they hang
    // from, or else their unmarked siblings.
    let mut lacks_finest = HashMap::<Bond, bool>::new();
    for mesh in &meshes {
        *lacks_finest.entry(mesh.bond.clone()).or_insert(true) &= mesh.level > 0;
    }
    let mut adopted = HashMap::<Bond, Bond>::new();
    for mesh in &mut meshes {
        mesh.bond = adopted.get(&mesh.bond).unwrap_or(&mesh.bond).clone();
        let children = Bond::Parent(Some(mesh.node));
        if lacks_finest.get(&children) == Some(&true) {
            lacks_finest.remove(&children);
            adopted.insert(children, mesh.bond.clone());
        }
    }
    for mesh in meshes.iter_mut().filter(|mesh| matches!(mesh.bond, Bond::Alone(_))) {
        let siblings = Bond::Parent(parent(scene, mesh.node));
        let has_levels = adopted.contains_key(&Bond::Parent(Some(mesh.node)));
        if lacks_finest.get(&siblings) == Some(&true) && !has_levels {
            mesh.bond = siblings;
        }
    }
    meshes
}

/// A billboard beside named levels is their last. Alone, it is a sign.
fn add_billboards(scene: &Scene, meshes: &mut [Drawn], conventions: Conventions) {
    let mut coarsest = HashMap::<Bond, u8>::new();
    for mesh in meshes.iter().filter(|mesh| matches!(mesh.cause, Cause::Name(_))) {
        let level = coarsest.entry(mesh.bond.clone()).or_default();
        *level = mesh.level.max(*level);
    }
    for mesh in meshes.iter_mut().filter(|mesh| matches!(mesh.bond, Bond::Alone(_))) {
        let name = &scene[mesh.node].name;
        let bond = match Name::new(name, conventions).billboard() {
            Some("") => Bond::Parent(parent(scene, mesh.node)),
            Some(stem) => Bond::Stem(stem.to_lowercase()),
            None => continue,
        };
        if let Some(level) = coarsest.get(&bond).and_then(|level| level.checked_add(1)) {
            *mesh = Drawn { level, bond, cause: Cause::Name(name.clone()), ..*mesh };
        }
    }
}

/// Blender does not let artists order an empty's children, so the one with most triangles is first.
fn order_by_detail(scene: &Scene, meshes: &mut [Drawn]) {
    let mut triangles = BTreeMap::<u8, usize>::new();
    for mesh in meshes.iter().filter(|mesh| matches!(mesh.cause, Cause::LodGroup(_))) {
        let count = scene[mesh.node].mesh().map_or(0, |it| scene[it.mesh].triangle_count());
        *triangles.entry(mesh.level).or_default() += count;
    }
    let mut order: Vec<u8> = triangles.keys().copied().collect();
    order.sort_by_key(|level| Reverse(triangles[level]));
    let numbers: HashMap<u8, u8> = order.into_iter().zip(triangles.into_keys()).collect();
    for mesh in meshes.iter_mut().filter(|mesh| matches!(mesh.cause, Cause::LodGroup(_))) {
        mesh.level = numbers[&mesh.level];
    }
}

fn part(scene: &Scene, meshes: Vec<Drawn>, conventions: Conventions) -> Part {
    let finest = meshes.iter().min_by_key(|mesh| mesh.level).expect("a partition is never empty");
    let bearer_name = &scene[finest.bearer].name;
    let stem = Name::new(bearer_name, conventions).stem();
    let (anchor, name) = match finest.bond {
        Bond::LodGroup(above) | Bond::Parent(Some(above)) => (above, scene[above].name.as_str()),
        Bond::Stem(_) => {
            let is_namesake = |above: &NodeId| {
                Name::new(&scene[*above].name, conventions).base.eq_ignore_ascii_case(stem)
            };
            (parent(scene, finest.bearer).filter(is_namesake).unwrap_or(finest.bearer), stem)
        }
        Bond::Parent(None) | Bond::Alone(_) => (finest.bearer, bearer_name.as_str()),
    };
    Part { name: name.to_owned(), anchor, meshes }
}

/// The parent that the artist sees.
fn parent(scene: &Scene, node: NodeId) -> Option<NodeId> {
    scene.ancestors(node).find(|&above| !scene[above].helper)
}

/// Splits meshes by `key`, unless that leaves a share without the finest level.
fn separate<K: Eq + Hash>(meshes: Vec<Drawn>, key: impl Fn(&Drawn) -> K) -> Vec<Vec<Drawn>> {
    let finest = meshes.iter().map(|mesh| mesh.level).min();
    let whole: HashSet<K> = meshes.iter().filter(|it| Some(it.level) == finest).map(&key).collect();
    if meshes.iter().all(|mesh| whole.contains(&key(mesh))) {
        partition(meshes, key)
    } else {
        vec![meshes]
    }
}

/// Groups items by `key`, in order of first appearance.
fn partition<T, K: Eq + Hash>(items: Vec<T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    let (mut places, mut groups) = (HashMap::new(), Vec::<Vec<T>>::new());
    for item in items {
        let place = *places.entry(key(&item)).or_insert_with(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[place].push(item);
    }
    groups
}
