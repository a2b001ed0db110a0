//! Reads and writes FBX files, ASCII and binary, as a tree that borrows from its input.
