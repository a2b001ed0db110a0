//! A body that walks, bumps into trunks and fells them.

use avian3d::prelude::*;
use bevy::input::mouse::AccumulatedMouseMotion;
use bevy::prelude::*;
use spinney_bevy::{Plant, RemovedPlants, Vegetation, VegetationViewer};

use crate::SaveFile;

const START: Vec3 = Vec3::new(25.0, 55.0, 40.0);
const METERS_PER_SECOND: f32 = 4.0;
const AXE_METERS: f32 = 3.0;

#[derive(Component)]
struct Player;

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, (land, look, walk, fell));
}

fn spawn(mut commands: Commands) {
    commands.spawn((
        (Player, VegetationViewer, Transform::from_translation(START), Visibility::default()),
        (
            Collider::capsule(0.35, 1.1),
            LockedAxes::ROTATION_LOCKED,
            TransformInterpolation,
            SleepingDisabled,
        ),
        Friction::ZERO.with_combine_rule(CoefficientCombine::Min),
        children![(crate::camera(), Transform::from_xyz(0.0, 0.75, 0.0))],
    ));
}

/// Until there is ground, a body would fall through the world.
fn land(
    player: Single<Entity, (With<Player>, Without<RigidBody>)>,
    _world: Single<&Vegetation>,
    mut commands: Commands,
) {
    commands.entity(*player).insert(RigidBody::Dynamic);
}

fn axis(keys: &ButtonInput<KeyCode>, minus: KeyCode, plus: KeyCode) -> f32 {
    f32::from(keys.pressed(plus)) - f32::from(keys.pressed(minus))
}

fn look(
    mut camera: Single<&mut Transform, With<Camera3d>>,
    keys: Res<ButtonInput<KeyCode>>,
    buttons: Res<ButtonInput<MouseButton>>,
    mouse: Res<AccumulatedMouseMotion>,
    time: Res<Time>,
) {
    let arrows = vec2(
        axis(&keys, KeyCode::ArrowLeft, KeyCode::ArrowRight),
        axis(&keys, KeyCode::ArrowUp, KeyCode::ArrowDown),
    );
    let turn = arrows * 1.5 * time.delta_secs()
        + mouse.delta * 0.004 * f32::from(buttons.pressed(MouseButton::Left));
    let (yaw, pitch, _) = camera.rotation.to_euler(EulerRot::YXZ);
    camera.rotation =
        Quat::from_euler(EulerRot::YXZ, yaw - turn.x, (pitch - turn.y).clamp(-1.5, 1.5), 0.0);
}

fn walk(
    mut velocity: Single<&mut LinearVelocity, With<Player>>,
    camera: Single<&Transform, With<Camera3d>>,
    keys: Res<ButtonInput<KeyCode>>,
) {
    let step = vec3(
        axis(&keys, KeyCode::KeyA, KeyCode::KeyD),
        0.0,
        axis(&keys, KeyCode::KeyW, KeyCode::KeyS),
    );
    let speed = METERS_PER_SECOND * if keys.pressed(KeyCode::ShiftLeft) { 4.0 } else { 1.0 };
    velocity.0 =
        ((camera.rotation * step).with_y(0.0).normalize_or_zero() * speed).with_y(velocity.y);
}

fn fell(
    keys: Res<ButtonInput<KeyCode>>,
    camera: Single<(&GlobalTransform, &ChildOf), With<Camera3d>>,
    physics: SpatialQuery,
    plants: Query<&Plant>,
    mut felled: Single<&mut RemovedPlants>,
    save: Res<SaveFile>,
) {
    if !keys.just_pressed(KeyCode::KeyE) {
        return;
    }
    let (eye, body) = *camera;
    let others = SpatialQueryFilter::from_excluded_entities([body.parent()]);
    let hit = physics.cast_ray(eye.translation(), eye.forward(), AXE_METERS, true, &others);
    if let Some(plant) = hit.and_then(|hit| plants.get(hit.entity).ok()) {
        felled.insert(plant.key);
        match std::fs::write(&save.0, felled.to_string()) {
            Ok(()) => info!("felled {}", plant.key),
            Err(cause) => error!("{}: {cause}", save.0.display()),
        }
    }
}
