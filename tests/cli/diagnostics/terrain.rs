//! Mistakes with areas, crossings and doors.

use super::{deed, expect_each, settings, when};

fn areas(text: &str) -> String {
    settings(&format!("movement: {{ areas: {{ {text} }} }},"))
}

fn crossings(text: &str) -> String {
    settings(&format!("crossings: ({{ fact, crossing, act, task }}) => ({{ {text} }}),"))
}

#[test]
fn areas_and_crossings() {
    let kinds = |count| Vec::from_iter((0..count).map(|index| format!("k{index}: {{}}"))).join(", ");
    expect_each(&[
        (areas("mud: { cost: 3, speed: 0.5 }, water: false, road: {}"), &[]),
        (areas("mud: { cost: 0 }"), &["out-of-range: field movement.areas.mud.cost"]),
        (areas("mud: { speed: -1 }"), &["out-of-range: field movement.areas.mud.speed"]),
        (areas("mud: { cots: 2 }"), &["unknown-key: cots"]),
        (areas("mud: 3, road: true"), &["wrong-value: an object or false", "wrong-value: an object or false"]),
        (areas(&kinds(65)), &["too-large: at most 64 kinds of area"]),
        (crossings(&kinds(16)), &[]),
        (crossings(&kinds(17)), &["too-large: at most 16 kinds of crossing"]),
        (
            crossings(
                "door: { do: task.sequence([act.face(crossing.to), act.attack(crossing.door, 2, 9), act.open()]) }",
            ),
            &[],
        ),
        (crossings("door: { cost: -1 }"), &["out-of-range: field crossings.door.cost"]),
        (crossings("door: { when: fact.n }"), &["type-mismatch: field crossings.door.when"]),
        (crossings("door: { when: crossing.to.y.gt(0) }"), &["crossing-scope: crossing.to belongs in the `do`"]),
        (
            crossings("...((up) => ({ rope: { do: task.check(up) }, door: { when: up } }))(crossing.to.y.gt(0))"),
            &["crossing-scope: field crossings.door.when"],
        ),
        (crossings("door: act.cross(1)"), &["wrong-value: expected an object"]),
        (crossings("door: { do: act.open(crossing.to) }"), &["type-mismatch"]),
        (crossings("door: { do: act.open(crossing.gate) }"), &["unknown-read: crossing has no gate"]),
        (crossings("door: { do: act.cross(9) }"), &["speed-capped"]),
        (crossings("rope: { do: task.repeat(2, act.wander(crossing.to, 1, 1)) }"), &["crossing-scope: (got wander)"]),
        (deed("act.cross(1)"), &["crossing-scope: act.cross belongs in the `do`"]),
        (deed("act.shut()"), &["no-effect: act.shut has no door"]),
        (deed("act.shut(fact.e)"), &[]),
        (when("me.inArea(fact.mode)"), &["wrong-value"]),
    ]);
}
