//! `task.plan`: its goals and actions, and the limits that keep solving it quick.

use super::checker::{Checker, all};
use super::names::Names;
use super::tasks::Setting;
use crate::diagnostic::{Code, Diagnostic, list};
use crate::json::{Json, Object};
use crate::model::planning::{MAX_BEARING_NAMES, Policy, Solver, Unsolvable};
use crate::model::{Conditions, Goal, MAX_GOALS, MAX_PLAN_ACTIONS, Plan, PlanAction};

const GOAL_KEYS: &[&str] = &["name", "score", "weight", "wants"];
const ACTION_KEYS: &[&str] = &["name", "needs", "gives", "cost", "retry", "do"];

/// Trying this many actions in one situation is charged to the type's tasks as one byte.
const ACTIONS_PER_BYTE: usize = 8;

impl<'j> Checker<'j> {
    pub fn plan(&mut self, json: &'j Json, field: &str, setting: Setting) -> Option<Plan> {
        let plan = self.reader.object(json, field, &["state", "goals", "actions", "momentum", "commit", "retry"])?;
        let commitment = self.commitment(&plan);
        let declared = self.required(&plan, "state", Self::declarations)?;
        let mut names = Names::new("state name", Code::UnknownState, "state");
        declared.iter().for_each(|member| names.add(member, false));
        let state = all(declared.iter().map(|member| {
            Some((member.key.to_string(), self.bool_expr(&member.value, &format!("{field}.state.{}", member.key))?))
        }));
        let goals = self.required(&plan, "goals", |checker, json, field| {
            checker.limit_list(json, field, MAX_GOALS, "goals in a plan")?;
            checker.named_items(json, field, ("goal", GOAL_KEYS), |checker, goal, name| {
                Some((checker.goal(goal, name, &mut names)?, goal.get("wants").unwrap_or(goal.json)))
            })
        });
        let actions = self.required(&plan, "actions", |checker, json, field| {
            checker.limit_list(json, field, MAX_PLAN_ACTIONS, "actions in a plan")?;
            checker.named_items(json, field, ("action", ACTION_KEYS), |checker, action, name| {
                checker.plan_action(action, name, &mut names, setting)
            })
        });
        let (goals, wanted_at): (Vec<Goal>, Vec<&Json>) = goals?.into_iter().unzip();
        let mut plan = Plan { state: state?, goals, actions: actions?, commitment };
        for (action, name) in plan.actions.iter_mut().filter(|action| action.retry > 0).zip(plan.state.len()..) {
            action.needs.push((name, true));
        }

        let solver = Solver::new(&plan.actions);
        self.charge_goals(&plan, &solver, &wanted_at, field)?;
        let policies = all(plan.goals.iter().zip(wanted_at).map(|(goal, wants)| match solver.solve(&goal.wants) {
            Ok(policy) => Some(policy),
            Err(why) => self.fail(self.unsolvable(&plan, goal, wants, why), &format!("{field}.goals.{}", goal.name)),
        }))?;
        plan.goals.iter_mut().zip(policies).for_each(|(goal, policy)| goal.policy = policy);
        Some(plan)
    }

    fn goal(&mut self, goal: &Object<'j>, name: &str, names: &mut Names<'j>) -> Option<Goal> {
        let score = self.weighted_score(goal);
        let wants = self.required(goal, "wants", |checker, json, field| checker.some_conditions(json, field, names));
        Some(Goal { name: name.to_owned(), score: score?, wants: wants?, policy: Policy::default() })
    }

    fn plan_action(
        &mut self,
        action: &Object<'j>,
        name: &str,
        names: &mut Names<'j>,
        setting: Setting,
    ) -> Option<PlanAction> {
        let needs = match action.get("needs") {
            Some(json) => self.conditions(json, &action.field("needs"), names),
            None => Some(Vec::new()),
        };
        let gives = self.required(action, "gives", |checker, json, field| checker.conditions(json, field, names));
        let cost = self.optional(action, "cost", Self::positive).unwrap_or(1.0);
        let retry = self.optional(action, "retry", Self::ticks).unwrap_or(0);
        let task = self.task_of(action, setting);
        Some(PlanAction { name: name.to_owned(), needs: needs?, gives: gives?, cost, retry, task: task? })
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

    /// Charges all of a plan's goals to the type before any is solved, so that too much work is refused at once.
    fn charge_goals(&mut self, plan: &Plan, solver: &Solver, wanted_at: &[&'j Json], field: &str) -> Option<()> {
        let (goals, actions) = (plan.goals.len(), plan.actions.len());
        for (index, (goal, wants)) in plan.goals.iter().zip(wanted_at).enumerate() {
            let names = solver.names(&goal.wants);
            if names.len() > MAX_BEARING_NAMES {
                return self
                    .fail(self.too_many_names(plan, goal, wants, &names), &format!("{field}.goals.{}", goal.name));
            }
            let situations = 1 << names.len();
            let work = actions + situations * actions.div_ceil(ACTIONS_PER_BYTE);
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

    fn too_many_names(&self, plan: &Plan, goal: &Goal, wants: &Json, bearing: &[usize]) -> Diagnostic {
        let retries = plan.actions.iter().filter(|action| action.retry > 0);
        let retries = retries.map(|action| format!("the retry of {}", action.name));
        let known: Vec<String> = plan.state.iter().map(|(name, _)| name.clone()).chain(retries).collect();
        let message = format!(
            "at most {MAX_BEARING_NAMES} state names can bear on a goal, and {} bear on {} ({})",
            bearing.len(),
            goal.name,
            list(bearing.iter().map(|&state| known[state].as_str()))
        );
        self.at(Code::TooLarge, wants, message).help("make one action's `do` a plan of its own")
    }

    fn unsolvable(&self, plan: &Plan, goal: &Goal, wants: &Json, why: Unsolvable) -> Diagnostic {
        let name = &goal.name;
        match why {
            Unsolvable::NeverGiven(state, value) => {
                let state = &plan.state[state].0;
                let at = wants.member(state).map_or(wants.range, |member| member.key_range);
                let message = format!("goal {name} wants {state} to be {value}, which no action gives");
                let help = format!(
                    "add an action with `gives: {{ {state}: {value} }}`; if it is only a condition, move it to an action's `needs`"
                );
                self.at_range(Code::UnreachableGoal, at, message).label("no action gives this").help(help)
            }
            Unsolvable::Unreachable => self
                .at(Code::UnreachableGoal, wants, format!("no plan can ever reach goal {name}"))
                .label("never met unless it already is")
                .help("look for actions that need what they give, or that undo what another gives"),
        }
    }
}
