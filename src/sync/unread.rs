//! Dropping the messages that a channel still holds.

/// Goes on if one message's destructor panics, as a `Vec` would.
pub(super) fn drop_all(messages: impl Iterator) {
    struct Rest<I: Iterator>(I);
    impl<I: Iterator> Drop for Rest<I> {
        fn drop(&mut self) {
            self.0.by_ref().for_each(drop);
        }
    }
    Rest(messages).0.by_ref().for_each(drop);
}
