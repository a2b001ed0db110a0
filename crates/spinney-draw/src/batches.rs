//! Keeps an engine's batches in step with the vegetation system and the cameras.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use glam::{DVec3, Quat, Vec3};
use spinney_vegetation::{Aabb, GridSector, Handle, Key, SectorEvent, SectorPlants, SectorStream};

use crate::levels::{Eye, Part};
use crate::runs::{self, Cutter, Run};

/// A level may switch this much late, so that a run at its threshold is not cut anew each frame.
const LEAST_SLACK_METERS: f64 = 1.0;

/// An engine's side of [`Batches`].
pub trait Renderer {
    /// What the engine keeps for a sector.
    type Sector;
    /// What it keeps for a run.
    type Run;

    /// The parts of an asset's model: none while it loads, or if it is not drawn.
    fn parts(&self, asset: &str) -> &[Part];
    /// Takes a sector, whose plants stay in this order.
    fn add_sector(&mut self, plants: &SectorPlants) -> Self::Sector;
    /// Its runs have been removed.
    fn remove_sector(&mut self, sector: Self::Sector);
    /// Starts to draw a run.
    fn add_run(&mut self, sector: &mut Self::Sector, plants: &SectorPlants, run: &Run)
    -> Self::Run;
    /// Stops drawing it.
    fn remove_run(&mut self, run: Self::Run);
}

/// The sectors that an engine holds, with a [`Renderer::Sector`] and a [`Renderer::Run`] for each
/// sector and run.
#[derive(Debug)]
pub struct Batches<S, R> {
    stream: SectorStream,
    sectors: BTreeMap<GridSector, Held<S, R>>,
    /// All that any sector has had.
    assets: BTreeSet<String>,
    eyes: Vec<Eye>,
    /// How far the fastest eye has gone, in all.
    odometer: f64,
    revision: u64,
}

/// What [`Batches::near`] finds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NearPlant<'a> {
    /// Its name in every run and view.
    pub key: Key,
    /// What it is.
    pub asset: &'a str,
    /// Where it stands in the world.
    pub position: DVec3,
    /// How it is turned.
    pub rotation: Quat,
    /// The same on all axes.
    pub scale: f32,
    /// From the nearest viewer.
    pub distance: f64,
}

#[derive(Debug)]
struct Held<S, R> {
    plants: SectorPlants,
    /// Of all its batches, so that a search passes a far sector without reading those.
    bounds: Aabb,
    largest_scale: f32,
    sector: S,
    runs: Vec<(Run, R)>,
    /// The odometer's reading at which the runs must be cut anew.
    due: f64,
    /// Whether its runs were made from models that have changed since.
    is_outdated: bool,
}

impl<S, R> Batches<S, R> {
    /// Holds nothing yet.
    pub fn new(system: &Handle) -> Self {
        Self {
            stream: system.sector_stream(),
            sectors: BTreeMap::new(),
            assets: BTreeSet::new(),
            eyes: Vec::new(),
            odometer: 0.0,
            revision: 0,
        }
    }

    /// Works until the deadline, but on at least one sector. Returns whether all that was published
    /// is drawn at its level.
    pub fn update(
        &mut self,
        eyes: &[Eye],
        deadline: Instant,
        renderer: &mut impl Renderer<Sector = S, Run = R>,
    ) -> bool {
        self.follow(eyes);
        // Half of the time is kept for levels, so that a long fill does not hold them up.
        let budget = deadline.saturating_duration_since(Instant::now()) / 2;
        let is_drained = self.stream.drain(budget, |event| {
            self.revision += 1;
            let old = match event {
                SectorEvent::Replace(mut plants) => {
                    plants.batches.iter_mut().for_each(runs::sort);
                    let batches = || plants.batches.iter();
                    self.assets.extend(batches().map(|it| it.asset.clone()));
                    let bounds =
                        Aabb::around(batches().flat_map(|it| [it.bounds.min, it.bounds.max]));
                    let largest_scale = batches().map(|it| it.largest_scale).fold(0.0, f32::max);
                    let sector = renderer.add_sector(&plants);
                    let mut held = Held {
                        plants,
                        bounds,
                        largest_scale,
                        sector,
                        runs: Vec::new(),
                        due: 0.0,
                        is_outdated: false,
                    };
                    held.arrange(eyes, self.odometer, renderer);
                    self.sectors.insert(held.plants.id.clone(), held)
                }
                SectorEvent::Remove(id) => self.sectors.remove(&id),
                _ => None,
            };
            if let Some(old) = old {
                old.remove(renderer);
            }
        });

        let mut due: Vec<&mut Held<S, R>> =
            self.sectors.values_mut().filter(|it| it.due <= self.odometer).collect();
        due.sort_unstable_by(|a, b| b.due.total_cmp(&a.due));
        while let Some(held) = due.pop() {
            held.arrange(eyes, self.odometer, renderer);
            if Instant::now() >= deadline {
                break;
            }
        }
        is_drained && due.is_empty()
    }

