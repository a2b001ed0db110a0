//! Frames from a real Vulkan driver, which may be Mesa's in software.

use std::sync::{Arc, Mutex};

use bevy::camera::RenderTarget;
use bevy::core_pipeline::prepass::{DepthPrepass, MotionVectorPrepass, NormalPrepass};
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use spinney_bevy::*;

use crate::game::{Game, logged};
use crate::project::Project;

const SIZE: UVec2 = UVec2::new(960, 320);
const WORLD: &str = "
settings = { sector_size_in_meters = 64, sector_point_density = 4, view_area_grid_size = 17 }
surface = [{ kind = 'plane' }]
[[area]]
name = 'pines'
shape = { kind = 'path', points = [[-24, -40], [400, -500]], width = 30 }
descriptors = [{ name = 'pine', asset = 'content/models/nature/pine.fbx' }]
filters = [{ kind = 'chance', gradient = 0.4 }]
modifiers = [{ kind = 'rotation' }, { kind = 'scale', range = [0.8, 1.3] }]";

/// For each pixel, whether it is anything but the blue behind.
fn take(game: &mut Game, target: &Handle<Image>) -> Vec<bool> {
    let picture = Arc::new(Mutex::new(None));
    let slot = Arc::clone(&picture);
    game.world_mut()
        .spawn(Screenshot::image(target.clone()))
        .observe(move |it: On<ScreenshotCaptured>| *slot.lock().unwrap() = it.image.data.clone());
    game.until(|_| picture.lock().unwrap().is_some());
    let bytes: Vec<u8> = picture.lock().unwrap().take().unwrap();
    bytes.chunks(4).map(|pixel| pixel[2] < 128).collect()
}

#[test]
fn a_frame_has_trees_where_scatter_says_near_and_far_and_the_wind_sways_them() {
    let project = Project::new(&["nature/pine.fbx"]);
    project.write("world.toml", WORLD);
    let mut game = Game::start(project.build(), true);
    let target = game.world_mut().add_asset(Image::new_target_texture(
        SIZE.x,
        SIZE.y,
        TextureFormat::Rgba8UnormSrgb,
        None,
    ));
    let camera = game.spawn((
        (
            Camera3d::default(),
            Camera { clear_color: Color::srgb(0.0, 0.0, 1.0).into(), ..default() },
            RenderTarget::Image(target.clone().into()),
        ),
        (
            VegetationViewer,
            Transform::from_xyz(0.0, 12.0, 0.0),
            Msaa::Off,
            DepthPrepass,
            NormalPrepass,
            MotionVectorPrepass,
        ),
    ));
    game.spawn((
        DirectionalLight { shadow_maps_enabled: true, illuminance: 2000.0, ..default() },
        Transform::default().looking_to(Vec3::NEG_ONE, Vec3::Y),
    ));
    game.insert_resource(Wind { bend: Vec2::ZERO, frequency: 1.0 });
    let root = game.vegetation(VegetationSettings { has_ground: false, ..default() });
    let world = game.get::<VegetationRoot>(root).0.clone();
    game.until(|it| it.resource::<AssetServer>().is_loaded_with_dependencies(&world));
    game.frames(5);
    let still = take(&mut game, &target);

    let (mut boxes, mut distances) = (Vec::new(), Vec::new());
    for plant in project.scatter() {
        let foot =
            Vec3::from(serde_json::from_value::<[f32; 3]>(plant["position"].clone()).unwrap());
        let scale = plant["scale"].as_f64().unwrap() as f32;
        let project = |offset: Vec3| {
            game.get::<Camera>(camera)
                .world_to_viewport(game.get(camera), foot + offset * scale)
                .unwrap()
        };
        let crown = project(Vec3::Y * 4.0);
        if Rect::from_corners(Vec2::ZERO, SIZE.as_vec2()).contains(crown) {
            assert!(
                still[(crown.y as u32 * SIZE.x + crown.x as u32) as usize],
                "no tree at {foot}"
            );
            distances.push(foot.length());
        }
        let corners = (0..8).map(|it| {
            project(Vec3::select(
                BVec3::new(it & 1 > 0, it & 2 > 0, it & 4 > 0),
                vec3(2.6, 9.3, 2.6),
                vec3(-2.6, -0.3, -2.6),
            ))
        });
        boxes.push(
            corners
                .fold(Rect::from_center_size(crown, Vec2::ZERO), |all, it| all.union_point(it))
                .inflate(1.0),
        );
    }
    assert!(
        distances.iter().any(|&it| it < 70.0) && distances.iter().any(|&it| it > 500.0),
        "{distances:?}"
    );
    for pixel in (0..still.len() as u32)
        .filter(|&it| still[it as usize])
        .map(|it| uvec2(it % SIZE.x, it / SIZE.x).as_vec2())
    {
        assert!(boxes.iter().any(|it| it.contains(pixel)), "something is drawn at {pixel}");
    }

    assert!(take(&mut game, &target) == still);
    game.insert_resource(Wind { bend: Vec2::X * 0.1, frequency: 1.0 });
    game.frames(3);
    assert!(take(&mut game, &target).iter().zip(&still).filter(|(a, b)| a != b).count() > 50);
    assert_eq!(logged("shader"), [""; 0]);
}
