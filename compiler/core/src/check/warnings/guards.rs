//! `sensed.targetPos` and `sensed.noisePos` read where nothing says that there is a target or a noise.
//!
//! Any test of the sense in the rule, in its task, or in a rule above that could shield it is taken for a guard.

use super::{expressions_in, expressions_of};
use crate::check::checker::Checker;
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{
    Action, Behavior, Binary, Body, Deed, Expr, Input, Leaf, NodeId, Slot, TaskKind, Ternary, Unary, children, operands,
};

struct Sense {
    position: Input,
    /// The boolean that says whether `position` means anything.
    flag: Input,
    /// Other reads from which a rule can tell.
    signs: &'static [Input],
    /// For messages: `sensed.{position_name}` means something only while `sensed.{flag_name}` holds.
    position_name: &'static str,
    flag_name: &'static str,
}

static SIGHT: Sense = Sense {
    position: Input::TargetPos,
    flag: Input::Seen,
    signs: &[
        Input::Target,
        Input::TargetDist,
        Input::SeenCount,
        Input::Nearest,
        Input::NearestDist,
        Input::LastSeenAgo,
    ],
    position_name: "targetPos",
    flag_name: "seen",
};

static HEARING: Sense = Sense {
    position: Input::NoisePos,
    flag: Input::Heard,
    signs: &[Input::HeardCount, Input::HeardKind, Input::NoiseDist, Input::LastNoiseAgo],
    position_name: "noisePos",
    flag_name: "heard",
};

/// What an expression or a task has to do with one sense.
#[derive(Clone, Copy, Default)]
struct Use {
    tests: bool,
    /// A read of the position that no `select` guards.
    bare_read: Option<NodeId>,
    /// A read in a test of being near the position, which passes when there is none.
    near_test: Option<NodeId>,
    /// Its value while nothing is sensed, and while something is, where that is certain.
    if_absent: Option<bool>,
    if_present: Option<bool>,
}

impl Use {
    fn and(self, other: Self) -> Self {
        let (bare_read, near_test) = (self.bare_read.or(other.bare_read), self.near_test.or(other.near_test));
        Self { tests: self.tests || other.tests, bare_read, near_test, if_absent: None, if_present: None }
    }

    fn sum(uses: impl IntoIterator<Item = Self>) -> Self {
        uses.into_iter().fold(Self::default(), Self::and)
    }
}

impl Checker<'_> {
    pub(super) fn warn_of_unguarded_reads(&mut self, behavior: &Behavior) {
        for (sense, is_on) in [(&SIGHT, behavior.senses.sight.is_some()), (&HEARING, behavior.senses.hearing.is_some())]
        {
            if is_on
                && behavior
                    .nodes
                    .iter()
                    .any(|node| matches!(&node.expr, Expr::Input(input) if *input == sense.position))
            {
                self.warn_of_unguarded(behavior, sense);
            }
        }
    }

    fn warn_of_unguarded(&mut self, behavior: &Behavior, sense: &Sense) {
        // A fact that `update` derives from the sense is as good a guard as the sense.
        let mut proxies = vec![false; behavior.facts.len()];
        let direct = node_uses(behavior, sense, &proxies);
        behavior.update.iter().for_each(|write| {
            proxies[write.fact] = direct[write.value].tests && direct[write.value].if_present != Some(false)
        });
        let nodes = node_uses(behavior, sense, &proxies);
        let mut tasks: Vec<Use> = Vec::new();
        for task in &behavior.tasks {
            let only_faces = matches!(task.kind, TaskKind::Leaf(Leaf { action: Action::Face { .. }, .. }));
            let own = expressions_in(&task.kind).into_iter().filter(|_| !only_faces).map(|node| nodes[node]);
            tasks.push(Use::sum(own.chain(children(&task.kind).into_iter().map(|child| tasks[child]))));
        }
        let body_use = |body: &Body| match body.deed {
            // Facing one's own position does nothing, which is what its author wants.
            Deed::Action(Action::Face { .. }) => Use::sum(body.sets.iter().map(|write| nodes[write.value])),
            Deed::Action(_) => Use { tests: false, ..Use::sum(expressions_of(body).map(|node| nodes[node])) },
            Deed::Task(task) => tasks[task].and(Use::sum(expressions_of(body).map(|node| nodes[node]))),
        };

        let mut shielded = [false; Slot::ALL.len()];
        let rules = behavior.rules.iter().map(|rule| (rule.name.as_str(), rule.slot, nodes[rule.when], &rule.body));
        for (name, slot, when, body) in rules.chain([("otherwise", Slot::Move, Use::default(), &behavior.otherwise)]) {
            let deed = body_use(body);
            let is_guarded = (when.tests && when.if_present != Some(false)) || shielded[slot as usize];
            let in_deed = deed.bare_read.filter(|_| !deed.tests).map(|read| {
                let is_set = body.sets.iter().any(|write| nodes[write.value].bare_read == Some(read));
                (read, if is_set { "sets" } else { "do" })
            });
            if let Some((read, field)) = when.near_test.map(|read| (read, "when")).or(in_deed).filter(|_| !is_guarded) {
                let flag = sense.flag_name;
                let help = format!(
                    "test `sensed.{flag}` first; to go on after the moment, keep the point in a fact or use `senses.memory`"
                );
                self.warn_in_rule(name, self.unguarded(read, sense).help(help), field);
            }
            shielded[slot as usize] |= when.tests && when.if_absent != Some(false);
        }
        for write in &behavior.update {
            if let Some(read) = nodes[write.value].bare_read.filter(|_| !nodes[write.value].tests) {
                let (name, position, flag) = (&behavior.facts[write.fact].name, sense.position_name, sense.flag_name);
                let help = format!(
                    "to keep the last value, write `select(sensed.{flag}, ..., fact.{name})` around what reads `sensed.{position}`"
                );
                self.report(self.unguarded(read, sense).help(help), &format!("update.{name}"));
            }
        }
    }

    fn unguarded(&self, read: NodeId, sense: &Sense) -> Diagnostic {
        let (position, flag) = (sense.position_name, sense.flag_name);
        self.at_range(
            Code::UnguardedRead,
            self.nodes.notes[read].at,
            format!("sensed.{position} is read where sensed.{flag} may be false"),
        )
        .label(format!("with nothing {flag}, this is the NPC's own position"))
    }
}

