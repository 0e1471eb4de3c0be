//! The record of a Duo tournament.
//!
//! The integer totals are the data. Rates, intervals and verdicts are saved for other readers, and
//! croupier works them out afresh.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use std::fmt;

/// The most rounds at one table. With a million turns in each, every total still fits 64 bits.
pub(crate) const MAX_ROUNDS: u64 = 1_000_000_000_000;
pub(crate) const MAX_SHARDS: u64 = 1_000_000;
/// The points of the whole deck.
const MAX_POINTS: u64 = 1560;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tournament {
    pub(crate) mode: Mode,
    pub(crate) max_turns: u32,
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Table {
    pub(crate) engine: u32,
    pub(crate) seed: u64,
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entrant {
    pub(crate) name: String,
    pub(crate) wins: u64,
    pub(crate) points: u64,
    /// For each entrant, the sum over deals of that one's wins times this one's.
    pub(crate) win_products: Vec<u64>,
    pub(crate) win_rate: f64,
    pub(crate) interval: [f64; 2],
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
            Mode::Survey | Mode::Pairs => Self::Several(Several {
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

    /// Says what is wrong with a record whose parts contradict each other.
    pub(super) fn validate(&self) -> Result<(), String> {
        let tables = self.tables();
        require(!tables.is_empty(), "it has no table")?;
        require(self.threads > 0, "its threads are 0")?;
        for table in tables {
            table.validate(self.max_turns)?;
            require(
                (table.engine, table.seed) == (tables[0].engine, tables[0].seed),
                "its tables differ in engine or seed",
            )?;
        }
        let seat = |players| tables.iter().all(|table| table.entrants.len() == players);
        let fits_mode = match self.mode {
            Mode::Table => tables.len() == 1,
            Mode::Survey => seat(4),
            Mode::Pairs => seat(2) && self.lists_every_pair(),
        };
        require(fits_mode, "its tables do not fit its mode")?;
        require(
            self.margin.is_none_or(|margin| {
                (0.0..=1.0).contains(&margin) && self.mode == Mode::Table && seat(2)
            }),
            "its margin is not a fraction, or not for two entrants",
        )?;
        require(
            self.shard.is_none_or(|Shard { index, count }| {
                (1..=count).contains(&index) && count <= MAX_SHARDS && self.margin.is_none()
            }),
            "its shard is impossible",
        )
    }

    fn lists_every_pair(&self) -> bool {
        let names = self.paired_names();
        let listed = self.tables().iter().map(|table| table.names());
        listed.eq(pairs(names.len()).map(|(first, second)| [names[first], names[second]]))
    }
}

impl Table {
    pub(crate) fn names(&self) -> Vec<&str> {
        self.entrants.iter().map(|e| e.name.as_str()).collect()
    }

    fn validate(&self, max_turns: u32) -> Result<(), String> {
        let seats = self.entrants.len() as u64;
        require((2..=7).contains(&seats), "a table needs 2 to 7 entrants")?;
        require(
            self.deals <= self.planned_deals && self.planned_deals <= MAX_ROUNDS.div_ceil(seats),
            "a table has too many deals",
        )?;
        require(
            self.rounds == self.deals * seats,
            "the rounds are not the deals times the entrants",
        )?;
        let wins: u128 = self.entrants.iter().map(|e| u128::from(e.wins)).sum();
        require(
            wins + u128::from(self.unfinished) == self.rounds.into(),
            "wins and unfinished rounds do not add up to the rounds",
        )?;
        require(self.turns >= self.rounds, "it has fewer turns than rounds")?;
        let most_turns = self.rounds.checked_mul(max_turns.into());
        require(
            max_turns <= 1_000_000 && most_turns.is_some_and(|most| self.turns <= most),
            "the turns exceed their limit",
        )?;
        require(
            (0.0..1e12).contains(&self.seconds),
            "the time taken is impossible",
        )?;
        require(
            self.entrants
                .iter()
                .all(|e| e.points <= e.wins * MAX_POINTS),
            "an entrant has more points than its wins can score",
        )?;
        require(
            self.products_fit_wins(),
            "the win_products do not fit the wins",
        )
    }

    fn products_fit_wins(&self) -> bool {
        let (entrants, seats) = (&self.entrants, self.entrants.len());
        let row_fits = |(own, entrant): (usize, &Entrant)| {
            let (wins, row) = (u128::from(entrant.wins), &entrant.win_products);
            // A deal has `seats` wins at most, and a variance cannot be negative.
            row.len() == seats
                && row.iter().map(|&p| u128::from(p)).sum::<u128>() <= wins * seats as u128
                && u128::from(row[own]) * u128::from(self.deals) >= wins * wins
        };
        entrants.iter().enumerate().all(row_fits)
            && pairs(seats).all(|(a, b)| entrants[a].win_products[b] == entrants[b].win_products[a])
    }
}

fn require(holds: bool, complaint: &str) -> Result<(), String> {
    holds.then_some(()).ok_or_else(|| complaint.to_owned())
}
