//! Turns the user-defined properties and names of a scene's nodes into a manifest of rules.
