//! Instructions chosen at run time.
