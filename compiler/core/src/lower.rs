//! Lowering: a checked behaviour becomes columns and lane code.

pub mod planning;

use crate::model::Behavior;
use crate::program::{Cadence, Program, body};

pub fn lower(_behavior: &Behavior, _cadence: Cadence) -> Program {
    Program { state: body::layout(), ..Program::default() }
}
