//! Finds the engine material that a model's material stands for.
