//! A walk through the sample's forest, with an axe. `cargo xtask bevy` builds the sample and runs it.

mod player;
mod screenshot;

use std::path::PathBuf;
use std::time::Duration;

use avian3d::prelude::*;
use bevy::app::ScheduleRunnerPlugin;
use bevy::light::CascadeShadowConfigBuilder;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use spinney_bevy::{PrefabRoot, RemovedPlants, SpinneyPlugin, VegetationRoot};

const TITLE: &str = "W A S D: walk. Drag or arrows: look. Shift: run. E: fell a tree";
const SKY: Color = Color::srgb(0.68, 0.8, 0.92);
/// On the road, which falls to the north.
const CAR: Vec3 = Vec3::new(21.5, 51.2, 16.0);
const ROAD_SLOPE: f32 = -0.09;

/// Where the felled trees are saved.
#[derive(Resource)]
struct SaveFile(PathBuf);

/// The sample's car names these two, so they are filled from its properties.
#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
struct VehicleComponent {
    mass_kg: f32,
}

#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
struct WheelComponent {
    radius: f32,
    steers: bool,
}

fn main() -> Result<AppExit> {
    let mut arguments = pico_args::Arguments::from_env();
    let picture: Option<PathBuf> = arguments.opt_value_from_str("--screenshot")?;
    let folder: PathBuf = std::path::absolute(arguments.free_from_str::<PathBuf>()?)?;
    if let Some(extra) = arguments.finish().first() {
        return Err(
            format!("unknown argument {extra:?}; the only option is --screenshot FILE").into()
        );
    }

    let mut app = App::new();
    let plugins =
        DefaultPlugins.set(AssetPlugin { file_path: folder.to_string_lossy().into(), ..default() });
    if let Some(picture) = picture {
        let no_window = WindowPlugin {
            primary_window: None,
            exit_condition: ExitCondition::DontExit,
            ..default()
        };
        let plugins = plugins
            .set(no_window)
            .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() });
        app.add_plugins((
            plugins.disable::<WinitPlugin>(),
            ScheduleRunnerPlugin::run_loop(Duration::ZERO),
            SpinneyPlugin,
        ));
        screenshot::add_to(&mut app, picture);
    } else {
        let window = WindowPlugin {
            primary_window: Some(Window { title: TITLE.into(), ..default() }),
            ..default()
        };
        app.add_plugins((
            plugins.set(window),
            PhysicsPlugins::default(),
            SpinneyPlugin,
            player::plugin,
        ));
    }
    app.insert_resource(SaveFile(folder.with_file_name("felled.csv")))
        .insert_resource(ClearColor(SKY))
        .insert_resource(GlobalAmbientLight { brightness: 900.0, ..default() })
        .add_systems(Startup, spawn_world);
    Ok(app.run())
}

fn spawn_world(mut commands: Commands, assets: Res<AssetServer>, save: Res<SaveFile>) -> Result {
    let felled: RemovedPlants =
        if save.0.exists() { std::fs::read_to_string(&save.0)?.parse()? } else { default() };
    info!("{} trees are felled; they are saved in {}", felled.len(), save.0.display());
    commands.spawn((VegetationRoot(assets.load("world.toml")), felled));
    commands.spawn((
        PrefabRoot(assets.load("models/vehicles/car.fbx.prefab.json")),
        Transform::from_translation(CAR).with_rotation(Quat::from_rotation_x(ROAD_SLOPE)),
    ));
    commands.spawn((
        DirectionalLight { illuminance: 6000.0, shadow_maps_enabled: true, ..default() },
        CascadeShadowConfigBuilder {
            num_cascades: 3,
            first_cascade_far_bound: 25.0,
            maximum_distance: 250.0,
            ..default()
        }
        .build(),
        Transform::from_xyz(-0.62, 0.66, 0.42).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    Ok(())
}

/// With a haze that hides where the trees end.
fn camera() -> impl Bundle {
    let haze = DistanceFog {
        color: SKY,
        falloff: FogFalloff::Linear { start: 100.0, end: 4000.0 },
        ..default()
    };
    (
        Camera3d::default(),
        Projection::Perspective(PerspectiveProjection { fov: 1.0, far: 6000.0, ..default() }),
        haze,
    )
}
