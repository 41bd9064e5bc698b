//! Turns the code as first written into a kernel.
//!
//! Dead code goes first, so that each block's cost is known. Blocks that cost less to run than to
//! skip are then dissolved, and the code is written once more, which shares and forwards values across
//! the boundaries that have gone. So a short rule list ends up branchless, with one store per column.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{Code, Place};
use crate::lane::{Column, Kernel, Op, Region, Ty, Value, Var, WIDTH};

/// Costs are in simple vector operations. This is for testing a mask and carrying values round a block.
const BRANCH_COST: f32 = 6.0;
const MISPREDICTION_COST: f32 = 70.0;

/// With this share of lanes needing a column, about a quarter of its cache lines are touched.
const BUSY_SHARE: f32 = 0.02;

pub(super) fn finish(first: Code) -> (Kernel, Vec<Column>) {
    let live = live_ops(&first.ops);
    let dissolved = blocks_to_dissolve(&first, &live);
    let busy = busy_state(&first, &live, &dissolved);
    let second = rewrite(first, &live, &dissolved);
    let live = live_ops(&second.ops);
    (compact(second, &live), busy)
}

fn place_read(op: &Op) -> Option<Place> {
    match *op {
        Op::Get(var) => Some(Place::Var(var)),
        Op::Load(_, region, column) => Some(Place::Column(region, column)),
        _ => None,
    }
}

fn place_written(op: &Op) -> Option<(Place, Value)> {
    match *op {
        Op::Set(var, value) => Some((Place::Var(var), value)),
        Op::Store(region, column, value) => Some((Place::Column(region, column), value)),
        _ => None,
    }
}

/// A block met by the backward walk of [`live_ops`].
struct Walked {
    end: usize,
    /// Places whose contents are needed after the block, which does not always overwrite them.
    overwritten: Vec<Place>,
}

/// Which ops have an effect, or feed one.
fn live_ops(ops: &[Op]) -> Vec<bool> {
    let mut live = vec![false; ops.len()];
    let mut is_needed: HashMap<Place, bool> = HashMap::new();
    let mut blocks: Vec<Walked> = Vec::new();
    let mut next_live = ops.len();
    for (index, op) in ops.iter().enumerate().rev() {
        match op {
            Op::End => blocks.push(Walked { end: index, overwritten: Vec::new() }),
            Op::Again(_) => {
                is_needed.extend(loop_body(&ops[..index]).filter_map(place_read).map(|place| (place, true)));
                blocks.push(Walked { end: index, overwritten: Vec::new() });
                live[index] = true;
            }
            Op::If(_) | Op::Loop(_) => {
                let block = blocks.pop().expect("blocks are balanced");
                is_needed.extend(block.overwritten.into_iter().map(|place| (place, true)));
                live[index] = next_live <= block.end;
                live[block.end] = live[index];
            }
            Op::Emit { .. } => live[index] = true,
            _ => {}
        }
        if let Some((place, _)) = place_written(op) {
            live[index] = is_needed.insert(place, false).unwrap_or(matches!(place, Place::Column(..)));
            if let Some(block) = blocks.last_mut().filter(|_| live[index]) {
                block.overwritten.push(place);
            }
        }
        if live[index] {
            next_live = index;
            is_needed.extend(place_read(op).map(|place| (place, true)));
            op.operands().for_each(|value| live[value.0 as usize] = true);
        }
    }
    live
}

/// The ops of the loop that is open at the end of `ops`, backwards.
fn loop_body(ops: &[Op]) -> impl Iterator<Item = &Op> {
    let mut depth = 1;
    ops.iter().rev().take_while(move |op| {
        depth += i32::from(matches!(op, Op::Again(_))) - i32::from(matches!(op, Op::Loop(_)));
        depth > 0
    })
}

