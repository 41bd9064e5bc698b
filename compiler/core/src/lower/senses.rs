//! The settings of senses that vary: a kernel of their own, since senses run before the NPC's.

use super::Lowering;
use super::builder::Builder;
use super::survey::Survey;
use crate::lane::Column;
use crate::model::Behavior;
use crate::program::{Kind, Program, SensesProgram};

/// Adds its columns and uniforms to the NPC's `program`. There is none if no setting varies.
pub fn lower(behavior: &Behavior, survey: &Survey, program: &mut Program) -> Option<SensesProgram> {
    behavior.senses.varying.first()?;
    let builder = Builder::default();
    let mut lowering = Lowering::new(behavior, survey, &builder);
    lowering.program = program.clone();
    let (first, awake) = (program.state.len() as Column, lowering.is_awake());
    for setting in &behavior.senses.varying {
        let value = lowering.value(setting.value).magnitude().min(setting.max);
        lowering.cell(setting.name.clone(), Kind::Number, None).assign(awake, value);
    }
    let kernel = lowering.finish_kernel();
    (program.state, program.uniforms) = (lowering.program.state, lowering.program.uniforms);
    Some(SensesProgram { kernel, first })
}
