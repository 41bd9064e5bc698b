//! `task.utility` and `task.plan`, which both choose by score.

use super::checker::{Checker, all};
use super::names::Names;
use super::tasks::Setting;
use crate::diagnostic::{Code, list};
use crate::json::{Json, Object};
use crate::model::planning::{self, MAX_BEARING_NAMES, Policy, Unsolvable};
use crate::model::{
    Binary, Choice, Commitment, Conditions, Expr, Goal, NodeId, Plan, PlanAction, TaskId, TaskKind, Type,
};

const COMMITMENT: Commitment = Commitment { momentum: 0.0, commit: 0, retry: 60 };

impl<'j> Checker<'j> {
    pub fn utility(
        &mut self,
        choices: &'j Json,
        options: Option<&'j Json>,
        field: &str,
        setting: Setting,
    ) -> Option<TaskKind> {
        let options = options.and_then(|json| self.reader.object(json, field, &["momentum", "commit", "retry"]));
        let commitment = options.map_or(COMMITMENT, |options| self.commitment(&options));
        let choices = self.named_items(
            choices,
            field,
            ("choice", &["name", "score", "weight", "do"]),
            |checker, choice, name| {
                let (score, task) = (checker.weighted_score(choice), checker.task_of(choice, setting));
                Some(Choice { name: name.to_owned(), score: score?, task: task? })
            },
        );
        Some(TaskKind::Utility { choices: choices?, commitment })
    }

    pub fn plan(&mut self, json: &'j Json, field: &str, setting: Setting) -> Option<Plan> {
        let plan = self.reader.object(json, field, &["state", "goals", "actions", "momentum", "commit", "retry"])?;
        let commitment = self.commitment(&plan);
        let declared = self.required(&plan, "state", Self::declarations)?;
        let mut names = Names::new("state name", Code::UnknownState, "state");
        declared.iter().for_each(|member| names.add(member, false));
        let state = all(declared.iter().map(|member| {
            Some((member.key.to_string(), self.bool_expr(&member.value, &format!("{field}.state.{}", member.key))?))
        }));
        let mut wanted_at = Vec::new();
        let goals = self.required(&plan, "goals", |checker, json, field| {
            checker.named_items(json, field, ("goal", &["name", "score", "weight", "wants"]), |checker, goal, name| {
                let score = checker.weighted_score(goal);
                let wants = checker
                    .required(goal, "wants", |checker, json, field| checker.some_conditions(json, field, &mut names));
                wanted_at.push(goal.get("wants").unwrap_or(goal.json));
                Some(Goal { name: name.to_owned(), score: score?, wants: wants?, policy: Policy::default() })
            })
        });
        let actions = self.required(&plan, "actions", |checker, json, field| {
            checker.named_items(
                json,
                field,
                ("action", &["name", "needs", "gives", "cost", "retry", "do"]),
                |checker, action, name| {
                    let needs = match action.get("needs") {
                        Some(json) => checker.conditions(json, &action.field("needs"), &mut names),
                        None => Some(Vec::new()),
                    };
                    let gives = checker
                        .required(action, "gives", |checker, json, field| checker.conditions(json, field, &mut names));
                    let cost = checker.optional(action, "cost", Self::positive).unwrap_or(1.0);
                    let retry = checker.optional(action, "retry", Self::ticks).unwrap_or(0);
                    let task = checker.task_of(action, setting);
                    Some(PlanAction { name: name.to_owned(), needs: needs?, gives: gives?, cost, retry, task: task? })
                },
            )
        });
        let mut plan = Plan { state: state?, goals: goals?, actions: actions?, commitment };
        for (action, name) in plan.actions.iter_mut().filter(|action| action.retry > 0).zip(plan.state.len()..) {
            action.needs.push((name, true));
        }
        let field_of = |goal: &Goal| format!("{field}.goals.{}", goal.name);
        self.afford(&plan, &wanted_at, field)?;
        let policies =
            all(plan.goals.iter().zip(wanted_at).map(|(goal, at)| self.solve(&plan, goal, at, &field_of(goal))))?;
        plan.goals.iter_mut().zip(policies).for_each(|(goal, policy)| goal.policy = policy);
        Some(plan)
    }

