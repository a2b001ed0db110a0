//! Builds source models into models, colliders and prefabs, redoing only what changed.
