//! Cameras and places, between Bevy's types and spinney's.

use bevy::math::Affine3A;
use bevy::prelude::*;
use spinney_draw::Eye;
// Bevy has another version of glam.
use spinney_vegetation::glam;

pub(crate) fn to_spinney(point: Vec3) -> glam::DVec3 {
    point.as_dvec3().to_array().into()
}

pub(crate) fn to_bevy(point: glam::DVec3) -> Vec3 {
    point.as_vec3().to_array().into()
}

/// `None` for a camera that is off.
pub(crate) fn eye(camera: &Camera, projection: &Projection, position: glam::DVec3) -> Option<Eye> {
    // This cell is 2 over the view's height, at a meter's distance if there is perspective.
    let matrix = projection.get_clip_from_view();
    let height = 2.0 / f64::from(matrix.y_axis.y.abs());
    camera.is_active.then(|| {
        if matrix.w_axis.w == 0.0 {
            Eye::perspective(position, 2.0 * (height / 2.0).atan())
        } else {
            Eye::orthographic(position, height)
        }
    })
}

/// As `GlobalTransform` will be at the end of this frame.
pub(crate) fn global_from(world: &World, entity: Entity) -> Affine3A {
    let chain = std::iter::successors(Some(entity), |&it| Some(world.get::<ChildOf>(it)?.parent()));
    let transforms = chain.filter_map(|it| world.get::<Transform>(it));
    transforms.fold(Affine3A::IDENTITY, |below, it| it.compute_affine() * below)
}
