//! Grows vegetation around a moving camera on a background thread, with lock-free queries.
//!
//! Describe a [`World`] of surfaces and areas, then start a [`System`], or drive a [`Stepper`]
//! where there are no threads. Both take requests and queries through a [`Handle`].
//!
//! ```
//! use spinney_vegetation::glam::{DVec2, DVec3};
//! use spinney_vegetation::{Aabb, Area, Descriptor, Shape, Surface, System, World};
//!
//! let mut meadow = Area::spawner("meadow");
//! meadow.shape = Some(Shape::cuboid(DVec3::splat(16.0))?);
//! meadow.descriptors.push(Descriptor::new("daisy"));
//!
//! let mut world = World::default();
//! world.surfaces.push(Surface::plane(0.0, DVec2::ZERO)?);
//! world.areas.push(meadow);
//!
//! let system = System::start(world)?;
//! system.set_camera(DVec3::ZERO)?;
//! system.settle()?;
//! assert_eq!(system.instance_count_in_aabb(Aabb::EVERYWHERE), 20 * 20);
//! # Ok::<(), spinney_vegetation::Error>(())
//! ```
//!
//! Space is right-handed with Y up, in meters and degrees.
//!
//! # Invariants
//!
//! - Knows no files, scenes or engines: an asset is a string that only the host understands.
//! - A settled sector is a pure function of the world and its coordinates. The camera's path, the
//!   order of requests, timing and the number of workers change nothing but instance ids.
//! - A grid sees the final plants of earlier grids, removed ones too, and nothing of later ones.
//! - A query is lock-free, and no request or drain waits for a fill.
//! - The hash, the noise, keys and the order of arithmetic are part of the interface: changing any
//!   of them replants every stored world.
//! - Imports run one way: from `system` to `fill` to `world` to `math`.

mod error;
mod fill;
mod key;
mod math;
mod sector;
mod system;
mod world;

pub use glam;

pub use crate::error::Error;
pub use crate::fill::{InstanceId, Lint, Refusal};
pub use crate::key::Key;
pub use crate::math::hash::seed_from_name;
pub use crate::math::{Aabb, Range, rotation_from_degrees};
pub use crate::sector::{GridSector, SectorId};
pub use crate::system::{
    AreaCensus, Batch, Census, Event, Handle, Instance, PackedTransform, SectorEvent, SectorPlants,
    SectorStream, Step, Stepper, Stream, System, Viewer,
};
pub use crate::world::{
    Area, AreaKind, AreaSource, Band, Blender, CellValue, Descriptor, DitherPattern, Filter,
    FilterSource, Gradient, GradientSource, HostArea, Mesh, MeshBlocker, MixOp, Modifier, Order,
    Overrides, Placed, Placement, Point, Polyline, Radius, Ramp, Raster, Row, Sampling, Selector,
    Settings, Shape, Snap, SnapMode, Sort, Spawner, Stage, Surface, SurfaceHit, SurfaceModifier,
    SurfaceSource, Tag, TagOverride, TagRule, Verdict, World, Wrap,
};
