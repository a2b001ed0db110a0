//! The reader and the writer, through the public interface.

mod compressed_export;
mod compression;
mod extensions;
mod fixture;
mod read;
mod refusals;
mod round_trip;
mod write;
