//! Grows vegetation around a moving camera on a background thread, with lock-free queries.
