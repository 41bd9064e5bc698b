//! Rewrites a module so that the SDK knows where each value was written, and notices operators on expressions.
//!
//! The hooks are in the SDK's `hooks.ts`. Reads and calls stay reads and calls, which keeps `this`, `?.` and `super`
//! intact:
//!
//! ```text
//! fact.hp.lt(10)   becomes   fact[__npcc_at(4, "hp")].lt(10, ...__npcc_call(1, 1))
//! ```

use swc_common::util::take::Take;
use swc_common::{BytePos, DUMMY_SP, Span, Spanned};
use swc_ecma_ast::*;
use swc_ecma_visit::{VisitMut, VisitMutWith};

use crate::operators::Operator;
use crate::places::{Detail, Places, Range};

pub struct Marker<'a> {
    places: &'a mut Places,
    module: usize,
    file_start: BytePos,
    /// The variable in which the enclosing helper function keeps the place of its call.
    caller: Option<Ident>,
    helpers: usize,
}

impl VisitMut for Marker<'_> {
    fn visit_mut_expr(&mut self, expr: &mut Expr) {
        // What stripping types has generated holds nothing of the author's at its top.
        if expr.span().is_dummy() {
            return expr.visit_mut_children_with(self);
        }
        match expr {
            Expr::Call(CallExpr { span, callee: Callee::Expr(callee), args, .. })
                if callee.is_ident_ref_to("Boolean") && matches!(args[..], [ExprOrSpread { spread: None, .. }]) =>
            {
                self.guard("test", "Boolean", *span, &mut args[0].expr, None);
            }
            Expr::Assign(AssignExpr {
                span,
                op: op @ (op!("&&=") | op!("||=")),
                left: AssignTarget::Simple(SimpleAssignTarget::Ident(name)),
                right,
            }) => {
                let (span, mut old_value) = (*span, Expr::Ident(name.id.clone()));
                let symbol = if *op == op!("&&=") { "&&" } else { "||" };
                self.guard("test", symbol, span, &mut old_value, Some(right.span()));
                right.visit_mut_with(self);
                *expr = SeqExpr { span, exprs: vec![old_value.into(), expr.take().into()] }.into();
            }
            Expr::Member(_) | Expr::Call(_) | Expr::OptChain(_) | Expr::Object(_) | Expr::Array(_)
                if !self.is_detailed() =>
            {
                expr.visit_mut_children_with(self)
            }
            Expr::Member(member) => self.read(member),
            Expr::Call(CallExpr { span, callee: Callee::Expr(callee), args, .. }) => self.call(*span, callee, args),
            Expr::OptChain(chain) => match &mut *chain.base {
                OptChainBase::Member(member) => self.read(member),
                OptChainBase::Call(call) => self.call(call.span, &mut call.callee, &mut call.args),
            },
            Expr::Object(object) => *expr = self.object(object.take()),
            Expr::Array(array) => *expr = self.array(array.take()),
            Expr::Bin(binary) => *expr = self.binary(binary.take()),
            Expr::Unary(UnaryExpr {
                span,
                op: op @ (op!("!") | op!(unary, "-") | op!(unary, "+") | op!("~")),
                arg,
            }) => {
                let hook = if *op == op!("!") { "test" } else { "operand" };
                self.guard(hook, op.as_str(), *span, arg, None);
            }
            Expr::Cond(choice) => {
                self.condition("?:", &mut choice.test);
                choice.cons.visit_mut_with(self);
                choice.alt.visit_mut_with(self);
            }
            _ => expr.visit_mut_children_with(self),
        }
    }

    fn visit_mut_stmt(&mut self, statement: &mut Stmt) {
        match statement {
            Stmt::If(branch) => {
                self.condition("if", &mut branch.test);
                branch.cons.visit_mut_with(self);
                branch.alt.visit_mut_with(self);
            }
            Stmt::While(WhileStmt { test, body, .. }) | Stmt::DoWhile(DoWhileStmt { test, body, .. }) => {
                self.loop_condition("while", test);
                body.visit_mut_with(self);
            }
            Stmt::For(ForStmt { span, init, test, update, body }) => {
                let always = Bool { span: span.with_hi(body.span_lo()), value: true };
                init.visit_mut_with(self);
                self.loop_condition("for", test.get_or_insert_with(|| always.into()));
                update.visit_mut_with(self);
                body.visit_mut_with(self);
            }
            Stmt::Switch(switch) => {
                self.condition("switch", &mut switch.discriminant);
                switch.cases.visit_mut_with(self);
            }
            Stmt::Throw(throw) => {
                throw.arg.visit_mut_with(self);
                *throw.arg = hook("at", [self.place([throw.span]), *throw.arg.take()]);
            }
            _ => statement.visit_mut_children_with(self),
        }
    }

    fn visit_mut_object_pat_prop(&mut self, property: &mut ObjectPatProp) {
        property.visit_mut_children_with(self);
        match property {
            _ if !self.is_detailed() => {}
            ObjectPatProp::KeyValue(KeyValuePatProp { key, .. }) => {
                if let PropName::Ident(name) = key {
                    *key = PropName::Computed(self.key_of_read(name.span, name));
                }
            }
            ObjectPatProp::Assign(AssignPatProp { span, key, value }) => {
                let name = IdentName::new(key.sym.clone(), key.span);
                let target = Box::new(Pat::Ident(key.clone()));
                let value = match value.take() {
                    Some(right) => Box::new(Pat::Assign(AssignPat { span: *span, left: target, right })),
                    None => target,
                };
                let key = PropName::Computed(self.key_of_read(name.span, &name));
                *property = ObjectPatProp::KeyValue(KeyValuePatProp { key, value });
            }
            ObjectPatProp::Rest(_) => {}
        }
    }

    fn visit_mut_fn_decl(&mut self, declaration: &mut FnDecl) {
        self.helper(&mut declaration.function);
    }

    fn visit_mut_class_method(&mut self, method: &mut ClassMethod) {
        method.key.visit_mut_with(self);
        self.helper(&mut method.function);
    }

    fn visit_mut_var_declarator(&mut self, declarator: &mut VarDeclarator) {
        declarator.name.visit_mut_with(self);
        match declarator.init.as_deref_mut() {
            Some(Expr::Fn(function)) => self.helper(&mut function.function),
            Some(Expr::Arrow(arrow)) => {
                arrow.params.visit_mut_with(self);
                if let ArrowFunctionBody::Expr(result) = &mut *arrow.body {
                    let stmts = vec![ReturnStmt { span: DUMMY_SP, arg: Some(result.take()) }.into()];
                    *arrow.body = ArrowFunctionBody::FunctionBody(FunctionBody { span: DUMMY_SP, stmts });
                }
                if let ArrowFunctionBody::FunctionBody(body) = &mut *arrow.body {
                    self.helper_body(body);
                }
            }
            _ => declarator.init.visit_mut_with(self),
        }
    }
}

