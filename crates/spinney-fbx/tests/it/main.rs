//! The parser, the object view and the writer, through the public interface.

mod errors;
mod graph;
mod round_trip;
mod syntax;
mod tuples;

use spinney_fbx::{Encoding, Format, OwnedRecord, write};

fn ascii(body: &str) -> Vec<u8> {
    format!("; FBX 7.4.0 project file\n{body}").into_bytes()
}

fn binary(records: &[OwnedRecord]) -> Vec<u8> {
    write(records, Format::new(7400, Encoding::Binary)).unwrap()
}
