//! Tracks what each build step read and wrote, and says what is stale and why.
