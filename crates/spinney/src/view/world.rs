//! Runs the vegetation system under the page's camera.
//!
//! A sector depends on the world alone, so a page says which ones it holds and the server keeps
//! nothing for it. Several tabs can fly in different places.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Context;
use glam::{DVec3, IVec2};
use serde_json::{Value, json};
use spinney_draw::Lattice;
use spinney_gltf::Export;
use spinney_pipeline::WorldHost;
use spinney_vegetation::{Aabb, GridSector, SectorEvent, SectorPlants, SectorStream, System};
use spinney_world::WorldFile;

use super::http::Query;
use crate::ground;

pub(super) struct Planting {
    file: WorldFile,
    surfaces: WorldHost,
    /// In order, as the page's list of models has them.
    assets: Vec<String>,
    system: System,
    stream: SectorStream,
    sectors: BTreeMap<GridSector, SectorPlants>,
    /// One for each grid, in order, once there has been a camera.
    planted: Vec<View>,
}

/// The first and the last sector.
#[derive(Clone, Copy)]
struct View([IVec2; 2]);

impl Planting {
    pub(super) fn start(
        file: WorldFile,
        surfaces: WorldHost,
        assets: Vec<String>,
    ) -> anyhow::Result<Self> {
        let mut world = file.world.clone();
        // With slack, what is planted would depend on where other tabs have been.
        for settings in world.grids.values_mut().chain([&mut world.settings]) {
            settings.view_slack_in_meters = 0.0;
        }
        // A saved world starts a new system, so no sector is refilled.
        world.discards_samples = true;
        let system = System::start(world)?;
        let stream = system.sector_stream();
        Ok(Self {
            file,
            surfaces,
            assets,
            system,
            stream,
            sectors: BTreeMap::new(),
            planted: Vec::new(),
        })
    }

    pub(super) fn describe(&self) -> Value {
        let grids = self.file.world.grids_in_order().into_iter().map(|(name, settings)| {
            json!({
                "name": name,
                "sector_size": settings.sector_size_in_meters,
                "view_sectors": settings.view_area_grid_size,
            })
        });
        json!({
            "grids": grids.collect::<Value>(),
            "ground_is_fixed": self.file.surface_models.iter().all(Option::is_some),
        })
    }

    /// A GLB of the ground, a view wider on each side than what is planted.
    pub(super) fn ground(&mut self, query: &Query) -> anyhow::Result<Vec<u8>> {
        let camera = camera(query)?;
        let lattice = Lattice::to_horizon(camera, &self.file.world)?;
        let scene = ground::scene(&self.file, &lattice, camera.round(), &mut self.surfaces)?;
        Ok(Export::new(&scene).to_glb()?.to_bytes())
    }

    /// The length of a JSON header, the header, and the instances of each of its batches.
    pub(super) fn sectors(&mut self, query: &Query, revision: u128) -> anyhow::Result<Vec<u8>> {
        let camera = camera(query)?;
        let (views, fill) = self.plant(camera)?;
        let held = query.get::<String>("held").filter(|_| query.get("revision") == Some(revision));
        let held = held.as_deref().and_then(View::parse_all).unwrap_or_default();
        let (sectors, instances) = self.pack(&held);

        let areas = self.system.census(Aabb::EVERYWHERE).areas.into_iter();
        let surfaces = self.file.world.surfaces.iter();
        let heights = surfaces.filter_map(|it| Some(it.hit(camera.x, camera.z)?.height));
        let header = json!({
            "revision": revision.to_string(),
            "views": views.iter().map(|View([min, max])| json!([min.x, min.y, max.x, max.y])).collect::<Value>(),
            "sectors": sectors,
            "areas": areas.map(|it| json!({ "name": it.name, "planted": it.planted })).collect::<Value>(),
            "fill": fill,
            "ground_height": heights.reduce(f64::max),
        });
        let mut header = header.to_string().into_bytes();
        header.resize(header.len().next_multiple_of(4), b' ');
        Ok([&u32::try_from(header.len())?.to_le_bytes(), &header[..], &instances].concat())
    }

    /// Returns each grid's view, and how many sectors were filled in what time.
    fn plant(&mut self, camera: DVec3) -> anyhow::Result<(Vec<View>, Value)> {
        let mut views = Vec::new();
        for (_, settings) in self.file.world.grids_in_order() {
            let size = f64::from(settings.sector_size_in_meters);
            let [min, max] = settings.view_bounds(camera)?.map(|it| (it / size).as_ivec2());
            views.push(View([min, max - 1]));
        }
        let start = Instant::now();
        self.system.set_camera(camera)?;
        self.system.settle()?;
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        self.stream.drain(Duration::MAX, |event| match event {
            SectorEvent::Replace(plants) => _ = self.sectors.insert(plants.id.clone(), plants),
            SectorEvent::Remove(id) => _ = self.sectors.remove(&id),
            _ => {}
        });
        let last = std::mem::replace(&mut self.planted, views.clone());
        let new = |(grid, view): (usize, &View)| {
            view.sectors()
                .filter(|&it| !last.get(grid).is_some_and(|last| last.contains(it)))
                .count()
        };
        let filled: usize = views.iter().enumerate().map(new).sum();
        Ok((views, json!({ "sectors": filled, "milliseconds": milliseconds })))
    }

    /// Describes the sectors that are not held, and gives their transforms.
    fn pack(&self, held: &[View]) -> (Vec<Value>, Vec<u8>) {
        let grids = self.file.world.grids_in_order();
        let (mut sectors, mut instances) = (Vec::new(), Vec::new());
        for (id, plants) in &self.sectors {
            let place = IVec2::new(id.sector.x, id.sector.z);
            let grid = grids.iter().position(|(name, _)| **name == *id.grid);
            if grid.and_then(|grid| held.get(grid)).is_some_and(|view| view.contains(place)) {
                continue;
            }
            let mut batches = Vec::new();
            for batch in &plants.batches {
                let Ok(model) = self.assets.binary_search(&batch.asset) else { continue };
                batches.push(json!({ "model": model, "count": batch.transforms.len() }));
                for it in &batch.transforms {
                    let numbers = it.translation.into_iter().chain(it.rotation).chain([it.scale]);
                    instances.extend(numbers.flat_map(f32::to_le_bytes));
                }
            }
            sectors.push(json!({ "grid": grid, "x": place.x, "z": place.y, "batches": batches }));
        }
        (sectors, instances)
    }
}

impl View {
    fn parse_all(text: &str) -> Option<Vec<Self>> {
        let numbers: Vec<i32> = text.split(',').map(|it| it.parse().ok()).collect::<Option<_>>()?;
        let view = |&[x0, z0, x1, z1]: &[i32; 4]| Self([IVec2::new(x0, z0), IVec2::new(x1, z1)]);
        Some(numbers.as_chunks().0.iter().map(view).collect())
    }

    fn contains(self, sector: IVec2) -> bool {
        sector.cmpge(self.0[0]).all() && sector.cmple(self.0[1]).all()
    }

    fn sectors(self) -> impl Iterator<Item = IVec2> {
        let [min, max] = self.0;
        (min.y..=max.y).flat_map(move |z| (min.x..=max.x).map(move |x| IVec2::new(x, z)))
    }
}

fn camera(query: &Query) -> anyhow::Result<DVec3> {
    let (x, z) = query.get("x").zip(query.get("z")).context("`x` and `z` must be numbers")?;
    Ok(DVec3::new(x, 0.0, z))
}
