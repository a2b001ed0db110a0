//! Says when each level of a part yields to the next.

use std::cell::LazyCell;

use glam::DVec3;
use spinney_scene::{Content, LodThresholds, Scene};

use crate::Conventions;
use crate::groups::Part;

/// A LodGroup's distances name no camera, so they are converted for this one.
const VERTICAL_FIELD_OF_VIEW_DEGREES: f64 = 60.0;

/// For each level, the fraction of the screen's height below which a LodGroup has it take over.
pub(crate) fn of(
    scene: &Scene,
    part: &Part,
    conventions: Conventions,
) -> impl Fn(u8) -> Option<f64> {
    let authored = match &scene[part.anchor].content {
        Content::LodGroup(group) if conventions.lod_group => group.thresholds.as_ref(),
        _ => None,
    };
    let radius = LazyCell::new(|| radius(scene, part));
    move |next| {
        let entry = |entries: &[f64]| entries.get(usize::from(next).checked_sub(1)?).copied();
        let coverage = match authored {
            Some(LodThresholds::ScreenFraction(fractions)) => entry(fractions),
            Some(LodThresholds::DistanceMeters(distances)) => entry(distances).map(|distance| {
                let half_angle = (VERTICAL_FIELD_OF_VIEW_DEGREES / 2.0).to_radians();
                // Rounded, since `tan` may differ between systems in its last bit.
                (*radius / (distance * half_angle.tan()) * 1e6).round() / 1e6
            }),
            _ => None,
        };
        coverage.filter(|it| it.is_finite() && *it > 0.0).map(|it| it.min(1.0))
    }
}

/// The same, where the source gives no threshold.
pub(crate) fn halving(next: u8) -> f64 {
    0.5_f64.powi(i32::from(next) + 1)
}

/// Half the diagonal of the part's bounding box.
fn radius(scene: &Scene, part: &Part) -> f64 {
    let (mut least, mut most) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
    for (node, instance) in
        part.meshes.iter().filter_map(|it| Some((it.node, scene[it.node].mesh()?)))
    {
        let world_from_mesh = scene.world_from_local(node) * instance.offset.to_affine();
        for position in
            scene[instance.mesh].primitives.iter().flat_map(|it| &it.vertices().positions)
        {
            let point = world_from_mesh.transform_point3(position.as_dvec3());
            (least, most) = (least.min(point), most.max(point));
        }
    }
    least.distance(most) / 2.0
}
