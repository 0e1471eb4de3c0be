//! Every libc call and CPU-feature dispatch, each behind a safe type. The only unsafe code.
#![allow(unsafe_code)]

#[cfg(feature = "harness")]
pub(crate) mod cpu;
