//! Small files, each with one trait, whose right answers are worked out by arithmetic.

mod fixture;
mod geometry;
mod header;
mod materials;
mod transforms;
