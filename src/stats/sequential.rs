//! The boundary of every `--until-decided`, which holds at all sample sizes at once.

/// Robbins's normal-mixture boundary for a sum whose terms have these `squares`.
///
/// If the terms are symmetric about 0, exp(λ·sum − λ²·squares/2) is a supermartingale for every λ,
/// and so is its average over a normal λ. By Ville's inequality that ever reaches 1/α with
/// probability α at most, and the boundary is where it does. It is tightest when the squares come to
/// about eight times `mixture`, and beyond that grows only with their log.
pub(crate) fn boundary(squares: f64, mixture: f64, alpha: f64) -> f64 {
    let spread = squares.max(0.0) + mixture;
    (spread * (spread / (mixture * alpha * alpha)).ln()).sqrt()
}
