//! What takes the place of `render` on a server: it holds sectors, and draws nothing.

use bevy::prelude::*;
use spinney_draw::{Part, Renderer, Run};
use spinney_vegetation::SectorPlants;
use spinney_vegetation::glam::DVec3;

use crate::Prefab;
use crate::vegetation::{Site, Surfaces};

pub(crate) type DrawnSector = ();
pub(crate) type DrawnRun = ();

#[derive(Default)]
pub(crate) struct Drawing {}

pub(crate) fn add_to(_: &mut App) {}

pub(crate) fn has_materials(_: &World) -> bool {
    false
}

impl Drawing {
    pub(crate) fn have_materials_changed(_: &World) -> bool {
        false
    }

    pub(crate) fn set_model(&mut self, _: &World, _: &str, _: &Prefab) {}

    pub(crate) fn update_ground(
        &mut self,
        _: &mut World,
        _: Site,
        _: &Surfaces,
        _: Option<DVec3>,
    ) -> bool {
        true
    }

    pub(crate) fn renderer(&mut self, _: &mut World, _: Site) -> Self {
        Self {}
    }
}

impl Renderer for Drawing {
    type Sector = ();
    type Run = ();

    fn parts(&self, _: &str) -> &[Part] {
        &[]
    }

    fn add_sector(&mut self, _: &SectorPlants) {}

    fn remove_sector(&mut self, (): ()) {}

    fn add_run(&mut self, (): &mut (), _: &SectorPlants, _: &Run) {}

    fn remove_run(&mut self, (): ()) {}
}
