//! What a run shows besides its expectations: rules that never win, NPCs that flicker between two, and
//! rules that strike faster than their cooldown.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;

use npcc_core::model::{Action, Behavior, Deed, Expr, Rule};
use npcc_runtime::{Entity, Event, Npc, Slot};
use npcc_scene::why::SourceRange;
use npcc_scene::{Playback, Scene};
use serde::Serialize;

/// Flicker is this many changes in a row between the same two rules, with neither lasting [`BRIEF_TICKS`].
const FLICKER_CHANGES: u32 = 8;
const BRIEF_TICKS: u64 = 10;

pub struct Habits<'s> {
    types: Vec<Rules<'s>>,
    /// By entity number and slot.
    slots: Vec<[Recent; 4]>,
    /// By type, slot and pair of rules.
    flickers: BTreeMap<(usize, usize, [usize; 2]), Flickerers>,
    /// By NPC and rule, the tick of its last strike.
    strikes: BTreeMap<(Entity, usize), u64>,
    /// By type and rule.
    hasty: BTreeMap<(usize, usize), Haste>,
}

/// A rule that has struck too soon, because losing its slot restarts its count.
#[derive(Clone, Serialize)]
pub struct Haste {
    npc: String,
    rule: String,
    /// The first time: when, how long after the strike before, and the rule's cooldown.
    tick: u64,
    after: u64,
    cooldown: u64,
    times: usize,
    place: Option<SourceRange>,
}

struct Flickerers {
    first: Entity,
    /// When the first began.
    tick: u64,
    all: BTreeSet<Entity>,
}

/// A type's rules, and then one for having none.
struct Rules<'s> {
    names: Vec<Option<&'s str>>,
    indexes: BTreeMap<&'s str, usize>,
    has_won: Vec<bool>,
    slots: Vec<Slot>,
}

#[derive(Clone, Copy, Default)]
struct Recent {
    rule: Option<usize>,
    before: Option<usize>,
    since: u64,
    /// The changes between the two so far, and the tick of the first.
    changes: u32,
    began: u64,
}

#[derive(Serialize)]
pub struct Flicker {
    npc: String,
    /// How many more of its type did the same.
    others: usize,
    slot: &'static str,
    rules: [String; 2],
    tick: u64,
}

#[derive(Clone, Serialize)]
pub struct Unwon {
    #[serde(rename = "type")]
    npc_type: String,
    pub rule: String,
    place: Option<SourceRange>,
}

impl<'s> Habits<'s> {
    pub fn new(scene: &'s Scene) -> Self {
        let types = scene.modules.types.iter().map(|scene_type| {
            let rules = &scene_type.behavior.model().rules;
            Rules {
                names: rules.iter().map(|rule| Some(&*rule.name)).chain([None]).collect(),
                indexes: rules.iter().enumerate().map(|(index, rule)| (&*rule.name, index)).collect(),
                has_won: vec![false; rules.len() + 1],
                slots: Slot::ALL.into_iter().filter(|&slot| rules.iter().any(|rule| rule.slot == slot)).collect(),
            }
        });
        Self {
            types: types.collect(),
            slots: Vec::new(),
            flickers: BTreeMap::new(),
            strikes: BTreeMap::new(),
            hasty: BTreeMap::new(),
        }
    }

    /// Looks at the tick that has just run.
    pub fn observe(&mut self, playback: &Playback) {
        let tick = playback.world.next_tick() - 1;
        for event in playback.world.events() {
            if let Event::Attack { by, .. } = *event
                && let Ok(npc) = playback.world.npc(by)
            {
                self.observe_strike(playback, npc, tick);
            }
        }
        for npc in playback.world.npcs().filter(|npc| !npc.behavior().is_thing()) {
            let (entity, npc_type) = (npc.entity(), npc.npc_type().index());
            let (rules, number) = (&mut self.types[npc_type], entity.id() as usize);
            if self.slots.len() <= number {
                self.slots.resize(number + 1, Default::default());
            }
            for &slot in &rules.slots {
                let (recent, name) = (&mut self.slots[number][slot as usize], npc.rule(slot));
                if recent.rule.is_some_and(|rule| rules.names[rule] == name.filter(|&name| name != "otherwise")) {
                    continue;
                }
                let rule = name.and_then(|name| rules.indexes.get(name).copied()).unwrap_or(rules.names.len() - 1);
                rules.has_won[rule] = true;
                if let Some(pair) = recent.change_to(rule, tick) {
                    let first = Flickerers { first: entity, tick: recent.began, all: BTreeSet::new() };
                    self.flickers.entry((npc_type, slot as usize, pair)).or_insert(first).all.insert(entity);
                }
            }
        }
    }

