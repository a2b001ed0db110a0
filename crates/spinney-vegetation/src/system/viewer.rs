//! The places around which the ground is kept planted.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use arc_swap::{ArcSwap, ArcSwapOption};
use glam::DVec3;

use crate::error::Error;
use crate::system::Handle;
use crate::world::settings::check_camera;

/// A player or a camera besides that of [`Handle::set_camera`]. The planted ground is the union of
/// all their views. Dropping it ends its view.
#[derive(Debug)]
pub struct Viewer {
    handle: Handle,
    position: Arc<ArcSwap<DVec3>>,
}

#[derive(Default)]
pub(crate) struct Viewers {
    camera: ArcSwapOption<DVec3>,
    others: ArcSwap<Vec<Arc<ArcSwap<DVec3>>>>,
    /// Set after each change, so that the coordinator need not read them all for every job.
    has_changed: AtomicBool,
}

impl Handle {
    /// Centers a view on the camera, whose height is ignored. Nothing grows without a camera or a
    /// [`Viewer`]. Fails for a position that is not finite, or over 1e9 m from the origin in X or Z.
    pub fn set_camera(&self, position: DVec3) -> Result<(), Error> {
        check_camera(position)?;
        self.shared.viewers.camera.store(Some(Arc::new(position)));
        self.report_move();
        Ok(())
    }

    /// Adds a view. Fails as [`Handle::set_camera`] does.
    pub fn add_viewer(&self, position: DVec3) -> Result<Viewer, Error> {
        check_camera(position)?;
        let position = Arc::new(ArcSwap::from_pointee(position));
        self.shared
            .viewers
            .others
            .rcu(|all| all.iter().chain([&position]).cloned().collect::<Vec<_>>());
        self.report_move();
        Ok(Viewer { handle: self.clone(), position })
    }

    fn report_move(&self) {
        self.shared.viewers.has_changed.store(true, Ordering::Release);
        self.wake();
    }
}

impl Viewer {
    /// Moves its view. Fails as [`Handle::set_camera`] does.
    pub fn set_position(&self, position: DVec3) -> Result<(), Error> {
        check_camera(position)?;
        self.position.store(Arc::new(position));
        self.handle.report_move();
        Ok(())
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        let is_other = |it: &&Arc<ArcSwap<DVec3>>| !Arc::ptr_eq(it, &self.position);
        self.handle
            .shared
            .viewers
            .others
            .rcu(|all| all.iter().filter(is_other).cloned().collect::<Vec<_>>());
        self.handle.report_move();
    }
}

impl Viewers {
    pub(crate) fn positions(&self) -> Vec<DVec3> {
        let camera = self.camera.load().as_deref().copied();
        camera.into_iter().chain(self.others.load().iter().map(|it| **it.load())).collect()
    }

    /// The positions, if any may have changed since the last call.
    pub(crate) fn take_positions(&self) -> Option<Vec<DVec3>> {
        self.has_changed.swap(false, Ordering::AcqRel).then(|| self.positions())
    }
}
