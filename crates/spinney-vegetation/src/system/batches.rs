//! A stream of whole sectors, packed as an engine draws them.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::{DVec3, Quat, Vec3};
use rustc_hash::FxHashMap;

use crate::fill::snapshot::Snapshot;
use crate::key::Key;
use crate::math::Aabb;
use crate::sector::GridSector;
use crate::system::backlog::Backlog;
use crate::system::{Handle, Instance};

/// A change that the host should make to its batches.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum SectorEvent {
    /// Draw these, in place of whatever the sector had.
    Replace(SectorPlants),
    /// The sector has no plants now.
    Remove(GridSector),
}

/// The plants of one sector.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SectorPlants {
    /// Which sector it is.
    pub id: GridSector,
    /// Its corner with the lowest X and Z, at height 0.
    pub origin: DVec3,
    /// One for each asset, and none empty.
    pub batches: Vec<Batch>,
}

/// The plants of one asset in one sector.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Batch {
    /// What to draw.
    pub asset: String,
    /// Relative to the sector's origin.
    pub transforms: Vec<PackedTransform>,
    /// One for each transform.
    pub keys: Vec<Key>,
    /// The box around the translations. To cull, add the asset's size times `largest_scale`.
    pub bounds: Aabb,
    /// The largest of the scales.
    pub largest_scale: f32,
}

/// Eight floats, with no padding.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct PackedTransform {
    /// X, Y and Z.
    pub translation: [f32; 3],
    /// A unit quaternion: X, Y, Z and W.
    pub rotation: [f32; 4],
    /// The same on all axes.
    pub scale: f32,
}

/// Tells a host which sectors to draw, a few each frame. As with a [`Stream`](crate::Stream), no
/// backlog builds up, and a sector that a refill left as it was is not reported.
pub struct SectorStream {
    backlog: Backlog,
}

impl SectorStream {
    /// Delivers one event, then more until the budget is spent. Sectors that have left come first,
    /// and then those nearest to a viewer. Returns whether the host now holds all that was
    /// published.
    ///
    /// If `deliver` panics, its event counts as not delivered, and the stream stays usable.
    pub fn drain(&mut self, budget: Duration, mut deliver: impl FnMut(SectorEvent)) -> bool {
        let start = Instant::now();
        self.backlog.catch_up();
        while let Some(place) = self.backlog.next() {
            let event = self.event(&place);
            let is_news = event.is_some();
            if let Some(event) = event {
                deliver(event);
            }
            self.backlog.mark_delivered(&place);
            if is_news && start.elapsed() >= budget {
                return self.backlog.next().is_none();
            }
        }
        true
    }

    pub(crate) fn new(handle: Handle) -> Self {
        Self { backlog: Backlog::new(handle) }
    }

    fn event(&self, place: &GridSector) -> Option<SectorEvent> {
        let (old, new) = (self.backlog.held(place), self.backlog.table.get(place));
        let [old_ids, new_ids] = [old, new].map(|it| it.map_or(&[][..], |snapshot| &snapshot.ids));
        if old_ids == new_ids {
            return None;
        }
        let Some(snapshot) = new.filter(|_| !new_ids.is_empty()) else {
            return Some(SectorEvent::Remove(place.clone()));
        };
        let [corner, _] =
            self.backlog.table.grid(&place.grid)?.settings.sector_bounds(place.sector);
        let origin = DVec3::new(corner.x, 0.0, corner.y);
        Some(SectorEvent::Replace(SectorPlants {
            id: place.clone(),
            origin,
            batches: pack(snapshot, origin),
        }))
    }
}

impl PackedTransform {
    /// The same as glam's types: scale, rotation and translation.
    pub fn unpack(self) -> (Vec3, Quat, Vec3) {
        (Vec3::splat(self.scale), Quat::from_array(self.rotation), self.translation.into())
    }
}

impl fmt::Debug for SectorStream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SectorStream").finish_non_exhaustive()
    }
}

fn pack(snapshot: &Arc<Snapshot>, origin: DVec3) -> Vec<Batch> {
    let (mut batches, mut places) = (Vec::<Batch>::new(), FxHashMap::default());
    let mut instance = Instance { snapshot: Arc::clone(snapshot), index: 0 };
    for index in 0..snapshot.len() {
        instance.index = index;
        let asset = &snapshot.draft.descriptor_of(snapshot.plant(index)).asset;
        let place = *places.entry(asset).or_insert_with(|| {
            batches.push(Batch {
                asset: asset.clone(),
                transforms: Vec::new(),
                keys: Vec::new(),
                bounds: Aabb::NOWHERE,
                largest_scale: 0.0,
            });
            batches.len() - 1
        });
        let batch = &mut batches[place];
        let (translation, scale) =
            ((instance.position() - origin).as_vec3(), instance.scale() as f32);
        let rotation = instance.orientation().as_quat().to_array();
        batch.transforms.push(PackedTransform {
            translation: translation.to_array(),
            rotation,
            scale,
        });
        batch.keys.push(instance.key());
        batch.bounds = batch.bounds.union(Aabb::around([translation.as_dvec3()]));
        batch.largest_scale = batch.largest_scale.max(scale);
    }
    batches
}
