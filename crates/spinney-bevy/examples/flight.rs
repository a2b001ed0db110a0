//! Flies over a built world, and measures the plugin beside a baseline that spawns an entity for
//! each plant. `cargo xtask bevy bench` runs it, and `docs/measurements.md` has the method.

use std::collections::{HashMap, HashSet};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{alloc, env, thread};

use bevy::asset::RecursiveDependencyLoadState;
use bevy::camera::visibility::VisibleEntities;
use bevy::gltf::GltfMesh;
use bevy::image::{CompressedImageFormatSupport, CompressedImageFormats};
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::settings::WgpuSettings;
use bevy::winit::WinitPlugin;
use spinney_bevy::spinney_vegetation::{Aabb, Event, InstanceId, Stream, System as Planter};
use spinney_bevy::{
    FrameBudget, Prefab, SpinneyPlugin, Vegetation, VegetationRoot, VegetationSettings,
    VegetationViewer, VegetationWorld,
};

#[global_allocator]
static HEAP: cap::Cap<alloc::System> = cap::Cap::new(alloc::System, usize::MAX);

const FRAME: Duration = Duration::from_micros(16_667);
const FRAMES: usize = 1200;
const METERS_PER_FRAME: f32 = 0.5;
const START: Vec3 = Vec3::new(0.0, 0.0, 400.0);
const METERS_ABOVE_GROUND: f64 = 8.0;
const SIDES: [&str; 4] =
    ["nothing drawn", "an entity for each plant", "the plugin", "the plugin, with ground"];

/// The least that a game could do: one mesh for a plant, with no levels and no colliders.
struct Baseline {
    stream: Stream,
    meshes: HashMap<String, Handle<Mesh>>,
    material: Handle<StandardMaterial>,
    entities: HashMap<InstanceId, Entity>,
}

fn main() -> Result {
    let folder = env::args().nth(1).ok_or("name a build's output folder")?;
    if let Some(side) = env::args().nth(2) {
        return fly(&folder, side.parse()?);
    }
    println!(
        "| Side | Frame, median | Plugin, 99th percentile | Frames over budget | Heap | Plants | Entities | Kinds in view |"
    );
    println!("|---|---:|---:|---:|---:|---:|---:|---:|");
    for side in 0..SIDES.len() {
        if !Command::new(env::current_exe()?).args([&folder, &side.to_string()]).status()?.success()
        {
            return Err("a side failed".into());
        }
    }
    Ok(())
}

fn fly(folder: &str, side: usize) -> Result {
    let mut app = App::new();
    let no_gpu = RenderPlugin {
        render_creation: WgpuSettings { backends: None, ..default() }.into(),
        ..default()
    };
    let plugins = DefaultPlugins.set(AssetPlugin {
        file_path: folder.into(),
        watch_for_changes_override: Some(false),
        ..default()
    });
    app.add_plugins((
        plugins.set(no_gpu).disable::<WinitPlugin>().disable::<LogPlugin>(),
        SpinneyPlugin,
    ));
    app.insert_resource(CompressedImageFormatSupport(CompressedImageFormats::BC));
    app.finish();
    app.cleanup();
    let handle: Handle<VegetationWorld> = app.world().load_asset("world.toml");
    load(&mut app, &handle)?;
    let mut description = app
        .world()
        .resource::<Assets<VegetationWorld>>()
        .get(&handle)
        .ok_or("no world")?
        .file
        .world
        .clone();
    description.discards_samples = true;

    let camera = app.world_mut().spawn((Camera3d::default(), VegetationViewer)).id();
    let own = (side < 2).then(|| Planter::start(description.clone())).transpose()?;
    let mut baseline = own
        .as_ref()
        .filter(|_| side == 1)
        .map(|it| Baseline::new(&mut app, it, &description))
        .transpose()?;
    let settings = VegetationSettings { has_ground: side == 3, ..default() };
    let root = own
        .is_none()
        .then(|| app.world_mut().spawn((VegetationRoot(handle.clone()), settings)).id());

    let (mut frames, mut spent) = (Vec::new(), Vec::new());
    // The first half stands still, while the view fills.
    for frame in 0..FRAMES + FRAMES / 2 {
        let mut place =
            START + Vec3::NEG_Z * METERS_PER_FRAME * frame.saturating_sub(FRAMES / 2) as f32;
        let heights =
            description.surfaces.iter().filter_map(|it| it.hit(place.x.into(), place.z.into()));
        place.y = (heights.map(|it| it.height).fold(0.0, f64::max) + METERS_ABOVE_GROUND) as f32;
        let start = Instant::now();
        app.world_mut().entity_mut(camera).insert(Transform::from_translation(place));
        if let Some(system) = &own {
            system.set_camera(place.as_dvec3().to_array().into())?;
        }
        baseline.iter_mut().for_each(|it| it.update(app.world_mut()));
        app.update();
        if frame >= FRAMES / 2 {
            frames.push(start.elapsed());
            spent.push(app.world().resource::<FrameBudget>().spent);
        }
        thread::sleep(FRAME.saturating_sub(start.elapsed()));
    }

    let world = app.world();
    let system = own
        .as_ref()
        .or_else(|| Some(&**world.get::<Vegetation>(root?)?))
        .ok_or("the world did not start")?;
    let over = spent.iter().filter(|&&it| it > world.resource::<FrameBudget>().limit).count();
    println!(
        "| {} | {:.2} ms | {:.2} ms | {over} of {FRAMES} | {:.1} MB | {} | {} | {} |",
        SIDES[side],
        quantile(frames, 0.5),
        quantile(spent, 0.99),
        HEAP.allocated() as f64 / 1e6,
        system.instance_count_in_aabb(Aabb::EVERYWHERE),
        world.try_query::<&Mesh3d>().map_or(0, |mut it| it.iter(world).count()),
        meshes_in_view(world, camera),
    );
    Ok(())
}

