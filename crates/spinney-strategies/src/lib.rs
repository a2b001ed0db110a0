//! Proptest generators for spinney's data: FBX trees, scenes, property maps and worlds.
