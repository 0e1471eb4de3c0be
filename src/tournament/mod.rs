//! Plays many deals between strategies, and says how sure the result is.
//!
//! A deal is the unit throughout: of the luck, of the statistics and of the work. Its results
//! depend on the seed and its number alone, and they are summed as integers, so no split over
//! threads or machines can change a count.

pub(crate) mod bot;
mod circle;
mod in_lanes;
mod interval;
mod ledger;
mod merge;
mod monitor;
mod parallel;
mod plan;
pub(crate) mod record;
mod referee;
mod request;
mod retirement;
mod schedule;
mod standings;
mod tally;
#[cfg(test)]
mod tests;
mod totals;
mod transcripts;
mod workers;

pub(crate) use merge::{Part, merge};
pub(crate) use monitor::{Failure, Misplay, Monitor};
pub(crate) use plan::{Ending, Notes, Plan, lacks_deals};
pub(crate) use request::{Format, Request, SLOW_ROUNDS};
pub(crate) use schedule::Rules;
pub(crate) use standings::restate;
pub(crate) use transcripts::TranscriptSink;
pub(crate) use workers::{News, Stall, Workers, is_worker};
