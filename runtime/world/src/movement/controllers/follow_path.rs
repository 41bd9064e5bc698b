//! Following a route by pure pursuit: aim at a point some way ahead on it, as fast as its bends allow.

use npcc_core::lane::Column;
use npcc_core::model::{self, FactKind};
use npcc_core::program::body;
use npcc_core::program::intent::{self, Mode};

use crate::movement::flat::TINY;
use crate::movement::modes::is_mode;
use crate::movement::motion::Motion;
use crate::storage::batch::Batch;
use crate::storage::columns::Lanes;
use crate::storage::layout::LayoutBuilder;
use crate::storage::route_props::RouteProps;

/// The share of its acceleration that it counts on for braking; turning needs the rest.
const BRAKING: f32 = 0.5;
/// Pursuit rounds a sharp corner over about this many lookaheads, however long the straights are.
const CORNER_SPAN: f32 = 1.5;
/// Segments whose distances differ by less than this, in metres, lie over each other.
const OVERLAID: f32 = 1e-3;

type Vec2 = [f32; 2];

pub(super) struct FollowPath {
    settings: model::FollowPath,
    motion: Motion,
    /// Indexed by the number in the high bits of the intent's mode word.
    drives: Vec<Drive>,
}

/// The columns of a route prop and of its index fact, with that fact's bounds.
struct Drive {
    route: Column,
    index: Option<Column>,
    bounds: [f32; 2],
}

/// A route of two points or more, on the ground.
struct Track<'a> {
    points: &'a [[f32; 4]],
    segments: usize,
    looped: bool,
}

#[derive(Clone, Copy)]
struct Segment {
    start: Vec2,
    /// A unit vector, or zero between repeated points.
    direction: Vec2,
    length: f32,
}

/// The point of a track nearest to a place.
#[derive(Clone, Copy)]
struct NearestPoint {
    segment: usize,
    /// Metres from the segment's start, and from the place.
    along: f32,
    off: f32,
}

impl FollowPath {
    pub fn new(layout: &LayoutBuilder<'_>, motion: &Motion, settings: model::FollowPath) -> Self {
        let drives = layout.program.drives.iter().map(|&(route, index)| Drive {
            route: layout.program.props[route],
            index: layout.program.facts[index],
            bounds: match layout.model.facts[index].kind {
                FactKind::Number { min, max, .. } => [min, max],
                _ => [0.0; 2],
            },
        });
        Self { settings, motion: *motion, drives: drives.collect() }
    }

    pub fn steer(&self, batch: &mut Batch<'_>, routes: &RouteProps) {
        for lane in 0..batch.lanes {
            let mode = batch.scratch.word(intent::MODE, lane);
            if (is_mode(mode, Mode::Drive) || is_mode(mode, Mode::DriveTo))
                && batch.is_awake(lane)
                && let Some(drive) = self.drives.get((mode >> intent::DRIVE_SHIFT) as usize)
            {
                let want = self.drive(batch, routes, lane, drive, mode & intent::WRITES_INDEX != 0);
                let want = if want.iter().all(|part| part.is_finite()) { want } else { [0.0; 2] };
                batch.scratch.set_number(self.motion.want, lane, want[0]);
                batch.scratch.set_number(self.motion.want + 1, lane, want[1]);
            }
        }
    }

    fn drive(
        &self,
        batch: &mut Batch<'_>,
        routes: &RouteProps,
        lane: usize,
        drive: &Drive,
        writes_index: bool,
    ) -> Vec2 {
        let (settings, state) = (&self.settings, &mut *batch.state);
        let pos = [state.number(body::POS, lane), state.number(body::POS + 2, lane)];
        let vel = [state.number(body::VEL_X, lane), state.number(body::VEL_Z, lane)];
        let pace = batch.scratch.number(intent::SPEED, lane).min(self.motion.top_speed);
        let track = match routes.rows(state.word(drive.route, lane)) {
            [] => return [0.0; 2],
            &[[x, _, z, _]] => return toward(pos, [x, z], self.stopping_speed(pace, distance(pos, [x, z]))),
            points => Track { points, segments: points.len() - usize::from(!settings.looped), looped: settings.looped },
        };
        let index = drive.index.map_or(0, |column| state.number(column, lane) as usize);
        let first = if track.looped { index % track.segments } else { index.min(track.segments - 1) };
        let mut nearest = track.nearest(pos, vel, first, settings.window as usize);
        if nearest.off > settings.recover {
            nearest = track.nearest(pos, vel, 0, track.segments);
        }
        if let Some(column) = drive.index.filter(|_| writes_index) {
            state.set_number(column, lane, (nearest.segment as f32).clamp(drive.bounds[0], drive.bounds[1]));
        }
        let lookahead = settings.lookahead + settings.lookahead_gain * dot(vel, vel).sqrt();
        let aim = track.point_ahead(nearest, lookahead.max(2.0 * intent::ARRIVAL));
        toward(pos, aim, self.allowed_speed(&track, nearest, pos, pace))
    }