impl<'a> Marker<'a> {
    pub fn new(places: &'a mut Places, module: usize, file_start: BytePos) -> Self {
        Self { places, module, file_start, caller: None, helpers: 0 }
    }

    fn is_detailed(&self) -> bool {
        self.places.detail == Detail::Everything
    }

    fn read(&mut self, member: &mut MemberExpr) {
        let name = member.prop.span();
        member.visit_mut_children_with(self);
        match &mut member.prop {
            MemberProp::Ident(name) => member.prop = MemberProp::Computed(self.key_of_read(member.span, name)),
            MemberProp::Computed(key) => *key.expr = hook("at", [self.place([member.span, name]), *key.expr.take()]),
            MemberProp::PrivateName(_) => {}
        }
    }

    fn key_of_read(&mut self, whole: Span, name: &IdentName) -> ComputedPropName {
        let key = hook("at", [self.place([whole, name.span]), name.sym.clone().into()]);
        ComputedPropName { span: name.span, expr: Box::new(key) }
    }

    fn call(&mut self, whole: Span, callee: &mut Expr, arguments: &mut Vec<ExprOrSpread>) {
        let name = callee.as_member().map_or(callee.span(), |member| member.prop.span());
        let plain = arguments.iter().take_while(|argument| argument.spread.is_none());
        let count = plain.clone().count();
        let place = self.place([whole, name].into_iter().chain(plain.map(Spanned::span)));
        match callee {
            Expr::Member(method) => method.visit_mut_children_with(self),
            other => other.visit_mut_with(self),
        }
        arguments.visit_mut_with(self);
        arguments.push(ExprOrSpread { spread: Some(DUMMY_SP), expr: Box::new(hook("call", [place, count.into()])) });
    }

