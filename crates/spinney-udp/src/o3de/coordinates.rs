//! O3DE moves a group's meshes in a Z-up world. A manifest moves a subtree in its parent's space.

use std::collections::HashMap;
use std::f64::consts::PI;

use glam::{DAffine3, DMat3, DQuat, DVec3, EulerRot};
use spinney_scene::{NodeId, Transform};

use super::Reader;
use super::format::{CoordinateRule, Group, GroupRule, Rotation};
use super::graph::Graph;
use crate::{Coordinates, Effect, Rule};

const Y_UP_FROM_Z_UP: DAffine3 = DAffine3 {
    matrix3: DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y),
    translation: DVec3::ZERO,
};
const TOLERANCE: f64 = 1e-6;

impl Reader<'_> {
    /// Notes where a group wants its meshes.
    pub(super) fn place<Fields>(&mut self, group: &Group<Fields>, meshes: &[NodeId]) {
        let label = &group.label;
        let mut wanted = DAffine3::IDENTITY;
        for (_, rule) in &group.rules {
            if let GroupRule::Coordinates(rule) = rule {
                wanted = self.world_move(label, rule);
            }
        }
        for &node in meshes {
            if !self.moves.entry(node).or_insert(wanted).abs_diff_eq(wanted, TOLERANCE) {
                let path = self.graph.path(node);
                self.warn(label, &format!("{path:?} keeps the coordinates of its mesh group"));
            }
        }
    }

    fn world_move(&mut self, label: &str, rule: &CoordinateRule) -> DAffine3 {
        if !rule.use_advanced_data {
            // The half turn is the default, which the editor saves as a rule with no field.
            let is_turned = rule.target_coordinate_system.0 == 0;
            return DAffine3::from_rotation_y(if is_turned { PI } else { 0.0 });
        }
        let from_degrees = |angles: [f64; 3]| {
            let [x, y, z] = angles.map(f64::to_radians);
            DQuat::from_euler(EulerRot::XYZ, x, y, z)
        };
        let rotation = match rule.rotation {
            None => DQuat::IDENTITY,
            Some(Rotation::Quaternion(parts)) => DQuat::from_array(parts).normalize(),
            Some(Rotation::Degrees(angles)) => from_degrees(angles),
            Some(Rotation::Named { yaw, pitch, roll }) => from_degrees([pitch, roll, yaw]),
        };
        let scale = rule.scale.unwrap_or(1.0);
        if !(rotation.is_finite() && (1e-4..=1e3).contains(&scale)) {
            let needs = "it needs a scale of 0.0001 to 1000, and a quaternion that is not zero";
            self.warn(label, &format!("CoordinateSystemRule has no effect: {needs}"));
            return DAffine3::IDENTITY;
        }
        let translation = rule.translation.unwrap_or_default().into();
        let z_up =
            DAffine3::from_scale_rotation_translation(DVec3::splat(scale), rotation, translation);
        let moved = Y_UP_FROM_Z_UP * z_up * Y_UP_FROM_Z_UP.inverse();

        let origin = rule.origin_node_name.as_deref().unwrap_or_default();
        if Graph::is_root(origin) || origin == "World" {
            return moved;
        }
        let named = || self.scene.nodes().find(|&node| self.scene[node].name == origin);
        let Some(node) = self.graph.find(origin).or_else(named) else {
            self.warn(label, &format!("the scene has no node {origin:?} to be the origin"));
            return moved;
        };
        let place = Transform::from_affine(&self.scene.world_from_local(node));
        moved * Transform { scale: DVec3::ONE, ..place }.to_affine().inverse()
    }

    /// Each move goes as high as the meshes below agree, so that bones and sockets go along.
    pub(super) fn move_nodes(&mut self) {
        let scene = self.scene;
        let nodes: Vec<NodeId> = scene.nodes().collect();
        // The key `None` is the whole scene, and the value `None` is disagreement.
        let mut agreed = HashMap::<Option<NodeId>, Option<DAffine3>>::new();
        for (node, wanted) in nodes.iter().filter_map(|it| Some((*it, *self.moves.get(it)?))) {
            for above in scene.ancestors(node).map(Some).chain([None]) {
                let common = agreed.entry(above).or_insert(Some(wanted));
                *common = common.filter(|it| it.abs_diff_eq(wanted, TOLERANCE));
            }
        }
        let common = |above| agreed.get(&above).copied().flatten();

        let mut done = HashMap::<NodeId, DAffine3>::new();
        for node in nodes.into_iter().filter(|&node| !scene[node].helper) {
            let parent = scene.ancestors(node).find(|&above| !scene[above].helper);
            let inherited = parent.map_or(DAffine3::IDENTITY, |parent| done[&parent]);
            let own = self.moves.get(&node).copied().or(common(Some(node))).or(common(None));
            let wanted = own.unwrap_or(inherited);
            done.insert(node, wanted);
            if !wanted.abs_diff_eq(inherited, TOLERANCE) {
                let world = parent.map(|it| scene.world_from_local(it)).unwrap_or_default();
                self.move_node(node, world.inverse() * inherited.inverse() * wanted * world);
            }
        }
    }

    fn move_node(&mut self, node: NodeId, moved: DAffine3) {
        let parts = moved.is_finite().then(|| Transform::from_affine(&moved));
        let is_even = |it: &Transform| {
            let even = Transform { scale: DVec3::splat(it.scale.x), ..*it }.to_affine();
            it.scale.x > 0.0 && even.matrix3.abs_diff_eq(moved.matrix3, 1e-4 * it.scale.x)
        };
        let Some(parts) = parts.filter(is_even) else {
            let path = self.graph.path(node);
            let fault = format!("{path:?} cannot move, since its parent is scaled unevenly");
            return self.warn("CoordinateSystemRule", &fault);
        };
        // Rounded, since trigonometry may differ between systems in its last bit.
        let round = |number: f64| (number * 1e6).round() / 1e6 + 0.0;
        let (z, y, x) = parts.rotation.to_euler(EulerRot::ZYX);
        let coordinates = Coordinates {
            origin: None,
            scale: (parts.scale.x * 1e9).round() / 1e9,
            rotation_degrees: [x, y, z].map(f64::to_degrees).map(round),
            translation_meters: parts.translation.to_array().map(round),
        };
        let effect = Effect::Coordinates(coordinates);
        self.manifest.rules.push(Rule::new(self.refer(node), effect, self.cause.clone()));
    }
}
