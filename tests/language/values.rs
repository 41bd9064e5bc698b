//! Numbers, points and what facts keep of them.

use fastrand::Rng;
use npcc_core::math::storable;
use npcc_runtime::{Backend, World};

use crate::support::{Sim, assert_near, on_both_backends};

const PROPS: &str = "props: { zero: t.num(0), two: t.num(2), huge: t.num(1e30), \
    route: t.route([[10, 0, 0], [20, 0, 0], [30, 0, 0]]), empty: t.route() }";

/// What facts of this declaration hold once `update` has written the expressions to them. In these,
/// `INF` and `NAN` are worked out at run time.
fn stored(sim: &mut Sim, declaration: &str, expressions: &[impl AsRef<str>]) -> Vec<f32> {
    let each = |entry: &dyn Fn(&str) -> String| -> String {
        expressions.iter().enumerate().map(|(index, it)| format!("v{index}: {},\n", entry(it.as_ref()))).collect()
    };
    let update = each(&|it| it.replace("NAN", "INF.sub(INF)").replace("INF", "prop.huge.mul(prop.huge)"));
    let ty = sim
        .define(&format!("{PROPS}, facts: {{ {} }}, update: $ => ({{ {update} }})", each(&|_| declaration.to_owned())));
    let npc = sim.place(ty, [7.0, 0.0, 0.0]);
    sim.run(1);
    (0..expressions.len()).map(|index| sim.number(npc, &format!("v{index}"))).collect()
}

/// Bit for bit, on both back ends.
#[track_caller]
fn assert_stores(declaration: &str, cases: &[(&str, f32)]) {
    on_both_backends(|sim| {
        let values = stored(sim, declaration, &Vec::from_iter(cases.iter().map(|(expression, _)| expression)));
        for (value, (expression, expected)) in values.into_iter().zip(cases) {
            assert_eq!(value.to_bits(), expected.to_bits(), "{expression} gave {value}, not {expected}");
        }
    });
}

#[test]
fn dividing_by_either_zero_gives_zero() {
    let cases = [
        "prop.two.div(prop.zero)",
        "prop.zero.div(prop.zero)",
        "prop.two.div(prop.zero.neg())",
        "NAN.div(0)",
        "prop.two.mod(0)",
    ];
    let cases = cases.map(|quotient| format!("{quotient}.add(1)"));
    assert_stores("t.num()", &cases.each_ref().map(|case| (case.as_str(), 1.0)));
}

#[test]
fn every_comparison_with_nan_is_false_but_ne() {
    let cases = ["lt", "le", "gt", "ge", "eq", "ne"]
        .map(|op| (format!("select(NAN.{op}(NAN), 1, 2)"), if op == "ne" { 1.0 } else { 2.0 }));
    assert_stores("t.num()", &cases.each_ref().map(|(case, expected)| (case.as_str(), *expected)));
}

#[test]
fn a_fact_keeps_only_finite_numbers_and_no_negative_zero() {
    assert_stores("t.num(5)", &[("NAN", 0.0), ("INF", f32::MAX), ("INF.neg()", f32::MIN), ("prop.zero.neg()", 0.0)]);
}

#[test]
fn an_int_floors_and_every_fact_keeps_to_its_bounds() {
    assert_stores(
        "t.int(5)",
        &[
            ("prop.two.add(0.9)", 2.0),
            ("prop.two.neg()", 0.0),
            ("INF", 16_777_216.0),
            ("NAN", 0.0),
            ("prop.zero.neg()", 0.0),
        ],
    );
    assert_stores("t.num(2, { min: 1, max: 3 })", &[("NAN", 1.0), ("INF", 3.0), ("prop.two.neg()", 1.0)]);
    assert_stores("t.num(-2, { min: -3, max: -1 })", &[("NAN", -1.0), ("INF.neg()", -3.0)]);
    assert_stores("t.num(0, { min: 0 })", &[("INF", f32::MAX), ("prop.zero.neg()", 0.0)]);
}

