use crate::duo::card::Colour;
use crate::duo::cards::Cards;
use crate::duo::mask::Mask;
use crate::duo::turn::Move;
use crate::duo::view::View;
pub static mut P: [i32; 16] = [-1; 16];
pub const F: usize = 22;
#[allow(unsafe_code)]
#[inline(always)]
pub(super) fn choose(view: &View<'_>) -> Move {
    let p = unsafe { P };
    let hand = view.hand();
    let mut c = view.playable().distinct();
    if c.is_empty() { return Move::PASS }
    let tame = hand.within(!Mask::WILD);
    let d = view.discards();
    let best = |c: Mask, a: usize, b: usize| Colour::ALL.into_iter().filter(|&k| c.meets(Mask::colour(k))).max_by_key(|&k| a*tame.of_colour(k).len() + b*d.of_colour(k).len()).unwrap();
    let nums = 0x03ff_03ff_03ff_03ffu64;
    let others = |x:u64| (x.rotate_left(16)|x.rotate_left(32)|x.rotate_left(48)) & nums;
    let bridges = Mask(others(hand.distinct().0));
    let sized = |n:usize| Colour::ALL.into_iter().filter(|&k| tame.of_colour(k).len()==n).fold(Mask::NONE,|m,k| m|Mask::colour(k));
    let all = |b:bool| if b {Mask::ALL} else {Mask::NONE};
    for f in p { if f < 0 || c.len()==1 { break }
        let m = match f {
            0 => !Mask::WILD, 1 => Mask::DOUBLES, 2 => !Mask::CHANGES, 3 => Mask::BLOCKS, 4 => !bridges,
            5 => { let mut h = hand; h.remove(Mask::ALL); h.distinct() }
            6 => sized(1), 7 => Mask::colour(best(c,2,1)), 8 => Mask::colour(view.colour()),
            9 => { let u = view.unseen(); Mask::card(c.cards().min_by_key(|k| u.within(Mask::face(k.face())).len()).unwrap()) }
            10 => Mask::colour(best(c,1,0)), 11 => Mask::colour(best(c,1,1)),
            12 => Mask::DOUBLES & !sized(1), 13 => Mask::CHANGES, 14 => Mask::CHANGES & all(tame.len() <= 2),
            15 => Mask::ATTACKS & all(view.hand_size(view.next_seat()) <= 1),
            16 => Mask::JOKERS, 17 => Mask::CHANGES & all(tame.len() <= 3),
            18 => Mask(others(d.distinct().0)),
            19 => Mask::BLOCKS & all(view.hand_size(view.next_seat()) <= 2),
            20 => Mask::CHANGES & all((0..view.players()).any(|s| s!=view.seat() && view.hand_size(s)==1)),
            _ => Mask::BLOCKS & all((0..view.players()).all(|s| s==view.seat() || view.hand_size(s)>=view.hand_size(view.next_seat()))),
        };
        c = (c & m).or(c);
    }
    let c = c.lowest();
    let mut rest = tame; rest.remove(c);
    let wish = Colour::ALL.into_iter().max_by_key(|&k| p[15] as usize*rest.of_colour(k).len() + d.of_colour(k).len()).unwrap();
    Move { card: c, wish }
}
