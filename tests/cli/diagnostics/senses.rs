//! Mistakes with cones, and with senses that vary.

use super::{expect_each, settings};

fn senses(text: &str) -> String {
    settings(&format!("senses: ({{ fact, prop, me, schedule, random }}) => ({{ {text} }}),"))
}

#[test]
fn cones_and_settings_that_vary() {
    expect_each(&[
        (senses("sight: { maxRange: 9, range: prop.k, fov: fact.n }, awareness: { decay: prop.k }"), &[]),
        (
            senses("sight: { range: prop.k }"),
            &["missing-key: field senses.sight.range: a range that varies needs maxRange"],
        ),
        (senses("sight: { maxRange: prop.k, range: prop.k }"), &["wrong-value: field senses.sight.maxRange"]),
        (senses("sight: { eyeHeight: prop.k }"), &["wrong-value: got an expression"]),
        (senses("sight: { fov: fact.a }"), &["type-mismatch"]),
        (senses("sight: { fov: me.yaw }"), &["sense-scope: field senses.sight.fov"]),
        (senses("sight: { fov: schedule.hour }"), &["sense-scope"]),
        (senses("hearing: { scale: random() }"), &["sense-scope"]),
        (senses("hearing: { scale: fact.e.pos.y }"), &["sense-scope"]),
        (senses("hearing: { wallLoss: 1.5 }"), &["out-of-range: field senses.hearing.wallLoss"]),
        (senses("sight: { cones: [] }"), &["wrong-value: needs at least one cone"]),
        (senses("sight: { cones: [{}, {}, {}, {}, {}] }"), &["too-large: at most 4 cones"]),
        (senses("sight: { fov: 90, cones: [{}] }"), &["wrong-value: cones take the place of fov"]),
        (
            senses("sight: { cones: [{ pitch: 91, verticalFov: 0 }] }"),
            &["out-of-range: pitch", "out-of-range: verticalFov"],
        ),
    ]);
}
