//! A scene graph of nodes, meshes, materials, skins and animation, free of any file format.
