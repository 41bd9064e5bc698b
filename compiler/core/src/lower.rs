//! Lowering: a checked behaviour becomes columns and lane code.
//!
//! The kernel goes through a tick in this order:
//!
//! 1. Rates, `update` and `gone` ([`facts`]), which with `at` is all that a thing does. Answers that no longer hold
//!    are then lost ([`finds`]).
//! 2. Every slot picks its rule, before anything else is written ([`deciding`]).
//! 3. Slot by slot, the current rules write facts and run their [`task`]s ([`rules`]), and their
//!    [`actions`] fill in the slot's [`command`].
//!    The task of a crossing that has begun runs last.
//! 4. The commands become the body's intent, and ask their [`queries`].

mod actions;
mod arithmetic;
mod builder;
mod columns;
mod command;
mod deciding;
pub mod explain;
mod expression;
mod facts;
mod finds;
mod group;
mod messages;
mod patrol;
mod queries;
mod reads;
mod rules;
mod senses;
mod strikes;
mod survey;
mod task;

pub use explain::Explainer;
pub use task::rule_with_progress;

use std::collections::HashMap;

use crate::lane::{Column, Kernel, Op, Ty};
use crate::model::{Behavior, Input, Slot};
use crate::program::{Cadence, Kind, Program, Site, Uniform, body, intent};
use builder::{Builder, Lane};
use command::Command;
use explain::Probe;
use expression::Evaluator;
use facts::FactViews;
use finds::Finds;
use survey::Survey;
use task::Tasks;

pub fn lower(behavior: &Behavior, cadence: Cadence) -> Program {
    lower_with(behavior, cadence, None).0
}

/// With `probes`, the kernel also reports how it decides, and the list says what each report means.
fn lower_with(behavior: &Behavior, cadence: Cadence, probes: Option<Vec<Probe>>) -> (Program, Vec<Probe>) {
    let (builder, survey) = (Builder::default(), Survey::new(behavior));
    let mut lowering = Lowering::new(behavior, &survey, &builder);
    (lowering.cadence, lowering.probes) = (cadence, probes);
    lowering.declare_columns();
    if behavior.is_thing {
        lowering.tick_of_thing()
    } else {
        lowering.tick_of_npc()
    }
    let kernel = lowering.finish_kernel();
    let mut program = Program { kernel, ..lowering.program };
    program.finds =
        (0..behavior.queries.len()).map(|query| finds::lower(behavior, &survey, &program, query, &[])).collect();
    program.group = behavior.group.as_ref().map(|group| group::lower(behavior, &survey, group, &mut program.uniforms));
    program.senses = senses::lower(behavior, &survey, &mut program);
    program.kernel.uniforms = program.uniforms.len() as u32;
    (program, lowering.probes.unwrap_or_default())
}

/// One kernel in the making. Each module of lowering adds its own methods.
struct Lowering<'b> {
    behavior: &'b Behavior,
    survey: &'b Survey,
    cadence: Cadence,
    code: &'b Builder,
    program: Program,
    columns: HashMap<String, Column>,
    customs: HashMap<String, u32>,
    scratch_columns: Column,
    evaluator: Evaluator<'b>,
    facts: FactViews<'b>,
    /// By slot: what its own rules ask for, and what the tasks of other slots' rules do.
    commands: Vec<Command<'b>>,
    guests: Vec<Command<'b>>,
    tasks: Tasks<'b>,
    probes: Option<Vec<Probe>>,
    /// The lanes that take part in this tick, and those of them that think on it.
    awake: Lane<'b>,
    thinking: Lane<'b>,
    /// The move slot's last takeover before this tick.
    last_takeover: Option<Lane<'b>>,
    /// Whether this is the kernel of a group, which has no NPC's columns.
    is_group: bool,
    finds: Finds<'b>,
}

impl<'b> Lowering<'b> {
    fn new(behavior: &'b Behavior, survey: &'b Survey, code: &'b Builder) -> Self {
        Lowering {
            behavior,
            survey,
            cadence: Cadence::EveryTick,
            code,
            program: Program::default(),
            columns: HashMap::new(),
            customs: HashMap::new(),
            scratch_columns: 0,
            evaluator: Evaluator::new(behavior),
            facts: FactViews::default(),
            commands: Vec::new(),
            guests: Vec::new(),
            tasks: Tasks::default(),
            probes: None,
            awake: code.lane(true),
            thinking: code.lane(true),
            last_takeover: None,
            is_group: false,
            finds: Finds::default(),
        }
    }

