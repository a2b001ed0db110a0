//! FBX's transform formula, in the file's own axes and units.

use glam::{DQuat, DVec3};
use spinney_fbx::Properties;
use spinney_scene::Transform;

/// The properties that make up a model's local transform. Angles are in degrees.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pose {
    pub(crate) translation: DVec3,
    pub(crate) rotation: DVec3,
    pub(crate) scaling: DVec3,
    pub(crate) order: RotationOrder,
    pre_rotation: DQuat,
    post_rotation: DQuat,
    rotation_offset: DVec3,
    rotation_pivot: DVec3,
    scaling_offset: DVec3,
    scaling_pivot: DVec3,
}

impl Pose {
    pub(crate) fn read(properties: &Properties<'_>) -> Self {
        let offset = |name: &str| vector(properties, name, DVec3::ZERO);
        // With no word on it at all, the SDK takes the rotation space as inactive. Files that
        // rely on that are rarer than those from exporters that just omit the switch.
        let is_active = properties.integer("RotationActive") != Some(0)
            && properties.integer("RotationSpaceForLimitOnly").unwrap_or(0) == 0;
        let fixed_rotation = |name: &str| {
            if is_active { RotationOrder::XYZ.to_quat(offset(name)) } else { DQuat::IDENTITY }
        };
        let order = properties.integer("RotationOrder").filter(|_| is_active);
        Self {
            translation: offset("Lcl Translation"),
            rotation: offset("Lcl Rotation"),
            scaling: vector(properties, "Lcl Scaling", DVec3::ONE),
            order: RotationOrder::from_code(order.unwrap_or(0)),
            pre_rotation: fixed_rotation("PreRotation"),
            post_rotation: fixed_rotation("PostRotation"),
            rotation_offset: offset("RotationOffset"),
            rotation_pivot: offset("RotationPivot"),
            scaling_offset: offset("ScalingOffset"),
            scaling_pivot: offset("ScalingPivot"),
        }
    }

    /// T · Roff · Rp · Rpre · R · Rpost⁻¹ · Rp⁻¹ · Soff · Sp · S · Sp⁻¹, multiplied out by hand.
    /// No matrix is ever split, so zero and negative scales survive.
    pub(crate) fn local(&self) -> Transform {
        let rotation =
            self.pre_rotation * self.order.to_quat(self.rotation) * self.post_rotation.inverse();
        let from_pivots = self.scaling_offset + self.scaling_pivot
            - self.scaling * self.scaling_pivot
            - self.rotation_pivot;
        let translation =
            self.translation + self.rotation_offset + self.rotation_pivot + rotation * from_pivots;
        Transform { translation, rotation, scale: self.scaling }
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

    pub(crate) fn to_quat(self, degrees: DVec3) -> DQuat {
        let turning = self.0.into_iter().filter(|&axis| degrees[axis] != 0.0);
        turning.fold(DQuat::IDENTITY, |so_far, axis| {
            DQuat::from_axis_angle(DVec3::AXES[axis], degrees[axis].to_radians()) * so_far
        })
    }
}
