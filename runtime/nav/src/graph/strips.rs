//! Turns runs into regions: as few trapezoids as follow the edges of each strip closely enough.

use std::ops::Range;

use super::obstacles::Obstacles;
use super::survey::{Survey, Zone};
use super::{Cluster, Region};
use crate::math::{clamp, unsigned_zero};

/// How far, in metres, a region's side may stray from a rounded obstacle: away from it, and toward it.
const SLACK_AWAY: f32 = 0.06;
const SLACK_TOWARD: f32 = 0.015;
/// A strip ends where a side moves by more than this many metres from one row to the next.
const MAX_SHIFT: f32 = 1.0;

/// A stretch of one row in which a body's centre may be.
pub(super) struct Run {
    pub z: [f32; 2],
    pub x: [f32; 2],
    /// Whether each end borders other floor, rather than an obstacle.
    pub is_open: [bool; 2],
    pub zone: Zone,
    /// The column of its first floor, and where its floors are among those of all chains.
    pub first_column: usize,
    pub floors: Range<usize>,
    /// The height of all its floors, if that is known to be one.
    pub level: Option<f32>,
    /// How many runs of the rows before and after it leads to, and the last of those after.
    pub below: u32,
    pub above: u32,
    pub next: usize,
}

impl Run {
    /// The floor under an x, or else the nearest.
    #[inline]
    pub fn floor_at(&self, survey: &Survey<'_>, chained: &[u32], x: f32) -> u32 {
        let lines = &survey.lines.at[0][self.first_column + 1..self.first_column + self.floors.len()];
        chained[self.floors.start + lines.partition_point(|&line| line <= x)]
    }
}

pub(super) fn into_cluster(survey: &Survey<'_>, runs: &[Run], chained: &[u32], obstacles: &Obstacles) -> Cluster {
    let mut cluster = Cluster {
        door_sets: survey.door_sets.clone(),
        ring_sets: survey.ring_sets.clone(),
        depends_on_height: survey.has_ceilings,
        ..Cluster::default()
    };
    let least_radius = obstacles.list.iter().map(|obstacle| obstacle.radius).fold(f32::MAX, f32::min);
    let (toward, shift) = (SLACK_TOWARD.min(least_radius / 8.0), if obstacles.are_round { MAX_SHIFT } else { 0.0 });
    let (mut is_taken, mut strip, mut borders) = (vec![false; runs.len()], Vec::new(), Vec::new());
    for first in 0..runs.len() {
        strip.clear();
        let mut next = Some(first).filter(|&first| !is_taken[first]);
        while let Some(index) = next {
            let (run, upper) = (&runs[index], &runs[runs[index].next]);
            let follows =
                |side: usize| (run.x[side] - upper.x[side]).abs() <= if run.is_open[side] { 0.0 } else { shift };
            let goes_on = (run.above, upper.below) == (1, 1) && (run.zone, run.is_open) == (upper.zone, upper.is_open);
            next = (goes_on && follows(0) && follows(1)).then_some(run.next);
            is_taken[index] = true;
            strip.push(run);
        }
        // Where two rows meet, the strip is as wide as they have in common.
        borders.clear();
        borders.extend(strip.first().map(|run| Border { z: run.z[0], x: run.x }));
        borders.extend(strip.iter().enumerate().map(|(index, run)| {
            let upper = strip.get(index + 1).unwrap_or(run);
            Border { z: run.z[1], x: [run.x[0].max(upper.x[0]), run.x[1].min(upper.x[1])] }
        }));
        let mut pending = Vec::from_iter((!strip.is_empty()).then_some(0..strip.len()));
        while let Some(rows) = pending.pop() {
            match worst_fit(&borders[rows.start..=rows.end], toward) {
                Some(split) => pending.extend([rows.start + split..rows.end, rows.start..rows.start + split]),
                None => {
                    cluster.add_region(survey, chained, &strip[rows.clone()], [borders[rows.start], borders[rows.end]])
                }
            }
        }
    }
    cluster.regions.shrink_to_fit();
    cluster
}

#[derive(Clone, Copy)]
struct Border {
    z: f32,
    x: [f32; 2],
}

/// The border that straight sides from the first to the last would miss by most, if that is by too much.
fn worst_fit(borders: &[Border], toward: f32) -> Option<usize> {
    let (first, last) = (borders[0], borders[borders.len() - 1]);
    let mut worst = (1.0, None);
    for (side, inward) in [(0, 1.0), (1, -1.0)] {
        let slope = (last.x[side] - first.x[side]) / (last.z - first.z);
        let stretch = (1.0 + slope * slope).sqrt();
        for (index, border) in borders.iter().enumerate().take(borders.len() - 1).skip(1) {
            let miss = (first.x[side] + slope * (border.z - first.z) - border.x[side]) * inward;
            let allowed = if miss > 0.0 {
                (SLACK_AWAY * stretch).min(0.25 * (border.x[1] - border.x[0]))
            } else {
                toward * stretch
            };
            if miss.abs() > worst.0 * allowed {
                worst = (miss.abs() / allowed, Some(index));
            }
        }
    }
    worst.1
}

impl Cluster {
    fn add_region(&mut self, survey: &Survey<'_>, chained: &[u32], runs: &[&Run], [near, far]: [Border; 2]) {
        let (floors, spacing) = (&survey.floors.items, survey.geometry.grid.cell_size);
        let mut y = [f32::MAX, f32::MIN];
        let mut include = |low: f32, high: f32| y = [y[0].min(low), y[1].max(high)];
        for run in runs {
            match run.level {
                Some(level) => include(level, level),
                None => chained[run.floors.clone()]
                    .iter()
                    .for_each(|&floor| include(floors[floor as usize].low, floors[floor as usize].high)),
            }
        }
        let region = Region {
            z: [near.z, far.z],
            left: [near.x[0], far.x[0]],
            right: [near.x[1], far.x[1]],
            y: y.map(unsigned_zero),
            weight: runs[0].zone.weight,
            portals: [0; 2],
            samples: self.heights.len() as u32,
            part: 0,
            doors: runs[0].zone.doors,
            is_open: runs[0].is_open,
        };
        let ([across, down], corner) =
            (if region.is_level() { [0; 2] } else { region.sample_counts(spacing) }, region.bounds().min);
        for row in 0..down {
            let z = clamp(corner[1] + (row as f32 + 0.5) * spacing, near.z, far.z);
            let run = runs[runs[1..].partition_point(|run| run.z[0] <= z)];
            let floor = |column: usize| run.floor_at(survey, chained, corner[0] + (column as f32 + 0.5) * spacing);
            self.heights.extend((0..across).map(|column| floors[floor(column) as usize].y()));
        }
        // A region's place in its cluster must fit 16 bits. No level that can be walked in comes near that.
        if self.regions.len() < usize::from(u16::MAX) {
            self.lit.extend((runs[0].zone.rings > 0).then_some((self.regions.len(), runs[0].zone)));
            self.regions.push(region);
        }
    }
}
