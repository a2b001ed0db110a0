//! Bevy with physics and no window, stepped a frame at a time.

use std::sync::{Mutex, Once};
use std::time::{Duration, Instant};

use avian3d::prelude::*;
use bevy::ecs::system::RunSystemOnce;
use bevy::log::{Level, LogPlugin, tracing_subscriber};
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use spinney_bevy::{
    FrameBudget, PrefabInstance, PrefabRoot, SpinneyPlugin, Vegetation, VegetationRoot,
};

use crate::project::Project;

/// Of all tests together.
static LOG: Mutex<Vec<u8>> = Mutex::new(Vec::new());

#[derive(Deref, DerefMut)]
pub(crate) struct Game(App);

struct LogWriter;

impl std::io::Write for LogWriter {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        eprint!("{}", String::from_utf8_lossy(bytes));
        LOG.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// The warnings and errors that have this text.
pub(crate) fn logged(text: &str) -> Vec<String> {
    String::from_utf8_lossy(&LOG.lock().unwrap())
        .lines()
        .filter(|it| it.contains(text))
        .map(String::from)
        .collect()
}

impl Game {
    pub(crate) fn new(project: &Project) -> Self {
        Self::start(project, false)
    }

    pub(crate) fn start(project: &Project, has_gpu: bool) -> Self {
        static LOGGING: Once = Once::new();
        LOGGING.call_once(|| {
            tracing_subscriber::fmt()
                .with_max_level(Level::WARN)
                .with_ansi(false)
                .with_writer(|| LogWriter)
                .init()
        });
        let plugins = DefaultPlugins
            .set(AssetPlugin {
                file_path: project.path("out").to_str().unwrap().into(),
                ..default()
            })
            .set(WindowPlugin {
                primary_window: None,
                exit_condition: ExitCondition::DontExit,
                ..default()
            })
            .disable::<WinitPlugin>()
            .disable::<LogPlugin>();
        let mut app = App::new();
        #[cfg(feature = "render")]
        let plugins = {
            use bevy::render::settings::{Backends, WgpuSettings};
            let settings =
                WgpuSettings { backends: has_gpu.then_some(Backends::VULKAN), ..default() };
            app.insert_resource(bevy::image::CompressedImageFormatSupport(
                bevy::image::CompressedImageFormats::BC,
            ));
            let render = bevy::render::RenderPlugin {
                render_creation: settings.into(),
                synchronous_pipeline_compilation: true,
                ..default()
            };
            plugins
                .set(render)
                .disable::<bevy::render::pipelined_rendering::PipelinedRenderingPlugin>()
        };
        assert!(cfg!(feature = "render") || !has_gpu);
        app.add_plugins((plugins, PhysicsPlugins::default(), SpinneyPlugin));
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60));
        app.world_mut().resource_mut::<FrameBudget>().limit = Duration::MAX;
        while app.plugins_state() == bevy::app::PluginsState::Adding {
            bevy::tasks::tick_global_task_pools_on_main_thread();
        }
        app.finish();
        app.cleanup();
        Self(app)
    }

    /// Files load on other threads, so no number of frames is sure to be enough.
    #[track_caller]
    pub(crate) fn until(&mut self, mut holds: impl FnMut(&mut World) -> bool) {
        let start = Instant::now();
        while !holds(self.world_mut()) {
            assert!(start.elapsed() < Duration::from_secs(60), "it never came to hold");
            self.update();
        }
    }

    pub(crate) fn frames(&mut self, count: usize) {
        (0..count).for_each(|_| self.update());
    }

    pub(crate) fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    pub(crate) fn set(&mut self, entity: Entity, bundle: impl Bundle) {
        self.world_mut().entity_mut(entity).insert(bundle);
    }

    #[track_caller]
    pub(crate) fn get<C: Component>(&self, entity: Entity) -> &C {
        self.world().get(entity).unwrap()
    }

    pub(crate) fn count<C: Component>(&mut self) -> usize {
        self.world_mut().query::<&C>().iter(self.0.world()).count()
    }

    #[track_caller]
    pub(crate) fn prefab(&mut self, path: &'static str, more: impl Bundle) -> Entity {
        let root = PrefabRoot(self.world().load_asset(path));
        let root = self.spawn((root, more));
        self.until(|world| world.get::<PrefabInstance>(root).is_some());
        self.frames(3);
        root
    }

    #[track_caller]
    pub(crate) fn vegetation(&mut self, more: impl Bundle) -> Entity {
        let root = VegetationRoot(self.world().load_asset("world.toml"));
        let root = self.spawn((root, more));
        self.settle(root);
        root
    }

    #[track_caller]
    pub(crate) fn settle(&mut self, root: Entity) {
        self.update();
        self.until(|world| world.get::<Vegetation>(root).is_some());
        self.get::<Vegetation>(root).settle().unwrap();
        self.update();
        self.until(|world| world.get::<Vegetation>(root).unwrap().is_caught_up());
        self.frames(3);
    }

    /// The entity that is hit, and how far away.
    pub(crate) fn cast(&mut self, from: Vec3, toward: Dir3) -> Option<(Entity, f32)> {
        let cast =
            move |physics: SpatialQuery| physics.cast_ray(from, toward, 100.0, true, &default());
        self.world_mut().run_system_once(cast).unwrap().map(|hit| (hit.entity, hit.distance))
    }
}
