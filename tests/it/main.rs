//! Runs the real `spinney` in scratch folders.

mod amplifiers;
mod assetinfo;
mod build;
mod cache;
mod colliders;
mod compile;
mod confinement;
mod convert;
mod damage;
mod deps;
mod durability;
mod explain;
mod gltf;
mod incremental;
mod levels;
mod limits;
mod materials;
mod rules;
mod scatter;
mod scratch;
mod stored;
mod terminal;
mod view;
mod watch;
mod world;
