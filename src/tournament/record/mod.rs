//! The record of a Duo tournament.
//!
//! The integer totals are the data. Rates, intervals and verdicts are saved for other readers, and
//! croupier works them out afresh.

mod validate;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use std::fmt;

/// The most rounds or games at one table. With a million turns in each, every total still fits 64 bits.
pub(crate) const MAX_ROUNDS: u64 = 1_000_000_000_000;
pub(crate) const MAX_SHARDS: u64 = 1_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tournament {
    pub(crate) mode: Mode,
    pub(crate) max_turns: u32,
    /// With `--to`: whole games were judged, each to this many points.
    pub(crate) to: Option<u32>,
    /// With `--forfeit`.
    #[serde(default)]
    pub(crate) forfeit: bool,
    /// `--move-time`, where it can change a count: with `--forfeit` and a bot.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) move_seconds: Option<f64>,
    /// With `--until-decided`: win rates that differ by less than this count as equal.
    pub(crate) margin: Option<f64>,
    pub(crate) shard: Option<Shard>,
    pub(crate) threads: usize,
    /// What ended the run early, unless that was a signal alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) failure: Option<String>,
    #[serde(flatten)]
    pub(crate) tables: Tables,
}

/// Who meets whom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Mode {
    /// All the entrants share one table.
    Table,
    /// Each strategy meets three `eager` players.
    Survey,
    /// Each strategy meets each other, one on one, in the order of [`pairs`].
    Pairs,
    /// Each strategy meets one baseline, one on one.
    Against,
}

/// Slice `index` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Shard {
    pub(crate) index: u64,
    pub(crate) count: u64,
}

/// A lone table's fields stand at the top of the record.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum Tables {
    One(Table),
    Several(Several),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Several {
    engine: u32,
    seed: u64,
    tables: Vec<Table>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Table {
    pub(crate) engine: u32,
    pub(crate) seed: u64,
    /// With `--to`. Wins, win rates and `unfinished` are then of games.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) games: Option<u64>,
    pub(crate) rounds: u64,
    pub(crate) turns: u64,
    pub(crate) unfinished: u64,
    pub(crate) seconds: f64,
    pub(crate) deals: u64,
    /// The deals of the whole run, all its shards together, had nothing stopped it early.
    pub(crate) planned_deals: u64,
    pub(crate) entrants: Vec<Entrant>,
    #[serde(default)]
    pub(crate) differences: Vec<Difference>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entrant {
    pub(crate) name: String,
    /// Of a bot.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) command: Option<String>,
    /// If its author gave one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) version: Option<String>,
    pub(crate) wins: u64,
    pub(crate) points: u64,
    /// For each entrant, the sum over deals of that one's wins times this one's.
    pub(crate) win_products: Vec<u64>,
    pub(crate) win_rate: f64,
    pub(crate) interval: [f64; 2],
    /// The sum over deals of its points squared. Older records lack it, and so the interval too.
    pub(crate) point_squares: Option<u64>,
    /// Of its points per round, or per game.
    pub(crate) points_interval: Option<[f64; 2]>,
    /// In rounds.
    #[serde(default)]
    pub(crate) forfeits: u64,
    /// Whether it was, by the end of this table.
    #[serde(default)]
    pub(crate) retired: bool,
}

/// The win rate of entrant `first` less that of entrant `second`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Difference {
    pub(crate) first: usize,
    pub(crate) second: usize,
    pub(crate) difference: f64,
    pub(crate) interval: [f64; 2],
    pub(crate) verdict: Verdict,
}

/// How the first of two entrants compares with the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Verdict {
    Better,
    Worse,
    /// Within the margin of `--until-decided`.
    Equal,
    Undecided,
}

/// Every pair of `0..count`, the lower one first.
pub(crate) fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(move |first| (first + 1..count).map(move |second| (first, second)))
}

impl Tables {
    /// `tables` must not be empty.
    pub(crate) fn new(mode: Mode, mut tables: Vec<Table>) -> Self {
        match mode {
            Mode::Table => Self::One(tables.swap_remove(0)),
            Mode::Survey | Mode::Pairs | Mode::Against => Self::Several(Several {
                engine: tables[0].engine,
                seed: tables[0].seed,
                tables,
            }),
        }
    }
}

/// Written out, since an untagged enum would not say which field is wrong.
impl<'de> Deserialize<'de> for Tables {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let fields = Value::deserialize(deserializer)?;
        match fields.get("tables") {
            Some(_) => Several::deserialize(fields).map(Self::Several),
            None => Table::deserialize(fields).map(Self::One),
        }
        .map_err(D::Error::custom)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl Tournament {
    /// Whether not one deal was played to its end.
    pub(crate) fn is_empty(&self) -> bool {
        self.tables().iter().all(|table| table.deals == 0)
    }

    /// Never empty in a valid record.
    pub(crate) fn tables(&self) -> &[Table] {
        match &self.tables {
            Tables::One(table) => std::slice::from_ref(table),
            Tables::Several(several) => &several.tables,
        }
    }

    /// The strategies of a `--pairs` run. The first one meets all the others first.
    pub(crate) fn paired_names(&self) -> Vec<&str> {
        let tables = self.tables();
        let others = tables.iter().take((2 * tables.len()).isqrt());
        let entrants = [&tables[0].entrants[0]].into_iter();
        let entrants = entrants.chain(others.map(|table| &table.entrants[1]));
        entrants.map(|entrant| entrant.name.as_str()).collect()
    }

    /// What is won or lost: a round or a game.
    pub(crate) fn unit(&self) -> &'static str {
        self.to.map_or("round", |_| "game")
    }
}

impl Table {
    pub(crate) fn names(&self) -> Vec<&str> {
        self.entrants.iter().map(|e| e.name.as_str()).collect()
    }

    /// The rounds, or with `--to` the games.
    pub(crate) fn contests(&self) -> u64 {
        self.games.unwrap_or(self.rounds)
    }
}

impl Entrant {
    /// What it is, beyond its name. A version stands for a command, which may differ between machines.
    pub(crate) fn identity(&self) -> String {
        match (&self.version, &self.command) {
            (Some(version), _) => format!("version {version:?}"),
            (None, Some(command)) => format!("the command {command:?}"),
            (None, None) => "a strategy with no version".to_owned(),
        }
    }
}
