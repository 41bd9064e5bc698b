//! Native code against the interpreter on generated kernels, and the cache against damage.

mod wasm;

use fastrand::Rng;
use npcc_core::lane::abi::Vector;
use npcc_core::lane::{Binary, Cells, Op, Records, Region, STRIDE, Table, Ty, Unary, Value, Var, WIDTH, Walls};
use npcc_core::program::Program;

use super::*;

const TYPES: [Ty; 3] = [Ty::F32, Ty::I32, Ty::Mask];
const TABLES: [Table; 5] = [Table::Constants, Table::Routes, Table::Entities, Table::Relations, Table::Shared];
/// Column, uniform or variable `i` has type `TYPES[i % 3]`.
const COUNT: u32 = 12;

fn bits(rng: &mut Rng, ty: Ty) -> u32 {
    let special = [0.0, -0.0, f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, 1e-42, 2147483648.0, -0.5];
    match (ty, rng.u8(..4)) {
        (Ty::F32, 0) => rng.choice(special).unwrap().to_bits(),
        (Ty::F32, 1) => (rng.i8(-3..4) as f32).to_bits(),
        (Ty::F32, _) => (rng.f32() * 200.0 - 100.0).to_bits(),
        (Ty::I32, 0) => rng.choice([!0, 1 << 31, !0 >> 1, 1 << 30]).unwrap(),
        (Ty::I32, 1) => rng.u32(..),
        (Ty::I32, _) => rng.u32(..12),
        (Ty::Mask, roll) => u32::from(roll == 0).wrapping_neg(),
    }
}

struct Generator {
    rng: Rng,
    ops: Vec<Op>,
    /// By type, the values in scope.
    values: [Vec<Value>; 3],
    /// For each open block, whether it is a loop and the lengths of `values` before it.
    open: Vec<(bool, [usize; 3])>,
}

impl Generator {
    /// `lasting` is the chance that a block stays open when it could end.
    fn kernel(seed: u64, size: usize, lasting: f32) -> Kernel {
        let mut this =
            Self { rng: Rng::with_seed(seed), ops: Vec::new(), values: Default::default(), open: Vec::new() };
        TYPES.into_iter().for_each(|ty| this.push(ty, Op::Load(ty, Region::State, ty as u32)));
        let is_one_loop = seed % 2 == 1;
        if is_one_loop {
            this.ops.push(Op::Loop(3));
        }
        while this.ops.len() < size {
            match this.rng.u8(..20) {
                0 if this.rng.u8(..4) == 0 => {
                    this.open.push((true, this.values.each_ref().map(Vec::len)));
                    this.ops.push(Op::Loop(this.rng.u32(..6) + u32::from(size > 1000)));
                }
                0 => {
                    this.open.push((false, this.values.each_ref().map(Vec::len)));
                    let (a, b) = (this.pick(Ty::Mask), this.pick(Ty::Mask));
                    this.ops.push(Op::Binary(Binary::Or, a, b));
                    this.ops.push(Op::If(Value(this.ops.len() as u32 - 1)));
                }
                1 | 2 if this.rng.f32() >= lasting => this.close(),
                3..7 => this.effect(),
                _ => this.value(),
            }
        }
        while !this.open.is_empty() {
            this.close();
            this.effect();
        }
        if is_one_loop {
            let again = this.pick(Ty::Mask);
            this.ops.push(Op::Again(again));
        }
        let vars = TYPES.into_iter().cycle().take(COUNT as usize).collect();
        Kernel { ops: this.ops, vars, state_columns: COUNT, scratch_columns: COUNT, uniforms: COUNT }
    }

    fn close(&mut self) {
        if let Some((is_loop, lengths)) = self.open.pop() {
            let end = if is_loop { Op::Again(self.pick(Ty::Mask)) } else { Op::End };
            self.values.iter_mut().zip(lengths).for_each(|(values, length)| values.truncate(length));
            self.ops.push(end);
        }
    }

