//! From the file's axes and units to Y up and meters.
//!
//! The conversion could sit on the top-level nodes, but then every engine would show a scale of
//! 0.01 there. So each node's local space is converted too, and the two conversions cancel:
//! a world matrix W becomes `world` · W · `local`⁻¹.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use spinney_fbx::{Document, Properties};
use spinney_scene::{Transform, Warning, WarningKind};

use crate::models::Model;
use crate::source;

/// What exporters that work in single precision leave over, in place of nothing.
const NOISE: f64 = 3e-7;

const Z_UP: DMat3 = DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y);

pub(crate) struct Space {
    /// Whether Blender wrote the file. It has its own habits of measure.
    pub(crate) is_blender: bool,
    world: Conversion,
    local: Conversion,
}

/// A change of unit and an exchange of axes.
#[derive(Clone, Copy)]
struct Conversion {
    meters_per_unit: f64,
    axes: DMat3,
    /// `axes` without any mirror, which cancels in every rotation.
    turn: DQuat,
}

impl Conversion {
    fn new(meters_per_unit: f64, axes: DMat3) -> Self {
        Self { meters_per_unit, axes, turn: DQuat::from_mat3(&(axes * axes.determinant())) }
    }

    fn matrix(self) -> DAffine3 {
        DAffine3::from_mat3(self.axes * self.meters_per_unit)
    }
}

impl Space {
    pub(crate) fn new(
        document: &Document<'_>,
        models: &[Model<'_>],
        warnings: &mut Vec<Warning>,
    ) -> Self {
        let settings = source::global_settings(document);
        let centimeters = settings.number("UnitScaleFactor").unwrap_or(1.0);
        let is_unit = centimeters.is_normal() && centimeters > 0.0;
        if !is_unit {
            let message = format!("the unit is {centimeters} cm; 1 cm was assumed");
            warnings.push(Warning::new(WarningKind::Repaired, message));
        }
        let axes = axes(&settings).unwrap_or_else(|| {
            let message = "the axes are not three different ones; Y up was assumed";
            warnings.push(Warning::new(WarningKind::Repaired, message));
            DMat3::IDENTITY
        });
        let world = Conversion::new(if is_unit { centimeters / 100.0 } else { 0.01 }, axes);

        // Blender turns cameras and lights to fit FBX's, so they say nothing about the rest.
        let tops: Vec<Transform> = (models.iter().filter(|model| model.parent.is_none()))
            .filter(|model| !matches!(model.object.subtype().raw(), b"Camera" | b"Light"))
            .map(|model| model.pose.local())
            .collect();
        let is_blender = source::blender_version(document).is_some();
        Self { is_blender, world, local: local_conversion(world, &tops, is_blender) }
    }

    /// A node's transform. Only a node without a parent feels the difference between the two
    /// conversions.
    pub(crate) fn transform(&self, transform: Transform, is_top: bool) -> Transform {
        let (above, local) = (if is_top { self.world } else { self.local }, self.local);
        let mut rotation = above.turn * transform.rotation * local.turn.inverse();
        if rotation.xyz().abs().max_element() < NOISE {
            rotation = DQuat::IDENTITY;
        }
        let scale =
            exchange(local.axes, transform.scale) * (above.meters_per_unit / local.meters_per_unit);
        Transform {
            translation: above.axes * transform.translation * above.meters_per_unit,
            rotation: rotation.normalize(),
            scale: scale.map(|factor| if (factor - 1.0).abs() < NOISE { 1.0 } else { factor }),
        }
    }

    /// Converts what lies in a node's local space.
    pub(crate) fn scene_from_file(&self) -> DAffine3 {
        self.local.matrix()
    }

    /// A matrix from one node's local space to another's.
    pub(crate) fn local_matrix(&self, matrix: DAffine3) -> DAffine3 {
        self.local.matrix() * matrix * self.local.matrix().inverse()
    }

    /// A matrix from a node's local space to the world.
    pub(crate) fn world_matrix(&self, matrix: DAffine3) -> DAffine3 {
        self.world.matrix() * matrix * self.local.matrix().inverse()
    }

    /// The length of the file's unit.
    pub(crate) fn meters(&self) -> f64 {
        self.world.meters_per_unit
    }

    /// The length of a unit in a node's local space.
    pub(crate) fn local_meters(&self) -> f64 {
        self.local.meters_per_unit
    }

    /// The rotation that turns -Z and +Y to these directions of a node's local space in the file.
    pub(crate) fn facing(&self, forward: DVec3, up: DVec3) -> DQuat {
        let (back, up) = (self.local.axes * -forward, self.local.axes * up);
        DQuat::from_rotation_axes(up.cross(back), up, back)
    }
}

/// Moves each factor of a scale to where its axis goes, signs aside.
fn exchange(axes: DMat3, scale: DVec3) -> DVec3 {
    let rows = axes.abs().transpose();
    DVec3::from_array([0, 1, 2].map(|axis| scale[rows.col(axis).max_position()]))
}

fn axes(settings: &Properties<'_>) -> Option<DMat3> {
    let row = |name: &str, default: i64| {
        let axis =
            DVec3::AXES.get(usize::try_from(settings.integer(name).unwrap_or(default)).ok()?)?;
        let is_negative = settings.integer(&format!("{name}Sign")).is_some_and(|sign| sign < 0);
        Some(if is_negative { DVec3::ZERO - *axis } else { *axis })
    };
    let rows = DMat3::from_cols(row("CoordAxis", 0)?, row("UpAxis", 1)?, row("FrontAxis", 2)?);
    (rows.determinant() != 0.0).then(|| rows.transpose())
}

/// Blender declares centimeters and Y up, but leaves its points in meters and Z up, and puts the
/// difference on its top-level nodes. Whether it did depends on export options that the file
/// does not record, so those nodes vote. A wrong guess moves nothing in the world.
fn local_conversion(world: Conversion, tops: &[Transform], is_blender: bool) -> Conversion {
    let count = |holds: &dyn Fn(&Transform) -> bool| tops.iter().filter(|top| holds(top)).count();
    let size = |top: &Transform| top.scale.abs().element_product().cbrt();
    let in_meters = |top: &Transform| size(top) * world.meters_per_unit;
    let has_meters = if is_blender {
        2 * count(&|top| in_meters(top).ln().abs() < size(top).ln().abs()) > tops.len()
    } else {
        // A file that came from Blender by way of another tool.
        !tops.is_empty() && count(&|top| (in_meters(top) - 1.0).abs() < 1e-4) == tops.len()
    };
    let upness = |top: &Transform, axis: DVec3| (world.axes * (top.rotation * axis)).y;
    let declared_up = world.axes.transpose() * DVec3::Y;
    let has_z_up = is_blender
        && world.axes.determinant() > 0.0
        && count(&|top| upness(top, DVec3::Z) > 0.99)
            >= count(&|top| upness(top, declared_up) > 0.99);
    Conversion::new(
        if has_meters { 1.0 } else { world.meters_per_unit },
        if has_z_up { Z_UP } else { world.axes },
    )
}
