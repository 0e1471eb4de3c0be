//! What a waiter needs to know of the machine. A wrong figure costs only speed, so long as it
//! never changes: `cpus` decides which way all of a barrier's threads arrive.

#[derive(Clone, Copy, Debug)]
pub(crate) struct Machine {
    /// One more than the highest CPU number, whether or not this process may use that CPU.
    pub(crate) cpus: usize,
    /// How many threads of this process can run all the time. At least 1.
    pub(crate) cores: usize,
    /// Whether a quota makes those fewer than the CPUs that it may use.
    pub(crate) is_rationed: bool,
}
