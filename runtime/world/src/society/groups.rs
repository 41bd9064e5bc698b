//! Groups: aggregates over the members, the group kernel with one group to a lane, and orders.

use std::sync::Arc;

use npcc_core::lane::{BATCH, Call, Cells, Column, Records};
use npcc_core::math::ground_distance;
use npcc_core::model::{FAR, Group, Input, Point};
use npcc_core::program::{GroupProgram, Kind, Layout, body, decision};
use serde::{Deserialize, Serialize};

use crate::blueprint::Draft;
use crate::columns::{Columns, Lanes};
use crate::population::{Population, flags};
use crate::reuse::clone_in_place;
use crate::world::{Common, TypeEntry, World};

/// The columns of a type with a group.
pub(crate) struct Grouping {
    /// The prop, a whole number.
    pub group: Column,
    seen: Column,
    target_pos: Column,
    /// Read only in a type with factions, where not every target is hostile.
    target: Column,
    /// Scratch: the index of the lane's group among the type's.
    index: Column,
    rank: Column,
    order: Option<Column>,
    /// The aggregates that the members' own rules read.
    aggregates: Vec<(Input, Column)>,
    /// The group kernel's state.
    layout: Arc<Layout>,
}

/// One type's groups, with the state of their kernel.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Groups {
    /// What `words` were last laid out for, so that they can follow an edit by name.
    layout: Option<Arc<Layout>>,
    /// Those that had members on the last tick, in rising order.
    ids: Vec<i32>,
    /// Group by group, a word for each column.
    words: Vec<u32>,
}
clone_in_place!(Groups { layout, ids, words });

#[derive(Default)]
pub(crate) struct GroupBuffers {
    tallies: Vec<Tally>,
    state: Columns,
    scratch: Columns,
    records: Records,
    words: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    id: i32,
    size: u32,
    seeing: u32,
    faction: u32,
    sum: [f64; 3],
    centroid: Point,
    hostile: Option<(f32, Point)>,
    decision: u32,
}

impl Grouping {
    pub fn new(draft: &mut Draft<'_>) -> Option<Self> {
        let layout = Arc::new(draft.program.group.as_ref()?.state.clone());
        let aggregates = [
            Input::GroupSize,
            Input::GroupSeeing,
            Input::GroupHostileDist,
            Input::GroupHostilePos,
            Input::GroupCentroid,
        ];
        Some(Self {
            group: draft.state.add("prop.group", Kind::Number, 0),
            seen: draft.require(Input::Seen),
            target_pos: draft.require(Input::TargetPos),
            target: draft.require(Input::Target),
            index: draft.scratch(1),
            rank: draft.require(Input::GroupRank),
            order: draft.input(Input::GroupOrder),
            aggregates: aggregates.into_iter().filter_map(|input| Some((input.clone(), draft.input(input)?))).collect(),
            layout,
        })
    }

    pub fn group_of(&self, state: &[Cells], lane: usize) -> i32 {
        state.number(self.group, lane) as i32
    }
}

pub(crate) fn think(world: &mut World) {
    let mut buffers = std::mem::take(&mut world.common.group_buffers);
    for (ty, population) in world.populations.iter_mut().enumerate() {
        let mut groups = std::mem::take(&mut world.common.state.types[ty].groups);
        let (common, entry) = (&world.common, &world.common.types[ty]);
        let blueprint = &entry.blueprint;
        if let (Some(grouping), Some(program), Some(model)) =
            (&blueprint.grouping, &blueprint.program().group, &blueprint.model().group)
        {
            groups.follow(&grouping.layout);
            count(entry, grouping, population, &groups.ids, &mut buffers.tallies);
            look(common, entry, grouping, population, &mut buffers.tallies);
            decide(common, entry, program, &mut groups, &mut buffers);
            deal(entry, grouping, model, population, &buffers.tallies);
        } else {
            groups = Groups::default();
        }
        world.common.state.types[ty].groups = groups;
    }
    world.common.group_buffers = buffers;
}

