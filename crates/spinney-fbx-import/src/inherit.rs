//! FBX's three ways to inherit a scale, expressed in the one way that a scene has.
//!
//! A model's world matrix is always U · S(e), for some U and an effective scale e. In the two
//! unusual modes a child hangs from its parent's U. Its local matrix is therefore
//! T(t) · S(1 / parent's e) · Q · S(e), which is a plain transform while the parent's e is
//! uniform, and two plain transforms otherwise.

use glam::DVec3;
use spinney_fbx::Properties;
use spinney_scene::Transform;

use crate::models::Model;

/// What stands in for a zero scale that a child must be able to divide out again.
const LEAST_SCALE: f64 = 1e-7;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum InheritMode {
    /// The product of the matrices.
    Usual,
    /// The parent's scale applies along the child's own axes, so nothing shears.
    PerAxis,
    /// The parent's scale moves the child but does not scale it: Maya's joints.
    Compensated,
}

impl InheritMode {
    pub(crate) fn read(properties: &Properties<'_>) -> Self {
        match properties.integer("InheritType") {
            Some(0) => Self::PerAxis,
            Some(2) => Self::Compensated,
            _ => Self::Usual,
        }
    }

    /// Whether a child's carried scale has some trait, given whether its parent's scales have it.
    pub(crate) fn passes(self, carried: bool, effective: bool) -> bool {
        match self {
            Self::Usual => false,
            Self::PerAxis => effective,
            Self::Compensated => carried,
        }
    }
}

/// What a model hands down to its children.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Scales {
    effective: DVec3,
    /// The part of `effective` that came from above, which compensation leaves in place.
    carried: DVec3,
}

impl Scales {
    pub(crate) const ROOT: Self = Self { effective: DVec3::ONE, carried: DVec3::ONE };

    /// The scales of a child that has this mode and this scale of its own.
    pub(crate) fn below(self, mode: InheritMode, scale: DVec3) -> Self {
        let carried = match mode {
            InheritMode::Usual => DVec3::ONE,
            InheritMode::PerAxis => self.effective,
            InheritMode::Compensated => self.carried,
        };
        Self { effective: scale * carried, carried }
    }

    /// Whether a child in an unusual mode needs a helper node above it.
    pub(crate) fn is_uneven(self) -> bool {
        is_uneven(self.effective)
    }

    /// The transforms of a child's helper, if it has one, and of the child.
    pub(crate) fn place(
        self,
        mode: InheritMode,
        local: Transform,
        has_helper: bool,
    ) -> (Option<Transform>, Transform) {
        let scale = self.below(mode, local.scale).effective;
        if has_helper {
            let undo = self.effective.recip();
            let helper =
                Transform { translation: local.translation, scale: undo, ..Transform::IDENTITY };
            (Some(helper), Transform { translation: DVec3::ZERO, scale, ..local })
        } else if mode == InheritMode::Compensated {
            (None, Transform { scale: scale / self.effective, ..local })
        } else {
            (None, local)
        }
    }
}

pub(crate) fn is_uneven(scale: DVec3) -> bool {
    scale.max_element() - scale.min_element() > 1e-5 * scale.abs().max_element()
}

/// Given whose own scale has some trait, says whose carried and whose effective scale has it.
pub(crate) fn spread(models: &[Model<'_>], own: &[bool]) -> (Vec<bool>, Vec<bool>) {
    let (mut carried, mut effective): (Vec<bool>, Vec<bool>) = Default::default();
    for (model, &own) in models.iter().zip(own) {
        let from_above = model
            .parent
            .is_some_and(|parent| model.inherit.passes(carried[parent], effective[parent]));
        carried.push(from_above);
        effective.push(from_above || own);
    }
    (carried, effective)
}

/// A scale that is as good as the given one, but that can be divided by.
pub(crate) fn invertible(scale: DVec3) -> DVec3 {
    scale.map(|factor| if factor.abs() < LEAST_SCALE { LEAST_SCALE } else { factor })
}