#[test]
fn min_max_and_clamp_keep_their_operand_order() {
    let cases = [
        ("min(NAN, 1).add(1)", 0.0),
        ("min(1, NAN).add(1)", 2.0),
        ("max(NAN, 1).add(1)", 0.0),
        ("max(1, NAN).add(1)", 2.0),
        ("prop.two.clamp(9, 4)", 4.0),
    ];
    assert_stores("t.num()", &cases);
}

#[test]
fn mod_takes_the_sign_of_its_divisor() {
    let of = |dividend: f32, divisor: f32| format!("prop.zero.add({dividend}).mod({divisor})");
    let cases = [
        (of(7.5, 2.0), 1.5),
        (of(-7.5, 2.0), 0.5),
        (of(7.5, -2.0), -0.5),
        (of(-8.0, 2.0), 0.0),
        (of(16_777_215.0, 7.0), 0.0),
    ];
    assert_stores("t.num()", &cases.each_ref().map(|(case, expected)| (case.as_str(), *expected)));
}

#[test]
fn a_route_index_floors_and_wraps_both_ways() {
    let cases = [("1.9", 20.0), ("-0.5", 30.0), ("-4", 30.0), ("16777216", 20.0), ("NAN", 10.0)];
    let cases = cases.map(|(index, x)| (format!("prop.route.at(prop.zero.add({index})).x"), x));
    assert_stores("t.num()", &cases.each_ref().map(|(case, expected)| (case.as_str(), *expected)));
    assert_stores("t.num()", &[("prop.empty.at(5).x", 7.0), ("prop.empty.len", 0.0)]);
}

#[test]
fn angles_and_curves_are_accurate() {
    use std::f32::consts::PI;
    let cases = [
        ("prop.two.sin()", 0.909_297_4),
        ("prop.two.mul(500).cos()", 0.562_379_1),
        ("atan2(prop.two.neg(), prop.two)", -PI / 4.0),
        ("atan2(prop.zero.neg(), -1)", PI),
        ("atan2(prop.zero, prop.zero)", 0.0),
        ("smoothstep(1, 5, prop.two)", 0.15625),
        ("lerp(10, 20, prop.two)", 30.0),
        ("me.pos.distTo(point(10, 4, 12))", 13.0),
    ];
    on_both_backends(|sim| {
        assert_near(&stored(sim, "t.num()", &cases.map(|case| case.0)), &cases.map(|case| case.1), 3e-7)
    });
}

#[test]
fn draws_are_uniform_and_independent_between_calls_npcs_ticks_and_seeds() {
    let draws = |seed| {
        let sim = &mut Sim { world: World::new(seed), backend: Backend::Native };
        let ty = sim.define("facts: { a: t.num(), b: t.num(), same: t.num(1) }, update: $ => { const a = random(); return { a, b: random(), same: a.sub(a) } }");
        let npcs = [(); 2].map(|()| sim.place(ty, [0.0; 3]));
        let rows = sim.series(2000, |sim| {
            [(0, "a"), (0, "b"), (1, "a"), (0, "same")].map(|(npc, fact)| sim.number(npcs[npc], fact))
        });
        [0, 1, 2, 3].map(|column| rows.iter().map(|row| row[column]).collect::<Vec<f32>>())
    };
    let ([first, other_call, other_npc, difference], [other_seed, ..]) = (draws(1), draws(2));
    assert!(first.iter().all(|draw| (0.0..1.0).contains(draw)) && difference.iter().all(|&it| it == 0.0));
    for other in [&other_call[..], &other_npc, &other_seed, &first[1..]] {
        let mut cells = [0; 9];
        first.iter().zip(other).for_each(|(a, b)| cells[(a * 3.0) as usize * 3 + (b * 3.0) as usize] += 1);
        assert!(cells.iter().all(|count| (170..275).contains(count)), "{cells:?}");
    }
}