/// Visits the awake members in spawn order, with their state, their scratch and their lane.
fn for_each_member(population: &mut Population, mut visit: impl FnMut(&[Cells], &mut [Cells], usize)) {
    for index in 0..population.batches.len() {
        let lanes = population.lanes(index);
        let batch = &mut population.batches[index];
        for lane in (0..lanes).filter(|&lane| batch.state.word(body::FLAGS, lane) & flags::AWAKE != 0) {
            visit(&batch.state, &mut batch.scratch, lane);
        }
    }
}

/// Finds the groups, their sizes and centroids, and each member's rank.
fn count(entry: &TypeEntry, grouping: &Grouping, population: &mut Population, known: &[i32], tallies: &mut Vec<Tally>) {
    tallies.clear();
    tallies.extend(known.iter().map(|&id| Tally { id, ..Tally::default() }));
    loop {
        let sorted = tallies.len();
        let mut index = 0;
        for_each_member(population, |state, scratch, lane| {
            let id = grouping.group_of(state, lane);
            // Members of a group tend to be spawned together.
            if index >= sorted || tallies[index].id != id {
                let Ok(found) = tallies[..sorted].binary_search_by_key(&id, |tally| tally.id) else {
                    return tallies.push(Tally { id, ..Tally::default() });
                };
                index = found;
            }
            let tally = &mut tallies[index];
            if tally.size == 0 {
                tally.faction = entry.faction(state, lane) as u32;
            }
            scratch.set_word(grouping.index, lane, index as u32);
            scratch.set_number(grouping.rank, lane, tally.size as f32);
            tally.size += 1;
            tally.sum.iter_mut().zip(state.point(body::POS, lane)).for_each(|(sum, value)| *sum += f64::from(value));
        });
        if tallies.len() == sorted {
            break;
        }
        // New groups have appeared, which is rare: give them their places and count again.
        tallies.sort_unstable_by_key(|tally| tally.id);
        tallies.dedup_by_key(|tally| tally.id);
        tallies.iter_mut().for_each(|tally| *tally = Tally { id: tally.id, ..Tally::default() });
    }
    for tally in tallies {
        tally.centroid = tally.sum.map(|sum| (sum / f64::from(tally.size.max(1))) as f32);
    }
}

/// Finds how many members see a hostile, and the one nearest to the centroid.
fn look(common: &Common, entry: &TypeEntry, grouping: &Grouping, population: &mut Population, tallies: &mut [Tally]) {
    let has_factions = entry.blueprint.model().factions.is_some();
    for_each_member(population, |state, scratch, lane| {
        let relation = || {
            entry
                .feed
                .relation(entry.faction(state, lane), common.poses.allegiance(scratch.word(grouping.target, lane)))
        };
        if scratch.word(grouping.seen, lane) == 0 || has_factions && relation() >= 0.0 {
            return;
        }
        let tally = &mut tallies[scratch.word(grouping.index, lane) as usize];
        let pos = scratch.point(grouping.target_pos, lane);
        let distance = ground_distance(tally.centroid, pos);
        tally.seeing += 1;
        if tally.hostile.is_none_or(|(nearest, _)| distance < nearest) {
            tally.hostile = Some((distance, pos));
        }
    });
}

