//! Small files, each with one trait, whose right answers are worked out by arithmetic.

mod animation;
mod content;
mod damage;
mod deform;
mod fixture;
mod geometry;
mod header;
mod legacy;
mod limits;
mod materials;
mod play;
mod saved;
mod transforms;