    fn tick_of_thing(&mut self) {
        self.awake = self.is_awake();
        self.thinking = self.awake;
        let before = self.shown_to_others();
        self.apply_rates_and_update();
        self.test_gone();
        self.put_thing();
        let pairs = before.into_iter().zip(self.shown_to_others());
        let differ = |(old, new): (Lane<'b>, Lane<'b>)| if old.ty() == Ty::Mask { old ^ new } else { old.ne(new) };
        let changed = self.code.any(pairs.map(differ));
        self.emit(Site::Changed, changed, &[]);
    }

    fn tick_of_npc(&mut self) {
        self.scratch_columns = intent::COLUMNS;
        self.awake = self.is_awake();
        self.thinking = match self.cadence {
            Cadence::EveryTick => self.awake,
            Cadence::Staggered => self.awake & (self.input(&Input::Think)[0] | self.lacks_commands()),
        };
        self.note_last_takeover();
        self.note_own_claims();
        self.apply_rates_and_update();
        self.test_gone();
        self.retest_answers();
        self.allow_crossings();

        let decisions: Vec<_> = self.survey.deciding_slots().map(|slot| self.decide(slot)).collect();
        self.probe_rules();

        self.snapshot_facts();
        self.open_commands();
        self.prepare_tasks();
        for decision in &decisions {
            self.run_rules(decision);
            self.carry_command(decision);
            self.emit_actions(decision);
        }
        self.run_crossings();
        self.finish_tasks(&decisions[Slot::Move as usize]);
        self.admit_guests();
        self.write_intent();
        self.ask_queries();
        self.remember_commands();
        self.name_commands();
        self.probe_path();
    }

    fn is_awake(&self) -> Lane<'b> {
        self.state(Ty::I32, body::FLAGS).get().sign_bit()
    }

    /// Lowers `body` for the lanes that think. Between think turns, whole vectors rest together.
    fn while_thinking(&mut self, body: impl FnOnce(&mut Self)) {
        let always = self.code.lane(true);
        self.code.begin_coherent(if self.cadence == Cadence::Staggered { self.thinking } else { always });
        body(self);
        self.code.end();
    }

    /// Lowers `body` in a block for the lanes of `mask`, guessed to be `fraction` of those that get this far.
    fn when(&mut self, mask: Lane<'b>, fraction: f32, body: impl FnOnce(&mut Self)) {
        let code = self.code;
        code.when(mask, fraction, || body(self));
    }

    fn emit(&mut self, site: Site, mask: Lane<'b>, payload: &[Lane<'b>]) {
        let sites = &mut self.program.sites;
        // These can be many and each is emitted in one place, so searching the list for them would only waste time.
        let index = if matches!(site, Site::Probe(_) | Site::HostStart(_) | Site::HostCancel(_)) {
            sites.push(site);
            sites.len() as u32 - 1
        } else {
            index_in(sites, site)
        };
        self.code.emit(index, mask, payload);
    }

    fn uniform(&mut self, ty: Ty, uniform: Uniform) -> Lane<'b> {
        let index = index_in(&mut self.program.uniforms, uniform);
        self.code.pure(Op::Uniform(ty, index))
    }

    fn tick(&mut self) -> Lane<'b> {
        self.uniform(Ty::I32, Uniform::Tick)
    }

    fn finish_kernel(&mut self) -> Kernel {
        let (code, busy_state) = self.code.finish();
        self.program.busy_state = busy_state;
        Kernel {
            state_columns: self.program.state.len() as u32,
            scratch_columns: self.scratch_columns,
            uniforms: self.program.uniforms.len() as u32,
            ..code
        }
    }
}

/// Adds the item if it is not there yet.
fn index_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> u32 {
    let index = list.iter().position(|known| *known == item).unwrap_or(list.len());
    if index == list.len() {
        list.push(item);
    }
    index as u32
}

/// The kind of a column that is 0 for nothing, and otherwise counts `names` from 1.
fn named_from_one(names: impl IntoIterator<Item = String>) -> Kind {
    Kind::Named(std::iter::once("(none)".to_owned()).chain(names).collect())
}

/// A short, stable stand-in for a description, to go in a name.
fn fingerprint(description: &str) -> String {
    format!("{:012x}", xxhash_rust::xxh3::xxh3_64(description.as_bytes()) >> 16)
}