    /// Has the runs of an asset made anew, as its model has arrived or changed.
    pub fn redraw(&mut self, asset: &str) {
        for held in self
            .sectors
            .values_mut()
            .filter(|it| it.plants.batches.iter().any(|it| it.asset == asset))
        {
            held.is_outdated = true;
            held.due = f64::NEG_INFINITY;
        }
        self.revision += 1;
    }

    /// Removes all that it has added.
    pub fn clear(self, renderer: &mut impl Renderer<Sector = S, Run = R>) {
        self.sectors.into_values().for_each(|held| held.remove(renderer));
    }

    /// Each sector that is held.
    pub fn sectors(&self) -> impl Iterator<Item = (&SectorPlants, &S)> {
        self.sectors.values().map(|held| (&held.plants, &held.sector))
    }

    /// Changes whenever a sector or a model does.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The plants that may come within `radius` of a viewer, nearest first. `reach` says how far an
    /// asset extends from its origin, or `None` to leave it out.
    pub fn near(
        &self,
        viewers: &[DVec3],
        radius: f64,
        reach: impl Fn(&str) -> Option<f64>,
    ) -> Vec<NearPlant<'_>> {
        let mut found = Vec::new();
        let longest = self.assets.iter().filter_map(|it| reach(it)).fold(0.0, f64::max);
        for Held { plants, bounds, largest_scale, .. } in self.sectors.values() {
            let around = bounds.grown(radius + longest * f64::from(*largest_scale));
            if !viewers.iter().any(|&it| around.contains(it - plants.origin)) {
                continue;
            }
            for batch in &plants.batches {
                let Some(reach) = reach(&batch.asset) else { continue };
                let around = batch.bounds.grown(radius + reach * f64::from(batch.largest_scale));
                let viewers: Vec<&DVec3> =
                    viewers.iter().filter(|&&it| around.contains(it - plants.origin)).collect();
                for (transform, &key) in
                    batch.transforms.iter().zip(&batch.keys).take_while(|_| !viewers.is_empty())
                {
                    let position = plants.origin + Vec3::from(transform.translation).as_dvec3();
                    let distance = viewers
                        .iter()
                        .map(|it| it.distance(position))
                        .fold(f64::INFINITY, f64::min);
                    if distance <= radius + reach * f64::from(transform.scale) {
                        let (rotation, scale) =
                            (Quat::from_array(transform.rotation), transform.scale);
                        found.push(NearPlant {
                            key,
                            asset: &batch.asset,
                            position,
                            rotation,
                            scale,
                            distance,
                        });
                    }
                }
            }
        }
        found.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        found
    }

    fn follow(&mut self, eyes: &[Eye]) {
        let is_alike = eyes.len() == self.eyes.len()
            && eyes.iter().zip(&self.eyes).all(|(new, old)| new.has_lens_of(old));
        if !is_alike {
            self.eyes = eyes.to_vec();
            return self.sectors.values_mut().for_each(|held| held.due = f64::NEG_INFINITY);
        }
        // The lens stays as it was, so that a slow zoom adds up.
        let mut farthest: f64 = 0.0;
        for (new, old) in eyes.iter().zip(&mut self.eyes) {
            farthest = farthest.max(new.position.distance(old.position));
            old.position = new.position;
        }
        self.odometer += farthest;
    }
}

impl<S, R> Held<S, R> {
    fn arrange(
        &mut self,
        eyes: &[Eye],
        odometer: f64,
        renderer: &mut impl Renderer<Sector = S, Run = R>,
    ) {
        let mut cutter = Cutter::new(eyes, self.plants.origin);
        for (number, batch) in self.plants.batches.iter().enumerate() {
            cutter.add(number, batch, renderer.parts(&batch.asset));
        }
        self.due = odometer + cutter.slack.max(LEAST_SLACK_METERS);

        // Both lists are in this order.
        let place = |run: &Run| (run.batch, run.part, run.plants.start);
        let mut old = std::mem::take(&mut self.runs).into_iter().peekable();
        for run in cutter.runs {
            let mut kept = None;
            while let Some((last, drawn)) = old.next_if(|(last, _)| place(last) <= place(&run)) {
                if last == run && !self.is_outdated {
                    kept = Some(drawn);
                } else {
                    renderer.remove_run(drawn);
                }
            }
            let drawn =
                kept.unwrap_or_else(|| renderer.add_run(&mut self.sector, &self.plants, &run));
            self.runs.push((run, drawn));
        }
        old.for_each(|(_, drawn)| renderer.remove_run(drawn));
        self.is_outdated = false;
    }

    fn remove(self, renderer: &mut impl Renderer<Sector = S, Run = R>) {
        self.runs.into_iter().for_each(|(_, drawn)| renderer.remove_run(drawn));
        renderer.remove_sector(self.sector);
    }
}
