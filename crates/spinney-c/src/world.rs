//! A growing world: its viewers, queries and removals.

use std::collections::BTreeSet;
use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::ops::ControlFlow;
use std::sync::Arc;

use spinney_vegetation::glam::DVec3;
use spinney_vegetation::{Aabb, Key, Surface, SurfaceHit, SurfaceSource, System, Tag, Viewer};

use crate::arena::Arena;
use crate::files::{SpinneyFiles, open};
use crate::status::{
    Failure, SpinneyStatus, bad_argument, buffer, create, failed, free, given, guard, slice,
};

const MOST_WORKERS: u32 = 256;

/// A world that a background thread keeps planted around its viewers.
pub struct SpinneyWorld {
    pub(crate) system: System,
    pub(crate) names: Arc<Names>,
    info: SpinneyWorldInfo,
    _arena: Arena,
}

/// A player or a camera. The planted ground is the union of the views.
pub struct SpinneyViewer(Viewer);

/// Both are sorted, and C gets places in them.
pub(crate) struct Names {
    assets: Vec<String>,
    grids: Vec<String>,
}

/// A point of the world.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SpinneyPoint {
    /// To the right.
    pub x: f64,
    /// Up.
    pub y: f64,
    /// Toward the viewer.
    pub z: f64,
}

/// Where a vertical line meets the host's ground.
#[repr(C)]
pub struct SpinneyHit {
    /// The Y of the highest point.
    pub height: f64,
    /// Of any length. It is straight up unless it is set.
    pub normal: [f32; 3],
}

/// How a world starts. All zeros are the defaults.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SpinneyOptions {
    /// The host's ground, in place of the world's surfaces, or null. It fills `hit` and returns
    /// true where there is ground. It is called on the library's threads, several at once, until the
    /// world is freed. Its answers may change only with `spinney_world_ground_changed`.
    pub ground: Option<
        unsafe extern "C" fn(user: *mut c_void, x: f64, z: f64, hit: *mut SpinneyHit) -> bool,
    >,
    /// Passed to `ground`.
    pub user: *mut c_void,
    /// A tag that all of that ground carries, or null.
    pub ground_tag: *const c_char,
    /// Threads that fill sectors beside the background thread: at most 256.
    pub workers: u32,
}

/// What a world names. All that it points to stays valid until the world is freed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SpinneyWorldInfo {
    /// The plants' assets. In a built world a model is `NAME.glb`, from the world file's folder,
    /// and its prefab is `NAME.prefab.json`.
    pub assets: *const *const c_char,
    /// How many there are.
    pub asset_count: usize,
    /// The names of its grids.
    pub grids: *const *const c_char,
    /// How many there are.
    pub grid_count: usize,
    /// What to show its author.
    pub warnings: *const *const c_char,
    /// How many there are.
    pub warning_count: usize,
}

/// One plant.
#[repr(C)]
pub struct SpinneyPlant {
    /// Names it in every run and view.
    pub key: u64,
    /// Where it stands.
    pub position: SpinneyPoint,
    /// How it is turned.
    pub rotation: [f32; 4],
    /// The same on all axes.
    pub scale: f32,
    /// An index into the world's `assets`.
    pub asset: u32,
}

struct HostGround(SpinneyOptions);

// SAFETY: the header tells the host that its function runs on several threads at once.
unsafe impl Send for HostGround {}
// SAFETY: likewise.
unsafe impl Sync for HostGround {}

