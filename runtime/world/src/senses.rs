//! Sight, hearing, awareness, memory and the probe for walls.
//!
//! A batch's inputs are first filled as if nothing were sensed, which is the truth for most NPCs on
//! most ticks. Each sense then overwrites the lanes that it has news for.

mod awareness;
mod candidates;
mod circles;
mod cone;
mod explain;
mod hearing;
mod memory;
mod noises;
mod output;
mod rays;
mod setting;
mod sight;
mod targets;
mod tracking;
mod vision;
mod walls;

use npcc_core::lane::{Cells, Column};
use npcc_core::model::{DEFAULT_EYE_HEIGHT, FAR, Input, NO_MEMBER, Point, SeenField, Type};
use npcc_core::program::body;
use npcc_nav::Level;
use serde::{Deserialize, Serialize};

use crate::storage::batch::Batch;
use crate::storage::columns::Lanes;
use crate::storage::entities::{Directory, Player};
use crate::storage::factions::FactionTable;
use crate::storage::layout::LayoutBuilder;
use crate::storage::population::Population;
use crate::storage::poses::Poses;
use crate::storage::simd::*;
use crate::values::{Entity, NoiseKind};
use awareness::Awareness;
pub use cone::ViewCone;
pub use explain::{SightReport, SightVerdict, Sighting};
use hearing::Hearing;
use memory::Memory;
use noises::Noises;
use sight::Sight;
use targets::Targets;
use vision::Vision;
use walls::WallProbe;

/// A line of sight for the host to test. See [`crate::World::tick_with_rays`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// The NPC's eye.
    pub from: Point,
    /// The target's chest.
    pub to: Point,
    /// Who is looking.
    pub npc: Entity,
    /// At whom. The host will want to leave both bodies out of its test.
    pub target: Entity,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Noise {
    pub pos: Point,
    pub loudness: f32,
    pub kind: NoiseKind,
    pub maker: Option<Entity>,
}

/// Built anew before each tick, for all workers to read.
#[derive(Default)]
pub(crate) struct SenseIndex {
    targets: Targets,
    noises: Noises,
}

/// One type's settings and columns. A sense that nothing would notice is left out.
pub(crate) struct Senses {
    /// Inputs, each with the word that it reads when nothing is sensed.
    blanks: Vec<(Column, u32)>,
    /// The inputs that are points, which then read the NPC's own position.
    blank_points: Vec<Column>,
    sight: Option<Sight>,
    /// The shape of its sight, which queries and strikes need even where `sight` is left out.
    vision: Option<Vision>,
    hearing: Option<Hearing>,
    awareness: Option<Awareness>,
    memory: Memory,
    walls: Option<WallProbe>,
}

/// What the senses read of the world beyond their batch.
pub(crate) struct SenseContext<'a> {
    pub index: &'a SenseIndex,
    pub noises: &'a [Noise],
    pub level: Option<&'a Level>,
    pub directory: &'a Directory,
    pub poses: &'a Poses,
    /// The visibility of each NPC for which it is not 1.
    pub visibility: &'a [(Entity, f32)],
    /// The factions of the batch's type.
    pub factions: &'a FactionTable,
    /// The host's answers to the rays of [`Senses::collect_rays`], from this batch's first on.
    pub host_rays: Option<&'a [bool]>,
}

/// What the index needs of one type, whose NPCs may both look and be looked at.
#[derive(Clone, Copy)]
pub(crate) struct SensedType<'a> {
    pub senses: &'a Senses,
    pub factions: &'a FactionTable,
    pub population: &'a Population,
    /// Things are never seen.
    pub is_thing: bool,
}

/// What there is to sense, besides NPCs.
pub(crate) struct Stimuli<'a> {
    pub simd: SimdLevel,
    pub players: &'a [Player],
    /// The visibility of each NPC for which it is not 1.
    pub visibility: &'a [(Entity, f32)],
    pub noises: &'a [Noise],
    pub level: Option<&'a Level>,
    /// Whether to index even the NPCs that nobody is in range of, which an explanation lists.
    pub is_explained: bool,
}

impl SenseIndex {
    /// Call before any batch runs, so that all poses are those from before this tick.
    pub fn rebuild<'a>(&mut self, types: impl Iterator<Item = SensedType<'a>> + Clone, stimuli: &Stimuli<'_>) {
        self.targets.rebuild(types.clone(), stimuli);
        let ears = types.filter_map(|ty| ty.senses.hearing.as_ref());
        self.noises.rebuild(stimuli.noises, ears.map(Hearing::keenest_shared).fold(0.0, f32::max));
    }

    /// Every NPC that another could see on this tick.
    pub fn npc_references(&self) -> impl Iterator<Item = u32> {
        self.targets.npc_references()
    }
}

impl Senses {
    /// `want` is the first of two scratch columns in which movement leaves the velocity that an NPC wants.
    pub fn new(layout: &mut LayoutBuilder<'_>, want: Column) -> Self {
        // These two come first, because they require inputs of sight and hearing.
        let awareness = Awareness::new(layout);
        let memory = Memory::new(layout);
        let mut senses = Self {
            blanks: Vec::new(),
            blank_points: Vec::new(),
            sight: Sight::new(layout, awareness.as_ref().and_then(Awareness::visibility)),
            vision: Vision::new(layout),
            hearing: Hearing::new(layout),
            walls: WallProbe::new(layout, want),
            awareness,
            memory,
        };
        for (input, word) in blank_inputs() {
            match (input.ty(), layout.input(input)) {
                (_, None) => {}
                (Type::Point, Some(column)) => senses.blank_points.push(column),
                (_, Some(column)) => senses.blanks.push((column, word)),
            }
        }
        senses
    }

