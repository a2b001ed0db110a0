use glam::DVec3;
use spinney_scene::{Content, LightKind, LodThresholds, Projection, Topology};

use crate::fixture::{Fbx, assert_near, messages, primitives, properties};

/// The content of a node with this attribute, in a Z-up file in centimeters.
fn content(subtype: &str, list: &str) -> Content {
    let scene = (Fbx::new().settings("UpAxis=2; FrontAxis=1; FrontAxisSign=-1").model("a", ""))
        .object(&format!("NodeAttribute::n:{subtype}"), &properties(list))
        .links("n>a")
        .scene();
    scene[scene.find("a").unwrap()].content.clone()
}

fn vertical_fov_degrees(list: &str) -> f32 {
    let Content::Camera(camera) = content("Camera", &format!("FilmWidth=2; FilmHeight=1; {list}"))
    else {
        panic!()
    };
    let Projection::Perspective { vertical_fov_radians, .. } = camera.projection else { panic!() };
    (vertical_fov_radians.to_degrees() * 100.0).round() / 100.0
}

#[test]
fn camera_looks_along_x_and_light_shines_down_y() {
    let Content::Camera(camera) = content("Camera", "NearPlane=50") else { panic!() };
    assert_near(camera.orientation * DVec3::NEG_Z, [1.0, 0.0, 0.0]);
    assert_near(camera.orientation * DVec3::Y, [0.0, 0.0, -1.0]);
    assert_eq!(camera.near_meters, 0.5);

    let Content::Light(light) = content("Light", "LightType=2; OuterAngle=90; Intensity=250")
    else {
        panic!()
    };
    assert_near(light.orientation * DVec3::NEG_Z, [0.0, 0.0, 1.0]);
    assert_eq!(
        light.kind,
        LightKind::Spot { inner_radians: 0.0, outer_radians: 45_f32.to_radians() }
    );
    assert_eq!(light.intensity, 2.5);
}

#[test]
fn each_aperture_mode_gives_the_vertical_angle() {
    assert_eq!(vertical_fov_degrees("ApertureMode=0; FieldOfViewY=30"), 30.0);
    assert_eq!(vertical_fov_degrees("ApertureMode=1; FieldOfView=90"), 53.13);
    assert_eq!(vertical_fov_degrees("ApertureMode=2; FieldOfView=50"), 50.0);
    assert_eq!(vertical_fov_degrees("ApertureMode=3; FocalLength=12.7"), 90.0);
    let square = "ApertureMode=3; FocalLength=25.4; AspectWidth=1; AspectHeight=1";
    assert_eq!(vertical_fov_degrees(&format!("{square}; GateFit=2")), 90.0);
    assert_eq!(vertical_fov_degrees(&format!("{square}; GateFit=3")), 53.13);
}

#[test]
fn orthographic_extent_is_thirty_units_a_zoom() {
    let Content::Camera(camera) =
        content("Camera", "CameraProjectionType=1; OrthoZoom=20; AspectW=2; AspectH=1")
    else {
        panic!()
    };
    assert_eq!(
        camera.projection,
        Projection::Orthographic { half_width_meters: 3.0, half_height_meters: 1.5 }
    );
}

#[test]
fn lod_thresholds_are_fractions_or_meters() {
    let thresholds = |list: &str| {
        let levels = r#"Thresholds|Level0=64,"cm"; Thresholds|Level1=32,"m""#;
        let Content::LodGroup(group) = content("LodGroup", &format!("{levels}; {list}")) else {
            panic!()
        };
        group.thresholds.unwrap()
    };
    assert_eq!(
        thresholds("ThresholdsUsedAsPercentage=1"),
        LodThresholds::ScreenFraction(vec![0.64, 0.32])
    );
    assert_eq!(thresholds(""), LodThresholds::DistanceMeters(vec![0.64, 32.0]));
}

#[test]
fn line_geometry_becomes_segments() {
    let line = "Points: 0,0,0, 1,0,0, 2,0,0 PointsIndex: 0,1,-3,2,-1";
    let scene = Fbx::new().model("a", "").object("Geometry::g:Line", line).links("g>a").scene();
    let primitive = &primitives(&scene)[0];
    assert_eq!(
        (primitive.topology(), primitive.indices()),
        (Topology::Lines, &[0, 1, 1, 2, 2, 0][..])
    );
}

#[test]
fn what_a_scene_cannot_hold_is_named() {
    let imported =
        (Fbx::new().model("vase", "").object("Geometry::g:NurbsSurface", "").links("g>vase"))
            .object("Constraint::aim:Aim", "")
            .object("Deformer::cloth:VertexCacheDeformer", "")
            .import();
    let expected = [
        r#"NURBS and patches were left out: "vase""#,
        r#"constraints were left out: "aim""#,
        r#"vertex caches were left out: "cloth""#,
    ];
    assert_eq!(messages(&imported), expected);
}
