use super::*;
pub struct Explainer;
pub(super) enum Probe {
    Slot(Slot),
    Task(usize),
    Check(usize),
    Machine(usize),
    Bids(usize),
    Transition(usize, usize, usize),
}
impl<'b> Lowering<'b> {
    pub(super) fn probe_condition(&mut self, _: usize, _: Lane<'b>, _: Probe) {}
    pub(super) fn probe_rules(&mut self) {}
    pub(super) fn probe(&mut self, _: Probe, _: Lane<'b>, _: &[Lane<'b>]) {}
}
