//! The heat map's colours: blue for faster than the baseline, and red for slower.

const WHITE: [f64; 3] = [247.0; 3];
const BLUE: [f64; 3] = [120.0, 180.0, 225.0];
/// Darker than the blue, so that a collapse is what the eye finds first.
const RED: [f64; 3] = [178.0, 10.0, 28.0];

/// The speeds at which each colour is at its strongest.
const FASTEST: f64 = 10.0;
const SLOWEST: f64 = 1.0 / 20.0;

/// The inline style of a square.
pub(super) fn style(speed: &f64) -> String {
    let (end, colour) = if *speed < 1.0 {
        (SLOWEST, RED)
    } else {
        (FASTEST, BLUE)
    };
    let depth = speed.log(end).min(1.0);
    let [red, green, blue] = [0, 1, 2].map(|i| (WHITE[i] + depth * (colour[i] - WHITE[i])) as u8);
    let ink = if green < 100 { "fff" } else { "000" };
    format!("background:#{red:02x}{green:02x}{blue:02x};color:#{ink}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn level_is_pale_and_a_collapse_is_dark_red() {
        assert_eq!(style(&1.0), "background:#f7f7f7;color:#000");
        assert_eq!(style(&1e-3), "background:#b20a1c;color:#fff");
        assert_eq!(style(&60.0), "background:#78b4e1;color:#000");
    }
}
