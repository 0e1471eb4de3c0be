//! Duo tournaments.
