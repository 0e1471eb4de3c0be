//! The `pthread` lock: the C library's mutex, of the default kind.

use crate::sys::pthread::PthreadMutex;

impl super::LockBackend for PthreadMutex {
    const NAME_IN_CODE: Option<&'static str> = Some("pthread_mutex_t");

    fn new() -> Self {
        Self::new()
    }

    #[inline]
    fn with<T>(&self, section: impl FnOnce() -> T) -> T {
        self.with(section)
    }
}
