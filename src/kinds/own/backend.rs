//! What any other structure must offer to be raced.

/// One thread's handle on a structure of any other kind, with a check of its own.
///
/// Register it with [`Harness::workload`](crate::Harness::workload).
pub trait Workload: Send + Sized + 'static {
    /// What a program calls this structure, for the advice of `bench`.
    const NAME_IN_CODE: Option<&'static str> = None;

    /// Makes a structure, and a handle for each of `threads`.
    fn handles(threads: usize) -> Vec<Self>;

    /// Does one operation, chosen by 64 `random` bits. It must not wait for another thread's next
    /// operation, since that thread may have stopped.
    fn run(&mut self, random: u64);

    /// Once every thread has stopped, says what is wrong. `runs` counts each handle's operations.
    fn check(handles: Vec<Self>, runs: &[u64]) -> Result<(), String>;
}