fn node_uses(behavior: &Behavior, sense: &Sense, proxies: &[bool]) -> Vec<Use> {
    let mut uses: Vec<Use> = Vec::with_capacity(behavior.nodes.len());
    let expr = |node: NodeId| &behavior.nodes[node].expr;
    let is_sign = |node: NodeId| matches!(expr(node), Expr::Input(input) if sense.signs.contains(input));
    for (index, node) in behavior.nodes.iter().enumerate() {
        let mut this = Use::sum(operands(&node.expr).map(|operand| uses[operand]));
        match node.expr {
            Expr::Input(ref input) if *input == sense.position => this.bare_read = Some(index),
            Expr::Input(ref input) if *input == sense.flag => {
                (this.tests, this.if_absent, this.if_present) = (true, Some(false), Some(true))
            }
            Expr::Input(_) => this.tests = is_sign(index),
            Expr::SeenAt(..) => this.tests |= sense.flag == Input::Seen,
            Expr::Fact(fact) => this.tests = proxies[fact],
            Expr::Unary(Unary::Not, a) => {
                (this.if_absent, this.if_present) = (uses[a].if_absent.map(|it| !it), uses[a].if_present.map(|it| !it))
            }
            Expr::Binary(op @ (Binary::And | Binary::Or), a, b) => {
                let decisive = Some(op == Binary::Or);
                let join = |a: Option<bool>, b| if a == decisive || b == decisive { decisive } else { a.and(b) };
                (this.if_absent, this.if_present) =
                    (join(uses[a].if_absent, uses[b].if_absent), join(uses[a].if_present, uses[b].if_present));
            }
            Expr::Binary(Binary::Lt | Binary::Le, a, _)
                if matches!(expr(a), Expr::Input(Input::TargetDist | Input::NoiseDist)) && is_sign(a) =>
            {
                this.if_absent = Some(false);
            }
            Expr::Binary(op @ (Binary::Lt | Binary::Le | Binary::Gt | Binary::Ge), a, _)
                if matches!(expr(a), Expr::Binary(Binary::Dist | Binary::DistXZ, ..)) =>
            {
                // With no target the distance to it is 0, so being far from it is a guard and being near is a trap.
                match op {
                    Binary::Lt | Binary::Le => this.near_test = uses[a].bare_read,
                    _ => this.tests |= uses[a].bare_read.is_some(),
                }
            }
            Expr::Ternary(Ternary::Select, condition, ..) if uses[condition].tests => {
                (this.bare_read, this.near_test) = (None, None)
            }
            _ => {}
        }
        uses.push(this);
    }
    uses
}
