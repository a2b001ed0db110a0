//! Reads glTF into a scene graph, and writes a scene graph as GLB.
