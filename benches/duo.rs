//! Throughput of the Duo engine.

fn main() {}
