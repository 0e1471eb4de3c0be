//! Latency histograms.

use base64::prelude::{BASE64_STANDARD, Engine};
use hdrhistogram::Histogram;
use hdrhistogram::serialization::{Deserializer, Serializer, V2DeflateSerializer};
use serde::{Deserialize, Serialize, de, ser};
use std::time::Duration;

/// A percentile with fewer samples beyond it says more about luck than about the tail.
const MIN_BEYOND: u64 = 10;

/// Nanoseconds, to 1%. In a record it is HdrHistogram's compressed form in base64.
#[derive(Clone, Debug)]
pub(crate) struct Latencies(Histogram<u64>);

/// A summary of [`Latencies`], in nanoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Percentiles {
    pub(crate) samples: u64,
    pub(crate) p50: Option<u64>,
    pub(crate) p99: Option<u64>,
    pub(crate) p999: Option<u64>,
    pub(crate) max: Option<u64>,
}

impl Default for Latencies {
    /// Sized up front for an hour, so that recording never allocates.
    fn default() -> Self {
        Self(Histogram::new_with_max(3_600_000_000_000, 2).expect("the bounds are valid"))
    }
}

impl Latencies {
    #[inline]
    pub(crate) fn record(&mut self, latency: Duration) {
        self.0.saturating_record(latency.as_nanos() as u64);
    }

    pub(crate) fn record_many(&mut self, latency: Duration, count: u64) {
        self.0.saturating_record_n(latency.as_nanos() as u64, count);
    }

    /// However few samples lie beyond it.
    pub(crate) fn at(&self, quantile: f64) -> u64 {
        self.0.value_at_quantile(quantile)
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.0
            .add(&other.0)
            .expect("all that are measured have the same bounds");
    }

    /// The latency that one sample in `one_in` exceeds, if enough of them do.
    pub(crate) fn exceeded_by(&self, one_in: u64) -> Option<u64> {
        (self.0.len() / one_in >= MIN_BEYOND).then(|| self.at(1.0 - 1.0 / one_in as f64))
    }

    pub(crate) fn percentiles(&self) -> Percentiles {
        Percentiles {
            samples: self.0.len(),
            p50: self.exceeded_by(2),
            p99: self.exceeded_by(100),
            p999: self.exceeded_by(1000),
            max: (!self.0.is_empty()).then(|| self.0.max()),
        }
    }
}

impl Serialize for Latencies {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut bytes = Vec::new();
        V2DeflateSerializer::new()
            .serialize(&self.0, &mut bytes)
            .map_err(ser::Error::custom)?;
        serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
    }
}

impl<'de> Deserialize<'de> for Latencies {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = BASE64_STANDARD.decode(String::deserialize(deserializer)?);
        let read = |bytes: Vec<u8>| Deserializer::new().deserialize(&mut &*bytes).ok();
        let latencies = bytes.ok().and_then(read).map(Self);
        latencies.ok_or_else(|| de::Error::custom("invalid latency histogram"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn up_to(ns: u64) -> Latencies {
        let mut latencies = Latencies::default();
        (1..=ns).for_each(|ns| latencies.record(Duration::from_nanos(ns)));
        latencies
    }

    #[test]
    fn a_percentile_needs_ten_samples_beyond_it() {
        let known = |samples| {
            let Percentiles { p50, p99, p999, .. } = up_to(samples).percentiles();
            [p50, p99, p999].iter().flatten().count()
        };
        let samples = [19, 20, 999, 1000, 9999, 10_000];
        assert_eq!(samples.map(known), [0, 1, 1, 2, 2, 3]);
        assert_eq!(up_to(200).percentiles().p50, Some(100));
    }

    #[test]
    fn a_histogram_survives_a_record() {
        let saved = serde_json::to_string(&up_to(50_000)).unwrap();
        let read: Latencies = serde_json::from_str(&saved).unwrap();
        assert_eq!(read.percentiles(), up_to(50_000).percentiles());
    }
}
