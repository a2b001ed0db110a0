//! Reads a world file into a vegetation system.