    fn observe_strike(&mut self, playback: &Playback, npc: Npc, tick: u64) {
        let (npc_type, model) = (npc.npc_type().index(), npc.behavior().model());
        // With two attacks at once there is no telling whose strike this is.
        let current =
            Slot::ALL.into_iter().filter_map(|slot| self.types[npc_type].indexes.get(npc.rule(slot)?).copied());
        let attacks: Vec<usize> = current
            .filter(|&rule| matches!(model.rules[rule].body.deed, Deed::Action(Action::Attack { .. })))
            .collect();
        let &[index] = &attacks[..] else { return };
        let (rule, last) = (&model.rules[index], self.strikes.insert((npc.entity(), index), tick));
        let Some((after, cooldown)) = last.map(|last| tick - last).zip(cooldown_of(playback, npc, model, rule)) else {
            return;
        };
        if (1..cooldown).contains(&after) {
            let first = || Haste {
                npc: playback.names().name(npc.entity()).to_string(),
                rule: rule.name.clone(),
                tick,
                after,
                cooldown,
                times: 0,
                place: SourceRange::of(rule.body.origin, &playback.scene.modules.types[npc_type]),
            };
            self.hasty.entry((npc_type, index)).or_insert_with(first).times += 1;
        }
    }

    pub fn hasty(&self) -> Vec<Haste> {
        self.hasty.values().cloned().collect()
    }

    pub fn flickers(&self, playback: &Playback) -> Vec<Flicker> {
        let flickers = self.flickers.iter().map(|(&(npc_type, slot, pair), Flickerers { first, tick, all })| {
            let fallback = if Slot::ALL[slot] == Slot::Move { "otherwise" } else { "idling" };
            Flicker {
                npc: playback.names().name(*first).to_string(),
                others: all.len() - 1,
                slot: Slot::ALL[slot].name(),
                rules: pair.map(|rule| self.types[npc_type].names[rule].unwrap_or(fallback).to_owned()),
                tick: *tick,
            }
        });
        flickers.collect()
    }

    /// By behaviour file.
    pub fn unwon(&self, scene: &Scene) -> impl Iterator<Item = (PathBuf, Vec<Unwon>)> {
        scene.modules.types.iter().zip(&self.types).map(|(scene_type, rules)| {
            let model = scene_type.behavior.model();
            let unwon =
                model.rules.iter().zip(&rules.has_won).filter(|(_, has_won)| !**has_won).map(|(rule, _)| Unwon {
                    npc_type: model.name.clone(),
                    rule: rule.name.clone(),
                    place: SourceRange::of(rule.origin, scene_type),
                });
            (scene_type.path.clone(), unwon.collect())
        })
    }
}

/// The ticks between a rule's strikes, if it does not keep its cooldown and that is a plain number or a prop.
fn cooldown_of(playback: &Playback, npc: Npc, model: &Behavior, rule: &Rule) -> Option<u64> {
    let Deed::Action(Action::Attack { cooldown, strike, .. }) = &rule.body.deed else { return None };
    let ticks = match model.nodes[*cooldown].expr {
        _ if strike.keep_cooldown => return None,
        Expr::Number(ticks) => ticks,
        Expr::Prop(prop) => {
            npc.get(playback.world.prop(npc.npc_type(), &model.props[prop].name).ok()?).ok()?.as_number()?
        }
        _ => return None,
    };
    Some(ticks as u64)
}

impl Recent {
    /// Gives the two rules, in list order, at the moment that this becomes flicker.
    fn change_to(&mut self, rule: usize, tick: u64) -> Option<[usize; 2]> {
        if self.rule == Some(rule) {
            return None;
        }
        let goes_on = self.before == Some(rule) && tick - self.since < BRIEF_TICKS;
        let (changes, began) = if goes_on { (self.changes.saturating_add(1), self.began) } else { (1, tick) };
        *self = Self { rule: Some(rule), before: self.rule, since: tick, changes, began };
        self.before.filter(|_| changes == FLICKER_CHANGES).map(|other| [rule.min(other), rule.max(other)])
    }
}

impl fmt::Display for Flicker {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { npc, others, rules: [first, second], tick, .. } = self;
        let who = if *others == 0 { format!("{npc} flickers") } else { format!("{npc} and {others} more flicker") };
        write!(out, "{who} between {first} and {second} from tick {tick}; a .hold() on {first} may steady it")
    }
}

impl fmt::Display for Haste {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { npc, rule, tick, after, cooldown, times, place } = self;
        let place = place.as_ref().map(|place| format!(" ({place})")).unwrap_or_default();
        let often = if *times == 1 { "once".to_owned() } else { format!("{times} times") };
        write!(out, "rule {rule}{place} struck faster than its cooldown {often}, by losing and retaking its slot: ")?;
        write!(
            out,
            "on tick {tick}, {npc} struck after {after} of {cooldown} ticks; give the attack {{ keepCooldown: true }}"
        )
    }
}

impl fmt::Display for Unwon {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.npc_type, self.rule)?;
        self.place.as_ref().map_or(Ok(()), |place| write!(out, " ({place})"))
    }
}
