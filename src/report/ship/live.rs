//! The hands of a paced game, drawn again in place as they change.

use crate::report::render::terminal::Width;
use crate::ship::{Card, Event, Hand, median_rounds};
use crate::units::{count, counted};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// No eye follows more frames than this allows.
const FRAME: Duration = Duration::from_millis(40);

/// Follows a table's events, which must include every pass.
pub(crate) struct LiveTable {
    pace: Duration,
    game: u64,
    round: u64,
    seats: Vec<Seat>,
    /// The lines that the last frame takes on the screen.
    height: usize,
    drawn_at: Option<Instant>,
}

#[derive(Clone, Default)]
struct Seat {
    hand: Option<Hand>,
    /// The seats' events interleave, so a pass waits here until its round has all of them.
    passes: VecDeque<Card>,
}

impl LiveTable {
    pub(crate) fn new(players: usize, pace: Duration) -> Self {
        Self {
            pace,
            game: 0,
            round: 0,
            seats: vec![Seat::default(); players],
            height: 0,
            drawn_at: None,
        }
    }

    /// What to write for `event`, whose `line` goes above the table. Writing it twice prints the line
    /// twice. With no `screen`, as in a job in the background, only the line is written.
    pub(crate) fn show(&mut self, event: &Event, line: &str, screen: Option<Width>) -> String {
        let has_moved = self.follow(event);
        let Some(width) = screen else {
            self.height = 0;
            return line.to_owned();
        };
        let is_due = has_moved && self.drawn_at.is_none_or(|at| at.elapsed() >= FRAME);
        if !is_due && (line.is_empty() || self.height == 0) {
            return line.to_owned();
        }
        let erase = match self.height {
            0 => String::new(),
            height => format!("\r\x1b[{height}A\x1b[J"),
        };
        let frame = self.frame(width).unwrap_or_default();
        (self.height, self.drawn_at) = (frame.lines().count(), Some(Instant::now()));
        erase + line + &frame
    }

    /// Whether the table now looks different.
    fn follow(&mut self, event: &Event) -> bool {
        match *event {
            Event::Seated { game, seat, hand } => {
                (self.game, self.round, self.drawn_at) = (game, 0, None);
                self.seats[seat].hand = Some(hand);
                self.seats.iter().all(|seat| seat.hand.is_some())
            }
            Event::Passed { seat, card, .. } => {
                self.seats[seat].passes.push_back(card);
                self.pass_round().is_some()
            }
            Event::Finished { .. } | Event::Stopped(_) => {
                self.seats.fill(Seat::default());
                true
            }
            _ => false,
        }
    }

    fn pass_round(&mut self) -> Option<()> {
        let next = |seat: &Seat| seat.passes.front().copied();
        let mut arriving: Vec<_> = self.seats.iter().map(next).collect::<Option<_>>()?;
        arriving.rotate_right(1);
        for (seat, card) in self.seats.iter_mut().zip(arriving) {
            seat.hand.as_mut()?.swap(seat.passes.pop_front()?, card);
        }
        self.round += 1;
        Some(())
    }

    /// None unless every seat is taken.
    fn frame(&self, width: Width) -> Option<String> {
        let median = median_rounds(self.seats.len());
        let title = format!(
            "Game {}, round {}. A typical game takes {} rounds, or {}.",
            self.game,
            count(self.round),
            count(median),
            roughly(self.pace.as_secs_f64() * median as f64)
        );
        let mut frame = format!("\n{}\n", width.item(&title));
        for (number, seat) in self.seats.iter().enumerate() {
            let suits = seat.hand?.by_suit();
            let padded = |card: &Card| format!("{:>3}", card.to_string());
            let mut cards = Vec::from_iter(suits.iter().flatten().map(padded));
            let rest = cards.split_off(suits[0].len()).join(" ");
            let (longest, meter) = (cards.join(" "), "#".repeat(cards.len()));
            let line = format!("[{meter:.<7}] \x1b[1m{longest}\x1b[0m {rest}");
            frame += &(width.hanging(&format!("  seat {number}  "), &line) + "\n");
        }
        Some(frame)
    }
}

fn roughly(seconds: f64) -> String {
    let (length, unit) = match seconds {
        ..120.0 => (1.0, "second"),
        ..7200.0 => (60.0, "minute"),
        _ => (3600.0, "hour"),
    };
    counted((seconds / length).ceil() as u64, unit)
}
