//! A lowered NPC type: its columns, its kernel, and all that the runtime must know to feed the
//! kernel and act on what it leaves.
//!
//! On each tick the runtime fills a batch's [`Program::inputs`] and calls the kernel once. The kernel
//! applies rates and `update`, decides every slot, runs tasks and writes facts. It leaves an
//! [`intent`] for the body in scratch, and reports rare things (an attack, a takeover) at [`Site`]s.
//! So the runtime knows nothing of rules, holds or tasks.
//!
//! In columns and payloads a number is an `f32` (an int too), a boolean is a mask, an enum is a
//! member's index, a point is three columns in a row, and an entity is an `i32` reference. Reference
//! 0 is none, and the runtime clears references to a removed entity before the kernel next runs.

pub mod body;
pub mod crossing;
pub mod find;
pub mod intent;
mod layout;

pub use layout::*;

use std::sync::Arc;

use crate::lane::{Column, Kernel};
use crate::model::{Audience, ClaimId, FactId, Input, Merge, MessageId, PropId, QueryId, Slot, TraitId};

/// How often a type thinks. Each has its own program, because one that always thinks need keep
/// action arguments only for the rules that hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cadence {
    EveryTick,
    /// Decides only in the lanes of [`Input::Think`].
    Staggered,
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    /// Changes nothing and emits nothing in a lane that is not [`body::AWAKE`].
    pub kernel: Kernel,
    /// Starts with the [`body`] columns. The runtime may append its own.
    pub state: Layout,
    /// The scratch columns that the runtime fills, which come after those of the [`intent`].
    pub inputs: Vec<(Input, Column)>,
    pub uniforms: Vec<Uniform>,
    /// The contents of `Table::Constants`, which the runtime pads to a table's least length.
    pub constants: Vec<u32>,
    pub sites: Vec<Site>,
    /// The state columns that the kernel is likely to touch on any tick, in order.
    pub busy_state: Vec<Column>,

    /// By fact; a shared one has no column.
    pub facts: Vec<Option<Column>>,
    /// By prop. A route is two columns: the row of `Table::Routes` that holds its first point, and
    /// its length as a number. Rows are x, y, z and a spare word.
    pub props: Vec<Column>,
    /// An index into the faction names, in a type with factions.
    pub faction: Option<Column>,
    /// A whole number, in a type with a group.
    pub role: Option<Column>,
    /// By slot, the column of its current [`decision`]. An NPC's move slot always has one, and any other slot only if it
    /// has rules.
    pub decisions: [Option<Column>; 4],
    /// In a type with tasks, the column that indexes `paths`.
    pub path: Option<Column>,
    /// The labels from the move slot's rule down to a running leaf; the first list is empty.
    pub paths: Arc<[Vec<String>]>,
    /// Where the runtime writes the [`intent::status`] of the move it just made, if the kernel reads it.
    pub move_status: Option<Column>,
    /// Likewise, the ground distance from an unreachable target to the nearest point that can be reached.
    pub move_shortfall: Option<Column>,
    /// Whether the kernel writes [`intent::LOOK`], and [`intent::ANIM`].
    pub looks: bool,
    pub plays_anims: bool,
    /// Whether any move has [`intent::STEALTH`], and whether any `Go` has [`intent::TRACKS`].
    pub sneaks: bool,
    pub chases: bool,
    /// Every [`intent::Mode`] that the kernel can ask for, so that the runtime prepares only for those.
    pub modes: Vec<intent::Mode>,
    /// Whether `Table::Entities` may be read for an entity other than `sensed.target` and its kin.
    pub reads_any_entity: bool,

    /// The states that `playAnim` can ask for.
    pub anims: Vec<String>,
    /// The route and index fact of each follow-path `drive`.
    pub drives: Vec<(PropId, FactId)>,
    pub customs: Vec<CustomSource>,
    pub signals: Vec<(String, Audience)>,
    /// Masks that the runtime sets when a trigger is fired, and the kernel clears on consuming it.
    pub triggers: Vec<(String, Column)>,
    pub host_leaves: Vec<HostLeaf>,
    /// In a type with crossings.
    pub crossing: Option<crossing::CrossingColumns>,
    /// By query.
    pub queries: Vec<QueryColumns>,
    /// By query, the kernel of each find that has a function of the candidate.
    pub finds: Vec<Option<find::FindProgram>>,
    pub group: Option<GroupProgram>,
    pub senses: Option<SensesProgram>,
}