/// Reads a built world and starts its threads. Nothing grows until it has a viewer. `options` may
/// be null. Free it with `spinney_world_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spinney_world_start(
    files: Option<&SpinneyFiles>,
    path: *const c_char,
    options: Option<&SpinneyOptions>,
    result: Option<&mut MaybeUninit<Option<Box<SpinneyWorld>>>>,
) -> SpinneyStatus {
    create(result, || {
        let workers = options.map_or(0, |it| it.workers);
        if workers > MOST_WORKERS {
            return Err(bad_argument(format_args!(
                "`workers` must be at most {MOST_WORKERS}, not {workers}"
            )));
        }
        // SAFETY: the header asks for valid pointers.
        let (mut files, path, bytes) = unsafe { open(files, path) }?;
        let file = spinney_world::from_bytes(&bytes, path, &mut files).map_err(failed)?;
        let mut world = file.world;
        if let Some(&options) = options.filter(|it| it.ground.is_some()) {
            // SAFETY: likewise.
            let tag = (!options.ground_tag.is_null())
                .then(|| unsafe { std::ffi::CStr::from_ptr(options.ground_tag) });
            world.surfaces = vec![
                Surface::new(HostGround(options))
                    .tagged(tag.map(|it| Tag::new(&it.to_string_lossy()))),
            ];
        }
        // This interface edits no area, so no sector is filled twice from the same samples.
        world.discards_samples = true;

        let descriptors = world.areas.iter().flat_map(|area| &area.descriptors);
        let assets: BTreeSet<String> =
            descriptors.map(|it| it.asset.clone()).filter(|it| !it.is_empty()).collect();
        let grids: BTreeSet<String> =
            world.grids_in_order().into_iter().map(|(name, _)| name.to_owned()).collect();
        let names =
            Names { assets: assets.into_iter().collect(), grids: grids.into_iter().collect() };
        let warnings: Vec<String> = file.warnings.iter().map(ToString::to_string).collect();
        let mut arena = Arena::default();
        let mut texts = |all: &[String]| {
            let pointers: Vec<*const c_char> = all.iter().map(|it| arena.text(it)).collect();
            arena.array(pointers)
        };
        let info = SpinneyWorldInfo {
            assets: texts(&names.assets),
            asset_count: names.assets.len(),
            grids: texts(&names.grids),
            grid_count: names.grids.len(),
            warnings: texts(&warnings),
            warning_count: warnings.len(),
        };
        let system = System::start_with_workers(world, workers as usize).map_err(failed)?;
        Ok(SpinneyWorld { system, names: Arc::new(names), info, _arena: arena })
    })
}

/// Describes the world.
#[unsafe(no_mangle)]
pub extern "C" fn spinney_world_info(
    world: Option<&SpinneyWorld>,
    result: Option<&mut MaybeUninit<SpinneyWorldInfo>>,
) -> SpinneyStatus {
    guard(|| {
        given(result, "result")?.write(given(world, "world")?.info);
        Ok(())
    })
}

/// Stops the world's threads, and frees it. Its viewers and streams may outlive it. Null is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn spinney_world_free(world: Option<Box<SpinneyWorld>>) {
    free(world);
}

/// Adds a view, within 1e9 m of the origin. Free it with `spinney_viewer_free`.
#[unsafe(no_mangle)]
pub extern "C" fn spinney_viewer_add(
    world: Option<&SpinneyWorld>,
    position: SpinneyPoint,
    result: Option<&mut MaybeUninit<Option<Box<SpinneyViewer>>>>,
) -> SpinneyStatus {
    create(result, || {
        given(world, "world")?
            .system
            .add_viewer(position.into())
            .map(SpinneyViewer)
            .map_err(bad_argument)
    })
}

/// Moves a view. It returns at once.
#[unsafe(no_mangle)]
pub extern "C" fn spinney_viewer_move(
    viewer: Option<&SpinneyViewer>,
    position: SpinneyPoint,
) -> SpinneyStatus {
    guard(|| given(viewer, "viewer")?.0.set_position(position.into()).map_err(bad_argument))
}

/// Ends a view, and frees it. Null is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn spinney_viewer_free(viewer: Option<Box<SpinneyViewer>>) {
    free(viewer);
}

/// Blocks until all that was asked for is planted. It fails if a fill has. The `ground` callback
/// must not call it.
#[unsafe(no_mangle)]
pub extern "C" fn spinney_world_settle(world: Option<&SpinneyWorld>) -> SpinneyStatus {
    guard(|| given(world, "world")?.system.settle().map_err(failed))
}

/// Fails if a fill has since the last call. It does not block.
#[unsafe(no_mangle)]
pub extern "C" fn spinney_world_check(world: Option<&SpinneyWorld>) -> SpinneyStatus {
    guard(|| given(world, "world")?.system.take_error().map_or(Ok(()), |cause| Err(failed(cause))))
}

/// Plants a box anew, in which the host's ground has changed.
#[unsafe(no_mangle)]
pub extern "C" fn spinney_world_ground_changed(
    world: Option<&SpinneyWorld>,
    min: SpinneyPoint,
    max: SpinneyPoint,
) -> SpinneyStatus {
    guard(|| {
        let bounds = checked_box(min, max)?;
        given(world, "world")?.system.surface_changed(bounds, bounds).map_err(bad_argument)
    })
}

