//! Follows diodes that are in series. A diode passes no current here, so each is judged by the far ends of its paths.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::PinId;
use crate::solver::Groups;

/// The pins between which current could flow through a diode, each with the number of other diodes on the way.
#[derive(Clone, Debug, PartialEq)]
pub struct DiodeEnds {
    pub anodes: Vec<(PinId, u32)>,
    pub cathodes: Vec<(PinId, u32)>,
}

/// The ends of each of `diodes`, which are given as anode and cathode. `groups` are the pins that wires and
/// resistors join, and `other_pins` those that belong to no diode, resistor or junction.
///
/// A path goes on through a point only if nothing else could feed it. A chip's pin there could, and in a
/// charlieplexed array the two diodes are also bypassed by a third.
pub(crate) fn ends(
    diodes: &[[PinId; 2]],
    mut groups: Groups,
    other_pins: impl Iterator<Item = usize>,
) -> Vec<DiodeEnds> {
    let points: Vec<[usize; 2]> = diodes.iter().map(|pins| pins.map(|pin| groups.leader(pin.0 as usize))).collect();
    // The diodes whose anodes, and whose cathodes, are at each point that paths go through.
    let mut inner = BTreeMap::<usize, [Vec<usize>; 2]>::new();
    for (diode, ends) in points.iter().enumerate() {
        (0..2).for_each(|side| inner.entry(ends[side]).or_default()[side].push(diode));
    }
    other_pins.for_each(|pin| _ = inner.remove(&groups.leader(pin)));
    let follow = |first: usize, side: usize| {
        let (mut found, mut visited, mut queue) = (Vec::new(), BTreeSet::new(), VecDeque::from([(first, 0)]));
        while let Some((diode, between)) = queue.pop_front() {
            let point = points[diode][side];
            match inner.get(&point) {
                None => found.push((diodes[diode][side], between)),
                Some(met) if visited.insert(point) => queue.extend(met[1 - side].iter().map(|&it| (it, between + 1))),
                Some(_) => {}
            }
        }
        found
    };
    (0..diodes.len()).map(|diode| DiodeEnds { anodes: follow(diode, 0), cathodes: follow(diode, 1) }).collect()
}