    /// Pushes the rays that `perceive` will want, and changes no state.
    pub fn collect_rays(&self, batch: &Batch<'_>, context: &SenseContext<'_>, rays: &mut Vec<Ray>) {
        if let Some(sight) = &self.sight {
            sight.collect_rays(batch, context, rays);
        }
    }

    /// Fills every `sensed.*` and `memory.*` input that the type reads, wakes those who hear, and pushes sense events.
    pub fn perceive(&self, batch: &mut Batch<'_>, context: &SenseContext<'_>) {
        self.fill_blanks(batch);
        if let Some(sight) = &self.sight {
            sight.look(batch, context);
        }
        if let Some(hearing) = &self.hearing {
            hearing.listen(batch, context);
        }
        if let Some(awareness) = &self.awareness {
            awareness.update(batch);
        }
        self.memory.update(batch);
        if let (Some(walls), Some(level)) = (&self.walls, context.level) {
            walls.probe(batch, level);
        }
    }

    /// `q.seen()`: whether range, cone, light and the level would let a lane see something at `pos`.
    pub fn would_see(&self, state: &[Cells], lane: usize, pos: Point, visibility: f32, level: Option<&Level>) -> bool {
        let Some(vision) = self.vision.as_ref().filter(|_| visibility > 0.0) else { return false };
        let (eye, view) = (vision.eye(state, lane), vision.view(state, lane));
        let is_lit = view.min_light == 0.0 || level.map_or(1.0, |level| level.light_at(pos)) >= view.min_light;
        let is_admitted = dispatch!(SimdLevel::baseline(), simd => {
            view.admits_one(simd, &eye, pos, visibility, is_lit)
        });
        is_admitted && level.is_none_or(|level| level.sees_thing(eye.pos, cone::chest(pos)))
    }

    pub fn cones(&self, state: &[Cells], lane: usize) -> Vec<ViewCone> {
        self.vision.iter().flat_map(|vision| vision.cones(state, lane)).collect()
    }

    pub fn close_range(&self, state: &[Cells], lane: usize) -> f32 {
        self.vision.as_ref().map_or(0.0, |vision| vision.close_range(state, lane))
    }

    /// The ray that a strike takes: from a lane's eye to the chest of a victim at `pos`.
    pub fn strike_ray(&self, state: &[Cells], lane: usize, pos: Point) -> [Point; 2] {
        let [x, y, z] = state.point(body::POS, lane);
        [[x, y + self.vision.as_ref().map_or(DEFAULT_EYE_HEIGHT, |vision| vision.eye_height), z], cone::chest(pos)]
    }

    /// Call before the references of removed entities are cleared from a batch.
    pub fn note_removals(&self, batch: &mut Batch<'_>, directory: &Directory) {
        if let Some(sight) = &self.sight {
            sight.tracking.note_removals(batch, directory);
        }
    }

    /// `task.forget()`.
    pub fn forget(&self, batch: &mut Batch<'_>, lane: usize) {
        self.memory.forget(batch, lane);
    }

    /// After movement: keeps the wanted direction, for the next tick's `sensed.blocked`.
    pub fn note_movement(&self, batch: &mut Batch<'_>) {
        if let Some(walls) = &self.walls {
            walls.note_movement(batch);
        }
    }

    fn fill_blanks(&self, batch: &mut Batch<'_>) {
        let (state, scratch, lanes) = (&*batch.state, &mut *batch.scratch, batch.lanes.next_multiple_of(WIDEST));
        dispatch!(batch.simd, _ => for &(column, word) in &self.blanks {
            scratch.fill_column(column, lanes, word);
        });
        for &column in &self.blank_points {
            scratch.copy_points(column, lanes, state, body::POS);
        }
    }
}

/// The inputs of the senses, each with the word that it reads when nothing is sensed.
fn blank_inputs() -> impl Iterator<Item = (Input, u32)> {
    use Input::*;
    let entries = |field| (0..tracking::MAX_TRACKED as u8).map(move |entry| SeenEntry(entry, field));
    let points = [TargetPos, NoisePos, LastSeenPos, LastNoisePos];
    let zero = [Seen, Target, Heard, HeardCount, Blocked, SeenCount, Nearest, MostAware, MostAwareLevel, MemoryHas];
    let zero = zero.into_iter().chain(points).chain(entries(SeenField::Entity)).chain(entries(SeenField::Awareness));
    let far =
        [TargetDist, NoiseDist, NearestDist, LastSeenAgo, LastNoiseAgo].into_iter().chain(entries(SeenField::Dist));
    let no_kind = [HeardKind, LastNoiseKind].map(|input| (input, NO_MEMBER));
    zero.map(|input| (input, 0)).chain(far.map(|input| (input, FAR.to_bits()))).chain(no_kind)
}
