use super::deciding::Decision;
use super::*;
use crate::model::{Task, TaskId};
#[derive(Default)]
pub struct Tasks<'b>(Option<Lane<'b>>);
pub fn is_too_intricate(_: &[Task], _: TaskId) -> bool {
    false
}
impl<'b> Lowering<'b> {
    pub(super) fn prepare_tasks(&mut self) {}
    pub(super) fn finish_tasks(&mut self) {}
    pub(super) fn begin_tasks_of(&mut self, _: &Decision<'b>) {}
    pub(super) fn run_task_of(&mut self, _: Slot, _: Option<usize>, _: TaskId, active: Lane<'b>) -> Lane<'b> {
        active
    }
}
