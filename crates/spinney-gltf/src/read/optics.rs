//! Cameras and lights.

use std::f32::consts::FRAC_PI_4;

use spinney_scene::{Camera, Light, LightKind, Projection};

use super::{Field, Result};

pub(super) fn camera(field: Field<'_>) -> Result<Camera> {
    let kind = field.need("type")?;
    let (lens, projection) = match kind.text()? {
        "perspective" => {
            let lens = field.need("perspective")?;
            let vertical_fov_radians = lens.need("yfov")?.single()?;
            let aspect_ratio = lens.optional("aspectRatio", Field::single)?;
            (lens, Projection::Perspective { vertical_fov_radians, aspect_ratio })
        }
        "orthographic" => {
            let lens = field.need("orthographic")?;
            let half_width_meters = lens.need("xmag")?.single()?;
            let half_height_meters = lens.need("ymag")?.single()?;
            (lens, Projection::Orthographic { half_width_meters, half_height_meters })
        }
        _ => return Err(kind.expected("perspective or orthographic")),
    };
    let far = lens.or("zfar", Field::single, f32::INFINITY)?;
    let mut camera = Camera::new(projection, lens.need("znear")?.single()?, far);
    camera.name = field.optional("name", Field::text)?.map(str::to_owned);
    Ok(camera)
}

pub(super) fn light(field: Field<'_>) -> Result<Light> {
    let angle = |key: &str, default: f32| {
        field.get("spot").map_or(Ok(default), |spot| spot.or(key, Field::single, default))
    };
    let kind = field.need("type")?;
    let mut light = Light::new(match kind.text()? {
        "point" => LightKind::Point,
        "directional" => LightKind::Directional,
        "spot" => LightKind::Spot {
            inner_radians: angle("innerConeAngle", 0.0)?,
            outer_radians: angle("outerConeAngle", FRAC_PI_4)?,
        },
        _ => return Err(kind.expected("point, directional or spot")),
    });
    light.name = field.optional("name", Field::text)?.map(str::to_owned);
    light.color = field.or("color", Field::singles, [1.0; 3])?.into();
    light.intensity = field.or("intensity", Field::single, 1.0)?;
    light.range_meters = field.optional("range", Field::single)?;
    Ok(light)
}
