//! Finds each wire a way of few bends, around parts and beside other wires: the cheapest path through a grid.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use mokxi_parts::drawing::{PITCH, Point};

use super::geometry::Bounds;
use super::layout::Item;

const CELL: f64 = PITCH / 2.0;
const ROOM_AROUND: f64 = 20.0 * CELL;
/// Past either limit, wires are plain right angles.
const MOST_CELLS: usize = 1 << 20;
const MOST_STEPS: usize = 3_000_000;

// What entering a cell costs.
const STEP: u32 = 2;
const BEND: u32 = 16;
const BESIDE_PART: u32 = 2;
const OVER_BREADBOARD: u32 = 1;
const OVER_PART: u32 = 20;
const OVER_PIN: u32 = 70;
const CROSSING: u32 = 6;
const ALONG_WIRE: u32 = 50;

const ACROSS: usize = 0;
const DOWN: usize = 1;

/// A cell's index, and the axis along which it is entered.
type State = (usize, usize);

pub struct Router {
    origin: Point,
    columns: usize,
    /// Of entering each cell along each axis. Empty if the picture is too large.
    costs: Vec<[u32; 2]>,
    /// The cells at the ends of the first wire through each place. Wires from one pin may run as one.
    laid: HashMap<State, [usize; 2]>,
    steps_left: usize,
}

impl Router {
    /// `ends` are those of all wires.
    pub fn new(items: &[Item], ends: impl Iterator<Item = Point>) -> Router {
        let points = items.iter().flat_map(|item| item.bounds().corners().into_iter().chain(item.all_pins()));
        let bounds = Bounds::around(points).grown(ROOM_AROUND);
        let [columns, rows] = [bounds.size().0, bounds.size().1].map(|side| (side / CELL) as usize + 2);
        let cells = Some(columns.saturating_mul(rows)).filter(|&cells| cells <= MOST_CELLS).unwrap_or(0);
        let origin = (bounds.left, bounds.top);
        let mut router =
            Router { origin, columns, costs: vec![[STEP; 2]; cells], laid: HashMap::new(), steps_left: MOST_STEPS };
        if cells == 0 {
            return router;
        }
        for item in items {
            if item.is_breadboard() {
                router.charge(item.bounds(), OVER_BREADBOARD);
                continue;
            }
            router.charge(item.bounds().grown(1.5 * CELL), BESIDE_PART);
            router.charge(item.bounds(), OVER_PART);
            item.all_pins().for_each(|pin| router.charge(Bounds::around([pin]), OVER_PIN));
        }
        ends.for_each(|end| router.charge(Bounds::around([end]), OVER_PIN));
        router
    }

    fn charge(&mut self, Bounds { left, top, right, bottom }: Bounds, cost: u32) {
        let [(first_column, first_row), (last_column, last_row)] =
            [(left, top), (right, bottom)].map(|it| self.cell(it));
        for row in first_row..=last_row {
            let cells = &mut self.costs[row * self.columns..][first_column..=last_column];
            cells.as_flattened_mut().iter_mut().for_each(|it| *it += cost);
        }
    }

    fn cell(&self, (x, y): Point) -> (usize, usize) {
        (((x - self.origin.0) / CELL).round() as usize, ((y - self.origin.1) / CELL).round() as usize)
    }

    /// The wire's ends and bends. Later wires keep clear of it.
    pub fn route(&mut self, [from, to]: [Point; 2]) -> Vec<Point> {
        let Some(path) = self.search(self.cell(from), self.cell(to)) else { return vec![from, (from.0, to.1), to] };
        let ends = [path[0].0, path[path.len() - 1].0];
        for &(cell, axis) in &path {
            self.laid.entry((cell, axis)).or_insert(ends);
            self.costs[cell][axis] += ALONG_WIRE;
            self.costs[cell][1 - axis] += CROSSING;
        }
        // A straight run is one coordinate. Pins lie between the grid's lines, so the first and last take theirs.
        let lane = |&(cell, axis): &State| match axis {
            ACROSS => (axis, self.origin.1 + (cell / self.columns) as f64 * CELL),
            _ => (axis, self.origin.0 + (cell % self.columns) as f64 * CELL),
        };
        let mut runs: Vec<_> = path.iter().skip(1).map(lane).collect();
        runs.dedup();
        if let [first, .., last] = &mut runs[..] {
            for ((axis, lane), (x, y)) in [(first, from), (last, to)] {
                *lane = if *axis == ACROSS { y } else { x };
            }
        }
        let bend = |two: &[(usize, f64)]| if two[0].0 == ACROSS { (two[1].1, two[0].1) } else { (two[0].1, two[1].1) };
        [from].into_iter().chain(runs.windows(2).map(bend)).chain([to]).collect()
    }

    /// A*, from the start to the goal.
    fn search(&mut self, start: (usize, usize), goal: (usize, usize)) -> Option<Vec<State>> {
        let (columns, cells) = (self.columns, self.costs.len());
        if cells == 0 {
            return None;
        }
        let [start_cell, goal_cell] = [start, goal].map(|(column, row)| row * columns + column);
        let estimate =
            |cell: usize| STEP * ((cell % columns).abs_diff(goal.0) + (cell / columns).abs_diff(goal.1)) as u32;
        let mut best = HashMap::<State, (u32, Option<State>)>::new();
        let mut open = BinaryHeap::new();
        for axis in [ACROSS, DOWN] {
            best.insert((start_cell, axis), (0, None));
            open.push(Reverse((estimate(start_cell), (start_cell, axis))));
        }
        while let Some(Reverse((total, state @ (cell, axis)))) = open.pop() {
            self.steps_left = self.steps_left.checked_sub(1)?;
            let so_far = best[&state].0;
            if cell == goal_cell {
                let mut path: Vec<_> = std::iter::successors(Some(state), |state| best[state].1).collect();
                path.reverse();
                return Some(path);
            } else if total > so_far + estimate(cell) {
                continue;
            }
            let neighbours = [
                (cell % columns > 0).then(|| (cell - 1, ACROSS)),
                (cell % columns + 1 < columns).then_some((cell + 1, ACROSS)),
                cell.checked_sub(columns).map(|above| (above, DOWN)),
                (cell + columns < cells).then_some((cell + columns, DOWN)),
            ];
            for next @ (next_cell, next_axis) in neighbours.into_iter().flatten() {
                let is_shared = |ends: &[usize; 2]| ends.contains(&start_cell) || ends.contains(&goal_cell);
                let entry = match self.costs[next_cell][next_axis] {
                    _ if next_cell == goal_cell => STEP,
                    ALONG_WIRE.. if self.laid.get(&next).is_some_and(is_shared) => STEP,
                    cost => cost,
                };
                let cost = so_far.saturating_add(entry + if next_axis == axis { 0 } else { BEND });
                if best.get(&next).is_none_or(|&(known, _)| cost < known) {
                    best.insert(next, (cost, Some(state)));
                    open.push(Reverse((cost.saturating_add(estimate(next_cell)), next)));
                }
            }
        }
        None
    }
}
