//! Cameras and lights, held within the ranges that glTF allows.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use gltf::json::extensions::scene::khr_lights_punctual as punctual;
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index, camera};
use spinney_scene::{Camera, Light, LightKind, Projection};

use super::Writer;

/// The least value written where glTF wants a positive one.
const TINY: f32 = 1e-6;

impl Writer<'_> {
    pub(super) fn camera(&mut self, name: &str, camera: &Camera) -> Index<json::Camera> {
        let near = self.finite([camera.near_meters], [0.1])[0].max(TINY);
        let far = Some(camera.far_meters).filter(|far| far.is_finite() && *far > near);
        let mut written = json::Camera {
            name: Some(camera.name.as_deref().unwrap_or(name).to_owned()),
            type_: Valid(camera::Type::Perspective),
            perspective: None,
            orthographic: None,
            extensions: None,
            extras: None,
        };
        let (vertical_fov, aspect_ratio) = match camera.projection {
            Projection::Orthographic { half_width_meters, half_height_meters } => {
                let halves = self.finite([half_width_meters, half_height_meters], [1.0; 2]);
                let [xmag, ymag] = halves.map(|half| half.abs().max(TINY));
                written.type_ = Valid(camera::Type::Orthographic);
                written.orthographic = Some(camera::Orthographic {
                    xmag,
                    ymag,
                    znear: near,
                    zfar: far.unwrap_or(f32::MAX),
                    extensions: None,
                    extras: None,
                });
                return self.root.push(written);
            }
            Projection::Perspective { vertical_fov_radians, aspect_ratio } => {
                (vertical_fov_radians, aspect_ratio)
            }
            _ => (FRAC_PI_4, None),
        };
        written.perspective = Some(camera::Perspective {
            aspect_ratio: aspect_ratio.filter(|ratio| ratio.is_finite() && *ratio > 0.0),
            yfov: self.finite([vertical_fov], [FRAC_PI_4])[0].clamp(TINY, PI - 1e-3),
            znear: near,
            zfar: far,
            extensions: None,
            extras: None,
        });
        self.root.push(written)
    }

    pub(super) fn light(&mut self, name: &str, light: &Light) -> punctual::KhrLightsPunctual {
        let (kind, spot) = match light.kind {
            LightKind::Directional => (punctual::Type::Directional, None),
            LightKind::Spot { inner_radians, outer_radians } => {
                let [inner, outer] = self.finite([inner_radians, outer_radians], [0.0, FRAC_PI_4]);
                // Rounded to 32 bits, a right angle is a little too wide.
                let outer_cone_angle = outer.clamp(TINY, FRAC_PI_2 - TINY);
                let inner_cone_angle = inner.clamp(0.0, outer_cone_angle * 0.999);
                (punctual::Type::Spot, Some(punctual::Spot { inner_cone_angle, outer_cone_angle }))
            }
            _ => (punctual::Type::Point, None),
        };
        let color = self.finite(light.color.to_array(), [1.0; 3]);
        let brightest = color.into_iter().fold(1.0, f32::max);
        let range = light.range_meters.filter(|_| kind != punctual::Type::Directional);
        let written = punctual::Light {
            name: Some(light.name.as_deref().unwrap_or(name).to_owned()),
            type_: Valid(kind),
            color: color.map(|channel| channel.max(0.0) / brightest),
            intensity: self.finite([light.intensity * brightest], [1.0])[0].max(0.0),
            range: range.filter(|range| range.is_finite() && *range > 0.0),
            spot,
            extensions: None,
            extras: None,
        };
        self.uses("KHR_lights_punctual");
        punctual::KhrLightsPunctual { light: self.root.push(written) }
    }
}
