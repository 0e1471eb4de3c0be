//! Duo, an UNO-like shedding game.
