//! Runs commands, pipelines and checks from the checkout.

fn main() {}
