//! Keeps an engine's colliders on the plants and the ground near the viewers.

use std::collections::{HashMap, HashSet};
use std::time::Instant;

use glam::{DVec3, Quat};
use spinney_vegetation::Key;

use crate::batches::{Batches, NearPlant};
use crate::ground::Tile;

const MOST_RADIUS_METERS: f64 = 256.0;
/// Plants are looked for again once a viewer has gone this share of the radius.
const STEP_SHARE: f64 = 1.0 / 16.0;

/// An engine's side of [`Colliders`].
pub trait Physics {
    /// What the engine keeps for a plant or a tile.
    type Body;

    /// How far an asset's colliders extend from its origin, or `None` if it has none.
    fn reach(&self, asset: &str) -> Option<f64>;
    /// Gives a plant its colliders.
    fn add_plant(&mut self, plant: &NearPlant<'_>) -> Self::Body;
    /// Gives a tile its collider, which [`Ground::tile`](crate::Ground::tile) makes.
    fn add_tile(&mut self, tile: Tile) -> Self::Body;
    /// Takes either away.
    fn remove(&mut self, body: Self::Body);
}

/// The plants and tiles that have a [`Physics::Body`].
#[derive(Debug)]
pub struct Colliders<B> {
    /// With their poses, since an edit may move a plant and leave it its key.
    plants: HashMap<Key, ((DVec3, Quat, f32), B)>,
    tiles: HashMap<Tile, B>,
    /// What `plants` was last whole for: the batches' revision, the viewers and the radius.
    done_for: Option<(u64, Vec<DVec3>, f64)>,
}

impl<B> Default for Colliders<B> {
    fn default() -> Self {
        Self { plants: HashMap::new(), tiles: HashMap::new(), done_for: None }
    }
}

impl<B> Colliders<B> {
    /// Works until the deadline, nearest first, but on at least one tile. `radius` counts as at
    /// most 256 m. Returns whether all near ground has its colliders.
    pub fn update_ground(
        &mut self,
        viewers: &[DVec3],
        radius: f64,
        deadline: Instant,
        physics: &mut impl Physics<Body = B>,
    ) -> bool {
        let near = Tile::near(viewers, radius.clamp(0.0, MOST_RADIUS_METERS));
        let wanted: HashSet<&Tile> = near.iter().collect();
        self.tiles
            .extract_if(|tile, _| !wanted.contains(tile))
            .for_each(|(_, body)| physics.remove(body));
        let mut missing: Vec<&Tile> =
            near.iter().rev().filter(|it| !self.tiles.contains_key(it)).collect();
        while let Some(&tile) = missing.pop() {
            self.tiles.insert(tile, physics.add_tile(tile));
            if Instant::now() >= deadline {
                break;
            }
        }
        missing.is_empty()
    }

    /// The same for the plants.
    pub fn update_plants<S, R>(
        &mut self,
        batches: &Batches<S, R>,
        viewers: &[DVec3],
        radius: f64,
        deadline: Instant,
        physics: &mut impl Physics<Body = B>,
    ) -> bool {
        let radius = radius.clamp(0.0, MOST_RADIUS_METERS);
        if let Some((revision, last, last_radius)) = &self.done_for
            && (*revision, last.len(), *last_radius) == (batches.revision(), viewers.len(), radius)
            && last.iter().zip(viewers).all(|(a, b)| a.distance(*b) <= radius * STEP_SHARE)
        {
            return true;
        }
        let pose = |plant: &NearPlant<'_>| (plant.position, plant.rotation, plant.scale);
        let near = batches.near(viewers, radius, |asset| physics.reach(asset));
        let poses: HashMap<Key, _> = near.iter().map(|it| (it.key, pose(it))).collect();
        self.plants
            .extract_if(|key, (old, _)| poses.get(key) != Some(old))
            .for_each(|(_, (_, body))| physics.remove(body));
        let mut missing: Vec<_> =
            near.iter().rev().filter(|it| !self.plants.contains_key(&it.key)).collect();
        while let Some(plant) = missing.pop() {
            self.plants.insert(plant.key, (pose(plant), physics.add_plant(plant)));
            if Instant::now() >= deadline {
                break;
            }
        }
        self.done_for = missing.is_empty().then(|| (batches.revision(), viewers.to_vec(), radius));
        missing.is_empty()
    }

    /// Takes the plants' colliders away until the next update, as a model has changed.
    pub fn forget_plants(&mut self, physics: &mut impl Physics<Body = B>) {
        self.plants.drain().for_each(|(_, (_, body))| physics.remove(body));
        self.done_for = None;
    }
}
