//! `task.utility`, and the choosing by score that `task.plan` shares with it.

use super::checker::Checker;
use super::tasks::Setting;
use crate::json::{Json, Object};
use crate::model::{Binary, Choice, Commitment, Expr, NodeId, TaskId, TaskKind, Type};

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

    pub fn commitment(&mut self, options: &Object<'j>) -> Commitment {
        Commitment {
            momentum: self.optional(options, "momentum", Self::not_negative).unwrap_or(COMMITMENT.momentum),
            commit: self.optional(options, "commit", Self::ticks).unwrap_or(COMMITMENT.commit),
            retry: self.optional(options, "retry", Self::ticks).unwrap_or(COMMITMENT.retry),
        }
    }

    pub fn weighted_score(&mut self, item: &Object<'j>) -> Option<NodeId> {
        let score = self.required(item, "score", Self::number_expr);
        match self.optional(item, "weight", Self::number_expr) {
            Some(weight) => Some(self.node(Expr::Binary(Binary::Mul, score?, weight), Type::Number, item.json.range)),
            None => score,
        }
    }

    pub fn task_of(&mut self, item: &Object<'j>, setting: Setting) -> Option<TaskId> {
        self.required(item, "do", |checker, json, field| checker.task(json, field, setting))
    }
}
