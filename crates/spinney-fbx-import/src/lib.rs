//! Turns an FBX file into a scene graph.
