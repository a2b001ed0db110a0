//! FBX's transform formula, in the file's own axes and units.

use std::ops::{Index, IndexMut};

use glam::{DQuat, DVec3, EulerRot};
use spinney_fbx::Properties;
use spinney_scene::Transform;

/// One of the properties that make up a local transform. Any of them can be animated.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    Translation,
    Rotation,
    Scaling,
    PreRotation,
    PostRotation,
    RotationOffset,
    RotationPivot,
    ScalingOffset,
    ScalingPivot,
}

impl Part {
    pub(crate) const ALL: [Self; 9] = [
        Self::Translation,
        Self::Rotation,
        Self::Scaling,
        Self::PreRotation,
        Self::PostRotation,
        Self::RotationOffset,
        Self::RotationPivot,
        Self::ScalingOffset,
        Self::ScalingPivot,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Translation => "Lcl Translation",
            Self::Rotation => "Lcl Rotation",
            Self::Scaling => "Lcl Scaling",
            Self::PreRotation => "PreRotation",
            Self::PostRotation => "PostRotation",
            Self::RotationOffset => "RotationOffset",
            Self::RotationPivot => "RotationPivot",
            Self::ScalingOffset => "ScalingOffset",
            Self::ScalingPivot => "ScalingPivot",
        }
    }

    pub(crate) fn is_angle(self) -> bool {
        matches!(self, Self::Rotation | Self::PreRotation | Self::PostRotation)
    }

    /// Whether it can make a rotation or a scale move the origin.
    pub(crate) fn is_pivot(self) -> bool {
        !self.is_angle() && !matches!(self, Self::Translation | Self::Scaling)
    }
}

/// The value of each [`Part`]. Angles are in degrees.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pose {
    parts: [DVec3; 9],
    pub(crate) order: RotationOrder,
    /// Whether the order and the two fixed rotations apply.
    is_rotation_active: bool,
}

impl Pose {
    /// `rest_value` may replace the value of a property.
    pub(crate) fn read(
        properties: &Properties<'_>,
        rest_value: impl Fn(&str, DVec3) -> DVec3,
    ) -> Self {
        // With no word on it at all, the SDK takes the rotation space as inactive. Files that
        // rely on that are rarer than those from exporters that just omit the switch.
        let is_rotation_active = properties.integer("RotationActive") != Some(0)
            && properties.integer("RotationSpaceForLimitOnly").unwrap_or(0) == 0;
        let order = properties.integer("RotationOrder").filter(|_| is_rotation_active);
        let parts = Part::ALL.map(|part| {
            let default = DVec3::splat((part == Part::Scaling).into());
            rest_value(part.name(), vector(properties, part.name(), default))
        });
        Self { parts, order: RotationOrder::from_code(order.unwrap_or(0)), is_rotation_active }
    }

    pub(crate) fn has_pivots(&self) -> bool {
        Part::ALL.into_iter().any(|part| part.is_pivot() && self[part] != DVec3::ZERO)
    }

    /// T · Roff · Rp · Rpre · R · Rpost⁻¹ · Rp⁻¹ · Soff · Sp · S · Sp⁻¹, multiplied out by hand.
    /// No matrix is ever split, so zero and negative scales survive.
    pub(crate) fn local(&self) -> Transform {
        let [
            translation,
            angles,
            scale,
            pre,
            post,
            turn_offset,
            turn_pivot,
            scale_offset,
            scale_pivot,
        ] = self.parts;
        let mut rotation = self.order.to_quat(angles);
        if self.is_rotation_active {
            rotation = RotationOrder::XYZ.to_quat(pre)
                * rotation
                * RotationOrder::XYZ.to_quat(post).inverse();
        }
        let from_pivots = scale_offset + scale_pivot - scale * scale_pivot - turn_pivot;
        Transform {
            translation: translation + turn_offset + turn_pivot + rotation * from_pivots,
            rotation,
            scale,
        }
    }
}

impl Index<Part> for Pose {
    type Output = DVec3;

    fn index(&self, part: Part) -> &DVec3 {
        &self.parts[part as usize]
    }
}

impl IndexMut<Part> for Pose {
    fn index_mut(&mut self, part: Part) -> &mut DVec3 {
        &mut self.parts[part as usize]
    }
}

/// What moves a model's own geometry and not its children. 3ds Max writes one for a moved pivot.
pub(crate) fn geometric_transform(properties: &Properties<'_>) -> Transform {
    Transform {
        translation: vector(properties, "GeometricTranslation", DVec3::ZERO),
        rotation: RotationOrder::XYZ.to_quat(vector(properties, "GeometricRotation", DVec3::ZERO)),
        scale: vector(properties, "GeometricScaling", DVec3::ONE),
    }
}

fn vector(properties: &Properties<'_>, name: &str, default: DVec3) -> DVec3 {
    properties.vector(name).map_or(default, DVec3::from)
}

/// The axes of three Euler angles, the first applied first.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RotationOrder([usize; 3]);

impl RotationOrder {
    pub(crate) const XYZ: Self = Self([0, 1, 2]);

    fn from_code(code: i64) -> Self {
        Self(match code {
            1 => [0, 2, 1],
            2 => [1, 2, 0],
            3 => [1, 0, 2],
            4 => [2, 0, 1],
            5 => [2, 1, 0],
            _ => [0, 1, 2],
        })
    }

    pub(crate) fn to_degrees(self, rotation: DQuat) -> DVec3 {
        let order = match self.0 {
            [0, 2, 1] => EulerRot::XZYEx,
            [1, 2, 0] => EulerRot::YZXEx,
            [1, 0, 2] => EulerRot::YXZEx,
            [2, 0, 1] => EulerRot::ZXYEx,
            [2, 1, 0] => EulerRot::ZYXEx,
            _ => EulerRot::XYZEx,
        };
        let radians: [f64; 3] = rotation.to_euler(order).into();
        let mut degrees = DVec3::ZERO;
        self.0
            .into_iter()
            .zip(radians)
            .for_each(|(axis, angle)| degrees[axis] = angle.to_degrees());
        degrees
    }

    pub(crate) fn to_quat(self, degrees: DVec3) -> DQuat {
        let turning = self.0.into_iter().filter(|&axis| degrees[axis] != 0.0);
        turning.fold(DQuat::IDENTITY, |so_far, axis| {
            DQuat::from_axis_angle(DVec3::AXES[axis], degrees[axis].to_radians()) * so_far
        })
    }
}
