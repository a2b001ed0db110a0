//! The writer, through the public interface.

mod write;
