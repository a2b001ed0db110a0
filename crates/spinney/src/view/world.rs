//! Runs the vegetation system under the page's camera.
//!
//! A sector depends on the world alone, so a page says which ones it holds and the server keeps
//! nothing for it. Several tabs can fly in different places.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Context;
use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use serde_json::{Value, json};
use spinney_gltf::Export;
use spinney_pipeline::WorldHost;
use spinney_vegetation::{Aabb, Event, Instance, InstanceId, Stream, System};
use spinney_world::WorldFile;

use super::http::Query;
use crate::ground;

/// Position, rotation and scale.
const INSTANCE_BYTES: usize = 8 * size_of::<f32>();

pub(super) struct Planting {
    file: WorldFile,
    surfaces: WorldHost,
    /// In order, as the page's list of models has them.
    assets: Vec<String>,
    system: System,
    stream: Stream,
    /// What the stream has created and not yet destroyed.
    instances: BTreeMap<InstanceId, Instance>,
    planted: Option<View>,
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
        let system = System::start(file.world.clone())?;
        let stream = system.stream();
        Ok(Self {
            file,
            surfaces,
            assets,
            system,
            stream,
            instances: BTreeMap::new(),
            planted: None,
        })
    }

    pub(super) fn describe(&self) -> Value {
        let settings = self.file.world.settings;
        json!({
            "sector_size": settings.sector_size_in_meters,
            "view_sectors": settings.view_area_grid_size,
            "ground_is_fixed": self.file.surface_models.iter().all(Option::is_some),
        })
    }

    /// A GLB of the ground, a view wider on each side than what is planted.
    pub(super) fn ground(&mut self, query: &Query) -> anyhow::Result<Vec<u8>> {
        let [min, max] = self.file.world.settings.view_bounds(camera(query)?)?;
        let (bounds, origin) = ([2.0 * min - max, 2.0 * max - min], min.extend(0.0).xzy());
        let scene = ground::scene(&self.file, bounds, origin, &mut self.surfaces)?;
        Ok(Export::new(&scene).to_glb()?.to_bytes())
    }

    /// The length of a JSON header, the header, and the instances of each of its batches.
    pub(super) fn sectors(&mut self, query: &Query, revision: u128) -> anyhow::Result<Vec<u8>> {
        let (camera, world) = (camera(query)?, &self.file.world);
        let [min, max] = world.settings.view_bounds(camera)?.map(|it| it / self.sector_size());
        let view = View([min.as_ivec2(), max.as_ivec2() - 1]);
        let start = Instant::now();
        self.system.set_camera(camera)?;
        self.system.settle()?;
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        self.stream.drain(Duration::MAX, |event| match event {
            Event::Create(instance) => {
                self.instances.insert(instance.id(), instance);
            }
            Event::Destroy(id) => {
                self.instances.remove(&id);
            }
            _ => {}
        });
        let last = self.planted.replace(view);
        let filled =
            view.sectors().filter(|&it| !last.is_some_and(|last| last.contains(it))).count();

        let held = query.get::<String>("held").filter(|_| query.get("revision") == Some(revision));
        let batches = self.batches(held.as_deref().and_then(View::parse));
        let sectors = batches.iter().map(|([x, z], batches)| {
            let describe = |(model, data): (&usize, &Vec<u8>)| json!({ "model": model, "count": data.len() / INSTANCE_BYTES });
            json!({ "x": x, "z": z, "batches": batches.iter().map(describe).collect::<Value>() })
        });
        let areas = self.system.census(Aabb::EVERYWHERE).areas.into_iter();
        let heights =
            world.surfaces.iter().filter_map(|it| Some(it.hit(camera.x, camera.z)?.height));
        let header = json!({
            "revision": revision.to_string(),
            "view": view.0.map(|corner| corner.to_array()).as_flattened(),
            "sectors": sectors.collect::<Value>(),
            "areas": areas.map(|it| json!({ "name": it.name, "planted": it.planted })).collect::<Value>(),
            "fill": { "sectors": filled, "milliseconds": milliseconds },
            "ground_height": heights.reduce(f64::max),
        });
        let mut header = header.to_string().into_bytes();
        header.resize(header.len().next_multiple_of(4), b' ');
        let mut body = [&u32::try_from(header.len())?.to_le_bytes(), &header[..]].concat();
        batches.values().flat_map(BTreeMap::values).for_each(|data| body.extend(data));
        Ok(body)
    }

    /// By sector, and then by model. Positions count from the sector's corner, to fit in `f32`.
    fn batches(&self, held: Option<View>) -> BTreeMap<[i32; 2], BTreeMap<usize, Vec<u8>>> {
        let mut batches = BTreeMap::<_, BTreeMap<_, Vec<u8>>>::new();
        for instance in self.instances.values() {
            let sector = IVec2::new(instance.sector().x, instance.sector().z);
            if !held.is_some_and(|held| held.contains(sector))
                && let Ok(model) = self.assets.binary_search(&instance.descriptor().asset)
            {
                let corner: DVec2 = sector.as_dvec2() * self.sector_size();
                let position = (instance.position() - corner.extend(0.0).xzy()).to_array();
                let rotation = instance.orientation().to_array();
                let numbers = position.into_iter().chain(rotation).chain([instance.scale()]);
                let batch = batches.entry(sector.to_array()).or_default().entry(model).or_default();
                batch.extend(numbers.flat_map(|number| (number as f32).to_le_bytes()));
            }
        }
        batches
    }

    fn sector_size(&self) -> f64 {
        self.file.world.settings.sector_size_in_meters.into()
    }
}

impl View {
    fn parse(text: &str) -> Option<Self> {
        let numbers: Vec<i32> = text.split(',').map(|it| it.parse().ok()).collect::<Option<_>>()?;
        let [x0, z0, x1, z1] = numbers.try_into().ok()?;
        Some(Self([IVec2::new(x0, z0), IVec2::new(x1, z1)]))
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