    fn push(&mut self, ty: Ty, op: Op) {
        self.values[ty as usize].push(Value(self.ops.len() as u32));
        self.ops.push(op);
    }

    fn pick(&mut self, ty: Ty) -> Value {
        let values = &self.values[ty as usize];
        let first = if self.rng.u8(..8) == 0 { 0 } else { values.len().saturating_sub(5) };
        values[self.rng.usize(first..values.len())]
    }

    fn place(&mut self) -> (Ty, Region, u32) {
        let index = self.rng.u32(..COUNT);
        (TYPES[index as usize % 3], if self.rng.bool() { Region::State } else { Region::Scratch }, index)
    }

    /// A value to keep. The bits of a NaN are unspecified, so it is replaced by a marker.
    fn result(&mut self, ty: Ty) -> Value {
        let value = self.pick(ty);
        if ty != Ty::F32 {
            return value;
        }
        let [marker, is_number, result] = [0, 1, 2].map(|step| Value(self.ops.len() as u32 + step));
        self.ops.push(Op::Const(ty, 12345_f32.to_bits()));
        self.ops.push(Op::Binary(Binary::Eq, value, value));
        self.ops.push(Op::Select(is_number, value, marker));
        result
    }

    fn effect(&mut self) {
        let (ty, region, index) = self.place();
        let op = match self.rng.u8(..4) {
            0 => Op::Set(Var(index), self.pick(ty)),
            1 => {
                let payload = (0..self.rng.usize(..4)).map(|_| self.result(ty)).collect();
                Op::Emit { site: self.rng.u32(..), mask: self.pick(Ty::Mask), payload }
            }
            _ => Op::Store(region, index, self.result(ty)),
        };
        self.ops.push(op);
    }

    fn value(&mut self) {
        use {Binary::*, Unary::*};
        let (ty, region, index) = self.place();
        let table = self.rng.choice(TABLES).unwrap();
        let [a, b, integer, mask] = [ty, ty, Ty::I32, Ty::Mask].map(|ty| self.pick(ty));
        let count = self.rng.u8(..32);
        let (ty, op) = match (self.rng.u8(..16), ty) {
            (0, _) => (ty, Op::Const(ty, bits(&mut self.rng, ty))),
            (1, _) => (ty, Op::Uniform(ty, index)),
            (2 | 3, _) => (ty, Op::Load(ty, region, index)),
            (4, _) => (ty, Op::Get(Var(index))),
            (5 | 6, _) => (ty, Op::Select(mask, a, b)),
            (7, Ty::F32 | Ty::I32) if self.rng.bool() => (ty, Op::Lookup(ty, table, integer)),
            (7, Ty::F32 | Ty::I32) => {
                self.push(ty, Op::LookupRow(ty, table, integer, count / 8));
                (ty, Op::LookupRow(ty, table, integer, count % 4))
            }
            (7, Ty::Mask) => (ty, Op::WallBetween(mask, [Ty::F32; 6].map(|ty| self.pick(ty)))),
            (8, Ty::F32) => (ty, Op::Unary(self.rng.choice([Neg, Abs, Sqrt, Floor]).unwrap(), a)),
            (8, Ty::I32) => (ty, Op::Unary(self.rng.choice([Not, ShiftLeft(count), ShiftRight(count)]).unwrap(), a)),
            (8, Ty::Mask) => (ty, Op::Unary(Not, a)),
            (9, Ty::F32) => (Ty::I32, Op::Unary(ToInt, a)),
            (9, Ty::I32) => (Ty::F32, Op::Unary(ToFloat, a)),
            (9, Ty::Mask) => (ty, Op::Unary(Negative, integer)),
            (10 | 11, Ty::F32) => (Ty::Mask, Op::Binary(self.rng.choice([Lt, Le, Eq, Ne]).unwrap(), a, b)),
            (10 | 11, Ty::I32) => (Ty::Mask, Op::Binary(self.rng.choice([Lt, Le, Eq, Ne, LtUnsigned]).unwrap(), a, b)),
            (_, Ty::F32) => (ty, Op::Binary(self.rng.choice([Add, Sub, Mul, Div, Min, Max]).unwrap(), a, b)),
            (12 | 13, Ty::I32) => (ty, Op::Binary(self.rng.choice([Add, Sub, Mul, Min, Max]).unwrap(), a, b)),
            (_, _) => (ty, Op::Binary(self.rng.choice([And, Or, Xor, AndNot]).unwrap(), a, b)),
        };
        self.push(ty, op);
    }
}

