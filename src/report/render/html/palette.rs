//! One colour to a name, throughout a page.

use plotters::style::RGBColor;

/// Okabe and Ito's set without its yellow, which is faint on white, and then four of Paul Tol's.
/// Both are made to be told apart with any kind of colour blindness.
const COLOURS: [u32; 11] = [
    0x0072b2, 0xd55e00, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0x000000, 0x882255, 0x999933,
    0x888888, 0x332288,
];

/// Names in the order in which they got their colours. Our own backends have the same on every page.
pub(super) struct Palette(Vec<String>);

impl Default for Palette {
    fn default() -> Self {
        let ours = ["adaptive", "pthread", "std", "futex", "ring", "croupier"];
        Self(ours.map(String::from).into())
    }
}

impl Palette {
    /// The name's colour, and a number from which to pick its marker.
    pub(super) fn style(&mut self, name: &str) -> (RGBColor, usize) {
        let index = self.index(name).unwrap_or_else(|| {
            self.0.push(name.to_owned());
            self.0.len() - 1
        });
        (colour(index), index)
    }

    /// A bar has its label beside it, so it needs a colour of its own only if its name has one.
    pub(super) fn bar(&self, name: &str) -> RGBColor {
        self.index(name).map_or(RGBColor(0xa8, 0xb8, 0xc8), colour)
    }

    fn index(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|known| known == name)
    }
}

fn colour(index: usize) -> RGBColor {
    let [_, red, green, blue] = COLOURS[index % COLOURS.len()].to_be_bytes();
    RGBColor(red, green, blue)
}