    fn object(&mut self, mut object: ObjectLit) -> Expr {
        let mut spans = vec![object.span];
        let mut keys = Vec::new();
        let mut has_other_entries = false;
        for entry in &mut object.props {
            let (key, value) = match entry {
                PropOrSpread::Spread(spread) => {
                    spread.expr.visit_mut_with(self);
                    *spread.expr = hook("spread", [*spread.expr.take()]);
                    has_other_entries = true;
                    continue;
                }
                PropOrSpread::Prop(property) => match &**property {
                    Prop::Shorthand(name) => (PropName::Ident(name.clone().into()), name.span),
                    Prop::KeyValue(pair) => (pair.key.clone(), pair.value.span()),
                    Prop::Method(method) => (method.key.clone(), method.key.span()),
                    _ => {
                        property.visit_mut_with(self);
                        continue;
                    }
                },
            };
            entry.visit_mut_with(self);
            let text: Expr = match &key {
                PropName::Ident(name) => name.sym.clone().into(),
                PropName::Str(text) => text.clone().into(),
                PropName::Num(number) => number.value.to_string().into(),
                PropName::Computed(_) | PropName::BigInt(_) => {
                    if let PropOrSpread::Prop(property) = entry
                        && let Prop::KeyValue(KeyValueProp { key: PropName::Computed(computed), .. }) = &mut **property
                    {
                        *computed.expr = hook("key", [self.place([key.span(), value]), *computed.expr.take()]);
                        has_other_entries = true;
                    }
                    continue;
                }
            };
            keys.push(Some(text.into()));
            spans.extend([key.span(), value]);
        }
        let opened = if has_other_entries { hook("open", []) } else { Null { span: DUMMY_SP }.into() };
        let keys = ArrayLit { span: DUMMY_SP, elems: keys };
        hook("object", [self.place(spans), opened, object.into(), keys.into()])
    }

    fn array(&mut self, mut array: ArrayLit) -> Expr {
        let is_single = |element: &&Option<ExprOrSpread>| element.as_ref().is_none_or(|item| item.spread.is_none());
        let head = array.elems.iter().take_while(is_single).count();
        let tail = array.elems[head..].iter().rev().take_while(is_single).count();
        let placed = array.elems[..head].iter().chain(&array.elems[array.elems.len() - tail..]);
        // A hole has no text, so it is placed just after what precedes it.
        let spans = placed.scan(array.span.lo, |end, element| {
            let span = element.as_ref().map_or(Span::new(*end, *end + BytePos(1)), Spanned::span);
            *end = span.hi;
            Some(span)
        });
        let place = self.place([array.span].into_iter().chain(spans));
        array.visit_mut_children_with(self);
        hook("array", [place, array.into(), head.into(), tail.into()])
    }

    fn binary(&mut self, mut binary: BinExpr) -> Expr {
        let (symbol, whole, left, right) = (binary.op.as_str(), binary.span, binary.left.span(), binary.right.span());
        match binary.op {
            op!("??") | op!("in") | op!("instanceof") => binary.visit_mut_children_with(self),
            op!("&&") | op!("||") => {
                self.guard("test", symbol, whole, &mut binary.left, Some(right));
                binary.right.visit_mut_with(self);
            }
            op!("==") | op!("===") | op!("!=") | op!("!==") => {
                let sides = [(left, right), (right, left)].map(|(a, b)| self.operator(symbol, whole, a, Some(b)));
                let place = self.number_operators(sides);
                binary.visit_mut_children_with(self);
                let is_strict = matches!(binary.op, op!("===") | op!("!=="));
                let equal = hook("equal", [place, *binary.left, *binary.right, is_strict.into()]);
                return match binary.op {
                    op!("==") | op!("===") => equal,
                    _ => UnaryExpr { span: whole, op: op!("!"), arg: Box::new(equal) }.into(),
                };
            }
            _ => {
                self.guard("operand", symbol, whole, &mut binary.left, Some(right));
                self.guard("operand", symbol, whole, &mut binary.right, Some(left));
            }
        }
        binary.into()
    }