fn decide(common: &Common, entry: &TypeEntry, program: &GroupProgram, groups: &mut Groups, buffers: &mut GroupBuffers) {
    let Some(code) = &entry.blueprint.compiled.group_code else { return };
    let GroupBuffers { tallies, state, scratch, records, words } = buffers;
    let width = program.state.len();
    state.grow_to(width);
    scratch.grow_to(program.kernel.scratch_columns as usize);
    words.clear();
    for chunk in tallies.chunks_mut(BATCH) {
        for (lane, tally) in chunk.iter().enumerate() {
            let known = groups
                .ids
                .binary_search(&tally.id)
                .ok()
                .and_then(|index| groups.words.get(index * width..(index + 1) * width));
            for (column, spec) in program.state.columns.iter().enumerate() {
                let fresh = if spec.kind == Kind::Since { common.state.tick as u32 } else { spec.default };
                state[column][lane] = known.map_or(fresh, |words| words[column]);
            }
            tally.write(&program.inputs, scratch, lane);
            if let Some(column) = program.faction {
                scratch.set_word(column, lane, tally.faction);
            }
        }
        let (uniforms, tables) = (&entry.feed.uniforms, entry.feed.tables(common));
        code.run(Call { state, scratch, uniforms, tables, lanes: chunk.len(), records });
        // An emptied group is left out, and so forgets its pick.
        for (lane, tally) in chunk.iter_mut().enumerate().filter(|(_, tally)| tally.size > 0) {
            tally.decision = state.word(program.decision, lane);
            words.extend(state[..width].iter().map(|cells| cells[lane]));
        }
    }
    groups.ids.clear();
    groups.ids.extend(tallies.iter().filter(|tally| tally.size > 0).map(|tally| tally.id));
    groups.words.clone_from(words);
}

fn deal(entry: &TypeEntry, grouping: &Grouping, model: &Group, population: &mut Population, tallies: &[Tally]) {
    let role = entry.blueprint.program().role;
    for_each_member(population, |state, scratch, lane| {
        let tally = &tallies[scratch.word(grouping.index, lane) as usize];
        tally.write(&grouping.aggregates, scratch, lane);
        let Some(order) = grouping.order else { return };
        let rule = tally.decision.checked_sub(decision::FIRST_RULE).and_then(|rule| model.rules.get(rule as usize));
        let deal = rule.map_or(&model.otherwise, |rule| &rule.deal);
        let turn = if deal.by_role {
            role.map_or(0.0, |role| state.number(role, lane))
        } else {
            scratch.number(grouping.rank, lane)
        };
        scratch.set_word(order, lane, deal.orders[(turn as i32).rem_euclid(deal.orders.len() as i32) as usize]);
    });
}

impl Tally {
    fn write(&self, inputs: &[(Input, Column)], scratch: &mut [Cells], lane: usize) {
        let (hostile_dist, hostile_pos) = self.hostile.unwrap_or((FAR, self.centroid));
        for (input, column) in inputs {
            match input {
                Input::GroupSize => scratch.set_number(*column, lane, self.size as f32),
                Input::GroupSeeing => scratch.set_number(*column, lane, self.seeing as f32),
                Input::GroupHostileDist => scratch.set_number(*column, lane, hostile_dist),
                Input::GroupHostilePos => scratch.set_point(*column, lane, hostile_pos),
                Input::GroupCentroid => scratch.set_point(*column, lane, self.centroid),
                _ => {}
            }
        }
    }
}

impl Groups {
    /// Whether a snapshot's groups are ones that a world could have held.
    pub fn is_sound(&self) -> bool {
        let width = self.layout.as_ref().map_or(0, |layout| layout.len());
        self.ids.is_sorted_by(|a, b| a < b) && self.words.len() == self.ids.len() * width
    }

    /// Moves the words to a new layout. A group whose rule is gone starts afresh.
    fn follow(&mut self, layout: &Arc<Layout>) {
        let old = self.layout.replace(layout.clone());
        let Some(old) = old.filter(|old| !Arc::ptr_eq(old, layout) && old != layout) else { return };
        let carry = |words: &[u32], spec: &npcc_core::program::ColumnSpec| {
            let Some(column) = old.columns.iter().position(|other| other.name == spec.name) else {
                return Some(spec.default);
            };
            match (&old.columns[column].kind, &spec.kind) {
                (Kind::Named(before), Kind::Named(now)) => now
                    .iter()
                    .position(|name| Some(name) == before.get(words[column] as usize))
                    .map(|index| index as u32),
                _ => Some(words[column]),
            }
        };
        let migrate = |words: &[u32]| {
            let carried: Option<Vec<u32>> = layout.columns.iter().map(|spec| carry(words, spec)).collect();
            carried.unwrap_or_else(|| layout.columns.iter().map(|spec| spec.default).collect())
        };
        self.words = self.words.chunks_exact(old.len().max(1)).flat_map(migrate).collect();
    }
}
