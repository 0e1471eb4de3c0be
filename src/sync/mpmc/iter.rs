//! A receiver's messages as iterators.

use super::Receiver;
use std::fmt;
use std::iter::FusedIterator;

impl<T> Receiver<T> {
    /// Waits for each message, and ends when all the senders are gone.
    pub fn iter(&self) -> Iter<'_, T> {
        Iter(self)
    }

    /// Never waits, and ends when it finds the channel empty.
    pub fn try_iter(&self) -> TryIter<'_, T> {
        TryIter(self)
    }
}

/// What [`Receiver::iter`] returns.
pub struct Iter<'a, T>(&'a Receiver<T>);

/// What [`Receiver::try_iter`] returns.
pub struct TryIter<'a, T>(&'a Receiver<T>);

/// Like [`Iter`], but it owns the receiver.
pub struct IntoIter<T>(Receiver<T>);

macro_rules! iterators {
    ($($iterator:ty: $method:ident,)*) => {$(
        impl<T> Iterator for $iterator {
            type Item = T;

            fn next(&mut self) -> Option<T> {
                self.0.$method().ok()
            }
        }

        impl<T> fmt::Debug for $iterator {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

iterators! {
    Iter<'_, T>: recv,
    TryIter<'_, T>: try_recv,
    IntoIter<T>: recv,
}

impl<T> FusedIterator for Iter<'_, T> {}
impl<T> FusedIterator for IntoIter<T> {}

impl<'a, T> IntoIterator for &'a Receiver<T> {
    type Item = T;
    type IntoIter = Iter<'a, T>;

    fn into_iter(self) -> Iter<'a, T> {
        Iter(self)
    }
}

impl<T> IntoIterator for Receiver<T> {
    type Item = T;
    type IntoIter = IntoIter<T>;

    fn into_iter(self) -> IntoIter<T> {
        IntoIter(self)
    }
}