/// Walls that depend on every part of both ends.
struct Slanted;

impl Walls for Slanted {
    fn is_between(&self, from: [f32; 3], to: [f32; 3]) -> bool {
        (from[0] < to[1]) ^ (from[1] < to[2]) ^ (from[2] < to[0])
    }
}

struct Inputs {
    /// The state's columns, and then as many of scratch.
    cells: Vec<Vector>,
    uniforms: Vec<u32>,
    tables: [Vec<u32>; 5],
    lanes: usize,
}

impl Inputs {
    fn new(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let vector = |index: usize| Vector([(); WIDTH].map(|()| bits(rng, TYPES[index * WIDTH / STRIDE % 3])));
        Self {
            cells: (0..2 * COUNT as usize * STRIDE / WIDTH).map(vector).collect(),
            uniforms: (0..COUNT as usize).map(|index| bits(rng, TYPES[index % 3])).collect(),
            tables: TABLES.map(|_| (0..rng.usize(4..40)).map(|_| bits(rng, Ty::F32)).collect()),
            lanes: rng.choice([0, 1, 3, 4, 7, 61, 255, BATCH]).unwrap(),
        }
    }
}

/// Runs `code` on inputs made from `seed`, and returns every column and then the records.
fn outputs(code: &Code, seed: u64) -> Vec<u32> {
    let Inputs { cells: mut vectors, uniforms, tables, lanes } = Inputs::new(seed);
    // SAFETY: a vector is four words with no padding, and there are this many.
    let cells = unsafe { std::slice::from_raw_parts_mut(vectors.as_mut_ptr().cast::<Cells>(), 2 * COUNT as usize) };
    let mut records = Records { words: vec![7; 3], len: 3 };
    let (state, scratch) = cells.split_at_mut(COUNT as usize);
    let tables = tables.each_ref().map(Vec::as_slice);
    code.run(Call { state, scratch, uniforms: &uniforms, tables, walls: Some(&Slanted), lanes, records: &mut records });
    [cells.as_flattened(), &records.words[..records.len]].concat()
}

fn interpreted(kernel: &Kernel) -> Code {
    Loader::default().backend(Backend::Interpreter).code(kernel)
}

fn assert_backends_agree(seed: u64, kernel: &Kernel) {
    let oracle = interpreted(kernel);
    for isa in Isa::supported() {
        let kernel = Verified::new(kernel).unwrap();
        let machine = Some(MachineCode::compile(&kernel, isa).unwrap());
        let native = Code(Arc::new(Runnable { kernel, machine, origin: CodeOrigin::Compiled }));
        for inputs in seed * 4..seed * 4 + 4 {
            assert!(outputs(&native, inputs) == outputs(&oracle, inputs), "seed {seed} differs on {isa}");
        }
    }
}

#[test]
fn native_code_and_the_interpreter_agree() {
    for seed in 0..200 {
        assert_backends_agree(seed, &Generator::kernel(seed, 10 + seed as usize * 2, 0.2));
    }
    assert_backends_agree(0, &Kernel::default());
}

#[test]
fn they_agree_on_kernels_that_are_cut_into_pieces() {
    for (seed, lasting) in (0..).zip([0.0, 0.3, 0.45, 0.5, 0.5, 0.55, 0.7, 1.0]) {
        let kernel = Generator::kernel(seed, 9000, lasting);
        let image = npcc_native::compile(&Verified::new(&kernel).unwrap(), Isa::supported().next().unwrap());
        assert!(image.unwrap().manifest.pieces.len() > 2);
        assert_backends_agree(seed, &kernel);
    }
}

