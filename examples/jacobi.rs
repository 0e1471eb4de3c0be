//! Solves Laplace's equation on a square plate with a `Team`, in safe code:
//! `cargo run --release --example jacobi`.
//!
//! The top edge is held at 1 and the other three at 0. Each sweep moves every inner cell to the mean
//! of its four neighbours, until the changes are small enough.
#![forbid(unsafe_code)]

use croupier::Team;
use std::{mem, thread};

/// Returns the plate, row after row, and the number of sweeps that it took.
fn solve(team: &mut Team, side: usize, tolerance: f64) -> (Vec<f64>, usize) {
    let mut old = vec![0.0_f64; side * side];
    old[..side].fill(1.0);
    let mut new = old.clone();
    let rows_each = (side - 2).div_ceil(team.size());
    let mut sweeps = 0;
    loop {
        // Each member writes its own band of `new`, and reads all of `old`.
        let bands = new[side..side * (side - 1)].chunks_mut(rows_each * side);
        let changes = team.run_with(bands, |member, band| {
            let start = (1 + member.index() * rows_each) * side;
            let mut squares = 0.0_f64;
            for (row, first) in band.chunks_mut(side).zip((start..).step_by(side)) {
                for (cell, at) in row[1..side - 1].iter_mut().zip(first + 1..) {
                    *cell = (old[at - side] + old[at - 1] + old[at + 1] + old[at + side]) / 4.0;
                    squares += (*cell - old[at]).powi(2);
                }
            }
            member.reduce(squares, |a, b| a + b).sqrt()
        });
        mem::swap(&mut old, &mut new);
        sweeps += 1;
        if changes[0] < tolerance {
            return (old, sweeps);
        }
    }
}

fn main() {
    let mut team = Team::new(thread::available_parallelism().map_or(1, usize::from));
    let (plate, sweeps) = solve(&mut team, 101, 1e-8);
    let (centre, members) = (plate[plate.len() / 2], team.size());
    println!("{sweeps} sweeps by {members} members; the centre is at {centre:.6}");
}

/// Four such plates, one for each hot edge, add up to a plate that is at 1 all over.
#[test]
fn it_converges_to_a_quarter_at_the_centre_on_any_team() {
    let (done, finished) = std::sync::mpsc::channel();
    thread::spawn(move || {
        let plates = [1, 3, 3, 20].map(|size| solve(&mut Team::new(size), 13, 1e-10));
        done.send(plates).is_ok()
    });
    let plates = finished
        .recv_timeout(std::time::Duration::from_secs(60))
        .unwrap();
    for (plate, _) in &plates {
        assert!((plate[plate.len() / 2] - 0.25).abs() < 1e-8);
    }
    assert_eq!(plates[1], plates[2]);
}
