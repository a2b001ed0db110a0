//! Sectors as batches, for a host that draws them.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::Arc;
use std::time::Duration;

use spinney_vegetation::glam::DVec3;
use spinney_vegetation::{PackedTransform, SectorEvent, SectorStream};

use crate::prefab::SpinneyBounds;
use crate::status::{SpinneyStatus, create, free, given, guard};
use crate::world::{Names, SpinneyPoint, SpinneyWorld};

/// Tells one host which sectors to draw. It compares what it has delivered with what is planted,
/// so no backlog builds up.
pub struct SpinneyStream {
    sectors: SectorStream,
    names: Arc<Names>,
}

/// One plant of a batch: eight floats, with no padding.
#[repr(C)]
pub struct SpinneyTransform {
    /// From the sector's origin.
    pub translation: [f32; 3],
    /// How it is turned.
    pub rotation: [f32; 4],
    /// The same on all axes.
    pub scale: f32,
}

// Batches are handed over as they are.
const _: () = assert!(size_of::<SpinneyTransform>() == size_of::<PackedTransform>());

/// The plants of one asset in one sector.
#[repr(C)]
pub struct SpinneyBatch {
    /// An index into the world's `assets`.
    pub asset: u32,
    /// How many plants it has: at least 1.
    pub count: usize,
    /// One for each.
    pub transforms: *const SpinneyTransform,
    /// One for each.
    pub keys: *const u64,
    /// Around the translations. To cull, add the asset's size times `largest_scale`.
    pub bounds: SpinneyBounds,
    /// The largest of the scales.
    pub largest_scale: f32,
}

/// What a sector has now, in place of whatever it had. `grid`, `x` and `z` name it.
#[repr(C)]
pub struct SpinneySector {
    /// An index into the world's `grids`.
    pub grid: u32,
    /// Its column.
    pub x: i32,
    /// Its row.
    pub z: i32,
    /// Its corner with the lowest X and Z, at height 0, if it has batches.
    pub origin: SpinneyPoint,
    /// One for each asset.
    pub batches: *const SpinneyBatch,
    /// How many there are: 0 if the sector has no plants any more.
    pub batch_count: usize,
}

/// Opens a stream for a host that holds no sector yet. Free it with `spinney_stream_free`.
#[unsafe(no_mangle)]
pub extern "C" fn spinney_stream_open(
    world: Option<&SpinneyWorld>,
    result: Option<&mut MaybeUninit<Option<Box<SpinneyStream>>>>,
) -> SpinneyStatus {
    create(result, || {
        given(world, "world").map(|it| SpinneyStream {
            sectors: it.system.sector_stream(),
            names: Arc::clone(&it.names),
        })
    })
}

/// Calls `deliver` for one changed sector, and then for more until the budget is spent. Those that
/// have left come first, and then the nearest. A sector is valid only during its call, which must
/// not use the stream. `is_done`, unless null, is set to whether the host now has all that is planted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spinney_stream_drain(
    stream: Option<&mut SpinneyStream>,
    budget_microseconds: u32,
    deliver: Option<unsafe extern "C" fn(user: *mut c_void, sector: *const SpinneySector)>,
    user: *mut c_void,
    is_done: Option<&mut MaybeUninit<bool>>,
) -> SpinneyStatus {
    guard(|| {
        let (SpinneyStream { sectors, names }, deliver) =
            (given(stream, "stream")?, given(deliver, "deliver")?);
        let has_all = sectors.drain(Duration::from_micros(budget_microseconds.into()), |event| {
            let (id, origin, batches) = match event {
                SectorEvent::Replace(plants) => (plants.id, plants.origin, plants.batches),
                SectorEvent::Remove(id) => (id, DVec3::ZERO, Vec::new()),
                _ => return,
            };
            let keys: Vec<Vec<u64>> =
                batches.iter().map(|it| it.keys.iter().map(|key| key.0).collect()).collect();
            let views = batches.iter().zip(&keys).map(|(batch, keys)| SpinneyBatch {
                asset: names.asset(&batch.asset),
                count: keys.len(),
                transforms: batch.transforms.as_ptr().cast(),
                keys: keys.as_ptr(),
                bounds: SpinneyBounds {
                    min: batch.bounds.min.as_vec3().into(),
                    max: batch.bounds.max.as_vec3().into(),
                },
                largest_scale: batch.largest_scale,
            });
            let views: Vec<SpinneyBatch> = views.collect();
            let (grid, origin) = (names.grid(&id.grid), origin.into());
            let sector = SpinneySector {
                grid,
                x: id.sector.x,
                z: id.sector.z,
                origin,
                batches: views.as_ptr(),
                batch_count: views.len(),
            };
            // SAFETY: all that it points to outlives the call, and the host vouches for its function.
            unsafe { deliver(user, &raw const sector) };
        });
        if let Some(is_done) = is_done {
            is_done.write(has_all);
        }
        Ok(())
    })
}

/// Frees the stream. Null is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn spinney_stream_free(stream: Option<Box<SpinneyStream>>) {
    free(stream);
}
