//! Where one type can go: its body, what it makes of areas, and the links and doors that each of its NPCs may use.
//! Moves and queries both go by this, so a place that a query calls reachable is one that a move can reach.

use std::sync::Arc;

use npcc_core::lane::{Cells, Column};
use npcc_core::model::Movement;
use npcc_core::program::Kind;
use npcc_nav::{Agent, Body, Level, Passage, Permits, Walkable};
use xxhash_rust::xxh3::xxh3_64;

use super::columns::Lanes;
use super::layout::LayoutBuilder;

/// For how many ticks an NPC leaves a link or door out of its routes after failing to cross it.
const BARRED_TICKS: u32 = 300;
/// How many it can leave out at once.
const BARS: Column = 4;

#[derive(Clone)]
pub(crate) struct Mobility {
    /// Without stealth, and with it.
    agents: [Agent; 2],
    /// Each kind of link or door that it may cross, with the cost.
    crossings: Vec<(Arc<str>, f32)>,
    /// A hash of the costs of its areas and crossings, or 0 with none. Types that agree on this and on their bodies can
    /// share a search.
    pub terms: u64,
    /// In a level, for a type with crossings.
    pub columns: Option<PermitColumns>,
}

#[derive(Clone, Copy)]
pub(crate) struct PermitColumns {
    /// The kernel's bits for the kinds that an NPC may use.
    pub allowed: Column,
    /// For each link or door that it has failed to cross, oldest first: the passage or 0, and the tick that ends the
    /// bar.
    pub bars: Column,
}

impl Mobility {
    pub fn new(layout: &mut LayoutBuilder<'_>) -> Self {
        let movement = &layout.model.movement;
        let body = body_of(movement);
        // Speed means nothing to a route, and types that differ only in that share one map of the level.
        let minded = movement.areas.iter().filter(|area| area.cost != Some(1.0));
        let mut areas = Vec::from_iter(minded.map(|area| (Arc::<str>::from(&*area.kind), area.cost)));
        areas.sort_by(|a, b| a.0.cmp(&b.0));
        let crossings = Vec::from_iter(layout.model.crossings.iter().map(|it| (Arc::from(&*it.kind), it.cost)));

        let terms = postcard::to_extend(&(&areas, &crossings), Vec::new()).expect("these are plain data");
        let terms = if areas.is_empty() && crossings.is_empty() { 0 } else { xxh3_64(&terms) };
        let columns = layout.program.crossing.filter(|_| layout.has_level).map(|crossing| {
            let bars = layout.state.len() as Column;
            for bar in 0..BARS {
                layout.state.add(format!("barred.{bar}"), Kind::Word, 0);
                layout.state.add(format!("barred.{bar}.end"), Kind::Word, 0);
            }
            PermitColumns { allowed: crossing.allowed, bars }
        });
        let areas: Arc<[_]> = areas.into();
        let agents = [false, true].map(|stealth| Agent { body: body.with_stealth(stealth), areas: areas.clone() });
        Self { agents, crossings, terms, columns }
    }

    pub fn agent(&self, stealth: bool) -> &Agent {
        &self.agents[usize::from(stealth)]
    }

    /// The level for any NPC of the type. Its routes take no link with a kind, and no shut door.
    pub fn walkable<'a>(&self, level: &'a Level, stealth: bool) -> Walkable<'a> {
        level.walkable_for(self.agent(stealth))
    }

    /// The level for the routes of the NPC in one lane.
    pub fn walkable_for<'a>(&'a self, level: &'a Level, state: &[Cells], lane: usize) -> Walkable<'a> {
        let mut walkable = self.walkable(level, false);
        self.permit(&mut walkable, self.permits(state, lane));
        walkable
    }

    pub fn permit<'a>(&'a self, walkable: &mut Walkable<'a>, permits: Permits) {
        walkable.permit(&self.crossings, permits);
    }

    pub fn permits(&self, state: &[Cells], lane: usize) -> Permits {
        let Some(columns) = self.columns else { return Permits::default() };
        let barred = std::array::from_fn(|bar| columns.bar(state, lane, bar as Column).0);
        Permits { kinds: state.word(columns.allowed, lane) as u16, barred, walks_only: false }
    }

    /// The place of a kind of link or door among the type's crossings.
    pub fn crossing(&self, kind: &str) -> Option<usize> {
        self.crossings.iter().position(|(listed, _)| **listed == *kind)
    }
}

/// The body that a level is mapped for. A flyer needs room for itself and for the air beneath it.
pub fn body_of(movement: &Movement) -> Body {
    Body::new(movement.radius, movement.height.max(movement.fly)).with_fly(movement.fly)
}

impl PermitColumns {
    fn bar(self, state: &[Cells], lane: usize, bar: Column) -> (Passage, u32) {
        (Passage(state.word(self.bars + 2 * bar, lane)), state.word(self.bars + 2 * bar + 1, lane))
    }

    fn set_bar(self, state: &mut [Cells], lane: usize, bar: Column, (passage, end): (Passage, u32)) {
        state.set_word(self.bars + 2 * bar, lane, passage.0);
        state.set_word(self.bars + 2 * bar + 1, lane, end);
    }

    /// What an NPC may not use, each with the tick from which it may again.
    pub fn barred(self, state: &[Cells], lane: usize) -> impl Iterator<Item = (Passage, u32)> {
        (0..BARS).map(move |bar| self.bar(state, lane, bar)).take_while(|&(passage, _)| passage != Passage::NONE)
    }

    pub fn add_bar(self, state: &mut [Cells], lane: usize, passage: Passage, tick: u32) {
        if self.barred(state, lane).count() == BARS as usize {
            self.lift_oldest(state, lane);
        }
        let free = self.barred(state, lane).count() as Column;
        self.set_bar(state, lane, free.min(BARS - 1), (passage, tick.wrapping_add(BARRED_TICKS)));
    }

    /// Lifts the bars whose time is up, and returns whether there were any. Ticks may wrap round.
    pub fn lift_expired(self, state: &mut [Cells], lane: usize, tick: u32) -> bool {
        let expired =
            self.barred(state, lane).take_while(|(_, end)| end.wrapping_sub(tick).wrapping_sub(1) >= BARRED_TICKS);
        let count = expired.count();
        (0..count).for_each(|_| self.lift_oldest(state, lane));
        count > 0
    }

    pub fn lift_all(self, state: &mut [Cells], lane: usize) {
        (0..BARS).for_each(|bar| self.set_bar(state, lane, bar, (Passage::NONE, 0)));
    }

    fn lift_oldest(self, state: &mut [Cells], lane: usize) {
        for bar in 1..BARS {
            self.set_bar(state, lane, bar - 1, self.bar(state, lane, bar));
        }
        self.set_bar(state, lane, BARS - 1, (Passage::NONE, 0));
    }
}
