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
//! - A query is lock-free, and no request or drain waits for a fill.
//! - The hash, the noise and the order of arithmetic are part of the interface: changing any of
//!   them replants every stored world.

// What a world is made of.
mod area;
mod descriptor;
mod error;
mod filter;
mod gradient;
mod hash;
mod heightmap;
mod host;
mod math;
mod mesh;
mod modifier;
mod noise;
mod raster;
mod settings;
mod shape;
mod surface;
mod tag;
mod world;

// Filling one sector: pure functions of a plan.
mod bvh;
mod draft;
mod ground;
mod plan;
mod pose;
mod sector;
mod snapshot;
mod spacing;
mod turn;

// Keeping a view filled, and reading it.
mod census;
mod coordinator;
mod handle;
mod instance;
mod job;
mod schedule;
mod stream;
mod system;
mod table;

pub use glam;

pub use crate::area::{Area, AreaKind, Blender, MeshBlocker, Spawner};
pub use crate::census::{AreaCensus, Census, Refusal};
pub use crate::coordinator::Step;
pub use crate::descriptor::{Descriptor, Overrides, Radius, Selector, Sort, TagOverride};
pub use crate::error::Error;
pub use crate::filter::{Filter, Stage, TagRule};
pub use crate::gradient::{Band, DitherPattern, Gradient, MixOp, Ramp};
pub use crate::handle::Handle;
pub use crate::host::{AreaSource, FilterSource, GradientSource, HostArea, Point, Verdict};
pub use crate::instance::{Instance, InstanceId};
pub use crate::math::{Aabb, Range, rotation_from_degrees};
pub use crate::mesh::Mesh;
pub use crate::modifier::{Modifier, Snap};
pub use crate::raster::{Raster, Sampling, Wrap};
pub use crate::sector::SectorId;
pub use crate::settings::{Settings, SnapMode};
pub use crate::shape::Shape;
pub use crate::stream::{Event, Stream};
pub use crate::surface::{Surface, SurfaceHit, SurfaceModifier, SurfaceSource};
pub use crate::system::{Stepper, System};
pub use crate::tag::Tag;
pub use crate::world::World;
