//! Decides whether each node is a collider, a level of detail or neither.

use std::collections::HashMap;

use spinney_scene::{Content, NodeId, Scene};

use crate::key::{Key, Setting};
use crate::names::Name;
use crate::settings::Settings;
use crate::{Cause, Shape};

/// A role, which passes down from the node that bears its mark until another mark replaces it.
#[derive(Debug, Clone)]
pub(crate) struct Mark {
    pub(crate) role: Role,
    pub(crate) bearer: NodeId,
    pub(crate) cause: Cause,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Role {
    Collider(Shape),
    Level { level: u8, lod_group: Option<NodeId> },
}

/// The nodes that have a role. The other mesh nodes are simply drawn.
pub(crate) fn assign(scene: &Scene, settings: &HashMap<NodeId, Settings>) -> HashMap<NodeId, Mark> {
    let mut marks = HashMap::<NodeId, Mark>::new();
    for node in scene.nodes() {
        let inherited = scene.parent(node).and_then(|parent| marks.get(&parent));
        let mark = mark_of(scene, node, &settings[&node], inherited);
        marks.extend(mark.map(|mark| (node, mark)));
    }
    marks
}

fn mark_of(
    scene: &Scene,
    node: NodeId,
    settings: &Settings,
    inherited: Option<&Mark>,
) -> Option<Mark> {
    let mark = |role, cause| Some(Mark { role, bearer: node, cause });
    let slot = lod_group_slot(scene, node);
    let lod_group = slot.map(|(group, _)| group).or(match inherited {
        Some(Mark { role: Role::Level { lod_group, .. }, .. }) => *lod_group,
        _ => None,
    });

    let collision = settings.get(Key::Collision);
    if let Some((Setting::Collision(Some(shape)), cause)) = collision {
        return mark(Role::Collider(*shape), cause.clone());
    }
    if let Some((Setting::Level(level), cause)) = settings.get(Key::Lod) {
        return mark(Role::Level { level: *level, lod_group }, cause.clone());
    }

    let may_collide = collision.is_none();
    let name = Name::new(if scene[node].helper { "" } else { &scene[node].name });
    let by_name = || Cause::Name(scene[node].name.clone());
    if let Some(shape) = name.collider().filter(|_| may_collide) {
        return mark(Role::Collider(shape), by_name());
    }
    if let Some((group, level)) = slot {
        return mark(Role::Level { level, lod_group }, Cause::LodGroup(scene[group].name.clone()));
    }
    if let Some((_, level)) = name.level().filter(|_| lod_group.is_none()) {
        return mark(Role::Level { level, lod_group }, by_name());
    }
    inherited.filter(|mark| may_collide || !matches!(mark.role, Role::Collider(_))).cloned()
}

/// The LodGroup directly above a node, and the node's place among its children.
fn lod_group_slot(scene: &Scene, node: NodeId) -> Option<(NodeId, u8)> {
    let group =
        scene.parent(node).filter(|&it| matches!(scene[it].content, Content::LodGroup(_)))?;
    let place =
        scene.children(group).take(u8::MAX.into()).take_while(|&child| child != node).count();
    Some((group, u8::try_from(place).ok()?))
}
