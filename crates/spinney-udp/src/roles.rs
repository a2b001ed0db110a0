//! Decides whether each node is a collider, a level of detail, omitted or none of these.

use std::collections::HashMap;

use spinney_scene::{Content, Node, NodeId, Scene};

use crate::key::{Key, Setting};
use crate::names::{Godot, Name};
use crate::settings::Settings;
use crate::{Cause, Conventions, Shape, value};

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
    /// The drawn meshes that are collided with too, and the nodes that have a trunk.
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
    let mut visibility = HashMap::<NodeId, Visibility>::new();
    for node in scene.nodes() {
        let inherited = scene.parent(node).and_then(|parent| passed_down.get(&parent));
        // Earlier siblings have their marks by now.
        let is_level = |sibling: NodeId| {
            matches!(roles.marks.get(&sibling), Some(Mark { role: Role::Level { .. }, .. }))
        };
        let slot = lod_group_slot(scene, node, is_level).filter(|_| conventions.lod_group);
        let settings = &settings[&node];
        let above = scene.parent(node).map(|parent| &visibility[&parent]);
        let seen = Visibility::of(settings, above);
        let mut mark = mark_of(scene, node, settings, inherited, slot, &seen, conventions);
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
        let is_finest =
            matches!(mark, None | Some(Mark { role: Role::Level { level: 0, .. }, .. }));
        if let Some((Setting::Collision(Some(Shape::Trunk)), cause)) = settings.get(Key::Collision)
        {
            roles.drawn_colliders.insert(node, (Shape::Trunk, cause.clone()));
        } else if let Some(Mark { role: Role::Collider(shape), cause, .. }) = &mark {
            // A rule for every mesh is not meant for the proxies that the artist made.
            if seen.is_visible && seen.collision.is_none() {
                roles.drawn_colliders.insert(node, (*shape, cause.clone()));
                mark = None;
            }
        } else if let Some(collision) =
            seen.collision.clone().filter(|_| is_finest && scene[node].mesh().is_some())
        {
            roles.drawn_colliders.insert(node, collision);
        }
        visibility.insert(node, seen);
        roles.marks.extend(mark.map(|mark| (node, mark)));
    }
    roles
}

/// What `o3de.default.physics.visible` makes of a node. Both fields pass down.
#[derive(Debug, Clone, Default)]
struct Visibility {
    is_visible: bool,
    /// The shape of the meshes that keep their role, and are collided with too.
    collision: Option<(Shape, Cause)>,
}

impl Visibility {
    fn of(settings: &Settings, above: Option<&Self>) -> Self {
        let mut own = above.cloned().unwrap_or_default();
        if let Some((Setting::Switch(is_visible), _)) = settings.get(Key::PhysicsVisible) {
            own.is_visible = *is_visible;
        }
        if let Some((Setting::Collision(shape), cause)) = settings.get(Key::Collision) {
            let is_drawn = |shape: &Shape| own.is_visible && *shape != Shape::Trunk;
            own.collision = shape.filter(is_drawn).map(|shape| (shape, cause.clone()));
        }
        own
    }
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
    seen: &Visibility,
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

    let omit = settings.get(Key::Omit);
    if let Some((Setting::Switch(true), cause)) = omit {
        return mark(Role::Omitted, cause.clone());
    }
    // A collider that is drawn too takes its role as if it were none.
    let collision = settings.get(Key::Collision).filter(|(setting, _)| {
        seen.collision.is_none() && *setting != Setting::Collision(Some(Shape::Trunk))
    });
    if let Some((Setting::Collision(Some(shape)), cause)) = collision {
        return mark(Role::Collider(*shape), cause.clone());
    }
    if let Some((Setting::Level(level), cause)) = settings.get(Key::Lod) {
        return mark(Role::Level { level: *level, lod_group }, cause.clone());
    }

    let may_collide = collision.is_none();
    let name = name_of(scene, node, conventions);
    let by_name = || Cause::Name(scene[node].name.clone());
    if let (Some(Godot::Omit), None) = (name.godot, omit) {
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
    let group = scene.parent(node).filter(|&it| is_lod_group(&scene[it]))?;
    let before = scene.children(group).take(u8::MAX.into()).take_while(|&child| child != node);
    let place = before.filter(|&child| is_level(child)).count();
    Some((group, u8::try_from(place).ok()?))
}

/// Blender has none, so artists who export for Unreal mark an empty with a property.
fn is_lod_group(node: &Node) -> bool {
    match node.content {
        Content::LodGroup(_) => true,
        Content::Empty => (node.properties.get("fbx_type").and_then(value::text))
            .is_some_and(|kind| kind.eq_ignore_ascii_case("LodGroup")),
        _ => false,
    }
}
