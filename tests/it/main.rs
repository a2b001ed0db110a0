//! Runs the real `spinney` in scratch folders.

mod amplifiers;
mod assetinfo;
#[cfg(feature = "s3")]
mod bucket;
mod build;
mod built_worlds;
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
mod gpu_textures;
mod impostors;
mod incremental;
mod leaks;
mod levels;
mod limits;
mod materials;
mod meshes;
mod outputs;
mod packs;
mod portability;
mod poses;
mod power_cuts;
mod rules;
mod scatter;
mod scratch;
#[cfg(feature = "s3")]
mod seaweed;
mod sources;
mod stored;
mod terminal;
mod textures;
mod view;
mod watch;
mod world;
