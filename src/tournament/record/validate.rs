//! Totals that no tournament could have come to.

use super::{Entrant, MAX_ROUNDS, MAX_SHARDS, Mode, Shard, Table, Tournament, pairs};
use crate::duo::MOST_ROUNDS;

/// The points of the whole deck.
const MAX_POINTS: u64 = 1560;

impl Tournament {
    /// Says what is wrong with a record whose parts contradict each other.
    pub(crate) fn validate(&self) -> Result<(), String> {
        let tables = self.tables();
        require(!tables.is_empty(), "it has no table")?;
        require(self.threads > 0, "its threads are 0")?;
        for table in tables {
            table.validate(self.max_turns)?;
            require(
                table.games.is_some() == self.to.is_some(),
                "it has only one of to and games",
            )?;
            require(
                (table.engine, table.seed) == (tables[0].engine, tables[0].seed),
                "its tables differ in engine or seed",
            )?;
        }
        let seat = |players| tables.iter().all(|table| table.entrants.len() == players);
        let has_same_baseline = |table: &Table| table.names()[1] == tables[0].names()[1];
        let fits_mode = match self.mode {
            Mode::Table => tables.len() == 1,
            Mode::Survey => seat(4),
            Mode::Against => seat(2) && tables.iter().all(has_same_baseline),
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
    fn validate(&self, max_turns: u32) -> Result<(), String> {
        let seats = self.entrants.len() as u64;
        require((2..=7).contains(&seats), "a table needs 2 to 7 entrants")?;
        require(
            self.deals <= self.planned_deals && self.planned_deals <= MAX_ROUNDS.div_ceil(seats),
            "a table has too many deals",
        )?;
        require(
            self.contests() == self.deals * seats,
            "the rounds or games are not the deals times the entrants",
        )?;
        require(
            (self.contests()..=self.contests() * MOST_ROUNDS).contains(&self.rounds),
            "the rounds do not fit the games",
        )?;
        let wins: u128 = self.entrants.iter().map(|e| u128::from(e.wins)).sum();
        require(
            wins + u128::from(self.unfinished) == self.contests().into(),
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
        self.entrants
            .iter()
            .try_for_each(|entrant| self.validate_entrant(entrant))?;
        require(
            self.products_fit_wins(),
            "the win_products do not fit the wins",
        )
    }

    fn validate_entrant(&self, entrant: &Entrant) -> Result<(), String> {
        let rounds_won = self.games.map_or(entrant.wins, |_| self.rounds);
        require(
            entrant.points <= rounds_won * MAX_POINTS,
            "an entrant has more points than its wins can score",
        )?;
        require(
            entrant.forfeits <= self.rounds,
            "an entrant has more forfeits than there are rounds",
        )?;
        let least = u128::from(entrant.points).pow(2);
        require(
            (entrant.point_squares)
                .is_none_or(|sum| u128::from(sum) * u128::from(self.deals) >= least),
            "the point_squares do not fit the points",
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
