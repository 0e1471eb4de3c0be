//! One card: a colour and a face.

use std::fmt;
use std::sync::LazyLock;

/// A card's colour. They are ordered as listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Colour {
    /// The first colour.
    Blue,
    /// The second colour.
    Red,
    /// The third colour.
    Green,
    /// The fourth colour.
    Yellow,
}

impl Colour {
    /// All four, in order.
    pub const ALL: [Self; 4] = [Self::Blue, Self::Red, Self::Green, Self::Yellow];

    /// The colour that the low two bits of `index` stand for.
    #[inline(always)]
    pub(crate) const fn from_index(index: u32) -> Self {
        match index % 4 {
            0 => Self::Blue,
            1 => Self::Red,
            2 => Self::Green,
            _ => Self::Yellow,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        ["blue", "red", "green", "yellow"][self as usize]
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What a card shows besides its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Face {
    /// 1 to 10. Fits on its colour or its number.
    Number(u8),
    /// Fits on anything.
    Joker,
    /// Fits on its colour, and adds 2 to the pending draw.
    Double,
    /// Fits on anything, and adds 1 to the pending pause.
    Block,
    /// Fits on its colour, and lets the player name the next one.
    Change,
}

impl Face {
    /// By rank.
    pub(super) const NAMES: [&str; 14] = [
        "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "joker", "double", "block", "change",
    ];

    /// The face's place within a colour.
    #[inline]
    pub(crate) const fn rank(self) -> u8 {
        match self {
            Self::Number(number) => number - 1,
            Self::Joker => 10,
            Self::Double => 11,
            Self::Block => 12,
            Self::Change => 13,
        }
    }
}

impl fmt::Display for Face {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            special => f.pad(Self::NAMES[usize::from(special.rank())]),
        }
    }
}

/// One of the 56 different cards. It prints as `red-5` or `blue-joker`, and sorts by colour and
/// then by face.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Card(
    /// 16 × colour + rank: the card's bit in a `Mask`.
    u8,
);

impl Card {
    /// The card with this colour and face.
    ///
    /// # Panics
    ///
    /// If the face is a number outside 1 to 10.
    #[inline]
    pub const fn new(colour: Colour, face: Face) -> Self {
        assert!(
            !matches!(face, Face::Number(0 | 11..)),
            "Duo's numbers are 1 to 10"
        );
        Self(colour as u8 * 16 + face.rank())
    }

    /// The printed colour.
    #[inline(always)]
    pub const fn colour(self) -> Colour {
        Colour::from_index(self.0 as u32 / 16)
    }

    /// The number or special that the card shows.
    #[inline(always)]
    pub const fn face(self) -> Face {
        match self.0 % 16 {
            rank @ 0..10 => Face::Number(rank + 1),
            10 => Face::Joker,
            11 => Face::Double,
            12 => Face::Block,
            _ => Face::Change,
        }
    }

    /// What the winner scores if this card is left in another hand.
    pub const fn points(self) -> u32 {
        match self.face() {
            Face::Number(number) => number as u32,
            Face::Double | Face::Change => 20,
            Face::Joker | Face::Block => 50,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        static NAMES: LazyLock<[String; 64]> = LazyLock::new(|| {
            let name = |card: Card| format!("{}-{}", card.colour(), card.face());
            std::array::from_fn(|index| name(Card::from_index(index as u32)))
        });
        &NAMES[usize::from(self.0)]
    }

    #[inline(always)]
    pub(crate) const fn from_index(index: u32) -> Self {
        Self(index as u8)
    }

    #[inline(always)]
    pub(crate) const fn index(self) -> u32 {
        self.0 as u32
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
