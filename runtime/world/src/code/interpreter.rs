//! Runs lane code as plainly as possible. It is what native code is tested against, and the fallback.

use std::array::from_fn;
use std::cell::RefCell;

use npcc_core::lane::abi::MAX_TABLE_WORDS;
use npcc_core::lane::{Binary, Call, Cells, Column, Op, Region, Ty, Unary, Value, Verified, WIDTH, walls_between};

type Lanes = [u32; WIDTH];

thread_local! {
    /// Room for variables and results, kept so that a steady tick allocates nothing.
    static REGISTERS: RefCell<Vec<Lanes>> = const { RefCell::new(Vec::new()) };
}

pub(super) fn run(verified: &Verified, mut call: Call<'_>) {
    let kernel = verified.kernel();
    REGISTERS.with_borrow_mut(|registers| {
        registers.resize(registers.len().max(kernel.vars.len() + kernel.ops.len()), [0; WIDTH]);
        let (vars, values) = registers.split_at_mut(kernel.vars.len());
        for first_lane in (0..call.lanes).step_by(WIDTH) {
            vars.fill([0; WIDTH]);
            verified.loops().iter().for_each(|&index| values[index] = [0; WIDTH]);
            run_vector(verified, &mut call, first_lane, vars, values);
        }
    });
}

fn run_vector(verified: &Verified, call: &mut Call<'_>, first_lane: usize, vars: &mut [Lanes], values: &mut [Lanes]) {
    let mut next = 0;
    while let Some(op) = verified.kernel().ops.get(next) {
        let value = |value: Value| values[value.0 as usize];
        let mut result = [0; WIDTH];
        match *op {
            Op::Const(_, bits) => result = [bits; WIDTH],
            Op::Uniform(_, index) => result = [call.uniforms[index as usize]; WIDTH],
            Op::Load(_, region, column) => result.copy_from_slice(&cells(call, region, column)[first_lane..][..WIDTH]),
            Op::Store(region, column, a) => {
                cells(call, region, column)[first_lane..][..WIDTH].copy_from_slice(&value(a))
            }
            Op::Get(var) => result = vars[var.0 as usize],
            Op::Set(var, a) => vars[var.0 as usize] = value(a),
            Op::Unary(op, a) => result = unary(op, value(a)),
            Op::Binary(op, a, b) if verified.type_of(a) == Ty::F32 => result = float_binary(op, value(a), value(b)),
            Op::Binary(op, a, b) => result = integer_binary(op, value(a), value(b)),
            Op::Select(mask, a, b) => {
                let (mask, a, b) = (value(mask), value(a), value(b));
                result = from_fn(|lane| a[lane] & mask[lane] | b[lane] & !mask[lane]);
            }
            Op::Lookup(_, table, index) => result = look_up(call.tables[table as usize], value(index), 1, 0),
            Op::LookupRow(_, table, row, field) => result = look_up(call.tables[table as usize], value(row), 4, field),
            Op::WallBetween(mask, [a, b, c, d, e, f]) => {
                result = walls_between(call.walls, [mask, a, b, c, d, e, f].map(value))
            }
            Op::If(mask) if lane_bits(value(mask)) == 0 => next = verified.partner(next),
            // A loop keeps its count of runs in the place of a result.
            Op::Loop(most) if values[next][0] < most => result[0] = values[next][0] + 1,
            Op::Loop(_) => next = verified.partner(next),
            Op::Again(mask) if lane_bits(value(mask)) != 0 => {
                next = verified.partner(next);
                continue;
            }
            Op::If(_) | Op::End | Op::Again(_) => {}
            Op::Emit { site, mask, ref payload } if lane_bits(value(mask)) != 0 => {
                let head = [site, payload.len() as u32, first_lane as u32, lane_bits(value(mask))];
                for words in std::iter::once(head).chain(payload.iter().copied().map(value)) {
                    super::reserve(call.records, words.len());
                    call.records.words[call.records.len..][..words.len()].copy_from_slice(&words);
                    call.records.len += words.len();
                }
            }
            Op::Emit { .. } => {}
        }
        values[next] = result;
        next += 1;
    }
}