/// An expression with `#` where each literal can be made a run-time value, and what Rust makes of it.
fn arithmetic(random: &mut Rng, depth: u32) -> (String, f32) {
    if depth == 0 {
        let literal = random.choice([0.0, 1.0, 0.1, 3.0, 16_777_216.0, 1e30, 1e-30, 1e-40, 1.000_244_1]).unwrap();
        return (format!("#({literal:e})"), literal);
    }
    let ((left, a), (right, b)) = (arithmetic(random, depth - 1), arithmetic(random, depth / 2));
    let (method, value) = match random.u8(..11) {
        0 => ("neg()", -a),
        1 => ("sqrt()", a.sqrt()),
        2 => ("floor()", a.floor()),
        3 => ("abs()", a.abs()),
        4 => ("add(_)", a + b),
        5 | 6 => ("sub(_)", a - b),
        7 => ("mul(_)", a * b),
        8 => ("div(_)", if b == 0.0 { 0.0 } else { a / b }),
        9 => ("min(_)", if b < a { b } else { a }),
        _ => ("max(_)", if a < b { b } else { a }),
    };
    (format!("{left}.{}", method.replace('_', &right)), value)
}

#[test]
fn arithmetic_is_ieee_in_the_order_written_whether_or_not_it_is_folded() {
    let random = &mut Rng::with_seed(3);
    let cases: Vec<(String, f32)> = (0..200).map(|_| arithmetic(random, 4)).collect();
    for literal in ["abs", "prop.zero.add"] {
        let cases: Vec<_> = cases.iter().map(|(text, value)| (text.replace('#', literal), storable(*value))).collect();
        assert_stores("t.num()", &Vec::from_iter(cases.iter().map(|(text, value)| (text.as_str(), *value))));
    }
}

#[test]
fn a_very_long_chain_is_no_danger() {
    assert_stores("t.num()", &[("Array(20000).fill(1).reduce((sum, one) => sum.add(one), prop.two)", 20_002.0)]);
}

#[test]
fn points_add_subtract_and_scale() {
    let cases = [
        ("me.pos.add(point(1, 2, 3)).scale(prop.two).x", 16.0),
        ("me.pos.sub([1, 2, 3]).y", -2.0),
        ("me.pos.offset(1).z.add(me.pos.offset(1, 2, 3).z)", 3.0),
        ("me.pos.distXZ(point(10, 99, 4))", 5.0),
    ];
    assert_stores("t.num()", &cases);
}

#[test]
fn an_entity_gives_its_position_and_velocity_and_none_gives_the_npcs_own_at_rest() {
    on_both_backends(|sim| {
        let ty = sim.define(
            "facts: { who: t.entity(), at: t.point(), vel: t.point(), own: t.point(), same: t.bool() },
            update: $ => ({ at: fact.who.pos, vel: fact.who.vel, own: me.vel, same: fact.who.is(none) })",
        );
        let npcs = [1.0, 2.0, 3.0].map(|x| sim.place(ty, [x, 0.0, 0.0]));
        let player = sim.player([4.0, 5.0, 6.0]);
        sim.set_velocity(player, [1.0, 2.0, 3.0]).unwrap();
        sim.set_velocity(npcs[2], [0.0, 0.0, 9.0]).unwrap();
        sim.set_fact(npcs[0], "who", player);
        sim.set_fact(npcs[1], "who", npcs[2]);
        sim.tick();
        let read = npcs.map(|npc| (sim.point(npc, "at"), sim.point(npc, "vel"), sim.flag(npc, "same")));
        let expected = [
            ([4.0, 5.0, 6.0], [1.0, 2.0, 3.0], false),
            ([3.0, 0.0, 0.0], [0.0, 0.0, 9.0], false),
            ([3.0, 0.0, 0.0], [0.0; 3], true),
        ];
        assert_eq!((read, sim.point(npcs[2], "own")), (expected, [0.0, 0.0, 9.0]));
    });
}
