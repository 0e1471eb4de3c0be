//! The dealer's decisions and accounts: a state machine with no threads, signals or output.

use serde::{Deserialize, Serialize};

/// Every arrival is either seated or turned away.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Accounts {
    pub(crate) arrivals: u64,
    pub(crate) seated: u64,
    pub(crate) turned_away: u64,
    /// Games played to a win.
    pub(crate) games: u64,
}

/// What the dealer does next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    /// Start a player, and call `seat_taken` if that succeeds.
    Seat { game: u64, seat: usize },
    /// Tell this many arrivals that the table is full.
    TurnAway(u64),
    /// Nothing, until somebody arrives or the game ends.
    Wait,
    /// All the games that were asked for have been played.
    Close,
}

/// Refusals go out in batches, few enough that a flood of them cannot delay a stop or a new game.
const BATCH: u64 = 64;

pub(super) struct Dealer {
    seats: usize,
    taken: usize,
    auto: bool,
    games_wanted: Option<u64>,
    accounts: Accounts,
}

impl Dealer {
    /// With `auto`, the dealer fills the seats itself, and every other arrival finds them taken.
    pub(super) fn new(seats: usize, auto: bool, games_wanted: Option<u64>) -> Self {
        Self {
            seats,
            taken: 0,
            auto,
            games_wanted,
            accounts: Accounts::default(),
        }
    }

    pub(super) fn arrive(&mut self, arrivals: u64) {
        self.accounts.arrivals += arrivals;
    }

    pub(super) fn next_step(&mut self) -> Step {
        let accounts = self.accounts;
        let unanswered = accounts.arrivals - accounts.seated - accounts.turned_away;
        if Some(accounts.games) == self.games_wanted {
            Step::Close
        } else if self.taken < self.seats && (self.auto || unanswered > 0) {
            self.arrive(self.auto.into());
            Step::Seat {
                game: accounts.games,
                seat: self.taken,
            }
        } else if unanswered > 0 {
            self.accounts.turned_away += unanswered.min(BATCH);
            Step::TurnAway(unanswered.min(BATCH))
        } else {
            Step::Wait
        }
    }

    /// Returns true if that was the last seat, so that the game starts.
    pub(super) fn seat_taken(&mut self) -> bool {
        self.accounts.seated += 1;
        self.taken += 1;
        self.taken == self.seats
    }

    pub(super) fn game_won(&mut self) {
        self.accounts.games += 1;
        self.taken = 0;
    }

    /// Turns away whoever is still unanswered.
    pub(super) fn close(self) -> Accounts {
        Accounts {
            turned_away: self.accounts.arrivals - self.accounts.seated,
            ..self.accounts
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Stream;

    /// Takes steps until there is nothing to do.
    fn settle(dealer: &mut Dealer) -> Vec<Step> {
        let mut steps = Vec::new();
        while let step @ (Step::Seat { .. } | Step::TurnAway(_)) = dealer.next_step() {
            if matches!(step, Step::Seat { .. }) {
                dealer.seat_taken();
            }
            steps.push(step);
        }
        steps
    }

    fn seats(game: u64, seats: std::ops::Range<usize>) -> Vec<Step> {
        seats.map(|seat| Step::Seat { game, seat }).collect()
    }

    #[test]
    fn arrivals_fill_the_seats_in_order_and_the_rest_are_turned_away() {
        let mut dealer = Dealer::new(4, false, None);
        assert_eq!(dealer.next_step(), Step::Wait);
        dealer.arrive(3);
        assert_eq!(settle(&mut dealer), seats(0, 0..3));
        dealer.arrive(3);
        assert_eq!(
            settle(&mut dealer),
            [Step::Seat { game: 0, seat: 3 }, Step::TurnAway(2)]
        );
        dealer.game_won();
        dealer.arrive(1);
        assert_eq!(settle(&mut dealer), seats(1, 0..1));
        assert_eq!(
            dealer.close(),
            Accounts {
                arrivals: 7,
                seated: 5,
                turned_away: 2,
                games: 1
            }
        );
    }

    #[test]
    fn auto_fills_the_seats_itself_and_closes_after_its_games() {
        let mut dealer = Dealer::new(4, true, Some(1));
        dealer.arrive(1);
        assert_eq!(
            settle(&mut dealer),
            [seats(0, 0..4), vec![Step::TurnAway(1)]].concat()
        );
        dealer.game_won();
        assert_eq!(dealer.next_step(), Step::Close);
        assert_eq!(
            dealer.close(),
            Accounts {
                arrivals: 5,
                seated: 4,
                turned_away: 1,
                games: 1
            }
        );
    }

    #[test]
    fn an_arrival_whose_thread_did_not_start_is_turned_away() {
        let mut dealer = Dealer::new(4, true, None);
        assert_eq!(dealer.next_step(), Step::Seat { game: 0, seat: 0 });
        assert_eq!(
            dealer.close(),
            Accounts {
                arrivals: 1,
                seated: 0,
                turned_away: 1,
                games: 0
            }
        );
    }

    #[test]
    fn every_arrival_gets_exactly_one_answer() {
        let mut random = Stream::new(1, &[]);
        let mut dealer = Dealer::new(5, false, None);
        let (mut arrived, mut answered) = (0, 0);
        for _ in 0..1000 {
            let arrivals = random.below(3).pow(8) as u64;
            dealer.arrive(arrivals);
            arrived += arrivals;
            for step in settle(&mut dealer) {
                answered += if let Step::TurnAway(count) = step {
                    count
                } else {
                    1
                };
            }
            assert_eq!(arrived, answered);
            if dealer.taken == 5 && random.below(2) == 0 {
                dealer.game_won();
            }
        }
    }
}