fn cells<'a>(call: &'a mut Call<'_>, region: Region, column: Column) -> &'a mut Cells {
    match region {
        Region::State => &mut call.state[column as usize],
        Region::Scratch => &mut call.scratch[column as usize],
    }
}

fn look_up(table: &[u32], rows: Lanes, row_words: usize, field: u8) -> Lanes {
    let last = table.len().min(MAX_TABLE_WORDS) / row_words - 1;
    rows.map(|row| table[(row as usize).min(last) * row_words + usize::from(field)])
}

fn lane_bits(mask: Lanes) -> u32 {
    (0..WIDTH).map(|lane| mask[lane] >> 31 << lane).sum()
}

fn mask(holds: bool) -> u32 {
    if holds { !0 } else { 0 }
}

fn unary(op: Unary, a: Lanes) -> Lanes {
    let float = |apply: fn(f32) -> f32| a.map(|bits| apply(f32::from_bits(bits)).to_bits());
    match op {
        Unary::Neg => float(|a| -a),
        Unary::Abs => float(f32::abs),
        Unary::Sqrt => float(f32::sqrt),
        Unary::Floor => float(f32::floor),
        Unary::Not => a.map(|a| !a),
        Unary::ToFloat => a.map(|a| (a as i32 as f32).to_bits()),
        Unary::ToInt => a.map(|a| f32::from_bits(a) as i32 as u32),
        Unary::ShiftLeft(count) => a.map(|a| a << count),
        Unary::ShiftRight(count) => a.map(|a| a >> count),
        Unary::Negative => a.map(|a| mask((a as i32) < 0)),
    }
}

fn zip<T: Copy>(a: [T; WIDTH], b: [T; WIDTH], apply: impl Fn(T, T) -> u32) -> Lanes {
    from_fn(|lane| apply(a[lane], b[lane]))
}

fn float_binary(op: Binary, a: Lanes, b: Lanes) -> Lanes {
    let (a, b) = (a.map(f32::from_bits), b.map(f32::from_bits));
    match op {
        Binary::Add => zip(a, b, |a, b| (a + b).to_bits()),
        Binary::Sub => zip(a, b, |a, b| (a - b).to_bits()),
        Binary::Mul => zip(a, b, |a, b| (a * b).to_bits()),
        Binary::Div => zip(a, b, |a, b| (a / b).to_bits()),
        Binary::Min => zip(a, b, |a, b| if b < a { b } else { a }.to_bits()),
        Binary::Max => zip(a, b, |a, b| if a < b { b } else { a }.to_bits()),
        Binary::Lt => zip(a, b, |a, b| mask(a < b)),
        Binary::Le => zip(a, b, |a, b| mask(a <= b)),
        Binary::Eq => zip(a, b, |a, b| mask(a == b)),
        Binary::Ne => zip(a, b, |a, b| mask(a != b)),
        _ => unreachable!("the verifier refuses {op:?} of numbers"),
    }
}

fn integer_binary(op: Binary, a: Lanes, b: Lanes) -> Lanes {
    match op {
        Binary::Add => zip(a, b, u32::wrapping_add),
        Binary::Sub => zip(a, b, u32::wrapping_sub),
        Binary::Mul => zip(a, b, u32::wrapping_mul),
        Binary::Min => zip(a, b, |a, b| (a as i32).min(b as i32) as u32),
        Binary::Max => zip(a, b, |a, b| (a as i32).max(b as i32) as u32),
        Binary::Lt => zip(a, b, |a, b| mask((a as i32) < b as i32)),
        Binary::Le => zip(a, b, |a, b| mask(a as i32 <= b as i32)),
        Binary::Eq => zip(a, b, |a, b| mask(a == b)),
        Binary::Ne => zip(a, b, |a, b| mask(a != b)),
        Binary::LtUnsigned => zip(a, b, |a, b| mask(a < b)),
        Binary::And => zip(a, b, |a, b| a & b),
        Binary::Or => zip(a, b, |a, b| a | b),
        Binary::Xor => zip(a, b, |a, b| a ^ b),
        Binary::AndNot => zip(a, b, |a, b| a & !b),
        Binary::Div => unreachable!("the verifier refuses to divide integers"),
    }
}
