//! Cuts a cluster's floors into rows, and takes from each row whatever is within a radius of an obstacle.
//!
//! What is left are *runs*. Runs that follow one another from row to row make *strips*, which become regions.

use std::ops::Range;

use super::obstacles::{Obstacle, Obstacles};
use super::strips::{self, Run};
use super::survey::Survey;
use super::{Cluster, Side};

/// Round obstacles are followed in rows this many times finer than the survey's columns.
const ROWS_PER_COLUMN: f32 = 4.0;

/// Floors of one row of columns that are joined from left to right.
struct Chain {
    first_column: usize,
    /// Where they are in [`Carver::chained`].
    floors: Range<usize>,
    /// Its least and greatest height.
    y: [f32; 2],
    has_one_zone: bool,
}

struct Carver<'a> {
    survey: &'a Survey<'a>,
    /// The chains of the row in hand, and the floors of every chain so far.
    chains: Vec<Chain>,
    chained: Vec<u32>,
    runs: Vec<Run>,
    /// The stretches of the chain in hand that an obstacle takes.
    taken: Vec<[f32; 2]>,
}

pub(super) fn carve(survey: &Survey<'_>, obstacles: &Obstacles) -> Cluster {
    let mut waiting: Vec<&Obstacle> = obstacles.list.iter().collect();
    waiting.sort_by(|a, b| reach(b)[0].total_cmp(&reach(a)[0]));
    let mut carver = Carver { survey, chains: Vec::new(), chained: Vec::new(), runs: Vec::new(), taken: Vec::new() };
    let (mut active, mut shadows) = (Vec::<&Obstacle>::new(), Vec::new());
    let (mut row, mut below, slack) = (usize::MAX, 0..0, survey.lines.slack);
    for z in cuts(survey, obstacles).windows(2).map(|pair| [pair[0], pair[1]]) {
        let last_row = std::mem::replace(&mut row, survey.lines.index(1, (z[0] + z[1]) * 0.5));
        if row != last_row {
            carver.find_chains(row);
        }
        active.extend(std::iter::from_fn(|| waiting.pop_if(|obstacle| reach(obstacle)[0] < z[1] - slack)));
        active.retain(|obstacle| reach(obstacle)[1] > z[0] + slack);
        shadows.clear();
        shadows.extend(active.iter().map(|obstacle| (obstacle.shadow(z, obstacles.are_round), obstacle.y)));
        shadows.sort_unstable_by(|a, b| a.0[0].total_cmp(&b.0[0]));
        let first = carver.runs.len();
        (0..carver.chains.len()).for_each(|chain| carver.add_runs(chain, z, &shadows));
        let above = first..carver.runs.len();
        carver.join_rows(std::mem::replace(&mut below, above.clone()), above, row == last_row);
    }
    strips::into_cluster(survey, &carver.runs, &carver.chained, obstacles)
}

/// The least and the greatest z at which a body would touch an obstacle.
#[inline]
fn reach(obstacle: &Obstacle) -> [f32; 2] {
    [obstacle.bounds.min[1] - obstacle.radius, obstacle.bounds.max[1] + obstacle.radius]
}

/// The z of each border between rows.
fn cuts(survey: &Survey<'_>, obstacles: &Obstacles) -> Vec<f32> {
    let (near, far, slack) = (survey.cluster.min[1], survey.cluster.max[1], survey.lines.slack);
    let mut cuts = survey.lines.at[1].clone();
    cuts.extend(
        obstacles.list.iter().filter(|obstacle| !obstacles.are_round || obstacle.outline.is_none()).flat_map(reach),
    );
    if obstacles.are_round {
        let count = ((far - near) * ROWS_PER_COLUMN / survey.spacing).ceil();
        cuts.extend((1..count as u32).map(|row| near + (far - near) * (row as f32 / count)));
    }
    cuts.retain(|&z| z > near + slack && z < far - slack);
    cuts.extend([near, far]);
    cuts.sort_unstable_by(f32::total_cmp);
    cuts.dedup_by(|z, before| *z - *before <= slack && *z != far);
    cuts
}