/// Some platforms let code be run but not read.
#[test]
fn aarch64_code_loads_nothing_from_among_its_instructions() {
    for seed in 0..60 {
        let kernel = Verified::new(&Generator::kernel(seed, 400, 0.2)).unwrap();
        let image = npcc_native::compile(&kernel, Isa::Aarch64).unwrap();
        for word in image.code.as_chunks().0.iter().copied().map(u32::from_le_bytes) {
            let (is_literal_load, is_own_address) =
                (word & 0x3b00_0000 == 0x1800_0000, word & 0x1f00_0000 == 0x1000_0000);
            assert!(!is_literal_load && !is_own_address, "seed {seed}: {word:08x}");
        }
    }
}

fn programs(seed: u64) -> [Program; 1] {
    [Program { kernel: Generator::kernel(seed, 100, 0.2), ..Program::default() }]
}

fn kernel_files(folder: &std::path::Path) -> Vec<PathBuf> {
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|extension| extension == "kernel")).collect()
}

#[test]
fn cached_code_runs_unless_any_byte_of_it_is_wrong() {
    let (folder, programs) = (tempfile::tempdir().unwrap(), programs(1));
    let (loader, kernel) = (Loader::default().cache(folder.path()), &programs[0].kernel);
    assert_eq!(*loader.code(kernel).origin(), CodeOrigin::Compiled);
    store_native_code(folder.path(), &[("a", &programs)]).unwrap();
    let cached = loader.code(kernel);
    assert_eq!(*cached.origin(), CodeOrigin::Cached);
    (0..8).for_each(|seed| assert!(outputs(&cached, seed) == outputs(&interpreted(kernel), seed)));

    let path = &kernel_files(folder.path())[0];
    let whole = std::fs::read(path).unwrap();
    for at in (0..whole.len()).step_by(7) {
        let mut flipped = whole.clone();
        flipped[at] ^= 1;
        for damaged in [&flipped[..], &whole[..at]] {
            std::fs::write(path, damaged).unwrap();
            assert!(cache::load(folder.path(), kernel.content_hash()).is_err_and(|why| why.ends_with("is damaged")));
        }
    }
}

#[test]
fn an_entry_is_not_run_under_the_name_of_another_kernel_or_processor() {
    let [folder, other_folder] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let (ours, theirs) = (programs(1), programs(2));
    store_native_code(folder.path(), &[("a", &ours)]).unwrap();
    store_native_code(other_folder.path(), &[("b", &theirs)]).unwrap();
    let (path, hash) = (&kernel_files(folder.path())[0], ours[0].kernel.content_hash());
    for isa in Isa::ALL.into_iter().filter(|&isa| Some(isa) != Isa::supported().next()) {
        std::fs::copy(path, folder.path().join(format!("{hash:032x}.{isa}.kernel"))).unwrap();
    }
    std::fs::copy(&kernel_files(other_folder.path())[0], path).unwrap();
    assert_eq!(*Loader::default().cache(folder.path()).code(&ours[0].kernel).origin(), CodeOrigin::Compiled);
}

#[test]
fn a_type_is_cached_by_its_own_content_even_when_it_shares_a_kernel() {
    let (folder, shared) = (tempfile::tempdir().unwrap(), programs(1));
    let store = |irs: [&str; 2]| store_native_code(folder.path(), &irs.map(|ir| (ir, &shared[..]))).unwrap();
    assert_eq!(store(["a", "b"]), [false, false]);
    assert_eq!(store(["a", "b"]), [true, true]);
    assert_eq!(store(["a", "b, with other settings"]), [true, false]);
    std::fs::write(&kernel_files(folder.path())[0], "").unwrap();
    assert_eq!(store(["a", "b"]), [false, false]);
    assert_eq!(store(["a", "b"]), [true, true]);
}
