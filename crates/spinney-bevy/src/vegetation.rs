//! A world that grows around its viewers.

mod loader;
mod planting;
mod touch;

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Deref;
use std::str::FromStr;
use std::sync::Arc;

use bevy::math::DVec3;
use bevy::prelude::*;
use spinney_vegetation::{Error, Key, Surface, System as Planter};

pub use self::loader::VegetationWorld;
pub(crate) use self::loader::WorldLoader;
pub(crate) use self::planting::{Site, Surfaces, update_all};

/// Grows a built world below this entity once it has loaded, and again whenever it changes.
#[derive(Component, Clone, Debug, Default)]
#[require(Transform, Visibility, VegetationSettings, RemovedPlants)]
pub struct VegetationRoot(pub Handle<VegetationWorld>);

/// Keeps the ground around this entity planted, and gives what is near it colliders.
#[derive(Component, Clone, Copy, Debug, Default)]
#[require(Transform)]
pub struct VegetationViewer;

/// The options of a [`VegetationRoot`]. They may change at any time.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct VegetationSettings {
    /// The point of the world at which the root stands. Move it to shift the origin.
    pub origin: DVec3,
    /// Plants and ground this near to a viewer have colliders: 24 m by default, and at most 256.
    pub collider_radius: f32,
    /// Whether the world's surfaces are drawn and collided with, as by default.
    pub has_ground: bool,
}

/// The game's own ground, in place of the world's surfaces, which the game then draws and collides
/// with by itself. Put it on the [`VegetationRoot`].
#[derive(Component, Clone, Debug)]
pub struct HostGround(pub Vec<Surface>);

/// The plants that stay away, besides those that the world lists. It is on the [`VegetationRoot`].
///
/// To save it, write it as text, and to load it, parse that: a header, and a key on each line.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Deref, DerefMut)]
pub struct RemovedPlants(pub BTreeSet<Key>);

/// The plant that a [`Collider`](crate::Collider) belongs to, on the same entity.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plant {
    /// What to put in [`RemovedPlants`] in order to fell it.
    pub key: Key,
    /// Its [`VegetationRoot`].
    pub root: Entity,
}

/// The running system of a [`VegetationRoot`], on the same entity. It takes requests and queries,
/// in the world's own coordinates.
#[derive(Component, Debug)]
pub struct Vegetation {
    system: Arc<Planter>,
    is_caught_up: bool,
}

impl Default for VegetationSettings {
    fn default() -> Self {
        Self { origin: DVec3::ZERO, collider_radius: 24.0, has_ground: true }
    }
}

impl Vegetation {
    /// Whether the last frame drew and gave colliders to all that had been planted. After `settle`
    /// and one more frame, that is the whole view.
    pub fn is_caught_up(&self) -> bool {
        self.is_caught_up
    }
}

impl Deref for Vegetation {
    type Target = Planter;

    fn deref(&self) -> &Planter {
        &self.system
    }
}

impl fmt::Display for RemovedPlants {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "key")?;
        self.0.iter().try_for_each(|key| writeln!(f, "{key}"))
    }
}

impl FromStr for RemovedPlants {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let words =
            text.trim_start_matches('\u{feff}').split_whitespace().skip_while(|&it| it == "key");
        words.map(str::parse).collect::<Result<_, _>>().map(Self)
    }
}