impl Carver<'_> {
    fn find_chains(&mut self, row: usize) {
        let survey = self.survey;
        let (floors, columns) =
            (&survey.floors.items, survey.lines.under(0, survey.cluster.min[0], survey.cluster.max[0], 0.0));
        self.chains.clear();
        for column in columns.clone() {
            let is_first = |&floor: &usize| column == columns.start || floors[floor].beside(Side::LEFT).is_none();
            for first in survey.floors.range(survey.column([column, row])).filter(is_first) {
                let onward = |&floor: &u32| floors[floor as usize].beside(Side::RIGHT);
                let start = self.chained.len();
                self.chained.extend(std::iter::successors(Some(first as u32), onward).take(columns.end - column));
                let own = || self.chained[start..].iter().map(|&floor| &floors[floor as usize]);
                self.chains.push(Chain {
                    first_column: column,
                    floors: start..self.chained.len(),
                    y: own()
                        .fold([f32::MAX, f32::MIN], |[low, high], floor| [low.min(floor.low), high.max(floor.high)]),
                    has_one_zone: own().all(|floor| floor.zone == floors[first].zone),
                });
            }
        }
    }

    fn add_runs(&mut self, chain: usize, z: [f32; 2], shadows: &[([f32; 2], f32)]) {
        let (survey, chain) = (self.survey, &self.chains[chain]);
        let lines = &survey.lines.at[0][chain.first_column..=chain.first_column + chain.floors.len()];
        let (start, end) = (lines[0], lines[lines.len() - 1]);
        let floor = |index: usize| &survey.floors.items[self.chained[chain.floors.start + index] as usize];
        let under = |[left, right]: [f32; 2]| {
            lines[1..].partition_point(|&x| x <= left)..lines[..lines.len() - 1].partition_point(|&x| x < right)
        };
        // An obstacle does not trouble the floors of other storeys.
        let storey = if survey.has_ceilings { survey.size.storey } else { f32::MAX };
        self.taken.clear();
        for &(shadow, y) in
            shadows.iter().take_while(|(shadow, _)| shadow[0] < end).filter(|(shadow, _)| shadow[1] > start)
        {
            if y - chain.y[0] <= storey && chain.y[1] - y <= storey {
                self.taken.push(shadow);
            } else if chain.y[0] - y <= storey && y - chain.y[1] <= storey {
                let near = under(shadow).filter(|&index| (floor(index).y() - y).abs() <= storey);
                self.taken.extend(near.map(|index| [lines[index].max(shadow[0]), lines[index + 1].min(shadow[1])]));
            }
        }
        self.taken.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]));
        let mut left = start;
        for &[right, next] in self.taken.iter().chain(&[[end, end]]) {
            if right - left > survey.lines.slack {
                let (mut from, columns) = (left, under([left, right]));
                let mut first = columns.start;
                for index in if chain.has_one_zone { columns.end - 1..columns.end } else { columns.clone() } {
                    if index + 1 < columns.end && floor(index + 1).zone == floor(index).zone {
                        continue;
                    }
                    let to = lines[index + 1].min(right);
                    self.runs.push(Run {
                        z,
                        x: [from, to],
                        is_open: [from != left || from == start, to != right || to == end],
                        zone: floor(index).zone,
                        first_column: chain.first_column + first,
                        floors: chain.floors.start + first..chain.floors.start + index + 1,
                        level: (chain.y[0] == chain.y[1]).then_some(chain.y[0]),
                        below: 0,
                        above: 0,
                        next: 0,
                    });
                    (from, first) = (to, index + 1);
                }
            }
            left = left.max(next);
        }
    }

    /// Counts the runs that each run of two rows leads to.
    fn join_rows(&mut self, below: Range<usize>, above: Range<usize>, in_same_columns: bool) {
        for lower in below {
            for upper in above.clone() {
                let (a, b) = (&self.runs[lower], &self.runs[upper]);
                let (left, right) = (a.x[0].max(b.x[0]), a.x[1].min(b.x[1]));
                if left >= right {
                    continue;
                }
                let [floor, other] = [a, b].map(|run| run.floor_at(self.survey, &self.chained, (left + right) * 0.5));
                let onward = if in_same_columns {
                    Some(floor)
                } else {
                    self.survey.floors.items[floor as usize].beside(Side::FAR)
                };
                if onward == Some(other) {
                    (self.runs[lower].above, self.runs[lower].next) = (self.runs[lower].above + 1, upper);
                    self.runs[upper].below += 1;
                }
            }
        }
    }
}
