//! Decides whether each node is a collider, a level of detail, omitted or none of these.

use std::collections::HashMap;

use spinney_scene::{Content, NodeId, Scene};

use crate::key::{Key, Setting};
use crate::names::{Godot, Name};
use crate::settings::Settings;
use crate::{Cause, Conventions, Shape};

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
    Omitted,
}

#[derive(Debug, Default)]
pub(crate) struct Roles {
    /// The nodes that have a role. The other mesh nodes are simply drawn.
    pub(crate) marks: HashMap<NodeId, Mark>,
    /// The drawn meshes that are collided with too.
    pub(crate) drawn_colliders: HashMap<NodeId, (Shape, Cause)>,
}

impl Roles {
    pub(crate) fn is_omitted(&self, node: NodeId) -> bool {
        matches!(self.marks.get(&node), Some(Mark { role: Role::Omitted, .. }))
    }

    pub(crate) fn collider(&self, node: NodeId) -> Option<(Shape, &Cause)> {
        match self.marks.get(&node) {
            Some(Mark { role: Role::Collider(shape), cause, .. }) => Some((*shape, cause)),
            _ => self.drawn_colliders.get(&node).map(|(shape, cause)| (*shape, cause)),
        }
    }
}

pub(crate) fn assign(
    scene: &Scene,
    settings: &HashMap<NodeId, Settings>,
    conventions: Conventions,
) -> Roles {
    let mut roles = Roles::default();
    // Kept apart from the marks, since Godot's collider suffixes do not pass down.
    let mut passed_down = HashMap::<NodeId, Mark>::new();
    for node in scene.nodes() {
        let inherited = scene.parent(node).and_then(|parent| passed_down.get(&parent));
        // Earlier siblings have their marks by now.
        let is_level = |sibling: NodeId| {
            matches!(roles.marks.get(&sibling), Some(Mark { role: Role::Level { .. }, .. }))
        };
        let slot = lod_group_slot(scene, node, is_level).filter(|_| conventions.lod_group);
        let settings = &settings[&node];
        let mut mark = mark_of(scene, node, settings, inherited, slot, conventions);
        passed_down.extend(mark.clone().map(|mark| (node, mark)));

        let is_open = scene[node].mesh().is_some()
            && settings.get(Key::Collision).is_none()
            && !matches!(mark, Some(Mark { role: Role::Omitted, .. }));
        let cause = || Cause::Name(scene[node].name.clone());
        match name_of(scene, node, conventions).godot.filter(|_| is_open) {
            Some(Godot::Collider(shape)) if settings.get(Key::Lod).is_none() => {
                mark = Some(Mark { role: Role::Collider(shape), bearer: node, cause: cause() });
            }
            Some(Godot::DrawnCollider(shape))
                if !matches!(mark, Some(Mark { role: Role::Collider(_), .. })) =>
            {
                roles.drawn_colliders.insert(node, (shape, cause()));
            }
            _ => {}
        }
        roles.marks.extend(mark.map(|mark| (node, mark)));
    }
    roles
}

/// A helper's name is the importer's, and means nothing.
pub(crate) fn name_of(scene: &Scene, node: NodeId, conventions: Conventions) -> Name<'_> {
    Name::new(if scene[node].helper { "" } else { &scene[node].name }, conventions)
}

fn mark_of(
    scene: &Scene,
    node: NodeId,
    settings: &Settings,
    inherited: Option<&Mark>,
    slot: Option<(NodeId, u8)>,
    conventions: Conventions,
) -> Option<Mark> {
    if let Some(Mark { role: Role::Omitted, .. }) = inherited {
        return inherited.cloned();
    }
    let mark = |role, cause| Some(Mark { role, bearer: node, cause });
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
    let name = name_of(scene, node, conventions);
    let by_name = || Cause::Name(scene[node].name.clone());
    if let Some(Godot::Omit) = name.godot {
        return mark(Role::Omitted, by_name());
    }
    if let Some(shape) = name.collider().filter(|_| may_collide) {
        return mark(Role::Collider(shape), by_name());
    }
    if let Some((group, level)) = slot.filter(|_| name.socket().is_none()) {
        return mark(Role::Level { level, lod_group }, Cause::LodGroup(scene[group].name.clone()));
    }
    if let Some((_, level)) = name.level().filter(|_| lod_group.is_none()) {
        return mark(Role::Level { level, lod_group }, by_name());
    }
    inherited.filter(|mark| may_collide || !matches!(mark.role, Role::Collider(_))).cloned()
}

/// The LodGroup directly above a node, and the node's place among those of its children that
/// `is_level` takes.
fn lod_group_slot(
    scene: &Scene,
    node: NodeId,
    is_level: impl Fn(NodeId) -> bool,
) -> Option<(NodeId, u8)> {
    let group =
        scene.parent(node).filter(|&it| matches!(scene[it].content, Content::LodGroup(_)))?;
    let before = scene.children(group).take(u8::MAX.into()).take_while(|&child| child != node);
    let place = before.filter(|&child| is_level(child)).count();
    Some((group, u8::try_from(place).ok()?))
}