/// The values of a decision column.
pub mod decision {
    /// The NPC has not thought yet.
    pub const NONE: u32 = 0;
    /// `otherwise`, or in another slot, idling.
    pub const FALLBACK: u32 = 1;
    /// Plus an index into the behaviour's rules.
    pub const FIRST_RULE: u32 = 2;
}

/// A word that is the same for every NPC of a type on one tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Uniform {
    /// The low 32 bits of the tick, so only differences mean anything.
    Tick,
    /// Well-mixed bits from the seed and the tick.
    RandomKey,
    /// `movement.height` in a level and the largest number on open ground: how far above or below a
    /// target's floor an NPC may be and still arrive or strike. A flyer in a level has half the largest number.
    Reach,
    /// Changes whenever the level does.
    LevelVersion,
    /// The row of `Table::Entities` for reference 0. Entity `r` has rows `base + 2r` (x, y, z, the
    /// height of the floor under it, or NaN for a flyer) and `base + 2r + 1` (velocity, its allegiance as an integer).
    EntityBase,
    /// The word of `Table::Entities` at which a plane has reference 0. Entity `r` has the word `r` further on.
    Plane(Plane),
    /// `Table::Relations` holds a number at `faction * this + allegiance`. None has a relation of 0.
    Allegiances,
    /// A world fact, as a number whatever its type.
    WorldFact(FactId),
    /// Where a faction fact starts in `Table::Shared`, which has a number for each faction from there.
    FactionFact(FactId),
    ScheduleHour,
    /// An index into the schedule's entries.
    ScheduleEntry,
}

/// One word for each entity, as it was at the start of the tick. None has the word of an entity with no traits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Plane {
    /// A mask.
    Has(TraitId),
    /// A field of a trait, and for a point its axis.
    Fact(TraitId, usize, u8),
    /// The x or the z of its heading.
    Heading(u8),
    Light,
    /// How many places are held on it, as an integer.
    Claims(ClaimId),
    /// Who holds the lowest of them, itself aside.
    ClaimedBy(ClaimId),
}

/// What an `Emit` means. Each lists its payload; numbers in one are already fit to store. For one NPC
/// the kernel emits attacks, noises, signals and merges in slot order.
#[derive(Clone, Debug, PartialEq)]
pub enum Site {
    /// The new decision.
    Takeover(Slot),
    /// The new path, when that changed without a takeover of the move slot, or after one if it has labels.
    PathChange,
    /// The entity struck; a mask of whether it is on another floor, so that it must be in sight; and the fields of
    /// the message that goes with the strike.
    Attack { line_of_sight: bool, message: Option<MessageId> },
    /// An entity. The runtime writes to this state column whether it is in sight, as one of [`sightline`].
    Sightline(Column),
    /// The radius, which is the largest number for no limit; the entity addressed, where there is no audience; and the
    /// message's fields.
    Send(MessageId, Option<Audience>),
    /// No payload: `gone` holds.
    Gone,
    /// No payload: a thing has moved, or `update` has changed one of its traits' facts.
    Changed,
    /// The entity on which a find has given up its place.
    Release(QueryId),
    /// An entity, which is to be opened or shut if it is a door.
    SwitchDoor { open: bool },
    /// The loudness and the kind.
    Noise,
    /// An index into `customs`, the argument, and `sensed.target`.
    Custom,
    /// An index into `signals`, and the radius, which is the largest number for no limit.
    Signal,
    /// The operand, as a number.
    Merge(FactId, Merge),
    /// No payload: `task.forget()`.
    Forget,
    /// The arguments of `host_leaves[i]`, whose status the kernel has set to open.
    HostStart(usize),
    /// No payload. The kernel has set the status of `host_leaves[i]` to idle; it may have been so already.
    HostCancel(usize),
    /// `from`, `center`, `facing` (0 if not given) and `sensed.target`; for a find, only `center`. The kernel has
    /// set `pending`, or that of the find's look.
    QueryAsk(QueryId),
    /// Only in programs lowered to explain a decision, which say what each one means.
    Probe(u32),
}