    fn condition(&mut self, symbol: &'static str, test: &mut Expr) {
        self.guard("test", symbol, test.span(), test, None);
    }

    /// Notes each turn, so that a loop that never ends is blamed even if it reads and calls nothing.
    fn loop_condition(&mut self, symbol: &'static str, test: &mut Expr) {
        let place = self.place([test.span()]);
        self.condition(symbol, test);
        *test = hook("at", [place, test.take()]);
    }

    /// Marks `operand` and passes it through a hook that refuses expressions.
    fn guard(&mut self, name: &str, symbol: &'static str, whole: Span, operand: &mut Expr, other: Option<Span>) {
        let operator = (!is_plain(operand)).then(|| self.operator(symbol, whole, operand.span(), other));
        operand.visit_mut_with(self);
        if let Some(operator) = operator {
            *operand = hook(name, [self.number_operators([operator]), operand.take()]);
        }
    }

    fn operator(&self, symbol: &'static str, whole: Span, operand: Span, other: Option<Span>) -> Operator {
        let other = other.map(|other| self.range(other));
        Operator { symbol, whole: self.range(whole), operand: self.range(operand), other }
    }

    fn number_operators<const N: usize>(&mut self, operators: [Operator; N]) -> Expr {
        let first = self.places.add(operators.map(|operator| operator.whole));
        self.places.operators.extend((first..).zip(operators));
        (first as f64).into()
    }

    fn helper(&mut self, function: &mut Function) {
        function.params.visit_mut_with(self);
        if let Some(body) = &mut function.body {
            self.helper_body(body);
        }
    }

    fn helper_body(&mut self, body: &mut FunctionBody) {
        if !self.is_detailed() {
            return body.visit_mut_with(self);
        }
        self.helpers += 1;
        let caller = Ident::new_no_ctxt(format!("__npcc_caller{}", self.helpers).into(), DUMMY_SP);
        let outer = self.caller.replace(caller.clone());
        body.visit_mut_with(self);
        self.caller = outer;
        let init = Some(Box::new(hook("enter", [])));
        let decls = vec![VarDeclarator { span: DUMMY_SP, name: caller.into(), init, definite: false }];
        // `"use strict"` counts only at the very start.
        let directives = body.stmts.iter().take_while(|statement| statement.can_precede_directive()).count();
        body.stmts.insert(directives, VarDecl { kind: VarDeclKind::Const, decls, ..VarDecl::default() }.into());
    }

    /// Numbers `spans` and gives code for the place of the first.
    fn place(&mut self, spans: impl IntoIterator<Item = Span>) -> Expr {
        let ranges: Vec<Range> = spans.into_iter().map(|span| self.range(span)).collect();
        let number = Box::new(Expr::from(self.places.add(ranges) as f64));
        match self.caller.clone() {
            Some(caller) => BinExpr { span: DUMMY_SP, op: op!(bin, "+"), left: number, right: caller.into() }.into(),
            None => *number,
        }
    }

    fn range(&self, span: Span) -> Range {
        let offset = |at: BytePos| if span.is_dummy() { 0 } else { at.0.saturating_sub(self.file_start.0) };
        Range { module: self.module, start: offset(span.lo), end: offset(span.hi) }
    }
}

/// Whether the syntax alone shows that `expr` is not an expression of the language.
fn is_plain(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(_) | Expr::Tpl(_) | Expr::Unary(_) | Expr::Update(_) | Expr::PrivateName(_) => true,
        Expr::Bin(binary) => !binary.op.may_short_circuit(),
        Expr::Paren(inner) => is_plain(&inner.expr),
        _ => false,
    }
}

pub fn hook<const N: usize>(name: &str, arguments: [Expr; N]) -> Expr {
    let callee = Callee::Expr(Ident::new_no_ctxt(format!("__npcc_{name}").into(), DUMMY_SP).into());
    CallExpr { callee, args: arguments.map(ExprOrSpread::from).into(), ..CallExpr::default() }.into()
}
