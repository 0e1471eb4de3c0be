//! A gate for CI: the old and the new version of a crate take turns in one program.
//!
//! ```console
//! $ cargo run --release --example two_versions -- bench --baseline old --fail-on-regression --until-decided
//! ```
//!
//! Here they are two releases of `parking_lot`. `Cargo.toml` gives the old one another name:
//!
//! ```toml
//! parking_lot = "0.12"
//! parking_lot_old = { package = "parking_lot", version = "0.11" }
//! ```

use croupier::{Harness, LockBackend};
use std::process::ExitCode;

/// The two versions' types are unrelated, and a macro keeps their glue the same.
macro_rules! backend {
    ($name:ident, $version:ident) => {
        struct $name($version::Mutex<()>);

        impl LockBackend for $name {
            fn new() -> Self {
                Self($version::Mutex::new(()))
            }

            fn with<T>(&self, section: impl FnOnce() -> T) -> T {
                let _guard = self.0.lock();
                section()
            }
        }
    };
}

backend!(Old, parking_lot_old);
backend!(New, parking_lot);

fn main() -> ExitCode {
    Harness::new().lock::<Old>("old").lock::<New>("new").run()
}
