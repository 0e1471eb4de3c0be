//! A queue of your own: `cargo run --release --example own_queue -- stress`, then `freeze`, then `bench`.

use croupier::{Harness, QueueBackend};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

#[derive(Clone, Default)]
struct Mine(Arc<Mutex<VecDeque<u64>>>);

impl QueueBackend for Mine {
    fn handles(threads: usize, _capacity: usize) -> Vec<Self> {
        vec![Self::default(); threads]
    }

    fn push(&mut self, value: u64) -> bool {
        self.0.lock().unwrap().push_back(value);
        true
    }

    fn pop(&mut self) -> Option<u64> {
        self.0.lock().unwrap().pop_front()
    }
}

fn main() -> std::process::ExitCode {
    Harness::new().queue::<Mine>("mine").run()
}

#[test]
fn it_is_right_but_not_lock_free() {
    let harness = Harness::new().queue::<Mine>("mine");
    harness
        .stress(std::time::Duration::from_millis(300))
        .unwrap();
    assert!(
        harness
            .freeze(100)
            .unwrap_err()
            .to_string()
            .contains("blocked")
    );
}
