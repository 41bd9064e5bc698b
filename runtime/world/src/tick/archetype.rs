//! How one type is laid out and run in one world: the kernel's columns, and each feature with the columns that it
//! has added for what the type uses.

use std::sync::Arc;

use npcc_core::lane::Column;
use npcc_core::model::{self, Expr, Input, Scope, Unary, operands};
use npcc_core::program::{Cadence, Kind, Layout, Program};

use crate::code::{Behavior, Compiled};
use crate::host::actions::HostLeaves;
use crate::host::custom_events::CustomEventSource;
use crate::host::incoming::IncomingColumns;
use crate::host::log::Log;
use crate::movement::animation::Animation;
use crate::movement::areas::Areas;
use crate::movement::avoidance::{Avoidance, StanceColumns};
use crate::movement::controllers::Controller;
use crate::movement::hover::Hover;
use crate::movement::motion::Motion;
use crate::movement::navigation::Navigation;
use crate::queries::Queries;
use crate::senses::Senses;
use crate::society::groups::GroupColumns;
use crate::society::mailboxes::Mailboxes;
use crate::society::signals::Signals;
use crate::storage::layout::LayoutBuilder;
use crate::storage::mobility::Mobility;
use crate::storage::prefetch;

pub(crate) struct Archetype {
    pub behavior: Behavior,
    pub compiled: Arc<Compiled>,
    /// Every state column. Those of the log come last.
    pub layout: Layout,
    pub scratch_columns: usize,
    pub entity_columns: Vec<Column>,
    /// What to prefetch of a batch.
    pub busy_pieces: Vec<i64>,
    /// In a staggered type, the mask of lanes that think. Whatever wakes an NPC sets its lane.
    pub think: Option<Column>,
    /// It is a thing that only the host can change, and whose `gone` reads only its own facts and props.
    pub is_inert: bool,
    pub groups: Option<GroupColumns>,
    pub incoming: IncomingColumns,
    pub signals: Signals,
    pub mailboxes: Mailboxes,
    pub motion: Motion,
    pub senses: Senses,
    pub navigation: Navigation,
    pub areas: Option<Areas>,
    pub controller: Option<Controller>,
    pub avoidance: Option<Avoidance>,
    pub hover: Option<Hover>,
    pub queries: Queries,
    pub animation: Option<Animation>,
    pub host_leaves: HostLeaves,
    pub custom_events: Vec<CustomEventSource>,
    pub log: Log,
}

impl Behavior {
    /// Every column that an NPC of this type has, for the npcc tools.
    #[doc(hidden)]
    pub fn layout(&self, think_every: u32, has_level: bool) -> Layout {
        Archetype::new(self, think_every, has_level).layout
    }
}

impl Archetype {
    pub fn new(behavior: &Behavior, think_every: u32, has_level: bool) -> Self {
        let model = behavior.model();
        let cadence = if think_every > 1 && !model.has_timeline && !model.is_thing {
            Cadence::Staggered
        } else {
            Cadence::EveryTick
        };
        let compiled = behavior.compiled(cadence);
        let program = &compiled.program;
        let builder = &mut LayoutBuilder::new(model, program, has_level);
        // Groups come before the senses, whose inputs they require.
        let groups = GroupColumns::new(builder);
        let incoming = IncomingColumns::new(builder);
        let signals = Signals::new(builder, groups.as_ref().map(|groups| groups.group));
        let stance = Avoidance::is_needed(builder).then(|| StanceColumns::new(builder));
        let motion = Motion::new(builder, stance.is_some());
        let senses = Senses::new(builder, motion.want);
        let mobility = Mobility::new(builder);
        let navigation = Navigation::new(builder, &motion, &mobility, stance);
        let areas = Areas::new(builder);
        let avoidance = stance.and_then(|columns| Avoidance::new(builder, &motion, columns, navigation.route_end()));
        let hover = Hover::new(builder);
        let controller = Controller::new(builder, &motion);
        let queries = Queries::new(builder, compiled, &mobility);
        let animation = Animation::new(builder);
        let host_leaves = HostLeaves::new(builder);
        let custom_events = program.customs.iter().map(|source| CustomEventSource::new(builder, source)).collect();
        let log = Log::new(builder);
        let layout = std::mem::take(&mut builder.state);
        let entities = (0..).zip(&layout.columns).filter(|(_, spec)| spec.kind == Kind::Entity);
        let added = program.state.len() as Column..log.first_column();
        Self {
            behavior: behavior.clone(),
            compiled: compiled.clone(),
            entity_columns: entities.map(|(column, _)| column).collect(),
            busy_pieces: prefetch::busy_pieces(program, added, model.senses.hearing.is_some()),
            layout,
            scratch_columns: builder.scratch_columns(),
            think: builder.input(Input::Think),
            groups,
            incoming,
            signals,
            mailboxes: Mailboxes::new(builder),
            is_inert: is_inert(model),
            motion,
            senses,
            navigation,
            areas,
            controller,
            avoidance,
            hover,
            queries,
            animation,
            host_leaves,
            custom_events,
            log,
        }
    }

    pub fn model(&self) -> &model::Behavior {
        self.behavior.model()
    }

    pub fn program(&self) -> &Program {
        &self.compiled.program
    }
}

fn is_inert(model: &model::Behavior) -> bool {
    let mut is_own = Vec::with_capacity(model.nodes.len());
    for node in &model.nodes {
        is_own.push(match node.expr {
            Expr::Fact(fact) => model.facts[fact].scope == Scope::Own,
            Expr::Unary(Unary::EntityPos | Unary::EntityVel | Unary::Relation, _) => false,
            Expr::Number(_) | Expr::Bool(_) | Expr::Member(_) | Expr::NoEntity | Expr::Prop(_) => true,
            Expr::Unary(..) | Expr::Binary(..) | Expr::Ternary(..) => {
                operands(&node.expr).all(|operand| is_own[operand])
            }
            _ => false,
        });
    }
    let changes = model.facts.iter().any(|fact| fact.kind.has_rate()) || !model.update.is_empty() || model.at.is_some();
    model.is_thing && !changes && model.gone.is_none_or(|gone| is_own[gone])
}
