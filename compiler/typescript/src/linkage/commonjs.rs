//! The names that a CommonJS module can be seen to export. Like node, this knows what people and compilers write.

use std::collections::HashMap;

use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use super::{Linkage, literal_argument, text};

pub fn find_exports(program: &Program, linkage: &mut Linkage) {
    program.visit_with(&mut Finder { linkage, variables: HashMap::new() });
}

pub fn required_by(call: &CallExpr) -> Option<String> {
    literal_argument(call, 0).filter(|_| call.callee.as_expr().is_some_and(|callee| callee.is_ident_ref_to("require")))
}

struct Finder<'a> {
    linkage: &'a mut Linkage,
    /// The specifier of each `var x = require(...)`.
    variables: HashMap<String, String>,
}

impl Finder<'_> {
    fn export(&mut self, name: String) {
        self.linkage.exports.insert(name, None);
    }

    /// Exports all that `value` holds.
    fn export_all(&mut self, value: &Expr) {
        match value.unwrap_parens() {
            Expr::Call(call) => self.linkage.passes_on.extend(required_by(call)),
            Expr::Ident(name) => self.linkage.passes_on.extend(self.variables.get(&*name.sym).cloned()),
            Expr::Object(object) => {
                for entry in &object.props {
                    match entry {
                        PropOrSpread::Spread(spread) => self.export_all(&spread.expr),
                        PropOrSpread::Prop(property) => key_of(property).into_iter().for_each(|key| self.export(key)),
                    }
                }
            }
            _ => {}
        }
    }
}

impl Visit for Finder<'_> {
    fn visit_var_declarator(&mut self, declarator: &VarDeclarator) {
        if let (Pat::Ident(name), Some(Expr::Call(call))) = (&declarator.name, declarator.init.as_deref()) {
            self.variables.extend(required_by(call).map(|specifier| (name.sym.to_string(), specifier)));
        }
        declarator.visit_children_with(self);
    }

    fn visit_assign_expr(&mut self, assignment: &AssignExpr) {
        match assignment.left.as_simple().and_then(SimpleAssignTarget::as_member) {
            Some(target) if is_module_exports(target) => self.export_all(&assignment.right),
            Some(target) if is_exports(&target.obj) => match &target.prop {
                MemberProp::Ident(name) => self.export(name.sym.to_string()),
                MemberProp::Computed(key) => {
                    key.expr.as_lit().and_then(Lit::as_str).into_iter().for_each(|key| self.export(text(key)))
                }
                MemberProp::PrivateName(_) => {}
            },
            _ => {}
        }
        assignment.visit_children_with(self);
    }

    fn visit_call_expr(&mut self, call: &CallExpr) {
        let callee = call.callee.as_expr().and_then(|callee| match &**callee {
            Expr::Ident(name) => Some(&*name.sym),
            Expr::Member(member) => Some(&*member.prop.as_ident()?.sym),
            _ => None,
        });
        let is_on_exports = call.args.first().is_some_and(|first| is_exports(&first.expr));
        let mut values = call.args.iter().map(|argument| &*argument.expr);
        match callee {
            Some("defineProperty") if is_on_exports => {
                literal_argument(call, 1).into_iter().for_each(|name| self.export(name))
            }
            Some("assign") if is_on_exports => values.for_each(|value| self.export_all(value)),
            // tsc's and Babel's `export *`.
            Some("__exportStar" | "__export" | "keys") => {
                values.next().filter(|value| !value.is_object()).into_iter().for_each(|value| self.export_all(value))
            }
            _ => {}
        }
        call.visit_children_with(self);
    }
}

fn is_module_exports(member: &MemberExpr) -> bool {
    member.obj.is_ident_ref_to("module") && member.prop.is_ident_with("exports")
}

fn is_exports(expr: &Expr) -> bool {
    expr.is_ident_ref_to("exports") || expr.as_member().is_some_and(is_module_exports)
}

fn key_of(property: &Prop) -> Option<String> {
    match property {
        Prop::Shorthand(name) => Some(name.sym.to_string()),
        Prop::KeyValue(KeyValueProp { key, .. })
        | Prop::Method(MethodProp { key, .. })
        | Prop::Getter(GetterProp { key, .. }) => match key {
            PropName::Ident(name) => Some(name.sym.to_string()),
            PropName::Str(name) => Some(text(name)),
            _ => None,
        },
        _ => None,
    }
}
