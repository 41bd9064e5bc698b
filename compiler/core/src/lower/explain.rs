use super::*;
pub struct Explainer;
pub(super) enum Probe {
    Slot(Slot),
}
impl<'b> Lowering<'b> {
    pub(super) fn probe_rules(&mut self) {}
    pub(super) fn probe(&mut self, _: Probe, _: Lane<'b>, _: &[Lane<'b>]) {}
}
