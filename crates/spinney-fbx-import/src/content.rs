//! What a model holds when that is no mesh: a bone, a camera, a light or a switch of levels.

use glam::DVec3;
use spinney_fbx::{Object, Properties, Value};
use spinney_scene::{
    Camera, Content, Light, LightKind, LodGroup, LodThresholds, Projection, Warning, WarningKind,
};

use crate::models::Model;
use crate::space::Space;
use crate::user_properties::is_on;

/// The object that has a model's settings: its attribute or, before version 7000, itself.
fn attribute(model: Object<'_>) -> Object<'_> {
    model.sources("NodeAttribute").next().unwrap_or(model)
}

pub(crate) fn read(model: &Model<'_>, space: &Space, warnings: &mut Vec<Warning>) -> Content {
    let attribute = attribute(model.object);
    match attribute.subtype().raw() {
        b"LimbNode" | b"Limb" | b"Root" => Content::Bone,
        // The viewports of old MotionBuilder files are no part of the scene.
        b"Camera" if model.object.name().raw().starts_with(b"Producer ") => Content::Empty,
        b"Camera" => Content::Camera(camera(&attribute.properties(), space)),
        b"Light" => {
            let properties = attribute.properties();
            if matches!(properties.integer("LightType"), Some(3 | 4)) {
                let warning = Warning::new(
                    WarningKind::Unsupported,
                    "an area or volume light became a point light",
                );
                warnings.push(warning.at_node(model.object.name().to_str()));
            }
            Content::Light(light(&properties, space))
        }
        b"LodGroup" => Content::LodGroup(lod_group(&attribute.properties(), space)),
        _ => Content::Empty,
    }
}

/// The first of several names for one setting, which older versions spell differently.
fn number(properties: &Properties<'_>, names: &[&str]) -> Option<f64> {
    let own = names.iter().find(|name| properties.own(name).is_some());
    own.into_iter().chain(names).find_map(|name| properties.number(name))
}

fn camera(properties: &Properties<'_>, space: &Space) -> Camera {
    const MILLIMETERS_PER_INCH: f64 = 25.4;
    let positive = |names: &[&str]| number(properties, names).filter(|&number| number > 0.0);
    let old_film = |place: usize| properties.get("CameraAperture")?.values().nth(place)?.as_f64();
    let film_width = positive(&["FilmWidth"]).or(old_film(0)).unwrap_or(0.816);
    let film_height = positive(&["FilmHeight"]).or(old_film(1)).unwrap_or(0.612);
    let film_aspect = film_width / film_height;
    let picture = positive(&["AspectWidth", "AspectW"]).zip(positive(&["AspectHeight", "AspectH"]));
    let aspect = picture.map_or(film_aspect, |(width, height)| width / height);
    // Where the picture and the film differ in shape, one of the film's sides is kept.
    let keeps_width = |otherwise: bool| match properties.integer("GateFit") {
        Some(1) => false,
        Some(2) => true,
        Some(3) => aspect > film_aspect,
        Some(4) => aspect < film_aspect,
        _ => otherwise,
    };

    let projection = if properties.integer("CameraProjectionType") == Some(1) {
        let extent = positive(&["OrthoZoom"]).unwrap_or(1.0)
            * if space.is_blender { space.local_meters() } else { 30.0 * space.meters() };
        let height = if keeps_width(aspect >= 1.0) { extent / aspect } else { extent };
        Projection::Orthographic {
            half_width_meters: (height * aspect / 2.0) as f32,
            half_height_meters: (height / 2.0) as f32,
        }
    } else {
        let tangent = |names: &[&str]| (positive(names).unwrap_or(40.0).to_radians() / 2.0).tan();
        let field = ["FieldOfView", "Aperture"];
        let (film_tangent, is_horizontal) = match properties.integer("ApertureMode").unwrap_or(2) {
            0 => (tangent(&["FieldOfViewY", "FieldOfViewYProperty"]), false),
            1 => (tangent(&field) / film_aspect, true),
            3 => (
                film_height * MILLIMETERS_PER_INCH
                    / (2.0 * positive(&["FocalLength"]).unwrap_or(35.0)),
                false,
            ),
            _ => (tangent(&field), false),
        };
        let tangent = if keeps_width(is_horizontal) {
            film_tangent * film_aspect / aspect
        } else {
            film_tangent
        };
        Projection::Perspective {
            vertical_fov_radians: (2.0 * tangent.atan()) as f32,
            aspect_ratio: Some(aspect as f32),
        }
    };
    let plane =
        |name: &str, default: f64| (positive(&[name]).unwrap_or(default) * space.meters()) as f32;
    let mut camera = Camera::new(projection, plane("NearPlane", 10.0), plane("FarPlane", 4000.0));
    camera.orientation = space.facing(DVec3::X, DVec3::Y);
    camera
}

fn light(properties: &Properties<'_>, space: &Space) -> Light {
    let half_angle = |degrees: f64| (degrees.to_radians() / 2.0) as f32;
    let mut light = Light::new(match properties.integer("LightType") {
        Some(1) => LightKind::Directional,
        Some(2) => LightKind::Spot {
            inner_radians: half_angle(
                number(properties, &["InnerAngle", "HotSpot"]).unwrap_or(0.0),
            ),
            outer_radians: half_angle(
                number(properties, &["OuterAngle", "Cone angle", "ConeAngle"]).unwrap_or(45.0),
            ),
        },
        _ => LightKind::Point,
    });
    light.orientation = space.facing(DVec3::NEG_Y, DVec3::NEG_Z);
    light.color = properties.vector("Color").map_or(DVec3::ONE, DVec3::from).as_vec3();
    // A percentage with no physical unit; 100 becomes 1.
    light.intensity = (properties.number("Intensity").unwrap_or(100.0) / 100.0) as f32;
    let fades_out = properties.integer("EnableFarAttenuation").is_some_and(is_on);
    light.range_meters = properties
        .number("FarAttenuationEnd")
        .filter(|_| fades_out)
        .map(|end| (end * space.meters()) as f32);
    light
}

fn lod_group(properties: &Properties<'_>, space: &Space) -> LodGroup {
    let levels = (0..).map_while(|level: usize| {
        let name = format!("Thresholds|Level{level}");
        // A template is not paid for with each use, so it may give only a few.
        let threshold = if level < 64 { properties.get(&name) } else { properties.own(&name) }?;
        Some((
            threshold.values().next()?.as_f64()?,
            threshold.values().find_map(Value::as_text).unwrap_or_default(),
        ))
    });
    // A percentage still has a unit's name beside it.
    let is_percentage = properties.integer("ThresholdsUsedAsPercentage").is_some_and(is_on);
    let values: Vec<f64> = levels
        .map(|(number, unit)| match unit.raw() {
            _ if is_percentage => number / 100.0,
            b"mm" => number * 0.001,
            b"cm" => number * 0.01,
            b"dm" => number * 0.1,
            b"m" => number,
            b"km" => number * 1000.0,
            b"in" => number * 0.0254,
            b"ft" => number * 0.3048,
            b"yd" => number * 0.9144,
            b"mi" => number * 1609.344,
            _ => number * space.meters(),
        })
        .collect();
    let mut group = LodGroup::default();
    let kind =
        if is_percentage { LodThresholds::ScreenFraction } else { LodThresholds::DistanceMeters };
    group.thresholds = (!values.is_empty()).then(|| kind(values));
    group
}
