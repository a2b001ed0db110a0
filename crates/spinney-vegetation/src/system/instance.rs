use std::fmt;
use std::sync::Arc;

use glam::{DQuat, DVec3, Vec3};

use crate::fill::InstanceId;
use crate::fill::draft::Plant;
use crate::fill::snapshot::Snapshot;
use crate::key::Key;
use crate::sector::SectorId;
use crate::world::{Descriptor, Tag, World};

/// One planted thing, as it was when the query ran.
///
/// A clone is a pointer and an index: it never changes, and keeps its sector's memory alive.
#[derive(Clone)]
pub struct Instance {
    pub(crate) snapshot: Arc<Snapshot>,
    pub(crate) index: usize,
}

impl Instance {
    /// Its id: the one thing that depends on the system's history.
    pub fn id(&self) -> InstanceId {
        self.snapshot.ids[self.index]
    }

    /// Its key, which is the same in every run and view.
    pub fn key(&self) -> Key {
        self.plant().key
    }

    /// The name of its grid.
    pub fn grid(&self) -> &str {
        let path = &self.snapshot.draft.turn_of(self.plant()).path;
        path[0].grid.as_deref().unwrap_or(World::DEFAULT_GRID)
    }

    /// The sector of its grid point, which a modifier may have moved it out of.
    pub fn sector(&self) -> SectorId {
        self.snapshot.draft.sector
    }

    /// The name of the spawner that planted it.
    pub fn area(&self) -> &str {
        &self.snapshot.draft.turn_of(self.plant()).area().name
    }

    /// What it is.
    pub fn descriptor(&self) -> &Descriptor {
        self.snapshot.draft.descriptor_of(self.plant())
    }

    /// Where it stands.
    #[inline]
    pub fn position(&self) -> DVec3 {
        self.plant().position
    }

    /// The normal of the ground under it.
    pub fn normal(&self) -> Vec3 {
        self.plant().normal
    }

    /// How a rotation modifier turned it.
    pub fn rotation(&self) -> DQuat {
        self.snapshot.draft.poses.rotation(self.snapshot.drafted(self.index))
    }

    /// How it leans with the slope: the shortest arc from +Y.
    pub fn alignment(&self) -> DQuat {
        let up =
            self.snapshot.draft.poses.up(self.snapshot.drafted(self.index)).normalize_or(DVec3::Y);
        let arc = glam::DVec4::new(up.z, 0.0, -up.x, 1.0 + up.y);
        DQuat::from_vec4(arc.normalize_or(glam::DVec4::X))
    }

    /// The rotation to draw it with: alignment times rotation, with `w` not negative.
    pub fn orientation(&self) -> DQuat {
        let orientation = self.alignment() * self.rotation();
        if orientation.w < 0.0 { -orientation } else { orientation }
    }

    /// Its uniform scale.
    pub fn scale(&self) -> f64 {
        self.snapshot.draft.poses.scale(self.snapshot.drafted(self.index))
    }

    /// The tags of the ground under it, with their weights.
    pub fn tags(&self) -> &[(Tag, f64)] {
        self.snapshot.draft.tags.get(self.plant().tags)
    }

    #[inline]
    fn plant(&self) -> &Plant {
        self.snapshot.plant(self.index)
    }
}

impl fmt::Debug for Instance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Instance")
            .field("id", &self.id())
            .field("key", &self.key())
            .field("area", &self.area())
            .field("descriptor", &self.descriptor().name)
            .field("position", &self.position())
            .field("orientation", &self.orientation())
            .field("scale", &self.scale())
            .finish()
    }
}
