//! Mesh algorithms over plain slices.
