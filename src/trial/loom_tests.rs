//! The lobby under loom.

use super::Lobby;
use crate::testing::model::{explore, on_threads};
use std::time::Duration;

#[test]
fn the_lobby_ends_one_way_for_everybody() {
    explore(3, || {
        let lobby = Lobby::default();
        let started = on_threads(0..3, move |thread, _| {
            match thread {
                0 => lobby.start(),
                1 => lobby.stop(),
                _ => {}
            }
            lobby.wait_for_start()
        });
        assert!(started == [true; 3] || started == [false; 3]);
    });
}

/// Loom's timeouts never expire, so only the stop can end this rest.
#[test]
fn a_stop_ends_a_rest() {
    explore(5, || {
        let lobby = Lobby::default();
        let stopping = on_threads(0..2, move |thread, _| {
            match thread {
                0 => lobby.stop(),
                _ => lobby.rest(Duration::from_hours(1)),
            }
            lobby.is_stopping()
        });
        assert_eq!(stopping, [true, true]);
    });
}
