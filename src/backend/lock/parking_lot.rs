//! The `parking_lot` lock, with its usual unlock, which is fair only now and then.

use parking_lot::Mutex;

pub(crate) struct ParkingLot(Mutex<()>);

impl super::LockBackend for ParkingLot {
    const NAME_IN_CODE: Option<&'static str> = Some("parking_lot::Mutex");

    fn new() -> Self {
        Self(Mutex::new(()))
    }

    #[inline]
    fn with<T>(&self, section: impl FnOnce() -> T) -> T {
        let _guard = self.0.lock();
        section()
    }
}
