//! Group rules: a kernel of their own, with one group to a lane.

use super::builder::Builder;
use super::deciding::Contender;
use super::survey::Survey;
use super::{Lowering, named_from_one};
use crate::lane::Ty;
use crate::model::{Behavior, Group};
use crate::program::decision::FIRST_RULE;
use crate::program::{GroupProgram, Kind, Uniform};

/// Adds to the NPC kernel's `uniforms`, which the two share.
pub fn lower(behavior: &Behavior, survey: &Survey, group: &Group, uniforms: &mut Vec<Uniform>) -> GroupProgram {
    let builder = Builder::default();
    let mut lowering = Lowering::new(behavior, survey, &builder);
    lowering.is_group = true;
    lowering.program.uniforms = std::mem::take(uniforms);
    let names = ["(otherwise)".to_owned()].into_iter().chain(group.rules.iter().map(|rule| rule.name.clone()));
    let decision = lowering.column("group.rule".to_owned(), named_from_one(names), None);
    let cell = lowering.state(Ty::I32, decision);

    let numbered = || group.rules.iter().zip(FIRST_RULE..);
    let tick = lowering.tick();
    let hold_end = (group.rules.iter().any(|rule| rule.hold > 1))
        .then(|| lowering.cell("group.holdEnd".to_owned(), Kind::Since, Some(decision)));
    let has_picked = cell.get().ge(FIRST_RULE);
    let free = hold_end.map_or(builder.lane(true), |hold_end| !(has_picked & (hold_end.get() - tick).gt(0)));
    let contenders: Vec<_> =
        numbered().map(|(rule, decision)| Contender { decision, when: rule.when, cools: None }).collect();
    let pick = lowering.first_true(&contenders, free, cell.get());
    cell.assign(free, pick);
    if let Some(hold_end) = hold_end {
        let hold =
            numbered().fold(builder.lane(0), |other, (rule, decision)| pick.eq(decision).select(rule.hold, other));
        hold_end.assign(free, tick + hold);
    }

    let kernel = lowering.finish_kernel();
    let program = lowering.program;
    *uniforms = program.uniforms;
    GroupProgram { kernel, state: program.state, inputs: program.inputs, faction: program.faction, decision }
}
