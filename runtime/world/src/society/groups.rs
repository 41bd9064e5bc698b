//! Groups: aggregates over the members, the group kernel with one group to a lane, and orders.

use std::sync::Arc;

use npcc_core::lane::{BATCH, Call, Cells, Column, Records, TABLES};
use npcc_core::math::ground_distance;
use npcc_core::model::{FAR, Group, Input, Point};
use npcc_core::program::{ColumnSpec, GroupProgram, Kind, Layout, body, decision};
use serde::{Deserialize, Serialize};

use crate::code::Code;
use crate::storage::columns::{Columns, Lanes};
use crate::storage::factions::FactionTable;
use crate::storage::layout::LayoutBuilder;
use crate::storage::population::{Population, flags};
use crate::storage::poses::Poses;
use crate::storage::reuse::clone_in_place;

/// The columns of a type with a group.
pub(crate) struct GroupColumns {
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
    stats: Vec<GroupStats>,
    state: Columns,
    scratch: Columns,
    records: Records,
    words: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct GroupStats {
    id: i32,
    size: u32,
    seeing: u32,
    faction: u32,
    sum: [f64; 3],
    centroid: Point,
    /// The distance to the nearest hostile that any member sees, and where that is.
    hostile: Option<(f32, Point)>,
    decision: u32,
}

impl GroupColumns {
    pub fn new(layout: &mut LayoutBuilder<'_>) -> Option<Self> {
        let group_layout = Arc::new(layout.program.group.as_ref()?.state.clone());
        let aggregates = [
            Input::GroupSize,
            Input::GroupSeeing,
            Input::GroupHostileDist,
            Input::GroupHostilePos,
            Input::GroupCentroid,
        ];
        Some(Self {
            group: layout.state.add("prop.group", Kind::Number, 0),
            seen: layout.require(Input::Seen),
            target_pos: layout.require(Input::TargetPos),
            target: layout.require(Input::Target),
            index: layout.scratch(1),
            rank: layout.require(Input::GroupRank),
            order: layout.input(Input::GroupOrder),
            aggregates: aggregates
                .into_iter()
                .filter_map(|input| Some((input.clone(), layout.input(input)?)))
                .collect(),
            layout: group_layout,
        })
    }
}

/// What one type's group rules read and run.
pub(crate) struct GroupContext<'a> {
    pub columns: &'a GroupColumns,
    pub model: &'a Group,
    pub program: &'a GroupProgram,
    pub code: &'a Code,
    /// The state column of each member's role.
    pub role: Option<Column>,
    pub factions: &'a FactionTable,
    pub poses: &'a Poses,
    pub uniforms: &'a [u32],
    pub tables: [&'a [u32]; TABLES],
    pub tick: u64,
}

impl Groups {
    /// Runs the group rules on what the members have sensed, and leaves each member its order.
    pub fn think(&mut self, context: &GroupContext<'_>, population: &mut Population, buffers: &mut GroupBuffers) {
        self.migrate_to(&context.columns.layout);
        count(context, population, &self.ids, &mut buffers.stats);
        find_hostiles(context, population, &mut buffers.stats);
        decide(context, self, buffers);
        give_orders(context, population, &buffers.stats);
    }

    /// Whether a snapshot's groups are ones that a world could have held.
    pub fn is_sound(&self) -> bool {
        let width = self.layout.as_ref().map_or(0, |layout| layout.len());
        self.ids.is_sorted_by(|a, b| a < b) && self.words.len() == self.ids.len() * width
    }

