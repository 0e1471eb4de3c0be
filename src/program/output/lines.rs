//! Reading any output as lines of hashed words, in bounded memory.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::io::{self, BufRead};

/// Longer lines and words are read in pieces.
const LINE_WORDS: usize = 64;
const WORD_BYTES: usize = 256;

/// After a number these belong to it, since a program may choose its unit to suit the figure.
const TIME_UNITS: [&str; 12] = [
    "ns", "us", "µs", "ms", "s", "sec", "secs", "second", "seconds", "m", "min", "minutes",
];
const RATE_ENDINGS: [&str; 4] = ["/s", "/sec", "ops", "hz"];

#[derive(Default)]
pub(super) struct Line {
    pub(super) offset: u64,
    /// Its words and punctuation, without the numbers.
    pub(super) wording: u64,
    /// Its punctuation, and how many words lie between.
    pub(super) layout: u64,
    pub(super) words: Vec<u64>,
    /// The words that have a digit in them.
    pub(super) numbers: Vec<u64>,
    /// The byte that ended the last word, and what may continue that word.
    last_end: u8,
    may_follow: Sequel,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Sequel {
    #[default]
    Nothing,
    Unit,
    /// Three more digits, as in `1,024`. A number that follows no space is taken for a CSV's field.
    Thousands,
}

pub(super) fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

fn is_unit(word: &[u8]) -> bool {
    let ends_with = |ending: &&str| {
        word.len()
            .checked_sub(ending.len())
            .is_some_and(|at| word[at..].eq_ignore_ascii_case(ending.as_bytes()))
    };
    TIME_UNITS.iter().any(|it| it.as_bytes() == word) || RATE_ENDINGS.iter().any(ends_with)
}

impl Line {
    /// Takes a word, which may be empty, and the byte that ended it.
    fn add(&mut self, word: &[u8], end: u8) {
        let digits = word.iter().take_while(|it| it.is_ascii_digit()).count();
        let is_thousands = self.may_follow == Sequel::Thousands && digits == 3;
        if !is_thousands && self.last_end.is_ascii_punctuation() {
            (self.wording, self.layout) = (
                hash((self.wording, self.last_end)),
                hash((self.layout, self.last_end)),
            );
        }
        let first_digit = word.iter().position(u8::is_ascii_digit);
        if is_thousands || self.may_follow == Sequel::Unit && first_digit.is_none() && is_unit(word)
        {
            for last in [self.words.last_mut(), self.numbers.last_mut()]
                .into_iter()
                .flatten()
            {
                *last = hash((*last, word));
            }
        } else if !word.is_empty() {
            // The letters of a label, such as `phase2`, tell its line from others.
            let letters = word[..first_digit.unwrap_or(word.len())]
                .iter()
                .rposition(u8::is_ascii_alphabetic);
            let text = first_digit.map_or(word, |_| &word[..letters.map_or(0, |it| it + 1)]);
            (self.wording, self.layout) = (
                hash((self.wording, text, first_digit.is_some())),
                hash(self.layout),
            );
            self.words.push(hash(word));
            self.numbers.extend(first_digit.and(self.words.last()));
        }
        self.may_follow = match (end, word) {
            (b',', _)
                if digits == word.len()
                    && (1..=3).contains(&digits)
                    && (is_thousands || self.last_end == b' ') =>
            {
                Sequel::Thousands
            }
            (b' ', []) if self.may_follow == Sequel::Unit => Sequel::Unit,
            (b' ', _) if first_digit.is_some() => Sequel::Unit,
            _ => Sequel::Nothing,
        };
        self.last_end = end;
    }
}

pub(super) fn scan(mut text: impl BufRead, mut take: impl FnMut(&Line)) -> io::Result<()> {
    let is_in_word: [bool; 256] = std::array::from_fn(|byte| {
        let byte = byte as u8;
        byte.is_ascii_alphanumeric() || !byte.is_ascii() || b".-+_%/".contains(&byte)
    });
    let (mut line, mut word, mut offset) = (Line::default(), Vec::new(), 0);
    while let bytes @ [_, ..] = text.fill_buf()? {
        let room = &bytes[..bytes.len().min(WORD_BYTES - word.len())];
        let length = room
            .iter()
            .take_while(|&&it| is_in_word[usize::from(it)])
            .count();
        word.extend(&room[..length]);
        let end = room.get(length).copied();
        let read = length + usize::from(end.is_some());
        text.consume(read);
        offset += read as u64;
        if end.is_some() || word.len() == WORD_BYTES {
            line.add(&word, end.unwrap_or(b' '));
            word.clear();
            if matches!(end, Some(b'\n' | b'\r')) || line.words.len() == LINE_WORDS {
                take(&line);
                line = Line {
                    offset,
                    ..Line::default()
                };
            }
        }
    }
    if offset > line.offset {
        line.add(&word, b'\n');
        take(&line);
    }
    Ok(())
}
