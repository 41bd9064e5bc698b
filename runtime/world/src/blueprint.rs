//! How one type is laid out and run in one world: the kernel's columns, then those that each part of
//! the runtime adds for what the type uses.

use std::sync::Arc;

use npcc_core::lane::Column;
use npcc_core::model::{self, Input, Slot, Type};
use npcc_core::program::{Cadence, Kind, Layout, Program, decision};

use crate::animation::Animation;
use crate::behavior::{Behavior, Compiled};
use crate::controllers::Controller;
use crate::customs::CustomName;
use crate::host_actions::HostLeaves;
use crate::log::Log;
use crate::motion::Motion;
use crate::navigation::Navigation;
use crate::queries::Queries;
use crate::senses::Senses;
use crate::society::groups::Grouping;
use crate::society::moments::MomentColumns;
use crate::society::signals::SignalColumns;
use crate::tick::prefetch;

pub(crate) struct Blueprint {
    pub behavior: Behavior,
    pub compiled: Arc<Compiled>,
    /// Every state column. Those of the log come last.
    pub layout: Layout,
    pub scratch_columns: usize,
    pub entity_columns: Vec<Column>,
    pub busy_pieces: Vec<i64>,
    /// In a staggered type, the mask of lanes that think. Whatever wakes an NPC sets its lane.
    pub think: Option<Column>,
    pub grouping: Option<Grouping>,
    pub moments: MomentColumns,
    pub signals: Vec<SignalColumns>,
    pub motion: Motion,
    pub senses: Senses,
    pub navigation: Navigation,
    pub controller: Option<Controller>,
    pub queries: Queries,
    pub animation: Option<Animation>,
    pub host_leaves: HostLeaves,
    pub log: Log,
    pub names: Names,
}

/// Names that events carry, shared so that emitting one allocates nothing.
pub(crate) struct Names {
    pub customs: Vec<CustomName>,
    pub signals: Vec<Arc<str>>,
    /// Each host action's, with those of its params.
    pub host_actions: Vec<(Arc<str>, Vec<Arc<str>>)>,
}

impl Names {
    fn new(model: &model::Behavior, program: &Program) -> Self {
        let shared = |name: &String| Arc::<str>::from(name.as_str());
        let host_action = |action: &model::HostAction| {
            (shared(&action.name), action.params.iter().map(|(name, _)| shared(name)).collect())
        };
        Self {
            customs: program.customs.iter().map(CustomName::new).collect(),
            signals: program.signals.iter().map(|(name, _)| shared(name)).collect(),
            host_actions: model.host_actions.iter().map(host_action).collect(),
        }
    }
}

/// What each part of the runtime looks at, and adds its columns to, while a blueprint is made.
pub(crate) struct Draft<'a> {
    pub model: &'a model::Behavior,
    pub program: &'a Program,
    /// Setting or clearing the level makes every blueprint anew.
    pub has_level: bool,
    pub state: Layout,
    inputs: Vec<(Input, Column)>,
    scratch_columns: Column,
}

impl Draft<'_> {
    /// The scratch column to fill for an input, if anything reads it.
    pub fn input(&self, input: Input) -> Option<Column> {
        self.inputs.iter().find(|(candidate, _)| *candidate == input).map(|&(_, column)| column)
    }

    /// The scratch column of an input, which is added if the kernel does not read it.
    pub fn require(&mut self, input: Input) -> Column {
        self.input(input.clone()).unwrap_or_else(|| {
            let column = self.scratch(if input.ty() == Type::Point { 3 } else { 1 });
            self.inputs.push((input, column));
            column
        })
    }

    /// The first of `count` new scratch columns.
    pub fn scratch(&mut self, count: Column) -> Column {
        self.scratch_columns += count;
        self.scratch_columns - count
    }
}

impl Behavior {
    /// Every column that an NPC of this type has, for the npcc tools.
    #[doc(hidden)]
    pub fn layout(&self, think_every: u32, has_level: bool) -> Layout {
        Blueprint::new(self, think_every, has_level).layout
    }
}

impl Blueprint {
    pub fn new(behavior: &Behavior, think_every: u32, has_level: bool) -> Self {
        let model = behavior.model();
        let cadence = if think_every > 1 && !model.has_timeline { Cadence::Staggered } else { Cadence::EveryTick };
        let compiled = behavior.compiled(cadence);
        let program = &compiled.program;
        let draft = &mut Draft {
            model,
            program,
            has_level,
            state: program.state.clone(),
            inputs: program.inputs.clone(),
            scratch_columns: program.kernel.scratch_columns.max(npcc_core::program::intent::COLUMNS),
        };
        // Groups come before the senses, whose inputs they require.
        let grouping = Grouping::new(draft);
        let moments = MomentColumns::new(draft);
        let signals = SignalColumns::all(draft);
        let motion = Motion::new(draft);
        let senses = Senses::new(draft, &motion);
        let navigation = Navigation::new(draft, &motion);
        let controller = Controller::new(draft, &motion);
        let queries = Queries::new(draft);
        let animation = Animation::new(draft);
        let host_leaves = HostLeaves::new(draft);
        let log = Log::new(draft);
        let layout = std::mem::take(&mut draft.state);
        Self {
            behavior: behavior.clone(),
            compiled: compiled.clone(),
            entity_columns: (0..)
                .zip(&layout.columns)
                .filter(|(_, spec)| spec.kind == Kind::Entity)
                .map(|(column, _)| column)
                .collect(),
            busy_pieces: prefetch::busy_pieces(
                program,
                program.state.len() as Column..log.first_column(),
                model.senses.hearing.is_some(),
            ),
            layout,
            scratch_columns: draft.scratch_columns as usize,
            think: draft.input(Input::Think),
            grouping,
            moments,
            signals,
            motion,
            senses,
            navigation,
            controller,
            queries,
            animation,
            host_leaves,
            log,
            names: Names::new(model, program),
        }
    }

    pub fn model(&self) -> &model::Behavior {
        self.behavior.model()
    }

    pub fn program(&self) -> &Program {
        &self.compiled.program
    }

    pub fn rule_name(&self, slot: Slot, decided: u32) -> Option<&str> {
        match decided {
            decision::NONE => None,
            decision::FALLBACK => (slot == Slot::Move).then_some("otherwise"),
            rule => self.model().rules.get((rule - decision::FIRST_RULE) as usize).map(|rule| &*rule.name),
        }
    }

    pub fn labels(&self, path: u32) -> &[String] {
        self.program().paths.get(path as usize).map_or(&[], |labels| labels)
    }
}
