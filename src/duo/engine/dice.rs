//! Random streams, each a pure function of the seed and of what it is for.

/// A strategy's own random numbers. They repeat with the seed, and rolling them never changes
/// the cards.
#[derive(Clone, Debug)]
pub struct Dice(u64);

impl Dice {
    /// wyrand's two constants.
    pub(in crate::duo) const STEP: u64 = 0x2d35_8dcc_aa6c_78a5;
    pub(in crate::duo) const MIX: u64 = 0x8bb8_4b93_962e_acc9;

    /// Dice of your own, as for a test. The same seed gives the same rolls.
    pub fn seeded(seed: u64) -> Self {
        Self(scramble(seed))
    }

    /// A uniform number in `0..bound`, or 0 if `bound` is 0.
    #[inline(always)]
    pub fn below(&mut self, bound: usize) -> usize {
        // Without rejection the bias is at most bound / 2^64, which no tournament can see.
        ((u128::from(self.roll()) * bound as u128) >> 64) as usize
    }

    /// One step of wyrand: a third of SplitMix64's instructions, and most turns take one.
    #[inline(always)]
    pub(crate) fn roll(&mut self) -> u64 {
        self.skip(1);
        let product = u128::from(self.0) * u128::from(self.0 ^ Self::MIX);
        (product >> 64) as u64 ^ product as u64
    }

    /// Passes over that many rolls.
    #[inline(always)]
    pub(crate) fn skip(&mut self, rolls: u64) {
        self.0 = self.0.wrapping_add(rolls.wrapping_mul(Self::STEP));
    }

    /// What `new` makes the same dice from.
    #[inline(always)]
    pub(crate) fn key(&self) -> u64 {
        self.0
    }

    #[inline(always)]
    pub(crate) fn new(key: u64) -> Self {
        Self(key)
    }
}

/// The source of all the streams of one deal.
#[derive(Clone, Copy)]
pub(crate) struct Streams {
    key: u64,
}

impl Streams {
    #[inline(always)]
    pub(crate) fn new(seed: u64, deal: u64) -> Self {
        Self {
            key: scramble(scramble(seed) ^ deal),
        }
    }

    #[inline(always)]
    pub(crate) fn talon(self) -> Dice {
        self.stream(0)
    }

    #[inline(always)]
    pub(crate) fn seating(self) -> Dice {
        self.stream(1)
    }

    #[inline(always)]
    pub(crate) fn strategy(self, rotation: usize, seat: usize) -> Dice {
        self.stream(2 + (rotation * 8 + seat) as u64)
    }

    #[inline(always)]
    fn stream(self, number: u64) -> Dice {
        Dice::new(scramble(self.key ^ number))
    }
}

/// SplitMix64's output function: a bijection under which neighbouring keys land far apart.
#[inline(always)]
fn scramble(key: u64) -> u64 {
    let key = key.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let key = (key ^ key >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let key = (key ^ key >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    key ^ key >> 31
}
