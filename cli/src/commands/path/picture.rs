//! A level and a route from above, as text and as SVG. X runs to the right and z down the page, as in a tile editor.

mod svg;
mod text;

use npcc_nav::{Level, Point, Route, Waypoint};

pub use self::svg::svg;
pub use self::text::text;
use super::cause::Cause;
use super::walker::Walker;

/// What is drawn.
pub struct View<'a> {
    pub level: &'a Level,
    pub walker: &'a Walker,
    pub route: Option<&'a Route>,
    pub goal: Option<Point>,
    /// Why the goal is not reached.
    pub cause: Option<&'a Cause>,
}

impl View<'_> {
    fn waypoints(&self) -> &[Waypoint] {
        self.route.map_or(&[], |route| &route.waypoints)
    }

    /// The height of the storey in view: that of what stops the route, of its start, or of the middling floor.
    fn storey(&self) -> f32 {
        const SAMPLES: usize = 100;
        let blocked = self.cause.filter(|cause| cause.kind != "goal").and_then(|cause| cause.place);
        if let Some([_, y, _]) = blocked.or(self.waypoints().first().map(|start| start.position)) {
            return y;
        }
        let [columns, rows] = self.level.size().map(|cells| (0..cells).step_by(cells.div_ceil(SAMPLES)));
        let cells = rows.flat_map(|row| columns.clone().map(move |column| (column, row)));
        let mut heights: Vec<f32> = cells.filter_map(|(column, row)| self.level.floors(column, row).next()).collect();
        heights.sort_by(f32::total_cmp);
        heights.get(heights.len() / 2).copied().unwrap_or(0.0)
    }
}

/// Gives each kind of area a number as it is first drawn, so that the key lists only what is in the picture.
struct AreaKey<'a>(Vec<&'a str>);

impl<'a> AreaKey<'a> {
    const MAX_KINDS: usize = 12;

    /// Starts with the kinds that the walker minds, so that they are never left out.
    fn new(walker: &'a Walker) -> Self {
        Self(walker.agent.areas.iter().map(|(kind, _)| &**kind).take(Self::MAX_KINDS).collect())
    }

    fn number(&mut self, kind: &'a str) -> Option<usize> {
        if !self.0.contains(&kind) && self.0.len() < Self::MAX_KINDS {
            self.0.push(kind);
        }
        self.0.iter().position(|&known| known == kind)
    }
}