/// The blocks, by their first op, that are expected to be faster run always than skipped sometimes.
fn blocks_to_dissolve(code: &Code, live: &[bool]) -> HashSet<usize> {
    let chance_needed = |share: f32| 1.0 - (0..WIDTH).fold(1.0, |idle, _| idle * (1.0 - share.max(1e-6)));
    let mut dissolved = HashSet::new();
    // For each open block: its start, its chance, and the cost so far of the code around it.
    let mut open: Vec<(usize, f32, f32)> = Vec::new();
    let mut cost = 0.0;
    for (index, op) in code.ops.iter().enumerate().filter(|&(index, _)| live[index]) {
        match op {
            Op::If(_) => open.push((index, chance_needed(code.blocks[&index].share), std::mem::take(&mut cost))),
            Op::End => {
                let (start, chance, around) = open.pop().expect("blocks are balanced");
                let taken = chance / open.last().map_or(1.0, |&(_, outer, _)| outer);
                let if_kept = BRANCH_COST + taken * cost + MISPREDICTION_COST * taken.min(1.0 - taken);
                if if_kept >= cost && !code.coherent.contains(&start) {
                    dissolved.insert(start);
                }
                cost = around + cost.min(if_kept);
            }
            Op::Const(..) | Op::Get(_) | Op::Set(..) => cost += 0.3,
            // A line of state that is written must go back to memory.
            Op::Store(Region::State, ..) => cost += 4.0,
            Op::Lookup(..) | Op::LookupRow(..) => cost += 7.0,
            Op::WallBetween(..) => cost += 1000.0,
            Op::Emit { .. } | Op::Again(_) => cost += BRANCH_COST,
            _ => cost += 1.0,
        }
    }
    dissolved
}

/// A load counts where its value is used, since that is where machine code reads the column.
fn busy_state(code: &Code, live: &[bool], dissolved: &HashSet<usize>) -> Vec<Column> {
    let (mut busy, mut is_busy) = (BTreeSet::new(), vec![true]);
    for (index, op) in code.ops.iter().enumerate().filter(|&(index, _)| live[index]) {
        let here = is_busy[is_busy.len() - 1];
        let loaded = op.operands().filter_map(|value| place_read(&code.ops[value.0 as usize]));
        for place in loaded.chain(place_written(op).map(|(place, _)| place)).filter(|_| here) {
            if let Place::Column(Region::State, column) = place {
                busy.insert(column);
            }
        }
        match op {
            Op::If(_) | Op::Loop(_) => {
                is_busy.push(here && (dissolved.contains(&index) || code.blocks[&index].share >= BUSY_SHARE));
            }
            Op::End | Op::Again(_) => drop(is_busy.pop()),
            _ => {}
        }
    }
    Vec::from_iter(busy)
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Kept,
    Dissolved,
    Dropped,
}

fn rewrite(old: Code, live: &[bool], dissolved: &HashSet<usize>) -> Code {
    let mut new = Code { vars: old.vars, ..Code::default() };
    let mut values = vec![Value(0); old.ops.len()];
    let mut open: Vec<Fate> = Vec::new();
    for (index, mut op) in old.ops.into_iter().enumerate().filter(|&(index, _)| live[index]) {
        let is_dropped = open.last() == Some(&Fate::Dropped);
        op.operands_mut().for_each(|value| *value = values[value.0 as usize]);
        match op {
            Op::If(_) | Op::Loop(_) => {
                let fate = match op {
                    _ if is_dropped => Fate::Dropped,
                    Op::If(mask) if new.bits(mask) == Some(0) => Fate::Dropped,
                    Op::If(mask) if new.bits(mask).is_some() || dissolved.contains(&index) => Fate::Dissolved,
                    _ => Fate::Kept,
                };
                if fate == Fate::Kept {
                    new.begin(op, 1.0);
                }
                open.push(fate);
            }
            Op::End | Op::Again(_) => {
                if open.pop() == Some(Fate::Kept) {
                    new.end(op);
                }
            }
            _ if is_dropped => {}
            Op::Emit { site, mask, payload } => new.emit(site, mask, payload),
            _ => match (place_read(&op), place_written(&op)) {
                (Some(place), _) => values[index] = new.get(old.properties[index].ty, place),
                (_, Some((place, value))) => new.set(place, value),
                _ => values[index] = new.pure(op),
            },
        }
    }
    new
}

fn compact(code: Code, live: &[bool]) -> Kernel {
    let mut values = vec![Value(0); code.ops.len()];
    let mut renumbered: Vec<Option<Var>> = vec![None; code.vars.len()];
    let (mut ops, mut vars) = (Vec::new(), Vec::<Ty>::new());
    for (index, mut op) in code.ops.into_iter().enumerate().filter(|&(index, _)| live[index]) {
        op.operands_mut().for_each(|value| *value = values[value.0 as usize]);
        if let Op::Get(var) | Op::Set(var, _) = &mut op {
            let old = var.0 as usize;
            *var = *renumbered[old].get_or_insert_with(|| {
                vars.push(code.vars[old]);
                Var(vars.len() as u32 - 1)
            });
        }
        values[index] = Value(ops.len() as u32);
        ops.push(op);
    }
    Kernel { ops, vars, ..Kernel::default() }
}
