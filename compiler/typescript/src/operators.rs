//! Errors for JavaScript operators used on expressions, each with the code to write instead.

use npcc_core::diagnostic::{Code, Diagnostic};

use crate::modules::ModuleGraph;
use crate::places::Range;

/// Longer code is left out of a suggestion.
const LONGEST_REWRITE: usize = 300;

/// One use of an operator, seen from the operand that turned out to be an expression.
#[derive(Clone, Copy, Debug)]
pub struct Operator {
    pub symbol: &'static str,
    pub whole: Range,
    pub operand: Range,
    /// The other operand, of an operator that has two.
    pub other: Option<Range>,
}

pub fn diagnostics(graph: &ModuleGraph, misused: &[u64]) -> Vec<Diagnostic> {
    let mut uses: Vec<Operator> =
        misused.iter().filter_map(|place| graph.places.operators.get(place).copied()).collect();
    uses.sort_by_key(|used| (used.whole.module, used.whole.start, u32::MAX - used.whole.end, used.operand.start));
    // `a && b && c` is one mistake, so only the outermost use is reported, with those inside it rewritten too.
    let mut outermost: Vec<Operator> = Vec::new();
    for &used in &uses {
        if !outermost.last().is_some_and(|outer| outer.whole.contains(used.whole)) {
            outermost.push(used);
        }
    }
    outermost.into_iter().map(|used| Rewriter { graph, uses: &uses }.diagnostic(used)).collect()
}

struct Rewriter<'a> {
    graph: &'a ModuleGraph,
    uses: &'a [Operator],
}

impl Rewriter<'_> {
    fn diagnostic(&self, used: Operator) -> Diagnostic {
        let symbol = used.symbol;
        let effect = match symbol {
            "&&" => "drops its left side",
            "||" => "drops its right side",
            "!" => "is always false",
            "Boolean" => "is always true",
            "if" | "?:" | "while" | "for" | "switch" => "would choose once, while compiling",
            _ => "would be worked out once, while compiling",
        };
        let given = "to ask whether an optional expression was given, use `!== undefined` or `??`";
        let help = match (symbol, self.rewrite(used)) {
            ("?:", _) => format!("write `select(condition, a, b)`, or one rule for each case; {given}"),
            ("if" | "while" | "for" | "switch", _) => {
                format!("put the condition in a rule's `.when(...)` or in `select`; {given}")
            }
            ("&&" | "||" | "!", Some(code)) => format!("write `{code}`; {given}"),
            (_, Some(code)) => format!("write `{code}`"),
            (_, None) => match method(symbol) {
                Some(method) => format!("use the method `.{method}(...)`"),
                None => "use the expression's methods, such as `.add`, `.mul` and `.lt`".into(),
            },
        };
        Diagnostic::new(Code::JsOperator, self.graph.span(used.whole), format!("`{symbol}` on an expression {effect}"))
            .label("an expression has no value until the game runs")
            .help(help)
    }

    fn rewrite(&self, used: Operator) -> Option<String> {
        if used.whole.bytes().len() > LONGEST_REWRITE {
            return None;
        }
        let operand = self.code(used.operand);
        let Some(other_range) = used.other else {
            return match used.symbol {
                "!" => Some(format!("{operand}.not()")),
                "-" => Some(format!("{operand}.neg()")),
                "+" | "Boolean" => Some(operand),
                _ => None,
            };
        };
        let other = self.code(other_range);
        let is_on_left = used.operand.start < other_range.start;
        let is_name = other.starts_with(['"', '\'', '`']);
        let method = match (used.symbol, is_on_left) {
            ("==" | "===", _) if is_name => "is",
            ("!=" | "!==", _) if is_name => "isNot",
            ("<", false) => "gt",
            ("<=", false) => "ge",
            (">", false) => "lt",
            (">=", false) => "le",
            ("-", false) => "neg().add",
            // A plain number has no methods, and `max(n, n)` is the shortest way to make it an expression.
            ("/" | "%", false) => return Some(format!("max({other}, {other}).{}({operand})", method(used.symbol)?)),
            (symbol, _) => method(symbol)?,
        };
        Some(format!("{operand}.{method}({other})"))
    }

    /// The text of an operand, itself rewritten if it needs to be.
    fn code(&self, range: Range) -> String {
        let inner = self.uses.iter().find(|used| used.whole == range && used.operand != range);
        let inner = inner.and_then(|&used| self.rewrite(used));
        inner.unwrap_or_else(|| self.graph.text(range).split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

fn method(symbol: &str) -> Option<&'static str> {
    Some(match symbol {
        "&&" | "&" => "and",
        "||" | "|" => "or",
        "!" => "not",
        "+" => "add",
        "-" => "sub",
        "*" => "mul",
        "/" => "div",
        "%" => "mod",
        "<" => "lt",
        "<=" => "le",
        ">" => "gt",
        ">=" => "ge",
        "==" | "===" => "eq",
        "!=" | "!==" => "ne",
        _ => return None,
    })
}
