//! Drawing keys: uniformly, or by Zipf's law, under which the key of rank `r` has the weight `r^-exponent`.

use super::{KEYS, ZIPF};
use crate::random::{Quick, split};
use crate::trial::Conditions;
use std::array;
use std::hint::select_unpredictable;
use std::sync::Arc;

/// Ranks go in bands, each this part as wide as its first rank is high. A band's keys are equally likely.
/// That keeps the table in the first-level cache, and each key's chance within 1% for an exponent of 1.
const BAND_WIDTH: u64 = 64;

/// A prime above any number of keys. Multiplying by it spreads the hot keys over an ordered map.
const SPREAD: u64 = 2_654_435_761;

const COIN: u32 = 1 << 28;

#[derive(Clone)]
pub(super) struct Keys {
    pub(super) count: u64,
    /// None if they are uniform.
    bands: Option<Arc<[Band]>>,
}

/// A column of Walker's alias table.
#[derive(Clone, Copy)]
struct Band {
    first_rank: u32,
    width: u32,
    /// Out of `COIN`, the chance that a draw of this column stays with its band, and the band that it otherwise goes to.
    stays: u32,
    alias: u32,
}

impl Keys {
    pub(super) fn under(conditions: &Conditions) -> Self {
        Self::new(conditions.get(&KEYS) as u64, conditions.get(&ZIPF))
    }

    fn new(count: u64, exponent: f64) -> Self {
        let bands = (exponent > 0.0).then(|| bands(count, exponent).into());
        Self { count, bands }
    }

    #[inline(always)]
    pub(super) fn draw(&self, random: &mut Quick) -> u64 {
        match &self.bands {
            None => split(random.bits(), self.count).0,
            Some(bands) => skewed(bands, self.count, random.bits()),
        }
    }

    /// Two uniform keys share a draw. Their chances differ by at most `count` in 2^32.
    #[inline(always)]
    pub(super) fn draw_pairs<const N: usize>(&self, random: &mut Quick) -> [[u64; 2]; N] {
        let halves = |bits: u64| [bits >> 32, u64::from(bits as u32)];
        match &self.bands {
            None => array::from_fn(|_| halves(random.bits()).map(|it| (it * self.count) >> 32)),
            Some(bands) => {
                array::from_fn(|_| array::from_fn(|_| skewed(bands, self.count, random.bits())))
            }
        }
    }
}

/// Out of line, so that uniform keys do not pay for its registers.
#[inline(never)]
fn skewed(bands: &[Band], count: u64, bits: u64) -> u64 {
    let (column, bits) = split(bits, bands.len() as u64);
    let (coin, bits) = split(bits, COIN.into());
    let Band { stays, alias, .. } = bands[column as usize];
    let band = bands[select_unpredictable(coin < stays.into(), column, alias.into()) as usize];
    (u64::from(band.first_rank) + split(bits, band.width.into()).0) * SPREAD % count
}

fn bands(count: u64, exponent: f64) -> Vec<Band> {
    let (mut bands, mut weights, mut rank) = (Vec::new(), Vec::new(), 1);
    while rank <= count {
        let width = (rank / BAND_WIDTH).clamp(1, count + 1 - rank);
        let middle = rank as f64 + (width - 1) as f64 / 2.0;
        weights.push(width as f64 * middle.powf(-exponent));
        bands.push(Band {
            first_rank: rank as u32,
            width: width as u32,
            stays: COIN,
            alias: 0,
        });
        rank += width;
    }
    // Vose's method: each band that is under the mean has its column filled up by one that is over it.
    let mean = weights.iter().sum::<f64>() / weights.len() as f64;
    let (mut under, mut over): (Vec<_>, Vec<_>) =
        (0..bands.len()).partition(|&it| weights[it] < mean);
    while let Some((small, large)) = under.pop().zip(over.pop()) {
        (bands[small].stays, bands[small].alias) = (
            (weights[small] / mean * f64::from(COIN)) as u32,
            large as u32,
        );
        weights[large] -= mean - weights[small];
        if weights[large] < mean {
            &mut under
        } else {
            &mut over
        }
        .push(large);
    }
    bands
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_key_is_drawn_as_often_as_its_rank_says() {
        const DRAWS: usize = 400_000;
        for (count, exponent) in [(1, 0.99), (7, 0.0), (1000, 0.99), (1000, 0.3), (300, 2.0)] {
            let (keys, random) = (
                Keys::new(count, exponent),
                &mut crate::random::Stream::new(1, &[]).quick(),
            );
            let mut drawn = vec![0.0; count as usize];
            for _ in 0..DRAWS / 5 {
                let [[a, b], [c, d]] = keys.draw_pairs(random);
                [a, b, c, d, keys.draw(random)]
                    .iter()
                    .for_each(|&key| drawn[key as usize] += 1.0);
            }
            let weight = |rank: u64| (rank as f64).powf(-exponent);
            let total: f64 = (1..=count).map(weight).sum();
            for rank in 1..=count {
                let (expected, drawn) = (
                    DRAWS as f64 * weight(rank) / total,
                    drawn[(rank * SPREAD % count) as usize],
                );
                assert!(
                    (drawn - expected).abs() < 5.0 * expected.sqrt() + 2.0,
                    "{rank} of {count}: {drawn}, not {expected}"
                );
            }
        }
    }
}