    /// Charges all of a plan's goals to the type before any is solved, so that too many are refused at once.
    fn afford(&mut self, plan: &Plan, wanted_at: &[&'j Json], field: &str) -> Option<()> {
        let (goals, actions) = (plan.goals.len(), plan.actions.len());
        for (index, (goal, wants)) in plan.goals.iter().zip(wanted_at).enumerate() {
            let situations = planning::situations(&plan.actions, &goal.wants);
            let work = actions + situations * actions.div_ceil(8);
            if !self.tasks.has_room_for(work) {
                let message = format!(
                    "the plan is too large to solve: it has {goals} goals and {actions} actions, and the type has room for {index} such goals"
                );
                let error = self
                    .at(Code::TooLarge, wants, message)
                    .label(format!("goal {} has {situations} situations", goal.name));
                let help = "each state name that bears on a goal doubles its situations: use fewer names or goals, or make one action's `do` a plan of its own";
                return self.fail(error.help(help), &format!("{field}.goals"));
            }
            self.spend_on_tasks(work, wants)?;
        }
        Some(())
    }

    fn solve(&mut self, plan: &Plan, goal: &Goal, wants: &'j Json, field: &str) -> Option<Policy> {
        let name = &goal.name;
        let error = match planning::solve(&plan.actions, &goal.wants) {
            Ok(policy) => return Some(policy),
            Err(Unsolvable::NeverGiven(state, value)) => {
                let state = &plan.state[state].0;
                let at = wants.member(state).map_or(wants.range, |member| member.key_range);
                self.at_range(Code::UnreachableGoal, at, format!("goal {name} wants {state} to be {value}, which no action gives"))
                    .label("no action gives this")
                    .help(format!("add an action with `gives: {{ {state}: {value} }}`; if it is only a condition, move it to an action's `needs`"))
            }
            Err(Unsolvable::Unreachable) => self
                .at(Code::UnreachableGoal, wants, format!("no plan can ever reach goal {name}"))
                .label("never met unless it already is")
                .help("look for actions that need what they give, or that undo what another gives"),
            Err(Unsolvable::TooManyNames(bearing)) => {
                let retries = plan.actions.iter().filter(|action| action.retry > 0);
                let retries = retries.map(|action| format!("the retry of {}", action.name));
                let known: Vec<String> = plan.state.iter().map(|(name, _)| name.clone()).chain(retries).collect();
                let names = list(bearing.iter().map(|&state| known[state].as_str()));
                let message = format!(
                    "at most {MAX_BEARING_NAMES} state names can bear on a goal, and {} bear on {name} ({names})",
                    bearing.len()
                );
                self.at(Code::TooLarge, wants, message).help("make one action's `do` a plan of its own")
            }
        };
        self.fail(error, field)
    }

    fn commitment(&mut self, options: &Object<'j>) -> Commitment {
        Commitment {
            momentum: self.optional(options, "momentum", Self::not_negative).unwrap_or(COMMITMENT.momentum),
            commit: self.optional(options, "commit", Self::ticks).unwrap_or(COMMITMENT.commit),
            retry: self.optional(options, "retry", Self::ticks).unwrap_or(COMMITMENT.retry),
        }
    }

    fn weighted_score(&mut self, item: &Object<'j>) -> Option<NodeId> {
        let score = self.required(item, "score", Self::number_expr);
        match self.optional(item, "weight", Self::number_expr) {
            Some(weight) => Some(self.node(Expr::Binary(Binary::Mul, score?, weight), Type::Number, item.json.range)),
            None => score,
        }
    }

    fn task_of(&mut self, item: &Object<'j>, setting: Setting) -> Option<TaskId> {
        self.required(item, "do", |checker, json, field| checker.task(json, field, setting))
    }

    fn conditions(&mut self, json: &'j Json, field: &str, names: &mut Names<'j>) -> Option<Conditions> {
        all(self.reader.members(json, field)?.iter().map(|member| {
            let state = self.lookup_in(names, &member.key, member.key_range, field)?;
            Some((state, self.flag(&member.value, &format!("{field}.{}", member.key))?))
        }))
    }

    fn some_conditions(&mut self, json: &'j Json, field: &str, names: &mut Names<'j>) -> Option<Conditions> {
        let conditions = self.conditions(json, field, names)?;
        if conditions.is_empty() {
            return self.fail(
                self.at(Code::WrongValue, json, "needs at least one state name").label("this is always met"),
                field,
            );
        }
        Some(conditions)
    }
}
