//! The `std` lock.

use std::sync::Mutex;

pub(crate) struct Standard(Mutex<()>);

impl super::LockBackend for Standard {
    const NAME_IN_CODE: Option<&'static str> = Some("std::sync::Mutex");

    fn new() -> Self {
        Self(Mutex::new(()))
    }

    #[inline]
    fn with<T>(&self, section: impl FnOnce() -> T) -> T {
        let _guard = self.0.lock().expect("no section panics");
        section()
    }
}