/// Finds the plants whose position is in a closed box, which may be infinite, without a lock. It
/// writes the first `capacity` of them, and sets `count` to the number of all. `plants` may be null
/// if `capacity` is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spinney_world_query(
    world: Option<&SpinneyWorld>,
    min: SpinneyPoint,
    max: SpinneyPoint,
    plants: *mut SpinneyPlant,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> SpinneyStatus {
    guard(|| {
        // SAFETY: the header asks for valid pointers.
        let plants = unsafe { buffer(plants, capacity, "plants") }?;
        let (world, bounds) = (given(world, "world")?, checked_box(min, max)?);
        let count = given(count, "count")?.write(0);
        world.system.enumerate_instances_in_aabb(bounds, |plant| {
            if let Some(slot) = plants.get_mut(*count) {
                slot.write(SpinneyPlant {
                    key: plant.key().0,
                    position: plant.position().into(),
                    rotation: plant.orientation().as_quat().to_array(),
                    scale: plant.scale() as f32,
                    asset: world.names.asset(&plant.descriptor().asset),
                });
            }
            *count += 1;
            ControlFlow::Continue(())
        });
        Ok(())
    })
}

/// Takes a plant away until it is restored. Nothing else changes. It returns at once.
#[unsafe(no_mangle)]
pub extern "C" fn spinney_world_remove(world: Option<&SpinneyWorld>, key: u64) -> SpinneyStatus {
    guard(|| given(world, "world").map(|it| it.system.remove(Key(key))))
}

/// Brings a removed plant back. It returns at once.
#[unsafe(no_mangle)]
pub extern "C" fn spinney_world_restore(world: Option<&SpinneyWorld>, key: u64) -> SpinneyStatus {
    guard(|| given(world, "world").map(|it| it.system.restore(Key(key))))
}

/// Gives the keys to save with a game, in rising order. It writes the first `capacity` of them, and
/// sets `count` to the number of all. `keys` may be null if `capacity` is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spinney_world_removed_keys(
    world: Option<&SpinneyWorld>,
    keys: *mut u64,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> SpinneyStatus {
    guard(|| {
        // SAFETY: the header asks for valid pointers.
        let slots = unsafe { buffer(keys, capacity, "keys") }?;
        let removed = given(world, "world")?.system.removed_keys();
        given(count, "count")?.write(removed.len());
        for (slot, key) in slots.iter_mut().zip(removed) {
            slot.write(key.0);
        }
        Ok(())
    })
}

/// Removes these plants, and restores all others. `keys` may be null if `count` is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spinney_world_set_removed_keys(
    world: Option<&SpinneyWorld>,
    keys: *const u64,
    count: usize,
) -> SpinneyStatus {
    guard(|| {
        // SAFETY: the header asks for valid pointers.
        let keys = unsafe { slice(keys, count, "keys") }?;
        given(world, "world")
            .map(|it| it.system.set_removed_keys(keys.iter().copied().map(Key).collect()))
    })
}

fn checked_box(min: SpinneyPoint, max: SpinneyPoint) -> Result<Aabb, Failure> {
    let (min, max) = (DVec3::from(min), DVec3::from(max));
    if !min.cmple(max).all() {
        return Err(bad_argument(format_args!(
            "`min` {min} must be at most `max` {max} on each axis"
        )));
    }
    Ok(Aabb::new(min, max))
}

impl Names {
    pub(crate) fn asset(&self, name: &str) -> u32 {
        self.assets.partition_point(|it| it.as_str() < name) as u32
    }

    pub(crate) fn grid(&self, name: &str) -> u32 {
        self.grids.partition_point(|it| it.as_str() < name) as u32
    }
}

impl SurfaceSource for HostGround {
    fn hit(&self, x: f64, z: f64) -> Option<SurfaceHit> {
        let mut hit = SpinneyHit { height: 0.0, normal: [0.0, 1.0, 0.0] };
        // SAFETY: `hit` outlives the call, and the host vouches for its function.
        let is_hit = unsafe { self.0.ground?(self.0.user, x, z, &raw mut hit) };
        is_hit.then(|| SurfaceHit::new(hit.height, hit.normal.map(f64::from).into()))
    }
}

impl From<SpinneyPoint> for DVec3 {
    fn from(SpinneyPoint { x, y, z }: SpinneyPoint) -> Self {
        Self::new(x, y, z)
    }
}

impl From<DVec3> for SpinneyPoint {
    fn from(DVec3 { x, y, z }: DVec3) -> Self {
        Self { x, y, z }
    }
}
