//! Loads any supported model file, with its textures, into a scene graph.
