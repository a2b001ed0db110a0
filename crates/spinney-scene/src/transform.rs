use glam::{DAffine3, DQuat, DVec3};

/// A scale, then a rotation, then a translation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Transform {
    /// In meters.
    pub translation: DVec3,
    /// Of unit length.
    pub rotation: DQuat,
    /// May be zero or negative on any axis.
    pub scale: DVec3,
}

impl Transform {
    /// The transform that moves nothing.
    pub const IDENTITY: Self =
        Self { translation: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: DVec3::ONE };

    /// The same transform as a matrix.
    pub fn to_affine(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// Splits a matrix. Shear is lost; a mirror becomes a negative X scale; flat axes stay flat.
    pub fn from_affine(matrix: &DAffine3) -> Self {
        let columns = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
        let mut scale = DVec3::from_array(columns.map(DVec3::length));
        if matrix.matrix3.determinant() < 0.0 {
            scale.x = -scale.x;
        }
        let mut axes = [0, 1, 2].map(|axis| (columns[axis] / scale[axis]).try_normalize());
        // A flat axis has no direction of its own, so it takes the one that the others leave.
        let first = axes.iter().position(Option::is_some).unwrap_or(0);
        let [a, b, c] = [first, (first + 1) % 3, (first + 2) % 3];
        let along = axes[a].unwrap_or(DVec3::X);
        let across = axes[b]
            .or_else(|| axes[c].map(|third| third.cross(along)))
            .and_then(|axis| axis.reject_from_normalized(along).try_normalize())
            .unwrap_or_else(|| along.any_orthonormal_vector());
        (axes[a], axes[b], axes[c]) = (Some(along), Some(across), Some(along.cross(across)));
        let [x, y, z] = axes.map(Option::unwrap_or_default);
        let rotation = DQuat::from_rotation_axes(x, y, z).normalize();
        Self { translation: matrix.translation, rotation, scale }
    }

    /// Whether no component is infinite or NaN.
    pub fn is_finite(&self) -> bool {
        self.translation.is_finite() && self.rotation.is_finite() && self.scale.is_finite()
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splitting_keeps_flat_and_mirrored_matrices() {
        let scales =
            [[1., 2., 3.], [1., -2., 3.], [0., 2., 3.], [1., 0., 3.], [0., 0., 3.], [0.; 3]];
        for scale in scales {
            let rotation = DQuat::from_scaled_axis(DVec3::new(0.3, -1.2, 2.0));
            let matrix =
                Transform { translation: DVec3::X, rotation, scale: scale.into() }.to_affine();
            let again = Transform::from_affine(&matrix).to_affine();
            assert!(again.abs_diff_eq(matrix, 1e-12), "scale {scale:?} gave {again}");
        }
    }
}
