//! Draws one settled frame off the screen, and exits.

use std::path::PathBuf;
use std::time::Duration;

use bevy::camera::RenderTarget;
use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use spinney_bevy::{FrameBudget, Vegetation, VegetationRoot, VegetationViewer};

const PLACE: Vec3 = Vec3::new(46.0, 59.0, 48.0);
const TARGET: Vec3 = Vec3::new(42.0, 54.0, -100.0);
/// For what was spawned to reach the GPU, and then for its shaders.
const SETTLED_FRAMES: u32 = 4;
const SEEN_FRAMES: u32 = 1;

#[derive(Resource)]
struct Picture {
    file: PathBuf,
    image: Handle<Image>,
}

pub(crate) fn add_to(app: &mut App, file: PathBuf) {
    let world = app.world_mut();
    world.resource_mut::<FrameBudget>().limit = Duration::MAX;
    let image =
        world.add_asset(Image::new_target_texture(1280, 720, TextureFormat::Rgba8UnormSrgb, None));
    let place = Transform::from_translation(PLACE).looking_at(TARGET, Vec3::Y);
    // It sees nothing until all is there, since a frame takes seconds without a GPU.
    world.spawn((
        crate::camera(),
        RenderTarget::Image(image.clone().into()),
        VegetationViewer,
        place,
        RenderLayers::none(),
    ));
    app.insert_resource(Picture { file, image }).add_systems(Update, take).add_observer(save);
}

fn take(
    world: Single<(&VegetationRoot, Option<&Vegetation>)>,
    camera: Single<Entity, With<Camera3d>>,
    assets: Res<AssetServer>,
    picture: Res<Picture>,
    mut frames: Local<u32>,
    mut commands: Commands,
) {
    let (root, vegetation) = *world;
    let state = assets.recursive_dependency_load_state(&root.0);
    if state.is_failed() || vegetation.is_some_and(|it| it.settle().is_err()) {
        commands.write_message(AppExit::error());
    } else if state.is_loaded() && vegetation.is_some_and(Vegetation::is_caught_up) {
        *frames += 1;
        match frames.checked_sub(SETTLED_FRAMES) {
            Some(0) => _ = commands.entity(*camera).insert(RenderLayers::default()),
            Some(SEEN_FRAMES) => _ = commands.spawn(Screenshot::image(picture.image.clone())),
            Some(_) => _ = commands.entity(*camera).insert(RenderLayers::none()),
            None => {}
        }
    }
}

fn save(
    captured: On<ScreenshotCaptured>,
    picture: Res<Picture>,
    mut exit: MessageWriter<AppExit>,
) -> Result {
    let saved = captured.image.clone().try_into_dynamic()?.to_rgb8().save(&picture.file);
    exit.write(saved.map_or_else(
        |cause| {
            error!("{}: {cause}", picture.file.display());
            AppExit::error()
        },
        |()| AppExit::Success,
    ));
    Ok(())
}