fn load<A: Asset>(app: &mut App, handle: &Handle<A>) -> Result {
    loop {
        match app.world().resource::<AssetServer>().recursive_dependency_load_state(handle) {
            RecursiveDependencyLoadState::Loaded => return Ok(()),
            RecursiveDependencyLoadState::Failed(cause) => return Err(cause.into()),
            _ => app.update(),
        }
    }
}

/// Bevy draws all entities of one mesh and material in one call.
fn meshes_in_view(world: &World, camera: Entity) -> usize {
    let visible = world
        .get::<VisibleEntities>(camera)
        .into_iter()
        .flat_map(|it| it.iter(std::any::TypeId::of::<Mesh3d>()));
    visible.filter_map(|&it| Some(world.get::<Mesh3d>(it)?.id())).collect::<HashSet<_>>().len()
}

/// In milliseconds.
fn quantile(mut times: Vec<Duration>, share: f64) -> f64 {
    times.sort();
    times[(times.len() as f64 * share) as usize].as_secs_f64() * 1e3
}

impl Baseline {
    fn new(
        app: &mut App,
        system: &Planter,
        description: &spinney_bevy::spinney_vegetation::World,
    ) -> Result<Self> {
        let mut meshes = HashMap::new();
        for asset in description.areas.iter().flat_map(|area| &area.descriptors).map(|it| &it.asset)
        {
            let handle: Handle<Prefab> = app
                .world()
                .load_asset(spinney_draw::prefab_of(asset).ok_or("a plant has no model")?);
            load(app, &handle)?;
            let first = || {
                let model = app
                    .world()
                    .resource::<Assets<Gltf>>()
                    .get(&app.world().resource::<Assets<Prefab>>().get(&handle)?.model)?;
                Some(
                    app.world()
                        .resource::<Assets<GltfMesh>>()
                        .get(model.meshes.first()?)?
                        .primitives
                        .first()?
                        .mesh
                        .clone(),
                )
            };
            meshes.insert(asset.clone(), first().ok_or("a plant has no mesh")?);
        }
        let material = app.world_mut().add_asset(StandardMaterial::default());
        Ok(Self { stream: system.stream(), meshes, material, entities: HashMap::new() })
    }

    fn update(&mut self, world: &mut World) {
        self.stream.drain(Duration::from_millis(2), |event| match event {
            Event::Create(plant) => {
                let transform =
                    Transform::from_translation(plant.position().as_vec3().to_array().into())
                        .with_rotation(Quat::from_array(plant.orientation().as_quat().to_array()))
                        .with_scale(Vec3::splat(plant.scale() as f32));
                let mesh = Mesh3d(self.meshes[&plant.descriptor().asset].clone());
                self.entities.insert(
                    plant.id(),
                    world.spawn((mesh, MeshMaterial3d(self.material.clone()), transform)).id(),
                );
            }
            Event::Destroy(id) => {
                self.entities.remove(&id).into_iter().for_each(|it| _ = world.despawn(it))
            }
            _ => {}
        });
    }
}
