//! A behaviour's kernel run outside any world, to time deciding without sensing or moving.
//!
//! It is called as a tick calls it: a batch at a time, with inputs copied into one set of scratch columns, and with
//! the next batch prefetched in a large population. What the kernel emits is dropped.

use bytemuck::{Pod, Zeroable};
use npcc_core::lane::{BATCH, Call, Cells, Column, Records};
use npcc_core::lower::lower;
use npcc_core::math::mix;
use npcc_core::model::{Input, Point, PropKind, Slot};
use npcc_core::program::{Cadence, Program, Uniform, body, decision, intent};
use npcc_runtime::kernels::{self, Code, Prefetch};
use npcc_runtime::{Behavior, Loader};

/// The reference of the one player, who stands at the origin.
pub const PLAYER: u32 = -1i32 as u32;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Aligned(Cells);

pub struct KernelRunner {
    behavior: Behavior,
    program: Program,
    code: Code,
    npcs: usize,
    /// Each batch's state columns, followed by the inputs that it is given.
    batches: Vec<Vec<Aligned>>,
    scratch: Vec<Aligned>,
    routes: Vec<[u32; 4]>,
    records: Records,
    tick: u32,
}

impl KernelRunner {
    /// One NPC at each position, with default facts and props.
    pub fn new(behavior: Behavior, positions: impl ExactSizeIterator<Item = Point>) -> Self {
        let program = lower(behavior.model(), Cadence::EveryTick);
        let scratch = vec![Aligned::zeroed(); program.kernel.scratch_columns.max(intent::COLUMNS) as usize];
        let defaults = program.state.columns.iter().map(|spec| Aligned([spec.default; _]));
        let batch: Vec<Aligned> = defaults.chain(scratch.iter().copied()).collect();
        let mut runner = Self {
            code: Loader::default().code(&program.kernel),
            npcs: positions.len(),
            batches: vec![batch; positions.len().div_ceil(BATCH)],
            routes: vec![[0; 4]],
            records: Records::default(),
            tick: 0,
            behavior,
            program,
            scratch,
        };
        assert!(runner.code.origin().is_native(), "{}", runner.code.origin());
        for (npc, position) in positions.enumerate() {
            runner.write(npc, body::FLAGS, &[body::AWAKE]);
            runner.write(npc, body::ID, &[npc as u32, npc as u32 + 1]);
            runner.write(npc, body::POS, &position.map(f32::to_bits));
            runner.write(npc, body::HOME, &position.map(f32::to_bits));
        }
        runner
    }

    pub fn set_fact(&mut self, npc: usize, name: &str, value: f32) {
        let fact = self.behavior.model().facts.iter().position(|fact| fact.name == name).unwrap();
        self.write(npc, self.program.facts[fact].unwrap(), &[value.to_bits()]);
    }

    /// Sets the type's first route prop.
    pub fn set_route(&mut self, npc: usize, points: &[Point]) {
        let prop = self.behavior.model().props.iter().position(|prop| matches!(prop.kind, PropKind::Route(_))).unwrap();
        // A world keeps a row of its own before each route, so the table here is as large.
        self.routes.push([0; 4]);
        self.write(npc, self.program.props[prop], &[self.routes.len() as u32, (points.len() as f32).to_bits()]);
        self.routes.extend(points.iter().map(|&[x, y, z]| [x, y, z, 0.0].map(f32::to_bits)));
    }

    /// Sets what an NPC reads for `input`, as the words of its columns.
    pub fn set_input(&mut self, npc: usize, input: &Input, words: &[u32]) {
        if let Some(column) = self.program.input(input) {
            self.write(npc, self.program.state.len() as Column + column, words);
        }
    }

    pub fn decide(&mut self) {
        let (program, state_columns) = (&self.program, self.program.state.len());
        let inputs = intent::COLUMNS..program.kernel.scratch_columns;
        let busy =
            program.busy_state.iter().copied().chain(inputs.clone().map(|input| state_columns as Column + input));
        let pieces = kernels::pieces(busy.filter(|_| self.npcs >= kernels::PREFETCH_FROM_NPCS));
        let uniforms: Vec<u32> = program.uniforms.iter().map(|&uniform| self.uniform(uniform)).collect();
        let constants = [&program.constants[..], &[0; 4]].concat();
        let tables = [&constants, self.routes.as_flattened(), &[0; 16], &[0; 4], &[0; 4]];
        let scratch: &mut [Cells] = bytemuck::cast_slice_mut(&mut self.scratch);
        let inputs = inputs.start as usize..scratch.len();
        for index in 0..self.batches.len() {
            let [batch, later @ ..] = &mut self.batches[index..] else { break };
            let (state, given) = bytemuck::cast_slice_mut::<_, Cells>(batch).split_at_mut(state_columns);
            scratch[inputs.clone()].copy_from_slice(&given[inputs.clone()]);
            let lanes = (self.npcs - index * BATCH).min(BATCH);
            let call =
                Call { state, scratch, uniforms: &uniforms, tables, walls: None, lanes, records: &mut self.records };
            let next = later.first().map(|next| Prefetch { cells: bytemuck::cast_slice(next), pieces: &pieces });
            self.code.run_prefetching(call, next.unwrap_or_default());
        }
        self.tick += 1;
    }

    /// Each NPC's rule in the move slot, as an index. `otherwise` comes after the last.
    pub fn rules(&self) -> impl Iterator<Item = usize> {
        let otherwise = self.behavior.model().rules.len();
        let decided = self.column(self.program.decisions[Slot::Move as usize].unwrap());
        decided.map(move |word| word.checked_sub(decision::FIRST_RULE).map_or(otherwise, |rule| rule as usize))
    }

    /// The labels of each NPC's task, down to its running leaf.
    pub fn paths(&self) -> impl Iterator<Item = &[String]> {
        self.column(self.program.path.unwrap()).map(|path| &*self.program.paths[path as usize])
    }

    fn uniform(&self, uniform: Uniform) -> u32 {
        match uniform {
            Uniform::Tick => self.tick,
            Uniform::RandomKey => mix(&[0, self.tick.into()]) as u32,
            Uniform::Reach => f32::MAX.to_bits(),
            // The player's two rows come first.
            Uniform::EntityBase => 2,
            _ => 0,
        }
    }

    fn column(&self, column: Column) -> impl Iterator<Item = u32> {
        self.batches.iter().flat_map(move |batch| &batch[column as usize].0[..BATCH]).copied().take(self.npcs)
    }

    fn write(&mut self, npc: usize, first: Column, words: &[u32]) {
        for (cells, &word) in self.batches[npc / BATCH][first as usize..].iter_mut().zip(words) {
            cells.0[npc % BATCH] = word;
        }
    }
}