    /// The most, up to `pace`, from which it can brake for every bend ahead and for the end.
    fn allowed_speed(&self, track: &Track<'_>, nearest: NearestPoint, pos: Vec2, pace: f32) -> f32 {
        let (settings, braking) = (&self.settings, 2.0 * BRAKING * self.motion.accel);
        let sight = (settings.lookahead + pace * pace / braking.max(TINY)).max(settings.arrive);
        let (mut squared, mut last) = (pace * pace, track.segment(nearest.segment));
        let mut ahead = last.length - nearest.along;
        for next in track.onward(nearest.segment + 1, track.segments).map(|index| track.segment(index)) {
            if ahead > sight {
                break;
            }
            if next.length > 0.0 && last.length > 0.0 {
                // On points round a circle this is exactly one over its radius.
                let span = ((last.length + next.length) / 2.0).min(CORNER_SPAN * settings.lookahead.max(1.0));
                let curvature = distance(last.direction, next.direction) / span;
                squared = squared.min(settings.grip / curvature + braking * (ahead - settings.lookahead).max(0.0));
            }
            if next.length > 0.0 {
                last = next;
            }
            ahead += next.length;
        }
        let speed = squared.sqrt().max(settings.min_speed).min(pace);
        if track.looped || ahead > sight {
            return speed;
        }
        speed.min(self.stopping_speed(pace, ahead.max(distance(pos, track.point(track.segments)))))
    }

    fn stopping_speed(&self, pace: f32, remaining: f32) -> f32 {
        let slowed = pace * (remaining / self.settings.arrive.max(TINY)).min(1.0);
        let can_stop = (2.0 * BRAKING * self.motion.accel * remaining).sqrt();
        if remaining > intent::ARRIVAL { slowed.min(can_stop) } else { 0.0 }
    }
}

impl Track<'_> {
    fn point(&self, index: usize) -> Vec2 {
        let [x, _, z, _] = *self.points.get(index).unwrap_or(&self.points[0]);
        [x, z]
    }

    fn segment(&self, index: usize) -> Segment {
        let (start, end) = (self.point(index), self.point(index + 1));
        Segment { start, direction: toward(start, end, 1.0), length: distance(start, end) }
    }

    /// Up to `count` segments from `first`, round a loop at most once.
    fn onward(&self, first: usize, count: usize) -> impl Iterator<Item = usize> + use<> {
        let segments = self.segments;
        let count = count.min(if self.looped { segments } else { segments - first });
        (first..first + count).map(move |index| if index < segments { index } else { index - segments })
    }

    /// The earliest of equals wins, except that where a route doubles back the way of travel does.
    fn nearest(&self, pos: Vec2, vel: Vec2, first: usize, count: usize) -> NearestPoint {
        let (mut best, mut going_against) = (NearestPoint { segment: first, along: 0.0, off: f32::INFINITY }, false);
        for index in self.onward(first, count.max(1)) {
            let segment = self.segment(index);
            let along = dot(offset(segment.start, pos), segment.direction).clamp(0.0, segment.length);
            let (off, way) = (distance(pos, segment.at(along)), dot(vel, segment.direction));
            // The end of one segment is the start of the next, so a short window moves on too.
            let moves_on = index == best.segment + 1 && along == 0.0 && off <= best.off + OVERLAID;
            if off < best.off - OVERLAID || moves_on || going_against && way > 0.0 && off < best.off + OVERLAID {
                (best, going_against) = (NearestPoint { segment: index, along, off }, way < 0.0);
            }
        }
        best
    }

    fn point_ahead(&self, nearest: NearestPoint, metres: f32) -> Vec2 {
        let (mut left, mut point) = (nearest.along + metres, self.point(nearest.segment));
        for index in self.onward(nearest.segment, self.segments - usize::from(self.looped && self.segments > 2)) {
            let segment = self.segment(index);
            if left < segment.length {
                return segment.at(left);
            }
            (left, point) = (left - segment.length, self.point(index + 1));
        }
        point
    }
}

impl Segment {
    fn at(&self, along: f32) -> Vec2 {
        [self.start[0] + self.direction[0] * along, self.start[1] + self.direction[1] * along]
    }
}

fn offset(from: Vec2, to: Vec2) -> Vec2 {
    [to[0] - from[0], to[1] - from[1]]
}

fn dot(a: Vec2, b: Vec2) -> f32 {
    a[0] * b[0] + a[1] * b[1]
}

fn distance(a: Vec2, b: Vec2) -> f32 {
    dot(offset(a, b), offset(a, b)).sqrt()
}

/// The vector of some length that points from one place to another, or zero if they are one.
fn toward(from: Vec2, to: Vec2, length: f32) -> Vec2 {
    let apart = distance(from, to);
    if apart > 0.0 { offset(from, to).map(|part| part * (length / apart)) } else { [0.0; 2] }
}