    /// Moves the words to a new layout. A group whose rule is gone starts afresh.
    fn migrate_to(&mut self, layout: &Arc<Layout>) {
        let old = self.layout.replace(layout.clone());
        let Some(old) = old.filter(|old| !Arc::ptr_eq(old, layout) && old != layout) else { return };
        let carry = |words: &[u32], spec: &ColumnSpec| {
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
fn count(context: &GroupContext<'_>, population: &mut Population, known: &[i32], stats: &mut Vec<GroupStats>) {
    stats.clear();
    stats.extend(known.iter().map(|&id| GroupStats { id, ..GroupStats::default() }));
    loop {
        let sorted = stats.len();
        let mut index = 0;
        for_each_member(population, |state, scratch, lane| {
            let id = state.number(context.columns.group, lane) as i32;
            // Members of a group tend to be spawned together.
            if index >= sorted || stats[index].id != id {
                let Ok(found) = stats[..sorted].binary_search_by_key(&id, |group| group.id) else {
                    return stats.push(GroupStats { id, ..GroupStats::default() });
                };
                index = found;
            }
            let group = &mut stats[index];
            if group.size == 0 {
                group.faction = context.factions.faction(state, lane) as u32;
            }
            scratch.set_word(context.columns.index, lane, index as u32);
            scratch.set_number(context.columns.rank, lane, group.size as f32);
            group.size += 1;
            group.sum.iter_mut().zip(state.point(body::POS, lane)).for_each(|(sum, value)| *sum += f64::from(value));
        });
        if stats.len() == sorted {
            break;
        }
        // New groups have appeared, which is rare: give them their places and count again.
        stats.sort_unstable_by_key(|group| group.id);
        stats.dedup_by_key(|group| group.id);
        stats.iter_mut().for_each(|group| *group = GroupStats { id: group.id, ..GroupStats::default() });
    }
    for group in stats {
        group.centroid = group.sum.map(|sum| (sum / f64::from(group.size.max(1))) as f32);
    }
}

/// Finds how many members see a hostile, and the one nearest to the centroid.
fn find_hostiles(context: &GroupContext<'_>, population: &mut Population, stats: &mut [GroupStats]) {
    let has_factions = context.factions.column.is_some();
    for_each_member(population, |state, scratch, lane| {
        let relation = || {
            context.factions.relation(
                context.factions.faction(state, lane),
                context.poses.allegiance(scratch.word(context.columns.target, lane)),
            )
        };
        if scratch.word(context.columns.seen, lane) == 0 || has_factions && relation() >= 0.0 {
            return;
        }
        let group = &mut stats[scratch.word(context.columns.index, lane) as usize];
        let pos = scratch.point(context.columns.target_pos, lane);
        let distance = ground_distance(group.centroid, pos);
        group.seeing += 1;
        if group.hostile.is_none_or(|(nearest, _)| distance < nearest) {
            group.hostile = Some((distance, pos));
        }
    });
}

fn decide(context: &GroupContext<'_>, groups: &mut Groups, buffers: &mut GroupBuffers) {
    let GroupContext { program, code, uniforms, tables, .. } = *context;
    let GroupBuffers { stats, state, scratch, records, words } = buffers;
    let width = program.state.len();
    state.grow_to(width);
    scratch.grow_to(program.kernel.scratch_columns as usize);
    words.clear();
    for chunk in stats.chunks_mut(BATCH) {
        for (lane, group) in chunk.iter().enumerate() {
            let known = groups
                .ids
                .binary_search(&group.id)
                .ok()
                .and_then(|index| groups.words.get(index * width..(index + 1) * width));
            for (column, spec) in program.state.columns.iter().enumerate() {
                let fresh = if spec.kind == Kind::Since { context.tick as u32 } else { spec.default };
                state[column][lane] = known.map_or(fresh, |words| words[column]);
            }
            group.write(&program.inputs, scratch, lane);
            if let Some(column) = program.faction {
                scratch.set_word(column, lane, group.faction);
            }
        }

        code.run(Call { state, scratch, uniforms, tables, walls: None, lanes: chunk.len(), records });
        // An emptied group is left out, and so forgets which rule it was in.
        for (lane, group) in chunk.iter_mut().enumerate().filter(|(_, group)| group.size > 0) {
            group.decision = state.word(program.decision, lane);
            words.extend(state[..width].iter().map(|cells| cells[lane]));
        }
    }
    groups.ids.clear();
    groups.ids.extend(stats.iter().filter(|group| group.size > 0).map(|group| group.id));
    groups.words.clone_from(words);
}

fn give_orders(context: &GroupContext<'_>, population: &mut Population, stats: &[GroupStats]) {
    let GroupContext { role, model, .. } = *context;
    for_each_member(population, |state, scratch, lane| {
        let group = &stats[scratch.word(context.columns.index, lane) as usize];
        group.write(&context.columns.aggregates, scratch, lane);
        let Some(order) = context.columns.order else { return };
        let rule = group.decision.checked_sub(decision::FIRST_RULE).and_then(|rule| model.rules.get(rule as usize));
        let deal = rule.map_or(&model.otherwise, |rule| &rule.deal);
        let turn = if deal.by_role {
            role.map_or(0.0, |role| state.number(role, lane))
        } else {
            scratch.number(context.columns.rank, lane)
        };
        scratch.set_word(order, lane, deal.orders[(turn as i32).rem_euclid(deal.orders.len() as i32) as usize]);
    });
}

impl GroupStats {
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
