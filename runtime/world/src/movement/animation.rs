//! Which animator state each NPC should be in.

use std::sync::Arc;

use npcc_core::lane::{Cells, Column};
use npcc_core::program::{Kind, intent};

use crate::storage::batch::Batch;
use crate::storage::columns::{Lanes, mask};
use crate::storage::layout::LayoutBuilder;
use crate::storage::simd::*;

/// A state is an index into `names`, where 0 is none. Those that `playAnim` asks for come first, so
/// that the kernel's numbers serve as they are.
pub(crate) struct Animation {
    names: Arc<[String]>,
    current: Column,
    /// For each state from 1, a mask of the NPCs whose animator lacks it.
    first_missing: Column,
    plays: bool,
    /// The states for standing, walking and running, after falling back to slower ones.
    gaits: [u32; 3],
    run_above: f32,
}

impl Animation {
    pub fn new(layout: &mut LayoutBuilder<'_>) -> Option<Self> {
        let mut names: Vec<String> =
            std::iter::once(String::new()).chain(layout.program.anims.iter().cloned()).collect();
        let mut gaits = [0; 3];
        let anims = layout.model.movement.anims.as_ref();
        for (gait, name) in anims.into_iter().flat_map(|anims| [&anims.idle, &anims.walk, &anims.run]).enumerate() {
            let Some(name) = name else { continue };
            let index = (1..names.len()).find(|&index| names[index] == *name).unwrap_or_else(|| {
                names.push(name.clone());
                names.len() - 1
            });
            gaits[gait..].fill(index as u32);
        }
        if names.len() == 1 {
            return None;
        }
        let names: Arc<[String]> = names.into();
        let current = layout.state.add("anim", Kind::Named(names.clone()), 0);
        for name in &names[1..] {
            layout.state.add(format!("anim.missing.{name}"), Kind::Mask, 0);
        }
        let run_above = anims.map_or(0.0, |anims| anims.run_above);
        Some(Self { names, current, first_missing: current + 1, plays: layout.program.plays_anims, gaits, run_above })
    }

    pub fn current(&self, state: &[Cells], lane: usize) -> Option<&str> {
        self.names.get(1..)?.get((state.word(self.current, lane) as usize).checked_sub(1)?).map(String::as_str)
    }

    /// Notes which states an NPC's animator has. It is never put in any other.
    pub fn restrict(&self, state: &mut [Cells], lane: usize, has: impl Fn(&str) -> bool) {
        for (column, name) in (self.first_missing..).zip(&self.names[1..]) {
            state.set_word(column, lane, mask(!has(name)));
        }
    }

    /// `want` is [`super::motion::Motion::want`].
    pub fn pick(&self, batch: &mut Batch<'_>, want: Column) {
        let (state, scratch) = (&mut *batch.state, &*batch.scratch);
        dispatch!(batch.simd, simd => for vector in batch.awake.vectors(simd) {
            self.pick_vector(vector, state, scratch, want);
        });
    }

    #[inline(always)]
    fn pick_vector<S: Simd>(&self, v: Vector<S>, state: &mut [Cells], scratch: &[Cells], want: Column) {
        let (none, [idle, walk, run]) = (v.splat_word(0), self.gaits);
        let still = v.numbers(scratch, want).simd_eq(0.0) & v.numbers(scratch, want + 1).simd_eq(0.0);
        let moving =
            v.numbers(scratch, intent::SPEED).simd_ge(self.run_above).select(v.splat_word(run), v.splat_word(walk));
        let mut pick =
            v.any_of(scratch, intent::MODE, intent::KEEPS_ANIM).select(none, still.select(v.splat_word(idle), moving));
        if self.plays {
            let played = v.words(scratch, intent::ANIM);
            pick = (played.simd_ne(0) & played.simd_lt(self.names.len() as u32)).select(played, pick);
        }
        for lane in v.lanes(v.awake(state) & pick.simd_ne(0) & pick.simd_ne(v.words(state, self.current))) {
            let pick = pick[lane - v.first_lane];
            if state.word(self.first_missing + pick - 1, lane) == 0 {
                state.set_word(self.current, lane, pick);
            }
        }
    }
}