/// The answers to [`Site::Sightline`]. The column is 0 until there is one.
pub mod sightline {
    pub const CLEAR: u32 = 1;
    pub const BLOCKED: u32 = 2;
}

/// One use of `act.custom`. An NPC has at most one event waiting for each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CustomSource {
    pub name: String,
    /// Tells this use from the others, and survives edits elsewhere in the type.
    pub key: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostLeaf {
    /// An index into the behaviour's host actions.
    pub action: usize,
    /// Holds one of the constants below. The runtime writes the host's answer over `OPEN`, and writes
    /// `IDLE` when it cancels the action itself, after which a leaf that is still running starts anew.
    pub status: Column,
}

impl HostLeaf {
    pub const IDLE: u32 = 0;
    pub const OPEN: u32 = 1;
    pub const SUCCEEDED: u32 = 2;
    pub const FAILED: u32 = 3;
}

/// The kernel asks and drops; the runtime writes all of these when it answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QueryColumns {
    pub pending: Column,
    pub found: Column,
    /// A mask: an answer or a failure has come since the asking began.
    pub served: Column,
    /// A point, or a find's entity. It is all zeroes without an answer.
    pub answer: Column,
    /// The tick of that answer or failure, from which the kernel counts `age`, `maxAge` and `retry`.
    pub served_at: Column,
    /// In a find with a claim, the place's number.
    pub place: Option<Column>,
    /// In a find whose `available` is read.
    pub look: Option<LookColumns>,
}

/// A look is a request that takes nothing and leaves only whether there would have been an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LookColumns {
    pub pending: Column,
    /// A mask, which a real request's outcome also sets.
    pub available: Column,
    /// The tick on which the next look is due.
    pub due: Column,
}

/// Group rules, run with one group to a lane.
#[derive(Clone, Debug, Default)]
pub struct GroupProgram {
    /// It shares the NPC kernel's uniforms and tables, decides in every lane, and emits nothing.
    pub kernel: Kernel,
    pub state: Layout,
    /// The aggregates.
    pub inputs: Vec<(Input, Column)>,
    /// The scratch column that holds the group's faction, if the kernel reads it.
    pub faction: Option<Column>,
    /// The state column of its [`decision`], where rules are the group's.
    pub decision: Column,
}

/// Works out the settings of senses that vary. It runs on a batch before that senses.
#[derive(Clone, Debug, Default)]
pub struct SensesProgram {
    /// It shares the NPC kernel's state, uniforms and tables, and emits nothing.
    pub kernel: Kernel,
    /// The state column of the first of `Senses::varying`. The others follow.
    pub first: Column,
}

impl Program {
    /// The first scratch column of an input, if the kernel reads it.
    pub fn input(&self, input: &Input) -> Option<Column> {
        self.inputs.iter().find(|(candidate, _)| candidate == input).map(|&(_, column)| column)
    }

    /// The NPC kernel, then those of the group, the finds and the senses.
    pub fn kernels(&self) -> impl Iterator<Item = &Kernel> {
        std::iter::once(&self.kernel)
            .chain(self.group.as_ref().map(|group| &group.kernel))
            .chain(self.finds.iter().flatten().map(|find| &find.kernel))
            .chain(self.senses.as_ref().map(|senses| &senses.kernel))
    }
}
